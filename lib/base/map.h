/* A hash map from byte strings to pointers, which lives in an arena and only grows. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include "base/arena.h"

struct map_entry {
	struct str key; /* borrowed: it must outlive the map */
	void *value;
	uint64_t hash;
};

/* All zero is an empty map. */
struct map {
	struct map_entry *entries; /* in order of insertion */
	size_t count;
	uint32_t *slots; /* 1 + an index into entries, or 0 */
	size_t nslots;
};

/* A hash that differs from run to run, so that input cannot be made to collide.  Never store it. */
uint64_t hash_bytes(const void *bytes, size_t len);

/* The key's value, or NULL. */
void *map_get(const struct map *map, struct str key);

/* Where the key's value is kept, until the next insertion; a new key's is NULL.  NULL if no memory.
 */
void **map_slot(struct map *map, struct arena *arena, struct str key);

/* Set the key's value.  False when memory runs out. */
bool map_put(struct map *map, struct arena *arena, struct str key, const void *value);

#endif
