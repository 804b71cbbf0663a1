#include "ingest/pairs.h"

enum { FEW_MEMBERS = 24 };

struct pairs pairs_new(struct ingest *in, size_t room)
{
	struct pair *items = room ? scratch(in, room, sizeof(*items)) : NULL;

	return (struct pairs){ items, 0, items ? (uint32_t)room : 0 };
}

struct pairs pairs_of(struct ingest *in, struct value *object, size_t more)
{
	struct value *first = object->type == VALUE_OBJECT ? read_first(&in->reader, object) : NULL;
	struct pairs pairs = pairs_new(in, (first ? object->count : 0) + more);

	for (struct value *member = first; member; member = member->next)
		pairs_add(&pairs, value_key(member), member);
	return pairs;
}

static inline bool same_key(const struct pair *a, const struct pair *b)
{
	return a->prefix == b->prefix && a->key.len == b->key.len &&
	       (a->key.len <= 8 ||
		(key_tail(a->key) == key_tail(b->key) && str_eq(a->key, b->key)));
}

static inline bool key_before(const void *x, const void *y)
{
	const struct pair *a = x, *b = y;

	return a->prefix != b->prefix ? a->prefix < b->prefix
				      : sort_after_prefix(a->key, b->key) < 0;
}

static inline bool pair_before(const void *x, const void *y)
{
	const struct pair *a = x, *b = y;

	return same_key(a, b) ? str_cmp(a->value->text, b->value->text) < 0 : key_before(a, b);
}

struct pairs pairs_sort(struct ingest *in, struct pairs pairs)
{
	struct pair *kept = pairs.items;

	if (pairs.count < 2)
		return pairs;
	sort_items(in, pairs.items, pairs.count, sizeof(*kept), key_before);
	for (const struct pair *next = kept + 1; next < pairs.items + pairs.count; next++) {
		kept += !same_key(kept, next);
		if (unlikely(kept != next))
			*kept = *next;
	}
	pairs.count = (uint32_t)(kept + 1 - pairs.items);
	return pairs;
}

void pairs_sort_all(struct ingest *in, struct pairs pairs)
{
	sort_items(in, pairs.items, pairs.count, sizeof(*pairs.items), pair_before);
}

struct pairs pairs_sorted(struct ingest *in, struct value *object)
{
	return pairs_sort(in, pairs_of(in, object, 0));
}

/* A key is compared with those before it only if one of them has the same bit of a word. */
static bool may_repeat(const struct value *first)
{
	uint64_t seen = 0;

	for (const struct value *member = first; member; member = member->next) {
		struct str key = value_key(member);
		uint64_t bit = UINT64_C(1) << (key.len * 5 + (uint8_t)key.p[key.len / 2]) % 64;

		if (unlikely(seen & bit))
			for (const struct value *other = first; other != member;
			     other = other->next)
				if (word_equal(key, value_key(other)))
					return true;
		seen |= bit;
	}
	return false;
}

static struct pair *search(struct pairs sorted, struct str key)
{
	const struct pair wanted = { sort_prefix(key), key };
	size_t low = 0, high = sorted.count - 1;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (key_before(&sorted.items[middle], &wanted))
			low = middle + 1;
		else
			high = middle;
	}
	return &sorted.items[low];
}

static __attribute__((noinline)) void drop_repeats(struct ingest *in, struct value *object)
{
	struct pairs sorted = pairs_sorted(in, object);

	for (struct value **link = &object->first; *link && !in->reader.arena.failed;) {
		struct value *member = *link, *next = member->next;
		struct pair *last = search(sorted, value_key(member));

		if (!last->value) {
			*link = next;
			continue;
		}
		*member = *last->value;
		member->next = next;
		last->value = NULL;
		link = &member->next;
	}
}

struct value *first_distinct(struct ingest *in, struct value *object)
{
	struct value *first = object->type == VALUE_OBJECT ? read_first(&in->reader, object) : NULL;

	if (first && unlikely(object->count > FEW_MEMBERS || may_repeat(first)))
		drop_repeats(in, object);
	return first;
}
