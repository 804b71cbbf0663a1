/*
 * A block's JSON column, built key by key, which spares ClickHouse the parsing of text.
 * Each key has a strand for each type in which it has come.
 */
#ifndef BATCH_OBJECT_H
#define BATCH_OBJECT_H

#include "batch/vector.h"
#include "catalog/scuba.h"

/* So many keys of a block are columns: at most the max_dynamic_paths of the JSON type. */
enum { OBJECT_MAX_COLUMNS = 128 };

struct strand {
	struct vector values;
	struct buf rows; /* a uint32_t for each value, ascending */
};

struct object_key {
	struct str name, path;
	struct strand *strands[KEY_TYPES]; /* each NULL until it is needed */
	struct object_key *next; /* the key that came after it last time */
	uint64_t stamp; /* of the last row that had it */
};

struct object {
	const struct column *column;
	struct block *block;
	const struct type *const *types; /* by enum key_type */
	struct map keys;
	struct object_key start; /* whose next is the first key of a row */
	struct object_key *last;
	uint64_t stamp;
	struct arena arena;
};

/* Give an empty block this column, as its last.  block_free() frees it. */
int block_add_object(struct block *block, const struct column *column, struct error *err);

/* Call this before each row's keys. */
static inline void object_start_row(struct object *object)
{
	object->last = &object->start;
	object->stamp++;
}

/*
 * Where to put exactly one value of the key for the block's unfinished row.  NULL if the row has
 * this key already, or if memory ran out, which marks the block as failed.
 */
struct vector *object_put(struct object *object, struct str name, enum key_type type);

/* The row of a strand's value. */
static inline size_t strand_row(const struct strand *strand, size_t index)
{
	uint32_t row;

	memcpy(&row, strand->rows.data + index * sizeof(row), sizeof(row));
	return row;
}

static inline size_t strand_count(const struct strand *strand)
{
	return strand ? strand->rows.len / sizeof(uint32_t) : 0;
}

/* For the block. */
void object_rollback(struct object *object, size_t rows);
void object_free(struct object *object);

#endif
