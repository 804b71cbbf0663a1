/* The order of the planner's stages. */
#include "plan/passes.h"

#define TURBO_SAMPLE 0.1

struct sources {
	struct planning *p;
	struct member *members;
	uint32_t count;
};

/* In a join, "e.id" is the column id of the entity that has the alias e. */
static struct expr *qualify(const struct sources *s, struct expr *e, const struct member **member)
{
	const char *dot = memchr(e->name.p, '.', e->name.len);
	struct str alias = { e->name.p, dot ? (size_t)(dot - e->name.p) : 0 };

	for (uint32_t i = 0; i < s->count; i++) {
		*member = &s->members[i];
		if (str_eq(e->table, s->members[i].alias))
			return e;
		if (e->table.len || !str_eq(alias, s->members[i].alias))
			continue;
		e = with_table(s->p->arena, e, alias);
		if (e)
			e->name = str_after(e->name, alias.len + 1);
		return e;
	}
	return NULL;
}

static struct expr *find_column(void *ctx, struct expr *e, bool refuse)
{
	const struct sources *s = ctx;
	const struct member *m = NULL;
	struct expr *column = qualify(s, e, &m);

	if (column && (map_get(&m->view->columns, column_name(column)) ||
		       (m->view->entity->unchecked && (refuse || s->p->req->strict))))
		return column;
	if (refuse && column) {
		no_column(s->p, column, "entity", str_from(m->view->entity->name),
			  &m->view->columns);
	} else if (refuse) {
		error_at(s->p->err, e->at, "\"%.*s\" does not start with an alias of the join",
			 STR_ARG(e->name));
		error_hint(s->p->err, "Write it as in \"%.*s.project_id\".",
			   STR_ARG(s->members[0].alias));
	}
	return NULL;
}

static struct expr *find_stored_column(void *ctx, struct expr *e, bool refuse)
{
	return refuse || map_get(ctx, column_name(e)) ? e : NULL;
}

static const struct model *find_model(struct planning *p, const struct from *from)
{
	const struct model *model = NULL;

	if (from->kind == FROM_ENTITY)
		model = planner_model(p->planner, from->name, p->err);
	else
		error_set(p->err, ST_REJECTED,
			  "\"%.*s\" cannot be read here, where an entity is due",
			  STR_ARG(from->name));
	if (!model && p->err->status == ST_REJECTED)
		p->err->at = from->at;
	if (!model)
		return NULL;
	p->plan->builtin &=
		catalog_is_builtin(p->planner->catalog, CATALOG_ENTITY, model->entity->name);
	if (!*p->plan->entity) {
		p->plan->entity = model->entity->name;
		p->plan->dataset = model->dataset;
	}
	return model;
}

static int find_members(struct planning *p, struct query *q, struct sources *s)
{
	for (uint32_t i = 0; i < s->count; i++) {
		struct member *m = &s->members[i];
		const struct model *named = find_model(p, query_source(q, i));
		const struct view **used = ARENA_PUSH(p->arena, p->views, p->nviews);

		if (!named || !used)
			return -1;
		*m = (struct member){ q->njoins ? named : choose_variant(p, q, named), NULL,
				      named->entity,
				      q->njoins ? query_source(q, i)->alias : STR("") };
		if (!m->model || !(m->view = *used = choose_view(p, q, m)))
			return -1;
	}
	return 0;
}

/* The time column is that of the entity which the query names, even if it reads a variant. */
static int check_entity(struct planning *p, struct query *q, const struct member *m)
{
	const struct entity *named = m->named;

	if (after(p, "scope", add_scope(p, q, m->alias, &m->view->columns, named->time_column)) <
		    0 ||
	    (named->time_required &&
	     check_time_range(p, q, m->alias, named->name, named->time_column) < 0) ||
	    check_member(p, q, m) < 0)
		return -1;
	return after(p, "arrays", expand_array_conditions(p, q, m));
}

static int plan_entities(struct planning *p, struct query *q)
{
	struct sources s = { p, ARENA_ARRAY(p->arena, struct member, q->njoins + 1),
			     q->njoins + 1 };

	if (q->granularity == QUERY_UNSET && p->req->scope.interval &&
	    p->req->language != LANGUAGE_MQL)
		q->granularity = p->req->scope.interval;
	if (!s.members || after(p, "join", order_joins(p, q)) < 0 ||
	    after(p, "variant", find_members(p, q, &s)) < 0 ||
	    expand_star_over(p, q, &s.members->view->columns,
			     s.members->model->entity->time_buckets) < 0 ||
	    after(p, "columns", bind_columns(p, q, find_column, &s)) < 0)
		return -1;
	for (uint32_t i = 0; i < s.count; i++)
		if (check_entity(p, q, &s.members[i]) < 0)
			return -1;
	if (s.count > 1 && after(p, "join", split_join(p, q, s.members)) < 0)
		return -1;
	for (uint32_t i = 0; i < s.count; i++) {
		struct query *alone = s.count > 1 ? query_source(q, i)->query : q;
		const struct member *m = &s.members[i];

		if (note_reach(p, alone, &m->view->columns, m->named->time_column) < 0 ||
		    translate(p, alone, m->view) < 0 || read_store(p, alone, m->view->store) < 0)
			return -1;
	}
	return 0;
}

