/* Scuba tables: finding their policies, and subsampling. */
#include <inttypes.h>

#include "base/suggest.h"
#include "run/tables.h"
#include "trim/survey.h"

static int add_table(struct trim *trim, const char *name, struct error *err)
{
	const struct trim_options *options = trim->options;
	struct governed *g = ARENA_PUSH(&trim->arena, trim->governed, trim->ngoverned);
	struct budget *budget;

	if (!g)
		return error_oom(err);
	if (!(g->table = scuba_new(trim->catalog, &trim->arena, str_from(name), NULL, err)))
		return -1;
	if (options->policy)
		g->policy = *options->policy;
	if (!options->policy
		    ? policy_load(trim->state, name, &g->policy, err) < 0
		    : !options->dry_run && policy_save(trim->state, name, &g->policy, err) < 0)
		return -1;
	if (options->table || !policy_is_empty(&g->policy))
		options->governed(options->arg, name, &g->policy);
	if (!g->policy.max_bytes)
		return 0;
	budget = ARENA_PUSH(&trim->arena, trim->budgets, trim->nbudgets);
	if (!budget)
		return error_oom(err);
	*budget = (struct budget){ g->table->storage.table->local_name, g->policy.max_bytes };
	return 0;
}

int trim_find_policies(struct trim *trim, struct error *err)
{
	const char *only = trim->options->table;
	struct suggest near = { .word = str_from(only) };
	struct error hidden; /* by an entity that has since taken its name */
	struct words names;

	if (tables_list(trim->db, &trim->arena, &names, err) < 0)
		return -1;
	for (size_t i = 0; i < names.count; i++) {
		struct str name = str_from(names.items[i]);

		if (only && !str_is(name, only))
			suggest_offer(&near, name);
		else if (scuba_check_name(trim->catalog, name, &hidden) == 0 &&
			 add_table(trim, name.p, err) < 0)
			return -1;
	}
	if (!only || trim->ngoverned)
		return 0;
	error_set(err, ST_USAGE, "there is no Scuba table \"%s\"", only);
	return suggest_hint(&near, err);
}

/*
 * A row stays if its hash is in the lowest Nth, so a sample holds every thinner one, and all
 * replicas agree.  One mutation removes the others and marks those that stay, which it does to each
 * part at once or not at all; a repeat then finds nothing to do.
 */
static int subsample(struct trim *trim, const struct holding *holding, struct tier tier,
		     struct error *err)
{
	const struct stock *stock = holding->stock;
	const char *due = arena_printf(
		&trim->arena,
		"time < toDateTime64(%" PRId64 ", 0) AND thinned < %" PRIu64 " AND NOT %s",
		trim_time_ago(trim, tier.age), tier.one_in, holding->expired);
	const char *unlucky = arena_printf(&trim->arena, "sipHash64(time, serial) > %" PRIu64,
					   UINT64_MAX / tier.one_in);
	struct ch_rows rows;
	bool real;

	if (!due || !unlucky)
		return error_oom(err);
	trim_sql(trim, "SELECT _partition_id, countIf(%s) FROM %s WHERE %s GROUP BY 1 ORDER BY 1",
		 unlucky, stock->name, due);
	if (trim_query(trim, holding->ch, &rows, err) < 0)
		return -1;
	real = rows.count && !trim->options->dry_run;
	trim_sql(trim, "INSERT INTO `%s` VALUES ('', 'weight')",
		 stock->governed->table->keys->local_name);
	if (real && trim_exec(trim, holding->ch, err) < 0)
		return -1;
	trim_sql(trim,
		 "ALTER TABLE %s (DELETE WHERE %s AND %s), (UPDATE weight = intDiv(weight, thinned)"
		 " * %" PRIu64 ", thinned = %" PRIu64 " WHERE %s)",
		 stock->name, due, unlucky, tier.one_in, tier.one_in, due);
	if (real && trim_mutate(trim, holding, err) < 0)
		return -1;
	for (size_t i = 0; i < rows.count; i++)
		trim_report(trim, holding, ch_cell(&rows, i, 0), TRIM_SUBSAMPLE,
			    ch_cell_u64(&rows, i, 1));
	return 0;
}

bool trim_subsample(struct trim *trim)
{
	bool any = false;

	ARRAY_EACH (stock, trim->stocks, trim->nstocks)
		for (size_t i = 0; stock->governed && i < stock->governed->policy.ntiers; i++)
			ARRAY_EACH (holding, stock->holdings, stock->nholdings) {
				struct error err = ERROR_INIT;

				any |= holding->npartitions > 0;
				if (holding->npartitions &&
				    subsample(trim, holding, stock->governed->policy.tiers[i],
					      &err) < 0)
					trim_fail(trim, holding, &err);
			}
	return any;
}
