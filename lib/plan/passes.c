#include "plan/passes.h"

static int rewrite(struct job *job, unsigned clauses)
{
	return rules_apply(&job->step->rules, &job->store->columns, job->arena, job->q, clauses,
			   job->p->err);
}

static int pass_rewrite(struct job *job)
{
	return rewrite(job, CLAUSE_ALL);
}

static int pass_rewrite_where(struct job *job)
{
	return rewrite(job, CLAUSE_WHERE);
}

static const struct pass passes[] = {
	{ "rewrite", pass_rewrite },
	{ "rewrite-where", pass_rewrite_where },
	{ "uuid", pass_uuid, 1 },
	{ "hex", pass_hex, 1 },
	{ "spread", pass_spread, 1 },
	{ "zip", pass_zip, 2 },
	{ "simplify", pass_rewrite, .optimizer = true },
	{ "hash-map", pass_hash_map, 2, .optimizer = true },
	{ "having-filter", pass_having_filter, 2, .optimizer = true },
	{ "prewhere", pass_prewhere, 1, .optimizer = true },
};

const char *const plan_optimizers[] = {
	"simplify", "hash-map",	 "array-filter", "having-filter",
	"prewhere", "push-down", "prune",	 NULL,
};

static const struct pass *find_pass(const struct node *item, struct error *err)
{
	struct suggest near = { .word = str_from(item->key) };

	for (size_t i = 0; i < ARRAY_SIZE(passes); i++) {
		if (!strcmp(passes[i].name, item->key))
			return &passes[i];
		suggest_offer(&near, str_from(passes[i].name));
	}
	node_error(item, err, "there is no pass \"%s\"", item->key);
	suggest_hint(&near, err);
	return NULL;
}

static int read_columns(struct planner *planner, const struct store *store, struct step *step,
			const struct node *item, struct error *err)
{
	struct arena *arena = &planner->arena;
	struct words words = { 0 };

	if (node_read_value(arena, item, &(struct node_field){ .words = &words }, err) < 0)
		return -1;
	if (words.count < step->pass->least_columns)
		return node_error(item, err, "\"%s\" takes at least %zu columns", item->key,
				  step->pass->least_columns);
	step->columns = ARENA_ARRAY(arena, struct str, words.count);
	if (!step->columns)
		return error_oom(err);
	for (; step->ncolumns < words.count; step->ncolumns++) {
		struct str name = step->columns[step->ncolumns] =
			str_from(words.items[step->ncolumns]);

		if (step->pass->run == pass_spread)
			step->buckets = count_buckets(arena, store, name);
		if (step->pass->run == pass_spread ? !step->buckets
						   : !map_get(&store->columns, name))
			return node_error(item, err, "storage \"%s\" has no column \"%s\"",
					  store->storage->name, name.p);
	}
	return 0;
}

int passes_load(struct planner *planner, struct store *store, struct error *err)
{
	NODE_EACH (entry, store->storage->passes) {
		const struct node *item = entry->kind == NODE_MAP ? node_first(entry) : NULL;
		struct step *step = ARENA_PUSH(&planner->arena, store->steps, store->nsteps);

		if (!step)
			return error_oom(err);
		if (!item || entry->count != 1)
			return node_error(entry, err, "a pass is \"NAME: [...]\"");
		if (!(step->pass = find_pass(item, err)))
			return -1;
		if (step->pass->least_columns ? read_columns(planner, store, step, item, err) < 0
					      : rules_add(&step->rules, planner->catalog,
							  &planner->arena, item, err) < 0)
			return -1;
	}
	return 0;
}

int step_column(const struct step *step, const struct expr *e)
{
	for (size_t i = 0; e->kind == EXPR_COLUMN && i < step->ncolumns; i++)
		if (str_eq(e->name, step->columns[i]))
			return (int)i;
	return -1;
}

/* Joined tables must be on one cluster, so only a lone one is read from its replicas. */
static const char *storage_to_read(const struct planning *p, const struct storage *storage)
{
	const struct clusters *clusters = catalog_clusters(p->planner->catalog);
	const struct storage *replica;
	const struct placement *place;
	struct error ignored;

	if (!storage->read_replica || !clusters->path || p->req->consistent)
		return storage->name;
	for (const struct query *q = p->req->query; q; q = q->from.query)
		if (q->njoins)
			return storage->name;
	replica = catalog_storage(p->planner->catalog, storage->read_replica, &ignored);
	place = replica ? clusters_place(clusters, replica->set, &ignored) : NULL;
	return place && place->slices[0]->replica_of ? replica->name : storage->name;
}

/* This reaches the subqueries that passes have made of the query, too. */
static int finish(void *ctx, struct query *q)
{
	struct job job = *(struct job *)ctx;

	job.q = q;
	if (after(job.p, "subscripts", lower_subscripts(&job)) < 0)
		return -1;
	q->from.kind = FROM_TABLE;
	q->from.name = str_from(storage_to_read(job.p, job.store->storage));
	q->from.final = job.store->storage->final;
	q->granularity = QUERY_UNSET;
	return after(job.p, "storage",
		     job.store->where ? query_add_condition(job.arena, &q->where, job.store->where)
				      : 0);
}

int read_store(struct planning *p, struct query *q, const struct store *store)
{
	struct job job = { p, p->arena, q, store };

	for (size_t i = 0; i < store->nsteps; i++) {
		const struct pass *pass = store->steps[i].pass;

		job.step = &store->steps[i];
		if ((!pass->optimizer || optimizing(p, pass->name)) &&
		    after(p, pass->name, pass->run(&job)) < 0)
			return -1;
	}
	NODE_EACH (setting, p->req->strict ? store->storage->api_settings : NULL) {
		if (query_set_setting(p->arena, p->plan->query, str_from(setting->key),
				      str_from(setting->text)) < 0)
			return -1;
	}
	return query_each(q, finish, &job);
}
