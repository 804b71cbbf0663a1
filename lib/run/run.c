#include "run/run.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "base/sql.h"
#include "base/time.h"
#include "catalog/cluster.h"
#include "catalog/storage.h"
#include "catalog/table.h"
#include "plan/scuba.h"
#include "run/tables.h"
#include "state/flags.h"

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
	if (final >= 0 && (sql.failed || arena->failed))
		final = error_oom(err);
	buf_release(&sql);
	return final < 0 ? -1 : 0;
}

struct settings {
	struct ch_setting items[12];
	size_t count;
	char seconds[24];
};

static void set(struct settings *s, const char *name, const char *value)
{
	s->items[s->count++] = (struct ch_setting){ name, value };
}

static void choose_settings(struct settings *s, const struct statement *statement,
			    const struct run_options *options)
{
	enum { LARGE_SQL = 16 << 10 };

	set(s, "date_time_output_format", "iso");
	set(s, "output_format_json_named_tuples_as_objects", "0");
	if (statement->sql.len > LARGE_SQL) { /* the planner has limits of its own */
		set(s, "max_ast_elements", "5000000");
		set(s, "max_expanded_ast_elements", "5000000");
	}
	if (options->at_once)
		set(s, "wait_end_of_query", "1");
	if (statement->shards_missing)
		set(s, "skip_unavailable_shards", "1");
	if (statement->consistent)
		set(s, "max_threads", "1");
	if (options->timeout_ms) { /* in case a proxy hides our leaving from the server */
		snprintf(s->seconds, sizeof(s->seconds), "%" PRId64,
			 options->timeout_ms / 1000 + 2);
		set(s, "max_execution_time", s->seconds);
	}
}

struct reading {
	struct decoder decoder;
	const struct run_options *options;
	bool failed; /* on our side */
};

static int on_output(void *arg, const char *data, size_t len, struct error *err)
{
	struct reading *reading = arg;

	reading->failed = decoder_feed(&reading->decoder, (struct str){ data, len }, err) < 0;
	return reading->failed ? -1 : 0;
}

static bool is_cancelled(void *arg)
{
	const struct run_options *options = ((const struct reading *)arg)->options;

	return options->cancelled(options->arg);
}

static int blame_clickhouse(struct error *err, int code)
{
	err->kind = "clickhouse";
	err->code = code;
	return -1;
}

int run_cancelled(struct error *err)
{
	error_set(err, ST_SERVICE, "the query was cancelled");
	return blame_clickhouse(err, RUN_CANCELLED);
}

static int classify(const struct ch_reply *reply, const struct run_options *options,
		    struct error *err)
{
	if (reply->failure == CH_CANCELLED)
		return run_cancelled(err);
	if (reply->code || reply->failure != CH_TIMEOUT)
		return blame_clickhouse(err, reply->code ? reply->code : RUN_UNREACHABLE);
	error_set(err, ST_SERVICE, "the query took longer than the limit of %g seconds",
		  (double)options->timeout_ms / 1000);
	return blame_clickhouse(err, RUN_TIMED_OUT);
}

int run_statement(const struct statement *statement, const struct run_options *options,
		  struct arena *arena, struct result_sink *sink, struct result_stats *stats,
		  struct error *err)
{
	struct reading reading = { { arena, statement->outputs, statement->noutputs, sink },
				   options };
	struct settings settings = { 0 };
	struct ch_request request = {
		.sql = statement->sql.p,
		.format = DECODE_FORMAT,
		.settings = settings.items,
		.consistent = statement->consistent,
		.timeout_ms = options->timeout_ms < INT_MAX ? (int)options->timeout_ms : INT_MAX,
		.write = on_output,
		.cancelled = options->cancelled ? is_cancelled : NULL,
		.arg = &reading,
	};
	int64_t started = time_now_ms();
	struct ch_reply reply;
	int result;

	choose_settings(&settings, statement, options);
	request.nsettings = settings.count;
	result = ch_run(statement->client, &request, &reply, err);
	if (result == 0)
		result = decoder_finish(&reading.decoder, err);
	else if (!reading.failed)
		result = classify(&reply, options, err);
	*stats = reading.decoder.stats;
	stats->elapsed_ms = time_now_ms() - started;
	decoder_release(&reading.decoder);
	return result;
}
