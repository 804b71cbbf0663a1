/*
 * Bounding what is stored: drop rows past their retention, keep byte budgets, merge away replaced
 * rows and clear their flags, and apply the policies of Scuba tables.
 * Any step may be killed and repeated.
 */
#ifndef TRIM_TRIM_H
#define TRIM_TRIM_H

#include "catalog/catalog.h"
#include "trim/policy.h"

struct budget {
	const char *table; /* as the catalog or ClickHouse names it, or a storage; NULL for all */
	uint64_t bytes; /* on disk, over all shards, counting one replica of each */
};

enum trim_kind { TRIM_EXPIRE, TRIM_EVICT, TRIM_MERGE, TRIM_SUBSAMPLE };

/* What is done to one partition on one shard. */
struct trim_step {
	enum trim_kind kind;
	const char *table, *partition;
	size_t shard, nshards;
	uint64_t rows; /* that go; for a merge, at least this many */
	int64_t before; /* with TRIM_EVICT: the time of the oldest row that may stay */
};

struct trim_options {
	const struct budget *budgets;
	size_t nbudgets;
	bool dry_run;
	int64_t now;

	void (*step)(void *arg, const struct trim_step *step); /* called once it is done */
	void (*failed)(void *arg, const struct error *err); /* trouble that stops no other step */
	void *arg;

	const char *table; /* if not NULL, trim only this Scuba table */
	const struct policy *policy; /* if not NULL, it becomes that table's */
	void (*governed)(void *arg, const char *table, const struct policy *policy);
};

int trim_run(struct catalog *catalog, struct clickhouse *db, struct state *state,
	     const struct trim_options *options, struct error *err);

struct usage {
	const char *table; /* ClickHouse's own are "system.NAME" */
	uint64_t rows, bytes;
};

/* Every table of our databases that holds rows, and ClickHouse's logs; largest first, in arena. */
int trim_usage(struct clickhouse *db, struct arena *arena, struct usage **usage, size_t *count,
	       struct error *err);

#endif
