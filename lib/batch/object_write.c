/* A JSON column in Native's flattened form: the keys, the types of each, and then their values. */
#include "batch/object.h"
#include "batch/writer.h"

enum { FLATTENED = 3, DICTIONARY_VERSION = 1 };

/* The block brings a dictionary of its own, and its indexes have four bytes. */
enum { OWN_DICTIONARY = 1 << 10 | 1 << 9 | 2 };

static void add_word(struct buf *out, uint64_t word)
{
	buf_add(out, &word, sizeof(word));
}

static size_t count_types(const struct object_key *key)
{
	size_t count = 0;

	for (int type = 0; type < KEY_TYPES; type++)
		count += strand_count(key->strands[type]) > 0;
	return count;
}

static void add_head(struct buf *out, const struct map *keys)
{
	size_t count = 0;

	for (size_t i = 0; i < keys->count; i++)
		count += count_types(keys->entries[i].value) > 0;
	add_word(out, FLATTENED);
	native_add_varint(out, count);
	for (size_t i = 0; i < keys->count; i++) {
		const struct object_key *key = keys->entries[i].value;

		if (count_types(key))
			native_add_string(out, key->path);
	}
	for (size_t i = 0; i < keys->count; i++) {
		const struct object_key *key = keys->entries[i].value;

		if (!count_types(key))
			continue;
		add_word(out, FLATTENED);
		native_add_varint(out, count_types(key));
		for (int type = 0; type < KEY_TYPES; type++)
			if (strand_count(key->strands[type]))
				native_add_string(out, str_from(key_types[type].stored));
		if (strand_count(key->strands[KEY_STRING]))
			add_word(out, DICTIONARY_VERSION);
	}
}

/* Strings go as LowCardinality: each different one once, and then an index for each row. */
static void add_strings(struct native_writer *w, const struct vector *v)
{
	struct arena arena = ARENA_INIT;
	uint32_t *indexes = arena_bytes(&arena, v->count * sizeof(*indexes));
	struct map seen = { 0 };
	size_t offset = 0;

	for (size_t i = 0; indexes && i < v->count; i++) {
		void **slot = map_slot(&seen, &arena, vector_string(v, &offset));

		if (!slot)
			break;
		if (!*slot)
			*slot = (void *)(uintptr_t)seen.count;
		indexes[i] = (uint32_t)((uintptr_t)*slot - 1);
	}
	add_word(&w->text, OWN_DICTIONARY);
	add_word(&w->text, seen.count);
	for (size_t i = 0; i < seen.count; i++)
		native_add_string(&w->text, seen.entries[i].key);
	add_word(&w->text, v->count);
	native_flush(w, 0);
	w->text.failed |= arena.failed;
	if (!arena.failed)
		w->add(w->out, (struct str){ (char *)indexes, v->count * sizeof(*indexes) },
		       sizeof(*indexes));
	arena_release(&arena);
}

/* A byte for each row says which of the key's types it has; their count stands for none. */
static void add_key(struct native_writer *w, const struct object_key *key, size_t rows)
{
	char index = 0;

	buf_fill(&w->text, (char)count_types(key), rows);
	for (int type = 0; type < KEY_TYPES && !w->text.failed; type++) {
		size_t count = strand_count(key->strands[type]);

		for (size_t i = 0; i < count; i++)
			w->text.data[strand_row(key->strands[type], i)] = index;
		index = (char)(index + (count > 0));
	}
	native_flush(w, 1);
	for (int type = 0; type < KEY_TYPES; type++)
		if (strand_count(key->strands[type]))
			(type == KEY_STRING ? add_strings
					    : native_add_values)(w, &key->strands[type]->values);
}

void native_add_object(struct native_writer *w, const struct object *object)
{
	native_add_string(&w->text, str_from(object->column->name));
	native_add_string(&w->text, str_from(object->column->type->name));
	if (object->block->rows)
		add_head(&w->text, &object->keys);
	native_flush(w, 0);
	for (size_t i = 0; i < object->keys.count; i++)
		if (count_types(object->keys.entries[i].value))
			add_key(w, object->keys.entries[i].value, object->block->rows);
}
