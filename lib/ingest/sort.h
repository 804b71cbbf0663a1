/* A stable sort that is quick on the short, often ordered lists of a message. */
#ifndef INGEST_SORT_H
#define INGEST_SORT_H

#include "ingest/processor.h"

/* Whether a belongs before b. */
typedef bool before_fn(const void *a, const void *b);

enum { SORT_RUN = 12, SORT_MAX_SIZE = 64 };

ALWAYS_INLINE void sort_run(char *items, size_t count, size_t size, before_fn *before)
{
	_Alignas(16) char held[SORT_MAX_SIZE];

	for (char *next = items + size; next < items + count * size; next += size) {
		char *at = next;

		if (!before(next, next - size))
			continue;
		memcpy(held, next, size);
		do
			memcpy(at, at - size, size);
		while ((at -= size) > items && before(held, at - size));
		memcpy(at, held, size);
	}
}

ALWAYS_INLINE void sort_merge(char *to, char *right, const char *end, char *spare, size_t size,
			      before_fn *before)
{
	const char *left = spare, *left_end = spare + (right - to);

	if (!before(right, right - size))
		return;
	memcpy(spare, to, (size_t)(right - to));
	for (; left < left_end && right < end; to += size) {
		bool take_right = before(right, left);

		memcpy(to, take_right ? right : left, size);
		right += take_right * size;
		left += !take_right * size;
	}
	memcpy(to, left, (size_t)(left_end - left));
}

/* This is inline so that the comparison is too.  Give it one caller for each kind of item. */
ALWAYS_INLINE void sort_items(struct ingest *in, void *items, size_t count, size_t size,
			      before_fn *before)
{
	char *base = items, *spare = count > SORT_RUN ? scratch(in, count, size) : NULL;

	for (size_t i = 0; i < count; i += SORT_RUN)
		sort_run(base + i * size, count - i < SORT_RUN ? count - i : SORT_RUN, size,
			 before);
	for (size_t run = SORT_RUN; spare && run < count; run *= 2)
		for (size_t i = 0; i + run < count; i += 2 * run)
			sort_merge(base + i * size, base + (i + run) * size,
				   base + (i + 2 * run < count ? i + 2 * run : count) * size, spare,
				   size, before);
}

/* A number that orders strings as their first eight bytes do. */
static inline uint64_t sort_prefix(struct str s)
{
	return __builtin_bswap64(word_head(s));
}

/* As str_cmp(), for strings whose prefixes are equal. */
static inline int sort_after_prefix(struct str a, struct str b)
{
	if (a.len <= 8 || b.len <= 8)
		return (a.len > b.len) - (a.len < b.len);
	return str_cmp(a, b);
}

#endif
