#include "batch/object.h"

#include <stdlib.h>

/* An emptied block keeps its keys and their memory for the next batch, unless it has more. */
enum { MOST_KEYS_KEPT = 256 };

static int start(struct object *object, struct error *err)
{
	const struct type **types = ARENA_ARRAY(&object->arena, const struct type *, KEY_TYPES);

	if (!types)
		return error_oom(err);
	for (int i = 0; i < KEY_TYPES; i++) {
		const char *name = i == KEY_STRING ? "UInt32" : key_types[i].stored;

		if (!(types[i] = type_parse(&object->arena, str_from(name), err)))
			return -1;
	}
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
				dictionary_release(&key->strands[type]->strings);
				free(key->strands[type]->runs);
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

static void *fail(struct object *object)
{
	object->block->failed = true;
	return NULL;
}

struct object_key *object_find_key(struct object *object, struct str name)
{
	struct object_key *key = map_get(&object->keys, name);
	struct buf path = BUF_INIT;

	if (key)
		return key;
	if (!(key = ARENA_NEW(&object->arena, struct object_key)))
		return fail(object);
	key_add_path(&path, name);
	key->name = arena_str(&object->arena, name);
	key->path = arena_str(&object->arena, buf_str(&path));
	if (path.failed || object->arena.failed ||
	    !map_put(&object->keys, &object->arena, key->name, key))
		key = fail(object);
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

struct strand *object_start_run(struct object *object, struct object_key *key, enum key_type type)
{
	struct strand *strand = key->strands[type] ?: add_strand(object, key, type);
	uint32_t row = (uint32_t)object->block->rows;

	if (!strand)
		return fail(object);
	if (strand->nruns == strand->room) {
		struct run *runs = reallocarray(strand->runs, 2 * strand->room + 1, sizeof(*runs));

		if (!runs)
			return fail(object);
		strand->runs = runs;
		strand->room = 2 * strand->room + 1;
	}
	strand->runs[strand->nruns++] =
		(struct run){ row, row + 1, (uint32_t)strand->values.count };
	return strand;
}

void key_tally(const struct object_key *key, uint64_t *tally)
{
	for (int type = 0; type < KEY_TYPES; type++)
		EACH_ROW (row, key->strands[type])
			tally[row]++;
}

size_t tally_to_starts(uint64_t *tally, size_t rows)
{
	size_t total = 0;

	for (size_t row = 0; row < rows; row++) {
		total += tally[row];
		tally[row] = total - tally[row];
	}
	return total;
}

static void rollback_strand(struct strand *strand, size_t rows)
{
	size_t count = 0;

	while (strand->nruns && strand->runs[strand->nruns - 1].first >= rows)
		strand->nruns--;
	if (strand->nruns) {
		struct run *last = &strand->runs[strand->nruns - 1];

		if (last->end > rows)
			last->end = (uint32_t)rows;
		count = last->index + last->end - last->first;
	}
	if (!count)
		strand->text_bytes = 0;
	for (size_t i = count; strand->text_bytes && i < strand->values.count; i++)
		strand->text_bytes -= strand_string(strand, i).len;
	dictionary_truncate(&strand->strings, count);
	vector_truncate(&strand->values, count);
}

static void rollback_key(const struct object_key *key, size_t rows)
{
	for (int type = 0; type < KEY_TYPES; type++)
		if (key->strands[type])
			rollback_strand(key->strands[type], rows);
}

/* Their guesses chain the keys of the newest row.  A key that came twice closes a loop. */
static void rollback_newest(struct object *object, size_t rows)
{
	for (struct object_key *key = object->start.next; key && key->stamp == object->stamp;
	     key = key->next) {
		key->stamp = 0;
		rollback_key(key, rows);
	}
}

void object_rollback(struct object *object, size_t rows)
{
	if (!rows && object->keys.count > MOST_KEYS_KEPT)
		clear(object);
	else if (rows == object->newest_row)
		rollback_newest(object, rows);
	else if (rows < object->newest_row)
		for (size_t i = 0; i < object->keys.count; i++)
			rollback_key(object->keys.entries[i].value, rows);
}
