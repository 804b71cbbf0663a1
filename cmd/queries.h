/*
 * The query input and options that snql-parse, snql-plan and snuba-query share.  Input is any mix
 * of query text with ";" between queries, Sentry's request bodies, query records and plan records.
 * It is read as it arrives, in memory that does not grow with the number of queries.
 */
#ifndef CMD_QUERIES_H
#define CMD_QUERIES_H

#include "cli.h"
#include "query/request.h"

/* --mql, --strict, --since, --until, --project, --org, --interval...; use it as an option's more.
 */
extern const struct cli_option queries_options[];

/* Set this to get the text of each request unparsed, with its query NULL unless a record held it.
 */
extern bool queries_unparsed;

struct query_input {
	struct request
		request; /* parsed, and with the options applied; all zero for a plan record */
	struct str plan; /* the JSON text of a plan record, or empty */
	const struct source
		*source; /* where an error is shown: request.source, or the plan record */
};

/*
 * Handle one query.  The arena holds the input, and is reset afterwards.  An error is reported at
 * in->source, which the function may change.  After ST_REJECTED, reading goes on; any other ends
 * it.
 */
typedef int query_input_fn(void *ctx, struct arena *arena, struct query_input *in,
			   struct error *err);

/*
 * Call fn for each query of the files, or of standard input if there is none, or of the text.
 * Errors go to cli_report(), so end with cli_finish(NULL).  Wrong options exit through cli_usage().
 * Standard output is flushed before waiting for input.
 */
void queries_read_files(struct cli_list files, query_input_fn *fn, void *ctx);
void queries_read_text(const char *name, struct str text, query_input_fn *fn, void *ctx);

#endif