static int plan_storage(struct planning *p, struct query *q)
{
	const struct store *store = planner_store(p->planner, q->from.name, p->err);
	const char *required = store ? store->storage->required_time_column : NULL;

	if (!store && p->err->status == ST_REJECTED)
		p->err->at = q->from.at;
	if (!store || expand_star_over(p, q, &store->columns, NULL) < 0 ||
	    after(p, "columns", bind_columns(p, q, find_stored_column, (void *)&store->columns)) <
		    0 ||
	    after(p, "scope", add_scope(p, q, STR(""), &store->columns, store->time_column)) < 0 ||
	    (required && check_time_range(p, q, STR(""), store->storage->name, required) < 0) ||
	    note_reach(p, q, &store->columns, store->time_column) < 0)
		return -1;
	return read_store(p, q, store);
}

static int plan_query(struct planning *p, struct query *q)
{
	int planned = q->from.kind == FROM_ENTITY && !q->njoins ? plan_scuba(p, q) : 0;

	if (planned)
		return planned < 0 ? -1 : 0;
	if (q->from.kind == FROM_STORAGE && !q->njoins)
		return plan_storage(p, q);
	if (q->from.kind != FROM_QUERY)
		return plan_entities(p, q);
	if (after(p, "columns", bind_subqueries(p, q)) < 0)
		return -1;
	for (uint32_t i = 0; i <= q->njoins; i++)
		if (query_source(q, i)->kind == FROM_QUERY &&
		    plan_query(p, query_source(q, i)->query) < 0)
			return -1;
	return expand_outer_star(p->arena, q);
}

/* A subquery's totals would pass through to a caller who has not asked for any. */
static int bind_query(void *ctx, struct query *q)
{
	struct planning *p = ctx;

	q->totals &= p->plan->query->totals;
	return bind_aliases(p, q);
}

/* An entity that no dataset lists is a dataset by itself, and so is a Scuba table. */
static int check_dataset(struct planning *p)
{
	struct catalog *catalog = p->planner->catalog;
	const char *name = arena_cstr(p->arena, p->req->dataset);
	const struct model *model;
	const struct scuba *table;
	struct error ignored;

	if (!name || !*name || catalog_has(catalog, CATALOG_DATASET, name))
		return name ? 0 : -1;
	model = planner_model(p->planner, p->req->dataset, &ignored);
	if (model ? !strcmp(model->dataset, name) : ignored.status != ST_REJECTED)
		return 0;
	if (planner_find_table(p->planner, p->arena, p->req->dataset, &table, &ignored) > 0)
		return 0;
	catalog_dataset(catalog, name, p->err);
	p->err->kind = "dataset";
	return -1;
}

static int run_stages(struct planning *p)
{
	struct plan *plan = p->plan;
	struct query *q = plan->query;

	if (p->req->command != COMMAND_QUERY) {
		error_set(p->err, ST_REJECTED, "only a query has a plan");
		return error_hint(p->err, "Give this statement to snuba-query.");
	}
	if (!q || check_dataset(p) < 0 || after(p, "query", 0) < 0 ||
	    after(p, "aliases", query_each(q, bind_query, p)) < 0 || plan_query(p, q) < 0 ||
	    check_scope(p) < 0 || verify(p, q) < 0 || optimize_subqueries(p, q) < 0)
		return -1;
	if (p->req->turbo && q->from.kind == FROM_TABLE && q->from.sample <= 0)
		q->from.sample = TURBO_SAMPLE;
	if (plan->since == INT64_MAX) {
		plan->since = INT64_MIN;
		plan->until = INT64_MAX;
	}
	plan->projects.len = p->any_project ? 0 : plan->projects.len;
	plan->orgs.len = p->any_org ? 0 : plan->orgs.len;
	return after(p, "turbo", 0);
}

static int note_source(void *ctx, struct query *q)
{
	struct planning *p = ctx;
	struct plan *plan = p->plan;
	const struct store *store;
	const struct storage **slot;

	plan->totals |= plan->query->totals && q->totals && q->group_by.len;
	if (q->from.kind != FROM_TABLE)
		return 0;
	store = find_store(p, q->from.name);
	slot = store ? ARENA_PUSH(p->arena, plan->storages, plan->nstorages) : NULL;
	if (!slot)
		return -1;
	*slot = store->storage;
	plan->storage_set = plan->storages[0]->set;
	plan->builtin &= store->builtin;
	if (store->storage->replacements && !plan->request.turbo)
		plan->replacements = store->storage->replacements;
	return 0;
}

struct plan *finish_plan(struct planning *p, int result)
{
	buf_release(&p->shown);
	if (result == 0)
		p->plan->planner = p->planner;
	if (result == 0 && query_each(p->plan->query, note_source, p) == 0 && !p->arena->failed)
		return p->plan;
	if (p->err->status == ST_OK || p->arena->failed)
		error_oom(p->err);
	else if (p->err->status == ST_REJECTED && !p->err->kind)
		p->err->kind = "invalid_query";
	return NULL;
}

struct plan *plan_request(struct planner *planner, struct arena *arena, const struct request *req,
			  const struct plan_options *options, struct error *err)
{
	struct planning p = { planner, arena, req, .err = err,
			      .plan = ARENA_NEW(arena, struct plan) };

	err->status = ST_OK;
	if (options)
		p.options = *options;
	if (p.plan)
		*p.plan = (struct plan){
			.request = *req,
			.query = query_copy(arena, req->query),
			.dataset = "",
			.entity = "",
			.builtin = true,
			.since = INT64_MAX,
			.until = INT64_MIN,
		};
	return finish_plan(&p, p.plan ? run_stages(&p) : -1);
}
