#include "batch/object.h"

#include <stdlib.h>

/* An emptied block keeps its keys and their memory for the next batch, unless it has more. */
enum { MOST_KEYS_KEPT = 256 };

static int start(struct object *object, struct error *err)
{
	const struct type **types = ARENA_ARRAY(&object->arena, const struct type *, KEY_TYPES);

	if (!types)
		return error_oom(err);
	for (int i = 0; i < KEY_TYPES; i++)
		if (!(types[i] = type_parse(&object->arena, str_from(key_types[i].stored), err)))
			return -1;
	object->types = types;
	return 0;
}

static void clear(struct object *object)
{
	for (size_t i = 0; i < object->keys.count; i++) {
		const struct object_key *key = object->keys.entries[i].value;

		for (int type = 0; type < KEY_TYPES; type++)
			if (key->strands[type]) {
				vector_release(&key->strands[type]->values);
				buf_release(&key->strands[type]->rows);
			}
	}
	arena_release(&object->arena);
	*object = (struct object){ object->column, object->block, .last = &object->start };
}

int block_add_object(struct block *block, const struct column *column, struct error *err)
{
	block->object = malloc(sizeof(*block->object));
	if (!block->object)
		return error_oom(err);
	*block->object = (struct object){ column, block };
	return 0;
}

void object_free(struct object *object)
{
	if (object)
		clear(object);
	free(object);
}

static struct object_key *find_key(struct object *object, struct str name)
{
	struct object_key *key = map_get(&object->keys, name);
	struct buf path = BUF_INIT;

	if (key || !(key = ARENA_NEW(&object->arena, struct object_key)))
		return key;
	key_add_path(&path, name);
	key->name = arena_str(&object->arena, name);
	key->path = arena_str(&object->arena, buf_str(&path));
	if (path.failed || object->arena.failed ||
	    !map_put(&object->keys, &object->arena, key->name, key))
		key = NULL;
	buf_release(&path);
	return key;
}

static struct strand *add_strand(struct object *object, struct object_key *key, enum key_type type)
{
	struct strand *strand = ARENA_NEW(&object->arena, struct strand);
	struct error no_memory;

	if (!strand || (!object->types && start(object, &no_memory) < 0))
		return NULL;
	if (vector_init(&strand->values, object->block, object->column, object->types[type],
			&no_memory) == 0)
		return key->strands[type] = strand;
	vector_release(&strand->values);
	return NULL;
}

static struct vector *fail(struct object *object)
{
	object->block->failed = true;
	return NULL;
}

/* Rows mostly have their keys in the same order, so a guess saves the look-up. */
struct vector *object_put(struct object *object, struct str name, enum key_type type)
{
	struct object_key *key = object->last->next;
	uint32_t row = (uint32_t)object->block->rows;
	struct strand *strand;

	if (unlikely(!key || !str_eq(key->name, name)) &&
	    !(key = object->last->next = find_key(object, name)))
		return fail(object);
	object->last = key;
	if (unlikely(key->stamp == object->stamp))
		return NULL;
	key->stamp = object->stamp;
	strand = key->strands[type];
	if (unlikely(!strand) && !(strand = add_strand(object, key, type)))
		return fail(object);
	buf_add(&strand->rows, &row, sizeof(row));
	return strand->rows.failed ? fail(object) : &strand->values;
}

void object_rollback(struct object *object, size_t rows)
{
	if (!rows && object->keys.count > MOST_KEYS_KEPT)
		clear(object);
	for (size_t i = 0; i < object->keys.count; i++) {
		const struct object_key *key = object->keys.entries[i].value;

		for (int type = 0; type < KEY_TYPES; type++) {
			struct strand *strand = key->strands[type];
			size_t count = rows ? strand_count(strand) : 0;

			if (!strand)
				continue;
			while (count && strand_row(strand, count - 1) >= rows)
				count--;
			strand->rows.len = count * sizeof(uint32_t);
			strand->rows.failed = false;
			vector_truncate(&strand->values, count);
		}
	}
}
