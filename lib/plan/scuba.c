/* Finding Scuba tables, and as much of a plan as can be made without their keys. */
#include "plan/scuba.h"

#include "plan/planning.h"

void planner_offer_tables(struct planner *planner, table_lister *list, void *arg)
{
	planner->list_tables = list;
	planner->list_arg = arg;
}

int planner_tables(struct planner *planner, struct arena *arena, struct words *names,
		   struct error *err)
{
	*names = (struct words){ 0 };
	return planner->list_tables ? planner->list_tables(planner->list_arg, arena, names, err)
				    : 0;
}

/* A client of Sentry's routes may have no token, and is told of no table but the one it names. */
static int find_table(struct planner *planner, struct arena *arena, struct str name, bool discreet,
		      const struct scuba **table, struct error *err)
{
	struct suggest near = { .word = name };
	struct error unknown, ignored;
	struct words names;

	if (planner_model(planner, name, &unknown))
		return 0;
	if (unknown.status != ST_REJECTED || scuba_check_name(planner->catalog, name, &ignored) < 0)
		names.count = 0;
	else if (planner_tables(planner, arena, &names, err) < 0 && !discreet)
		return -1;
	for (size_t i = 0; i < names.count; i++) {
		if (str_is(name, names.items[i]))
			return (*table = scuba_new(planner->catalog, arena, name, NULL, err)) ? 1
											      : -1;
		if (!discreet)
			suggest_offer(&near, str_from(names.items[i]));
	}
	*err = unknown;
	if (names.count && !discreet && !*err->hint)
		error_hint(err, "\"SHOW TABLES\" lists the tables and entities.");
	return suggest_hint(&near, err);
}

int planner_find_table(struct planner *planner, struct arena *arena, struct str name,
		       const struct scuba **table, struct error *err)
{
	return find_table(planner, arena, name, false, table, err);
}

const struct store *find_store(struct planning *p, struct str name)
{
	struct store *store;
	const char *text;

	if (!str_starts(name, SCUBA_PREFIX))
		return planner_store(p->planner, name, p->err);
	store = ARENA_NEW(p->arena, struct store);
	text = arena_cstr(p->arena, name);
	if (store && text)
		store->storage = scuba_or_storage(p->planner->catalog, p->arena, text, p->err);
	return store && store->storage ? store : NULL;
}

bool is_scuba_function(const struct expr *e)
{
	return !e->args.len && (expr_is_star(e) || expr_is_call(e, "row_time") ||
				expr_is_call(e, "row_weight") || expr_is_call(e, "samples"));
}

bool reads_scuba(const struct query *q)
{
	while (q->from.kind == FROM_QUERY)
		q = q->from.query;
	return q->from.kind == FROM_TABLE && str_starts(q->from.name, SCUBA_PREFIX);
}

int plan_scuba(struct planning *p, struct query *q)
{
	struct map scoped = { 0 };
	const struct scuba *table = NULL;
	int found = find_table(p->planner, p->arena, q->from.name, p->req->strict, &table, p->err);

	if (found < 0 && p->err->status == ST_REJECTED)
		p->err->at = q->from.at;
	if (!table)
		return found;
	if (q->from.sample > 0) {
		error_at(p->err, q->from.at, "a Scuba table takes no SAMPLE");
		return error_hint(p->err, "To thin old rows, see snuba-trim(1).");
	}
	map_put(&scoped, p->arena, STR("project_id"), q);
	map_put(&scoped, p->arena, STR("org_id"), q);
	if (q->granularity == QUERY_UNSET && p->req->scope.interval)
		q->granularity = p->req->scope.interval;
	p->plan->entity = p->plan->dataset = table->name;
	q->from.kind = FROM_TABLE;
	q->from.name = str_from(table->storage.name);
	if (after(p, "scope", add_scope(p, q, STR(""), &scoped, SCUBA_ROW_TIME)) < 0)
		return -1;
	return 1;
}
