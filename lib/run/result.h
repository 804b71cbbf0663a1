/*
 * A query's result, as a stream: its columns, its rows one by one, then perhaps a row of totals.
 *
 * A cell is JSON text, spelled as the API spells it: 399.0 for a float, bare NaN and Infinity,
 * "2026-01-01T00:00:00+00:00" for a date or time ("2026-01-01 00:00:00" within an array, tuple or
 * map), and "RAW_BYTESTRING__<hex>" for a string that is not UTF-8.  It holds no control character.
 */
#ifndef RUN_RESULT_H
#define RUN_RESULT_H

#include "base/buf.h"

/* What a column holds, apart from nulls. */
enum cell_kind { CELL_OTHER, CELL_NUMBER, CELL_DATE, CELL_TIME };

struct result_column {
	struct str name; /* the caller's */
	struct str type; /* ClickHouse's */
	enum cell_kind kind;
	bool grouped; /* the rows are grouped by it */
};

struct result_header {
	const struct result_column *columns; /* each name once; a row has a cell for each */
	size_t count;
	struct str meta; /* the API's [{"name", "type"}...], in which a name may repeat */
};

/*
 * Who receives a result.  The header lasts as long as the query's arena, and cells until the call
 * returns.  Each function returns 0, or sets err and returns -1 to end the query.
 */
struct result_sink {
	int (*header)(struct result_sink *sink, const struct result_header *header,
		      struct error *err);
	int (*row)(struct result_sink *sink, const struct str *cells, struct error *err);
	int (*totals)(struct result_sink *sink, const struct str *cells, struct error *err);
};

struct result_stats {
	uint64_t rows, columns; /* of the result */
	uint64_t read_rows, read_bytes; /* what ClickHouse read to make it */
	int64_t elapsed_ms;
};

static inline bool cell_is_null(struct str cell)
{
	return cell.p[0] == 'n';
}

static inline bool cell_is_string(struct str cell)
{
	return cell.p[0] == '"';
}

/* A string's own bytes, or any other cell as it is.  They may lie in scratch, which is emptied. */
struct str cell_text(struct str cell, struct buf *scratch);

#endif
