/*
 * Rows under construction, held column by column as ClickHouse's Native format
 * lays them out.
 *
 * To add a row, give some of the vectors a value (see vector.h), in any order,
 * and call block_end_row(). Memory is kept from one batch to the next. A block
 * belongs to one thread at a time.
 */
#ifndef BATCH_BLOCK_H
#define BATCH_BLOCK_H

#include "base/buf.h"
#include "catalog/table.h"

/* ClickHouse splits a larger insert, after which a retry need not match it. */
#define BLOCK_MAX_ROWS 1000000

struct block {
	size_t rows; /* finished ones */
	size_t ncolumns;
	struct vector *vectors; /* one for each column, in the order given */
	struct object *object; /* one more column, or NULL; see object.h */
	const struct vector *misfit; /* one that refused a value of the unfinished row */
	bool failed; /* memory ran out in the unfinished row */
};

/*
 * An empty block for these columns, which must outlive it. ClickHouse fills in
 * the table's other columns. Fails for a type that cannot be built.
 */
struct block *block_new(const struct column *const *columns, size_t ncolumns, struct error *err);
void block_free(struct block *block);

/*
 * Finish a row: arrays and maps end here, and columns without a value get their
 * default. Fails if a vector refused a value or memory ran out; roll back then.
 */
int block_end_row(struct block *block, struct error *err);

/* Keep the first `rows` rows; drop the rest, and any unfinished row. 0 empties the block. */
void block_rollback(struct block *block, size_t rows);

/* About how long the Native form is. This visits every column: do not call it for each row. */
size_t block_bytes(const struct block *block);

/* Append the rows as one Native block, the body of "INSERT INTO t FORMAT Native". */
int block_write_native(const struct block *block, struct buf *out, struct error *err);

/* The same bytes, handed to add() a run at a time: values of one width, or text if that is 0. */
typedef void block_run_fn(struct buf *out, struct str bytes, size_t width);
int block_write_runs(const struct block *block, block_run_fn *add, struct buf *out,
		     struct error *err);

/* Append the rows, one JSON object a line, as ClickHouse's JSONEachRow reads them. */
int block_write_json(const struct block *block, struct buf *out, struct error *err);

#endif
