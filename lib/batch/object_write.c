/*
 * A JSON column as ClickHouse keeps it in memory, so that it has nothing to convert.  The commonest
 * keys are columns of the type Dynamic; the others share one map (object_shared.c).
 */
#include <stdlib.h>

#include "batch/object.h"
#include "batch/writer.h"

enum { OBJECT_VERSION = 2, DYNAMIC_VERSION = 2, PLAIN_VARIANTS = 0, DICTIONARY_VERSION = 1 };
enum { NO_VARIANT = 255 };

/* The block brings a dictionary of its own.  To this is added log2 of the width of its indexes. */
enum { OWN_DICTIONARY = 1 << 10 | 1 << 9 };

/* A Dynamic's types, by their names' order.  Its own "SharedVariant" comes before the last. */
static const enum key_type variants[KEY_TYPES] = {
	KEY_BOOLS, KEY_FLOATS, KEY_INTS, KEY_JSONS,  KEY_STRINGS, KEY_EMPTY,
	KEY_BOOL,  KEY_FLOAT,  KEY_INT,	 KEY_STRING, KEY_UINT,
};

static void add_word(struct buf *out, uint64_t word)
{
	buf_add(out, &word, sizeof(word));
}

static void add_types(struct buf *out, const struct object_key *key)
{
	size_t count = 0;

	for (int type = 0; type < KEY_TYPES; type++)
		count += strand_count(key->strands[type]) > 0;
	add_word(out, DYNAMIC_VERSION);
	native_add_varint(out, count);
	for (int i = 0; i < KEY_TYPES; i++)
		if (strand_count(key->strands[variants[i]]))
			native_add_string(out, str_from(key_types[variants[i]].stored));
	add_word(out, PLAIN_VARIANTS);
	if (strand_count(key->strands[KEY_STRING]))
		add_word(out, DICTIONARY_VERSION);
}

/* Strings go as LowCardinality: each different one once, and then an index for each row. */
static void add_strings(struct native_writer *w, const struct strand *strand)
{
	const struct vector *indexes = &strand->values;
	uint32_t different = strand->strings.count;
	size_t log_width = (different > UINT8_MAX) + (different > UINT16_MAX);
	size_t width = (size_t)1 << log_width;
	char *to;

	add_word(&w->text, OWN_DICTIONARY | log_width);
	add_word(&w->text, different);
	native_flush(w, 0);
	w->add(w->out, buf_str(&strand->strings.text), 0);
	add_word(&w->text, indexes->count);
	native_flush(w, 0);
	if (!(to = buf_reserve(&w->text, indexes->count * width + sizeof(uint32_t))))
		return;
	for (size_t i = 0; i < indexes->count; i++)
		memcpy(to + i * width, indexes->data.data + i * sizeof(uint32_t), sizeof(uint32_t));
	w->text.len += indexes->count * width;
	native_flush(w, width);
}

/* A byte for each row says which of the key's types it has. */
static void add_key(struct native_writer *w, const struct object_key *key, size_t rows)
{
	int index = 0;

	buf_fill(&w->text, (char)NO_VARIANT, rows);
	for (int i = 0; i < KEY_TYPES && !w->text.failed; i++) {
		const struct strand *strand = key->strands[variants[i]];

		index += variants[i] == KEY_UINT;
		if (!strand_count(strand))
			continue;
		for (const struct run *run = strand->runs; run < strand->runs + strand->nruns;
		     run++)
			memset(w->text.data + run->first, index, run->end - run->first);
		index++;
	}
	native_flush(w, 1);
	for (int i = 0; i < KEY_TYPES; i++) {
		const struct strand *strand = key->strands[variants[i]];

		if (strand_count(strand) && variants[i] == KEY_STRING)
			add_strings(w, strand);
		else if (strand_count(strand))
			native_add_values(w, &strand->values);
	}
}

static int by_path(const void *a, const void *b)
{
	return str_cmp(((const struct used_key *)a)->key->path,
		       ((const struct used_key *)b)->key->path);
}

static int commonest_first(const void *a, const void *b)
{
	const struct used_key *x = a, *y = b;

	return x->count == y->count ? by_path(a, b) : x->count > y->count ? -1 : 1;
}

/* The keys that some row has, commonest first.  Returns how many there are. */
static size_t list_keys(const struct object *object, struct used_key *keys)
{
	size_t count = 0;

	for (size_t i = 0; i < object->keys.count; i++) {
		keys[count] = (struct used_key){ object->keys.entries[i].value };
		for (int type = 0; type < KEY_TYPES; type++)
			keys[count].count += strand_count(keys[count].key->strands[type]);
		count += keys[count].count > 0;
	}
	qsort(keys, count, sizeof(*keys), commonest_first);
	return count;
}

static void add_keys(struct native_writer *w, struct used_key *keys, size_t count, size_t rows)
{
	size_t own = count < OBJECT_MAX_COLUMNS ? count : OBJECT_MAX_COLUMNS;

	qsort(keys, own, sizeof(*keys), by_path);
	qsort(keys + own, count - own, sizeof(*keys), by_path);
	add_word(&w->text, OBJECT_VERSION);
	native_add_varint(&w->text, own);
	for (size_t i = 0; i < own; i++)
		native_add_string(&w->text, keys[i].key->path);
	for (size_t i = 0; i < own; i++)
		add_types(&w->text, keys[i].key);
	native_flush(w, 0);
	for (size_t i = 0; i < own; i++)
		add_key(w, keys[i].key, rows);
	native_add_shared(w, keys + own, count - own, rows);
}

void native_add_object(struct native_writer *w, const struct object *object)
{
	struct used_key *keys = calloc(object->keys.count + 1, sizeof(*keys));

	native_add_string(&w->text, str_from(object->column->name));
	native_add_string(&w->text, str_from(object->column->type->name));
	native_flush(w, 0);
	if (keys && object->block->rows)
		add_keys(w, keys, list_keys(object, keys), object->block->rows);
	w->text.failed |= !keys;
	free(keys);
}
