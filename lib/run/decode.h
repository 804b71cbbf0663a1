/* From ClickHouse's output, in pieces of any size, to a result.  Memory grows only with a row. */
#ifndef RUN_DECODE_H
#define RUN_DECODE_H

#include "base/arena.h"
#include "run/result.h"

/* One JSON object a line; unlike the other formats of that kind, it has totals and counts. */
#define DECODE_FORMAT "JSONCompactEachRowWithProgress"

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

	struct result_stats stats; /* all but elapsed_ms */

	struct result_header header;
	struct field *fields; /* the statement's columns */
	size_t nfields;
	size_t *sources; /* for each of the header's columns, its field */
	struct str *cells;
	struct buf input, row, totals;
};

int decoder_feed(struct decoder *d, struct str piece, struct error *err);

/* Check that the output was whole, and hand over the totals. */
int decoder_finish(struct decoder *d, struct error *err);

void decoder_release(struct decoder *d);

#endif
