#include "ingest/pairs.h"

struct pairs pairs_new(struct ingest *in, size_t room)
{
	struct pair *items = room ? scratch(in, room, sizeof(*items)) : NULL;

	return (struct pairs){ items, 0, items ? room : 0 };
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

void pairs_sort(struct ingest *in, struct pairs *pairs)
{
	struct pair *items = pairs->items;
	size_t kept = 0;

	sort_items(in, items, pairs->count, sizeof(*items), key_before);
	for (size_t i = 0; i < pairs->count; i++)
		if (i + 1 == pairs->count || !same_key(&items[i], &items[i + 1]))
			items[kept++] = items[i];
	pairs->count = kept;
}

void pairs_sort_all(struct ingest *in, struct pairs *pairs)
{
	sort_items(in, pairs->items, pairs->count, sizeof(*pairs->items), pair_before);
}

struct pairs pairs_sorted(struct ingest *in, struct value *object)
{
	struct pairs pairs = pairs_of(in, object, 0);

	pairs_sort(in, &pairs);
	return pairs;
}

static bool may_repeat(struct pairs pairs)
{
	if (pairs.count > 24)
		return true;
	for (size_t i = 1; i < pairs.count; i++)
		for (size_t k = 0; k < i; k++)
			if (same_key(&pairs.items[i], &pairs.items[k]))
				return true;
	return false;
}

static struct pair *search(struct pairs sorted, const struct pair *wanted)
{
	size_t low = 0, high = sorted.count - 1;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (key_before(&sorted.items[middle], wanted))
			low = middle + 1;
		else
			high = middle;
	}
	return &sorted.items[low];
}

struct pairs pairs_in_order(struct ingest *in, struct value *object)
{
	struct pairs pairs = pairs_of(in, object, 0), sorted;
	size_t kept = 0;

	if (!may_repeat(pairs))
		return pairs;
	sorted = pairs_sorted(in, object);
	for (size_t i = 0; i < pairs.count && sorted.count; i++) {
		struct pair *last = search(sorted, &pairs.items[i]);

		if (last->value)
			pairs.items[kept++] = *last;
		last->value = NULL;
	}
	pairs.count = kept;
	return pairs;
}
