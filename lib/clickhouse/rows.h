/* Small results as a grid of text, for look-ups in system tables and the like. */
#ifndef CLICKHOUSE_ROWS_H
#define CLICKHOUSE_ROWS_H

#include "base/arena.h"
#include "clickhouse/client.h"

struct ch_rows {
	size_t count, width;
	const char **cells; /* row after row; NULL for SQL's NULL */
};

/*
 * Run a query and keep its whole result in arena.  Cells hold the values as ClickHouse prints
 * them, with strings unescaped.  The request's format and output fields are ignored.
 */
int ch_run_rows(struct ch *ch, const struct ch_request *request, struct arena *arena,
		struct ch_rows *rows, struct ch_reply *reply, struct error *err);

/* The same for a plain query. */
int ch_query_rows(struct ch *ch, const char *sql, struct arena *arena, struct ch_rows *rows,
		  struct error *err);

static inline const char *ch_cell(const struct ch_rows *rows, size_t row, size_t column)
{
	return rows->cells[row * rows->width + column];
}

/* A cell as a number; 0 for NULL. */
uint64_t ch_cell_u64(const struct ch_rows *rows, size_t row, size_t column);

#endif
