/*
 * The members of the API's response that tell how a query ran.  Durations come from time_now_ms(),
 * so a pinned clock makes them all zero.
 */
#ifndef RENDER_RESPONSE_H
#define RENDER_RESPONSE_H

#include "run/cache.h"

struct query_report {
	const struct request *request;
	const struct statement *statement; /* its sql is empty if planning failed */
	struct answer answer;
	int64_t started_ms, prepared_ms, finished_ms;
};

/* Follow what render_finish() wrote in FORMAT_JSON with the other members, and end the object. */
void response_add_report(struct buf *out, const struct query_report *report);

/* The whole response to a dry run. */
void response_add_dry_run(struct buf *out, const struct query_report *report);

/* The members that Sentry gets with a failure too: timing; and sql, stats and experiments. */
void response_add_timing(struct buf *out, const struct query_report *report);
void response_add_debug(struct buf *out, const struct query_report *report);

/* The object that is the value of stats. */
void response_add_stats(struct buf *out, const struct query_report *report);

/* The member "quota_allowance"; rejected_by is the JSON for a limit that was reached, or empty. */
void response_add_allowance(struct buf *out, struct str rejected_by);

#endif
