/* A JSON column in Native's flattened form: the keys, the types of each, and then their values. */
#include "batch/object.h"
#include "batch/writer.h"

static const uint64_t flattened = 3;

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
	buf_add(out, &flattened, sizeof(flattened));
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
		buf_add(out, &flattened, sizeof(flattened));
		native_add_varint(out, count_types(key));
		for (int type = 0; type < KEY_TYPES; type++)
			if (strand_count(key->strands[type]))
				native_add_string(out, str_from(key_types[type].stored));
	}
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
			native_add_values(w, &key->strands[type]->values);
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
