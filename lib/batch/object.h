/*
 * A block's JSON column, built key by key, which spares ClickHouse the parsing of text.
 * Each key has a strand for each type in which it has come.
 */
#ifndef BATCH_OBJECT_H
#define BATCH_OBJECT_H

#include "batch/dictionary.h"
#include "batch/vector.h"
#include "catalog/scuba.h"

/* So many keys of a block are columns: at most the max_dynamic_paths of the JSON type. */
enum { OBJECT_MAX_COLUMNS = 128 };

/* Rows that follow each other. */
struct run {
	uint32_t first, end;
	uint32_t index; /* of the first one's value */
};

struct strand {
	struct vector values; /* for KEY_STRING, indexes of the dictionary */
	struct run *runs; /* the rows that have a value, in order */
	uint32_t nruns, room;
	struct dictionary strings;
	size_t text_bytes; /* of all those strings, with their repeats */
};

struct object_key {
	struct str name, path;
	struct object_key *next; /* the key that came after it last time */
	uint64_t stamp; /* of the last row that had it */
	struct strand *strands[KEY_TYPES]; /* each NULL until it is needed */
};

struct object {
	const struct column *column;
	struct block *block;
	const struct type *const *types; /* of the strands' values, by enum key_type */
	struct map keys;
	struct object_key start; /* whose next is the first key of a row */
	struct object_key *last;
	uint64_t stamp;
	size_t newest_row; /* that was started */
	struct arena arena;
};

/* Give an empty block this column, as its last.  block_free() frees it. */
int block_add_object(struct block *block, const struct column *column, struct error *err);

/* Call this before each row's keys. */
static inline void object_start_row(struct object *object)
{
	object->last = &object->start;
	object->stamp++;
	object->newest_row = object->block->rows;
}

/* For object_put().  If memory runs out, each marks the block as failed and returns NULL. */
struct object_key *object_find_key(struct object *object, struct str name);
struct strand *object_start_run(struct object *object, struct object_key *key, enum key_type type);

/*
 * Where to put exactly one value of the key for the block's unfinished row: in the strand's values
 * or, for KEY_STRING, by strand_put_string().  NULL if the row has this key already, or if memory
 * ran out, which marks the block as failed.
 */
ALWAYS_INLINE struct strand *object_put(struct object *object, struct str name, enum key_type type)
{
	struct object_key *key = object->last->next; /* rows mostly keep their keys in one order */
	struct strand *strand;

	if (unlikely(!key || !word_equal(key->name, name)) &&
	    !(key = object->last->next = object_find_key(object, name)))
		return NULL;
	object->last = key;
	if (unlikely(key->stamp == object->stamp))
		return NULL;
	key->stamp = object->stamp;
	strand = key->strands[type];
	if (!strand || !strand->nruns || strand->runs[strand->nruns - 1].end != object->block->rows)
		return object_start_run(object, key, type);
	strand->runs[strand->nruns - 1].end++;
	return strand;
}

ALWAYS_INLINE void strand_put_string(struct strand *strand, struct str s)
{
	int64_t index = dictionary_add(&strand->strings, s, strand->values.count);

	if (likely(index >= 0) && vector_put_word(&strand->values, (uint64_t)index))
		strand->text_bytes += s.len;
	else
		strand->values.block->failed = true;
}

static inline struct str strand_string(const struct strand *strand, size_t index)
{
	return dictionary_string(&strand->strings, vector_word(&strand->values, index));
}

static inline size_t strand_count(const struct strand *strand)
{
	return strand ? strand->values.count : 0;
}

/* Visit the rows that have a value in a strand, which may be NULL. */
#define EACH_ROW(row, strand) \
	for (uint32_t run_ = 0; (strand) && run_ < (strand)->nruns; run_++) \
		for (size_t row = (strand)->runs[run_].first; row < (strand)->runs[run_].end; row++)

/*
 * To lay values out row by row: tally the keys wanted in an array of zeros, one for each row.
 * Then turn that into the index at which each row's values start, which returns their number.
 */
void key_tally(const struct object_key *key, uint64_t *tally);
size_t tally_to_starts(uint64_t *tally, size_t rows);

/* For the block. */
void object_rollback(struct object *object, size_t rows);
void object_free(struct object *object);

#endif
