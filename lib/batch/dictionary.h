/* Strings as a LowCardinality column sends them: each different one once, in the order they came.
 */
#ifndef BATCH_DICTIONARY_H
#define BATCH_DICTIONARY_H

#include "base/buf.h"

struct dictionary_entry {
	uint32_t start, len; /* in the text */
	uint32_t hash;
	uint32_t use; /* the first */
};

/* All zero is an empty one. */
struct dictionary {
	struct buf text; /* the strings, each after its length */
	struct dictionary_entry *entries;
	uint32_t *slots; /* a hash table of indexes, plus one */
	uint32_t count, nslots;
};

/* The index of a string, or -1 if memory ran out.  Number the calls, in `use`, as they come. */
int64_t dictionary_add(struct dictionary *d, struct str s, size_t use);

static inline struct str dictionary_string(const struct dictionary *d, size_t index)
{
	return (struct str){ d->text.data + d->entries[index].start, d->entries[index].len };
}

/* Undo all but so many uses. */
void dictionary_truncate(struct dictionary *d, size_t uses);

void dictionary_release(struct dictionary *d);

#endif
