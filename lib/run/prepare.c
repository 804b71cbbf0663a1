/* From a plan to a statement. */
#include "run/run.h"

#include "base/sql.h"
#include "catalog/cluster.h"
#include "catalog/storage.h"
#include "catalog/table.h"
#include "plan/scuba.h"
#include "query/walk.h"
#include "run/tables.h"
#include "state/flags.h"

enum { FEW_ROWS = 10000 };

/* Read-only replicas can lag, and need not hold the other storage sets of a join. */
static const struct placement *place_of(const struct clusters *clusters, const struct plan *plan,
					bool consistent, struct error *err)
{
	bool replicas_do = !consistent;

	for (size_t i = 1; i < plan->nstorages; i++)
		replicas_do &= !strcmp(plan->storages[i]->set, plan->storages[0]->set);
	return (replicas_do ? clusters_place_query : clusters_place)(clusters, plan->storage_set,
								     err);
}

static const struct cluster *cluster_for(struct clickhouse *db, const struct plan *plan,
					 bool consistent, struct error *err)
{
	const struct placement *place = place_of(clickhouse_clusters(db), plan, consistent, err);
	const struct cluster *cluster;
	bool one_slice;

	if (!place)
		return NULL;
	cluster = placement_cluster(place, plan->orgs.len ? plan->orgs.items[0] : 0);
	one_slice = plan->orgs.len || place->nslices == 1;
	for (size_t i = 1; i < plan->orgs.len; i++)
		one_slice &= placement_cluster(place, plan->orgs.items[i]) == cluster;
	if (one_slice)
		return cluster;
	error_set(err, ST_REJECTED, "storage set \"%s\" is sliced, and the query spans its slices",
		  plan->storage_set);
	error_hint(err, "Ask for one organization at a time.");
	err->kind = "invalid_query";
	return NULL;
}

/* Whether a query groups by the column of this name, or passes on one that its source does. */
static bool is_grouped(const struct query *q, struct str name)
{
	const struct expr *e = NULL;

	for (uint32_t i = 0; i < q->nselect && !e; i++)
		if (str_eq(q->select[i].name, name))
			e = q->select[i].expr;
	for (uint32_t i = 0; e && i < q->group_by.len; i++) {
		const struct expr *key = q->group_by.items[i];

		if (expr_equal(key, e) || (key->kind == EXPR_COLUMN && str_eq(key->name, name)))
			return true;
	}
	return e && !q->group_by.len && e->kind == EXPR_COLUMN && q->from.kind == FROM_QUERY &&
	       is_grouped(q->from.query, e->name);
}

static const struct output *list_outputs(struct arena *arena, const struct plan *plan)
{
	enum { MOST_SEARCHED = 100 }; /* the search is quadratic, and only guides a layout */
	const struct query *q = plan->query;
	struct output *outputs = ARENA_ARRAY(arena, struct output, q->nselect);

	for (uint32_t i = 0; outputs && i < q->nselect; i++) {
		outputs[i].name = arena_str(arena, q->select[i].name);
		outputs[i].grouped = i < MOST_SEARCHED && is_grouped(q, q->select[i].name);
	}
	return outputs;
}

static int has_join(void *unused, struct query *q)
{
	(void)unused;
	return q->njoins > 0;
}

static bool mentions(const char *key, struct str name)
{
	return key && memmem(key, strlen(key), name.p, name.len);
}

static enum walk stop_outside_keys(void *arg, struct expr *e)
{
	const struct table *table = arg;

	if (e->kind != EXPR_COLUMN || mentions(table->order_by, e->name) ||
	    mentions(table->partition_by, e->name))
		return WALK_ON;
	return WALK_STOP;
}

/* Whether it picks or groups rows by more than its table's keys.  In doubt, false. */
static bool looks_beyond_keys(const struct plan *plan)
{
	struct query *q = plan->query;

	while (q->from.kind == FROM_QUERY)
		q = q->from.query;
	return query_walk(q, CLAUSE_PREWHERE | CLAUSE_WHERE | CLAUSE_GROUP_BY, stop_outside_keys,
			  (void *)plan->storages[0]->table);
}

int run_count_shards(const struct cluster *cluster, const struct table *table,
		     struct statement *statement, struct error *err)
{
	struct buf sql = BUF_INIT;
	uint64_t up = cluster->nshards;
	int result = 0;

	buf_adds(&sql, "SELECT count() FROM (SELECT count() FROM ");
	sql_add_identifier(&sql, cluster_table_name(cluster, table));
	buf_adds(&sql, ") SETTINGS skip_unavailable_shards = 1, distributed_group_by_no_merge = 1");
	if (cluster->nshards > 1 && !table->unsharded)
		result = ch_query_u64(statement->client, buf_cstr(&sql), &up, err);
	buf_release(&sql);
	statement->shards = cluster->nshards;
	statement->shards_missing = up < cluster->nshards ? cluster->nshards - (unsigned)up : 0;
	return result;
}

static const struct plan *settle(struct clickhouse *db, const struct plan *plan, bool partial,
				 struct arena *arena, struct error *err)
{
	struct scuba_keys keys;

	if (tables_keys(db, plan_table(plan), partial, arena, &keys, err) < 0)
		return NULL;
	return plan_settle(arena, plan, &keys, err);
}

int run_prepare(const struct runner *runner, const struct plan *plan,
		const struct run_options *options, struct arena *arena, struct arena *scratch,
		struct statement *statement, struct error *err)
{
	const struct clusters *clusters = clickhouse_clusters(runner->db);
	const struct storage *first = plan->storages[0];
	struct sql_options how = { .clusters = clusters, .final = options->final };
	bool consistent = options->consistent || plan->request.consistent;
	const struct cluster *cluster = cluster_for(runner->db, plan, consistent, err);
	struct buf sql = BUF_INIT;
	struct replaced replaced;
	int final;

	*statement = (struct statement){
		.client = cluster ? clickhouse_for_cluster(runner->db, cluster, CH_READER, err)
				  : NULL,
		.storage = arena_cstr(arena, str_from(first->name)),
		.table = arena_cstr(arena, str_from(clusters_table_name(clusters, first->table,
									plan->storage_set))),
		.consistent = consistent,
	};
	if (!statement->client ||
	    (options->partial && run_count_shards(cluster, first->table, statement, err) < 0) ||
	    (plan_table(plan) &&
	     !(plan = settle(runner->db, plan, statement->shards_missing, scratch, err))))
		return -1;
	if (plan->replacements) {
		if (flags_for_query(runner->state, plan->replacements, plan->projects, scratch,
				    &replaced, err) < 0)
			return -1;
		how.replaced = &replaced;
	}
	final = plan_sql(scratch, plan, &how, &sql, err);
	statement->sql = arena_str(arena, buf_str(&sql));
	statement->outputs = list_outputs(arena, plan);
	statement->noutputs = plan->query->nselect;
	statement->final = final > 0;
	statement->few_rows = !plan->totals && plan->query->limit != QUERY_UNSET &&
			      plan->query->limit <= FEW_ROWS;
	statement->joins_totals = plan->totals && query_each(plan->query, has_join, NULL);
	statement->beyond_keys = looks_beyond_keys(plan);
	if (final >= 0 && (sql.failed || arena->failed))
		final = error_oom(err);
	buf_release(&sql);
	return final < 0 ? -1 : 0;
}
