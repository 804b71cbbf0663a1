/* Private to this folder: what the tables hold, and the steps that work on that. */
#ifndef TRIM_SURVEY_H
#define TRIM_SURVEY_H

#include "catalog/scuba.h"
#include "catalog/table.h"
#include "clickhouse/rows.h"
#include "trim/trim.h"

struct partition {
	const char *id, *name; /* ClickHouse's id needs no quoting */
	uint64_t rows, bytes;
	int64_t oldest, newest; /* of its rows' times */
	uint64_t expired, evicted; /* rows that are to go; none is counted twice */
	uint64_t hidden; /* rows that a DELETE has only masked */
	uint64_t replaced; /* old versions of rows */
	uint64_t staying; /* the bytes that a cut will leave, if that has been tried; else 0 */
};

/* Those bytes, or else an estimate. */
static inline double partition_staying(const struct partition *p)
{
	uint64_t going = p->expired + p->evicted;

	if (going >= p->rows)
		return 0;
	return p->staying ? (double)p->staying
			  : (double)p->bytes * (double)(p->rows - going) / (double)p->rows;
}

/* One table on one shard. */
struct holding {
	struct stock *stock;
	struct ch *ch;
	const char *expired; /* SQL: the row is past its retention */
	struct partition *partitions;
	size_t npartitions;
};

struct governed {
	const struct scuba *table;
	struct policy policy;
};

/* One table. */
struct stock {
	const struct table *table;
	const struct governed *governed; /* if it is a Scuba table */
	const char *name; /* quoted */
	const char *time; /* SQL: a row's time in seconds; NULL if it has none */
	int64_t cutoff; /* older rows are evicted */
	struct holding *holdings; /* by shard */
	size_t nholdings;
};

struct trim {
	const struct trim_options *options;
	struct catalog *catalog;
	struct clickhouse *db;
	struct state *state;
	struct arena arena;
	struct buf sql;
	struct stock *stocks;
	size_t nstocks;
	struct governed *governed; /* the Scuba tables */
	struct budget *budgets; /* those of the options, and then those of policies */
	size_t ngoverned, nbudgets;
	bool *hopeless; /* for each budget: it cannot be kept, and that has been reported */
};

/* item points to each element in turn. */
#define ARRAY_EACH(item, array, count) \
	for (__typeof__(*(array)) *item = (array); item && item < (array) + (count); item++)

/* Start a statement in trim->sql.  Append to it, then run it with one of the next three. */
void trim_sql(struct trim *trim, const char *format, ...) PRINTF_LIKE(2, 3);
int trim_query(struct trim *trim, struct ch *ch, struct ch_rows *rows, struct error *err);
int trim_exec(struct trim *trim, struct ch *ch, struct error *err);
int trim_mutate(struct trim *trim, const struct holding *holding, struct error *err);

/* Fill in the stocks afresh, with their expired rows and no cutoff. */
int trim_survey(struct trim *trim, struct error *err);

/* NULL if the survey did not see it. */
struct partition *holding_partition(const struct holding *holding, const char *id);
struct stock *trim_stock(const struct trim *trim, const struct table *table);

/* SQL for a row that is expired or evicted. */
const char *holding_doomed(struct trim *trim, const struct holding *holding);

static inline int64_t trim_time_ago(const struct trim *trim, uint64_t seconds)
{
	return seconds < (uint64_t)trim->options->now ? trim->options->now - (int64_t)seconds : 0;
}

/* Tell the caller of a step, unless it concerns no rows. */
void trim_report(const struct trim *trim, const struct holding *holding, const char *partition,
		 enum trim_kind kind, uint64_t rows);

/* Tell it of a failure, and clear that: one table must not keep the others from freeing the disk.
 */
void trim_fail(struct trim *trim, const struct holding *holding, struct error *err);

/* Fill in the governed tables, save a new policy, and add the policies' budgets. */
int trim_find_policies(struct trim *trim, struct error *err);

/* Returns whether it may have changed what the survey saw. */
bool trim_subsample(struct trim *trim);

/* Set the cutoffs, and count the rows that they evict. */
int trim_fit_budgets(struct trim *trim, struct error *err);

/* Weigh what will stay of each partition that is cut through.  False if one cannot be weighed. */
bool trim_try_cuts(struct trim *trim, const struct stock *stock);

/* Report each budget that the stocks, as surveyed anew, still exceed. */
int trim_check_budgets(struct trim *trim, struct error *err);

/* Count the replaced rows.  The result is for trim_clear_flags(), once they have been merged. */
struct flagged *trim_find_replaced(struct trim *trim, struct error *err);
int trim_clear_flags(struct trim *trim, const struct flagged *list, struct error *err);

#endif
