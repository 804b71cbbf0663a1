#include "batch/dictionary.h"

#include <stdlib.h>

#include "base/map.h"
#include "base/word.h"
#include "batch/writer.h"

/* The slot that holds this, which must be on the hash's way. */
static uint32_t *find_slot(const struct dictionary *d, uint32_t hash, uint32_t held)
{
	while (d->slots[hash & (d->nslots - 1)] != held)
		hash++;
	return &d->slots[hash & (d->nslots - 1)];
}

static bool widen(struct dictionary *d)
{
	uint32_t nslots = d->nslots ? 2 * d->nslots : 8;
	struct dictionary_entry *entries = reallocarray(d->entries, nslots / 2, sizeof(*entries));
	uint32_t *slots = entries ? calloc(nslots, sizeof(*slots)) : NULL;

	if (entries)
		d->entries = entries;
	if (!slots)
		return false;
	free(d->slots);
	d->slots = slots;
	d->nslots = nslots;
	for (uint32_t i = 0; i < d->count; i++)
		*find_slot(d, entries[i].hash, 0) = i + 1;
	return true;
}

static __attribute__((noinline)) int64_t append(struct dictionary *d, struct str s, uint32_t hash,
						size_t use)
{
	if (d->count == d->nslots / 2 && !widen(d))
		return -1;
	native_add_string(&d->text, s);
	if (d->text.failed || d->text.len > UINT32_MAX)
		return -1;
	d->entries[d->count] = (struct dictionary_entry){ (uint32_t)(d->text.len - s.len),
							  (uint32_t)s.len, hash, (uint32_t)use };
	*find_slot(d, hash, 0) = d->count + 1;
	return d->count++;
}

int64_t dictionary_add(struct dictionary *d, struct str s, size_t use)
{
	uint32_t hash = (uint32_t)hash_bytes(s.p, s.len), held;

	for (uint32_t i = hash; d->count && (held = d->slots[i & (d->nslots - 1)]); i++)
		if (d->entries[held - 1].hash == hash &&
		    word_equal(dictionary_string(d, held - 1), s))
			return held - 1;
	return append(d, s, hash, use);
}

/* No older string had to step over the newest one's slot, so emptying that hides none. */
void dictionary_truncate(struct dictionary *d, size_t uses)
{
	if (!uses && d->count) {
		memset(d->slots, 0, d->nslots * sizeof(*d->slots));
		d->count = 0;
	}
	for (; d->count && d->entries[d->count - 1].use >= uses; d->count--)
		*find_slot(d, d->entries[d->count - 1].hash, d->count) = 0;
	d->text.len = d->count ? d->entries[d->count - 1].start + d->entries[d->count - 1].len : 0;
	d->text.failed = false;
}

void dictionary_release(struct dictionary *d)
{
	buf_release(&d->text);
	free(d->entries);
	free(d->slots);
}
