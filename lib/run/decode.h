/* From ClickHouse's output, in pieces of any size, to a result.  Memory grows only with a row. */
#ifndef RUN_DECODE_H
#define RUN_DECODE_H

#include "base/arena.h"
#include "run/result.h"

/*
 * The output may be in either of two formats, which its lines tell apart.  The first has a JSON
 * object a line, and any type, totals and counts.  The second costs ClickHouse far less, and has
 * lines such as [1,'a'] for the names, the types and each row; see literal.h.
 */
#define DECODE_JSON "JSONCompactEachRowWithProgress"
#define DECODE_LITERALS "CustomSeparatedWithNamesAndTypes"

/* What the caller knows of a column of the statement. */
struct output {
	struct str name;
	bool grouped;
};

/* Set the first four fields, and zero the rest. */
struct decoder {
	struct arena *arena;
	const struct output *outputs; /* of several with one name, rows show the last */
	size_t noutputs;
	struct result_sink *sink;

	struct result_stats stats; /* all but elapsed_ms; literals tell nothing of what was read */
	bool wants_json; /* it failed before the header, on a type whose literals are unclear */

	struct result_header header;
	struct field *fields; /* the statement's columns */
	size_t nfields;
	size_t *sources; /* for each of the header's columns, its field */
	struct str *cells;
	bool has_names;
	struct buf input, row, totals, json;
};

int decoder_feed(struct decoder *d, struct str piece, struct error *err);

/* Check that the output was whole, and hand over the totals. */
int decoder_finish(struct decoder *d, struct error *err);

void decoder_release(struct decoder *d);

#endif
