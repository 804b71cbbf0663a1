#include "trim/trim.h"

#include "base/sql.h"
#include "trim/survey.h"

enum { NOTHING_TO_MERGE = 388 };

/*
 * Parts that hold only doomed rows are dropped, which is quick.  Whole partitions never are: a row
 * that is to stay may arrive at any moment.  What is left takes one mutation, since even a mutation
 * of one partition renews every part of the table.
 */
static int cut(struct trim *trim, const struct holding *holding, struct error *err)
{
	const char *doomed = holding_doomed(trim, holding), *table = holding->stock->name;
	struct ch_rows parts;
	bool left = false;

	trim_sql(trim, "SELECT _part, countIf(%s) = count() FROM %s WHERE _partition_id IN [''",
		 doomed, table);
	ARRAY_EACH (partition, holding->partitions, holding->npartitions)
		if (partition->expired || partition->evicted)
			buf_printf(&trim->sql, ", '%s'", partition->id);
	buf_printf(&trim->sql, "] GROUP BY 1 HAVING countIf(%s) > 0", doomed);
	if (trim_query(trim, holding->ch, &parts, err) < 0)
		return -1;
	for (size_t i = 0; i < parts.count; i++) {
		struct error merged_meanwhile = ERROR_INIT;

		trim_sql(trim, "ALTER TABLE %s DROP PART ", table);
		sql_add_string(&trim->sql, ch_cell(&parts, i, 0));
		left |= !ch_cell_u64(&parts, i, 1) ||
			trim_exec(trim, holding->ch, &merged_meanwhile) < 0;
	}
	trim_sql(trim, "ALTER TABLE %s DELETE WHERE %s", table, doomed);
	return left ? trim_mutate(trim, holding, err) : 0;
}

static int merge(struct trim *trim, const struct holding *holding,
		 const struct partition *partition, struct error *err)
{
	struct error refusal;
	struct ch_rows parts;

	trim_sql(trim, "OPTIMIZE TABLE %s PARTITION ID '%s' FINAL", holding->stock->name,
		 partition->id);
	if (trim_exec(trim, holding->ch, err) == 0)
		return 0;
	if (err->code != NOTHING_TO_MERGE)
		return -1;
	/* ClickHouse says that too when the disk has no room for the merge. */
	refusal = *err;
	trim_sql(trim, "SELECT 1 FROM %s WHERE _partition_id = '%s' LIMIT 1", holding->stock->name,
		 partition->id);
	if (trim_query(trim, holding->ch, &parts, err) < 0)
		return -1;
	*err = parts.count ? refusal : ERROR_INIT;
	return parts.count ? -1 : 0;
}

void trim_report(const struct trim *trim, const struct holding *holding, const char *partition,
		 enum trim_kind kind, uint64_t rows)
{
	const struct stock *stock = holding->stock;
	const struct trim_step step = {
		.kind = kind,
		.table = stock->table->local_name,
		.partition = partition,
		.shard = (size_t)(holding - stock->holdings),
		.nshards = stock->nholdings,
		.rows = rows,
		.before = stock->cutoff,
	};

	if (rows)
		trim->options->step(trim->options->arg, &step);
}

/* What follows the cut. */
static int finish_partition(struct trim *trim, const struct holding *holding,
			    const struct partition *partition, struct error *err)
{
	uint64_t going = partition->expired + partition->evicted;
	uint64_t dead =
		going && going >= partition->rows ? 0 : partition->hidden + partition->replaced;

	trim_report(trim, holding, partition->name, TRIM_EXPIRE, partition->expired);
	trim_report(trim, holding, partition->name, TRIM_EVICT, partition->evicted);
	/* A cut keeps each part and its form, where its trial had one part of the form that suits.
	 */
	if ((dead || partition->staying) && !trim->options->dry_run &&
	    merge(trim, holding, partition, err) < 0)
		return error_prefix(err, "partition %s", partition->name);
	trim_report(trim, holding, partition->name, TRIM_MERGE, dead);
	return 0;
}

void trim_fail(struct trim *trim, const struct holding *holding, struct error *err)
{
	error_prefix(err, "%s", holding->stock->table->local_name);
	err->status = ST_SERVICE;
	trim->options->failed(trim->options->arg, err);
	error_clear(err);
}

struct outcome {
	bool failed, cut;
};

static void trim_holding(struct trim *trim, const struct holding *holding, struct outcome *outcome)
{
	struct error err = ERROR_INIT;
	bool doomed = false;

	ARRAY_EACH (partition, holding->partitions, holding->npartitions)
		doomed |= partition->expired || partition->evicted;
	outcome->cut |= doomed;
	if (doomed && !trim->options->dry_run && cut(trim, holding, &err) < 0) {
		trim_fail(trim, holding, &err);
		outcome->failed = true;
		return;
	}
	ARRAY_EACH (partition, holding->partitions, holding->npartitions) {
		if (finish_partition(trim, holding, partition, &err) < 0) {
			trim_fail(trim, holding, &err);
			outcome->failed = true;
		}
	}
}

/*
 * All that goes is settled before the first cut, so that a dry run lists it.  If the estimates were
 * too low, the next run cuts more.
 */
static int trim_all(struct trim *trim, struct error *err)
{
	const struct flagged *flagged = NULL;
	struct outcome outcome = { 0 };
	struct error trouble = ERROR_INIT;

	if (trim_find_policies(trim, err) < 0 || trim_survey(trim, err) < 0 ||
	    (trim_subsample(trim) && trim_survey(trim, err) < 0) || trim_fit_budgets(trim, err) < 0)
		return -1;
	if (!trim->options->table && !(flagged = trim_find_replaced(trim, &trouble)))
		trim->options->failed(trim->options->arg, &trouble);
	ARRAY_EACH (stock, trim->stocks, trim->nstocks)
		ARRAY_EACH (holding, stock->holdings, stock->nholdings)
			trim_holding(trim, holding, &outcome);
	if (trim->options->dry_run || outcome.failed)
		return 0;
	if (flagged && trim_clear_flags(trim, flagged, err) < 0)
		return -1;
	if (!outcome.cut || !trim->nbudgets)
		return 0;
	return trim_survey(trim, err) < 0 ? -1 : trim_check_budgets(trim, err);
}

/* It takes no lock, which would need room on a disk that may be full.  Two runs do no harm. */
int trim_run(struct catalog *catalog, struct clickhouse *db, struct state *state,
	     const struct trim_options *options, struct error *err)
{
	struct trim trim = { options, catalog, db, state };
	int result;

	ARRAY_EACH (budget, options->budgets, options->nbudgets)
		if (ARENA_PUSH(&trim.arena, trim.budgets, trim.nbudgets))
			trim.budgets[trim.nbudgets - 1] = *budget;
	result = trim.arena.failed ? error_oom(err) : trim_all(&trim, err);
	buf_release(&trim.sql);
	arena_release(&trim.arena);
	return result;
}
