#include "base/map.h"

#include <sys/auxv.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static uint64_t seed;

/* The kernel hands every process 16 random bytes, at no cost.  The C library guards with them. */
__attribute__((constructor)) static void choose_seed(void)
{
	seed = XXH3_64bits((const void *)getauxval(AT_RANDOM), 16);
}

uint64_t hash_bytes(const void *bytes, size_t len)
{
	return XXH3_64bits_withSeed(bytes, len, seed);
}

/* The slot that holds the key, or the empty one where it belongs. */
static uint32_t *probe(const struct map *map, struct str key, uint64_t hash)
{
	for (size_t i = hash;; i++) {
		uint32_t *slot = &map->slots[i & (map->nslots - 1)];

		if (!*slot || (map->entries[*slot - 1].hash == hash &&
			       str_eq(map->entries[*slot - 1].key, key)))
			return slot;
	}
}

void *map_get(const struct map *map, struct str key)
{
	uint32_t at = map->count ? *probe(map, key, hash_bytes(key.p, key.len)) : 0;

	return at ? map->entries[at - 1].value : NULL;
}

static bool widen(struct map *map, struct arena *arena)
{
	size_t nslots = map->nslots ? 2 * map->nslots : 16;
	uint32_t *slots = ARENA_ARRAY(arena, uint32_t, nslots);

	if (!slots)
		return false;
	map->slots = slots;
	map->nslots = nslots;
	for (size_t i = 0; i < map->count; i++)
		*probe(map, map->entries[i].key, map->entries[i].hash) = (uint32_t)i + 1;
	return true;
}

void **map_slot(struct map *map, struct arena *arena, struct str key)
{
	uint64_t hash = hash_bytes(key.p, key.len);
	uint32_t *slot;

	if (2 * map->count >= map->nslots && !widen(map, arena))
		return NULL;
	slot = probe(map, key, hash);
	if (!*slot) {
		struct map_entry *entry = ARENA_PUSH(arena, map->entries, map->count);

		if (!entry)
			return NULL;
		*entry = (struct map_entry){ .key = key, .hash = hash };
		*slot = (uint32_t)map->count;
	}
	return &map->entries[*slot - 1].value;
}

bool map_put(struct map *map, struct arena *arena, struct str key, const void *value)
{
	void **slot = map_slot(map, arena, key);

	if (slot)
		*slot = (void *)value;
	return slot != NULL;
}
