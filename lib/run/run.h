/*
 * Running plans.  run_prepare() settles what a plan leaves open, which is where its tables are,
 * which rows have been replaced, and the types of a Scuba table's keys; run_statement() then asks
 * ClickHouse, read-only.
 * Any number of threads may share a runner.
 */
#ifndef RUN_RUN_H
#define RUN_RUN_H

#include "clickhouse/clickhouse.h"
#include "plan/plan.h"
#include "run/decode.h"
#include "state/state.h"

/* Both are borrowed. */
struct runner {
	struct clickhouse *db;
	struct state *state;
};

struct run_options {
	bool final; /* use FINAL whatever the replacer's flags say */
	bool consistent; /* also if the request does not ask for it */
	bool partial; /* answer from the shards that are up */
	int64_t timeout_ms; /* 0 for none */
	bool (*cancelled)(void *arg); /* polled at least every 100 ms; may be NULL */
	void *arg;
};

/* It borrows nothing from its plan, whose memory can be given back before it runs. */
struct statement {
	struct str sql;
	struct ch *client;
	const char *storage, *table; /* the first that it reads */
	const struct output *outputs;
	size_t noutputs;
	bool final, consistent;
	bool few_rows; /* it has a modest LIMIT, and no totals */
	bool joins_totals; /* it has both a join and totals */
	bool beyond_keys; /* the indexes alone cannot answer it */
	unsigned shards, shards_missing; /* counted only for a partial answer */
};

/* The statement lives in arena.  scratch serves during the call, and may be the same arena. */
int run_prepare(const struct runner *runner, const struct plan *plan,
		const struct run_options *options, struct arena *arena, struct arena *scratch,
		struct statement *statement, struct error *err);

/* For a partial answer: count the shards that the statement's client can reach of a table. */
int run_count_shards(const struct cluster *cluster, const struct table *table,
		     struct statement *statement, struct error *err);

/* ClickHouse's codes for failures that it cannot report itself. */
enum { RUN_TIMED_OUT = 159, RUN_UNREACHABLE = 279, RUN_CANCELLED = 394 };

/* Set the error of a query whose caller has given up.  Returns -1. */
int run_cancelled(struct error *err);

/*
 * Hand the result to sink as it arrives; a failure can follow some rows.  Unless the sink failed,
 * the error has the kind "clickhouse" and a code.  *stats is set either way.
 */
int run_statement(const struct statement *statement, const struct run_options *options,
		  struct arena *arena, struct result_sink *sink, struct result_stats *stats,
		  struct error *err);

#endif
