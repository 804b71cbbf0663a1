/* Keys with their values, from an object or a list of pairs, put in order. */
#ifndef INGEST_PAIRS_H
#define INGEST_PAIRS_H

#include "ingest/sort.h"

struct pair {
	uint64_t prefix;
	struct str key;
	struct value *value;
};

/* In the message's scratch memory.  If that runs out, there is no room, and nothing is added. */
struct pairs {
	struct pair *items;
	uint32_t count, room; /* so that the whole travels in two registers */
};

struct pairs pairs_new(struct ingest *in, size_t room);

ALWAYS_INLINE void pairs_add(struct pairs *pairs, struct str key, struct value *value)
{
	struct pair *pair;

	if (unlikely(pairs->count == pairs->room))
		return;
	/* A member at a time: GCC would pass the key through the stack, and stall on it. */
	pair = &pairs->items[pairs->count++];
	pair->prefix = sort_prefix(key);
	pair->key.p = key.p;
	pair->key.len = key.len;
	pair->value = value;
}

/* An object's members as they came, with room for some more.  Any other value has none. */
struct pairs pairs_of(struct ingest *in, struct value *object, size_t more);

/* Sort by key, in place, and return the last value of each. */
struct pairs pairs_sort(struct ingest *in, struct pairs pairs) __attribute__((warn_unused_result));

/* Sort by key, then by the values' text, and keep all. */
void pairs_sort_all(struct ingest *in, struct pairs pairs);

/* An object's members, sorted. */
struct pairs pairs_sorted(struct ingest *in, struct value *object);

/*
 * The first of an object's members, or NULL, as for any other value.  From then on, a key that was
 * repeated has only its first place, with its last value.
 */
struct value *first_distinct(struct ingest *in, struct value *object);

#define EACH_MEMBER(member, in, object) \
	for (struct value *member = first_distinct(in, object); member; member = member->next)

/* The last value of a key, or NULL. */
ALWAYS_INLINE struct value *pairs_get(struct pairs pairs, const char *key)
{
	uint64_t prefix = sort_prefix(str_from(key));

	for (size_t i = pairs.count; i--;)
		if (pairs.items[i].prefix == prefix && str_is(pairs.items[i].key, key))
			return pairs.items[i].value;
	return NULL;
}

#endif
