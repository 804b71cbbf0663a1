/* From MQL and its context to the query tree. */
#include "lang/mql_resolve.h"
#include "query/walk.h"

#define VALUE_NAME "aggregate_value"
#define TIME_NAME "time"

/* A series as parts of a query on its entity. */
struct operand {
	struct query *query; /* with all clauses but SELECT */
	struct expr *value;
	struct exprs tags; /* the groups, less time */
	struct expr *time; /* or NULL */
	struct str alias; /* in a join */
};

struct builder {
	struct mql_resolver r;
	struct operand operands[MQL_MAX_SERIES];
	uint32_t next; /* the operand that the formula needs next */
};

static struct expr *compare(struct arena *arena, const char *function, const char *column,
			    struct expr *value)
{
	return expr_call2(arena, function, expr_column(arena, str_from(column)), value);
}

static struct expr *among(struct arena *arena, const char *column, struct ids ids)
{
	struct exprs list = EXPRS_NONE;

	for (size_t i = 0; i < ids.len; i++)
		if (exprs_push(arena, &list, expr_uint(arena, ids.items[i])) < 0)
			return NULL;
	return compare(arena, "in", column, expr_call(arena, STR("tuple"), list));
}

static struct expr *build_where(struct mql_resolver *r, const struct mql_series *series)
{
	struct arena *arena = r->arena;
	const struct scope *scope = &r->context->scope;
	struct exprs terms = EXPRS(
		compare(arena, "greaterOrEquals", "timestamp", expr_datetime(arena, scope->since)),
		compare(arena, "less", "timestamp", expr_datetime(arena, scope->until)),
		among(arena, "project_id", scope->projects), among(arena, "org_id", scope->orgs),
		compare(arena, "equals", "use_case_id", r->use_case),
		compare(arena, "equals", "granularity", expr_int(arena, r->context->granularity)),
		compare(arena, "equals", "metric_id", r->metric_id));

	for (uint32_t i = 0; i < series->filters.len; i++)
		if (exprs_push(arena, &terms, mql_resolve_filter(r, series->filters.items[i])) < 0)
			return NULL;
	return expr_and(arena, terms);
}

static struct expr *build_value(const struct mql_resolver *r, struct expr *e)
{
	static const char *const weighted[] = { "avg_weighted", "count_weighted",
						"quantiles_weighted", "sum_weighted" };

	for (size_t i = 0; r->context->extrapolate && i < ARRAY_SIZE(weighted); i++)
		if (str_eq(e->name, (struct str){ weighted[i], strcspn(weighted[i], "_") })) {
			e = expr_copy(r->arena, e);
			if (e)
				e->name = str_from(weighted[i]);
			return e;
		}
	/* One quantile is a number, not an array, so that formulas can use it. */
	if (e->kind == EXPR_CURRIED && e->params.len == 1 &&
	    (str_is(e->name, "quantiles") || str_is(e->name, "quantilesIf")))
		return expr_call2(r->arena, "arrayElement", e, expr_int(r->arena, 1));
	return e;
}

static struct expr *build_time(struct arena *arena, int64_t interval)
{
	return expr_call3(arena, "toStartOfInterval", expr_column(arena, STR("timestamp")),
			  expr_call1(arena, "toIntervalSecond", expr_int(arena, interval)),
			  expr_string(arena, STR("Universal")));
}

static int build_operand(struct mql_resolver *r, const struct mql_series *series, struct operand *o)
{
	struct arena *arena = r->arena;
	int64_t interval = r->context->scope.interval;
	struct query *q;

	*o = (struct operand){ .value = build_value(r, series->aggregate) };
	if (mql_resolve_metric(r, series) < 0 || !(q = o->query = query_new(arena, r->entity)) ||
	    !(q->where = build_where(r, series)))
		return -1;
	q->at = series->at;
	for (uint32_t i = 0; i < series->groups.len; i++)
		if (exprs_push(arena, &q->group_by, mql_resolve_tag(r, series->groups.items[i])) <
		    0)
			return -1;
	if (interval && exprs_push(arena, &q->group_by, o->time = build_time(arena, interval)) < 0)
		return -1;
	o->tags = (struct exprs){ q->group_by.items, series->groups.len, 0 };
	q->totals = r->context->totals && q->group_by.len;
	return o->value ? 0 : -1;
}

/* Select e as SnQL would with AS. */
static struct expr *select_as(struct arena *arena, struct query *q, struct str name, struct expr *e)
{
	if (e && e->kind >= EXPR_CALL)
		e = expr_with_alias(arena, e, name);
	return query_add_select(arena, q, name, e) < 0 ? NULL : e;
}

/* Select *e in the operand's query, and replace it by the column that the join sees. */
static int export(struct arena *arena, struct operand *o, struct expr **e)
{
	const char *name = arena_printf(arena, "%s_%u", o->alias.p, o->query->nselect);

	if (!name || !select_as(arena, o->query, str_from(name), *e) ||
	    !(*e = expr_column(arena, str_from(name))))
		return -1;
	(*e)->table = o->alias;
	return 0;
}

static int export_operand(struct arena *arena, struct operand *o, uint32_t index)
{
	struct exprs tags = o->tags;

	o->alias = str_from(arena_printf(arena, "s%u", index));
	o->tags = EXPRS_NONE;
	if (!o->alias.p || export(arena, o, &o->value) < 0)
		return -1;
	for (uint32_t i = 0; i < tags.len; i++)
		if (exprs_push(arena, &o->tags, tags.items[i]) < 0 ||
		    export(arena, o, &o->tags.items[i]) < 0)
			return -1;
	return o->time ? export(arena, o, &o->time) : 0;
}

static struct from operand_source(const struct operand *o)
{
	struct from from = from_query(o->query);

	from.alias = o->alias;
	from.at = o->query->at;
	return from;
}

/* Join o to the operand before it on time, and on tags to the last one that has any. */
static int join_operand(struct arena *arena, struct query *q, const struct operand *o,
			const struct operand *left, const struct operand *grouped)
{
	struct join join = { .right = operand_source(o), .left = left->alias, .at = o->query->at };
	struct exprs keys = EXPRS_NONE;

	for (uint32_t i = 0; grouped && i < o->tags.len; i++)
		exprs_push(arena, &keys,
			   expr_call2(arena, "equals", grouped->tags.items[i], o->tags.items[i]));
	if (o->time)
		exprs_push(arena, &keys, expr_call2(arena, "equals", left->time, o->time));
	join.type = keys.len ? JOIN_INNER : JOIN_CROSS;
	join.on = keys.len ? expr_and(arena, keys) : NULL;
	return arena->failed ? -1 : query_add_join(arena, q, &join);
}

/* The last operand comes first, which decides how ClickHouse orders ties and combines totals. */
static struct query *join_operands(struct arena *arena, struct operand *operands, uint32_t count)
{
	const struct operand *grouped = NULL;
	struct query *q = NULL;

	for (uint32_t i = count; i--;) {
		struct operand *o = &operands[i];

		if (export_operand(arena, o, i) < 0 ||
		    (q ? join_operand(arena, q, o, o + 1, grouped) < 0
		       : !(q = query_new(arena, operand_source(o)))))
			return NULL;
		q->totals |= o->query->totals;
		if (o->tags.len)
			grouped = o;
	}
	return q;
}

/* The index of the series whose groups the result has, or -1.  Any other has those, or none. */
static int find_grouped(const struct mql *mql, const struct mql_context *context, struct error *err)
{
	uint32_t lead = 0;
	struct exprs groups;

	while (context->for_people && lead + 1 < mql->nseries && !mql->series[lead].groups.len)
		lead++;
	groups = mql->series[lead].groups;
	for (uint32_t i = lead + 1; i < mql->nseries; i++) {
		struct exprs other = mql->series[i].groups;
		bool same = other.len == groups.len;

		for (uint32_t k = 0; same && k < groups.len; k++)
			same = expr_equal(groups.items[k], other.items[k]);
		if (other.len && !same)
			return error_at(err, other.items[0]->at,
					"this series must have the groups of the first, or none");
	}
	return (int)lead;
}

/* Each series gets its own copy of the scope. */
static int check_scope(const struct mql *mql, const struct scope *scope, struct error *err)
{
	if ((scope->projects.len + scope->orgs.len) * mql->nseries <= EXPR_MAX_SIZE)
		return 0;
	return error_at(err, mql->formula->at,
			"with its projects, query is larger than the limit of %d terms",
			EXPR_MAX_SIZE);
}

static struct expr *fill_operand(void *ctx, struct expr *e)
{
	struct builder *b = ctx;

	return e->kind == EXPR_ARGUMENT ? b->operands[b->next++].value : e;
}

/* The result's columns: the value, the tags, and the time, which Sentry gets from each operand. */
static int build_result(struct builder *b, const struct mql *mql, int lead, struct query *q)
{
	struct arena *arena = b->r.arena;
	const struct mql_context *context = b->r.context;
	struct exprs groups = mql->series[lead].groups;
	struct expr *value = expr_rewrite(arena, mql->formula, fill_operand, b), *time = NULL;

	if (!(value = select_as(arena, q, STR(VALUE_NAME), value)) ||
	    expr_check_limits(value, b->r.err) < 0 ||
	    mql_resolve_metric(&b->r, &mql->series[lead]) < 0)
		return -1;
	for (uint32_t i = 0; i < groups.len; i++)
		if (!select_as(arena, q, groups.items[i]->name,
			       mql_show_value(&b->r, groups.items[i],
					      b->operands[lead].tags.items[i])))
			return -1;
	for (uint32_t i = context->for_people ? 1 : mql->nseries; context->scope.interval && i--;)
		if (!(time = select_as(arena, q, STR(TIME_NAME), b->operands[i].time)))
			return -1;
	if (!time && !context->order)
		return 0;
	return query_add_order(arena, q, time ? time : value, context->order == MQL_DESCENDING);
}

static struct query *build(struct builder *b, const struct mql *mql)
{
	int lead = find_grouped(mql, b->r.context, b->r.err);
	struct query *q;

	if (lead < 0 || !mql->nseries || check_scope(mql, &b->r.context->scope, b->r.err) < 0)
		return NULL;
	for (uint32_t i = 0; i < mql->nseries; i++)
		if (build_operand(&b->r, &mql->series[i], &b->operands[i]) < 0)
			return NULL;
	q = mql->nseries == 1 ? b->operands[0].query
			      : join_operands(b->r.arena, b->operands, mql->nseries);
	if (!q || build_result(b, mql, lead, q) < 0)
		return NULL;
	q->limit = b->r.context->limit;
	q->offset = b->r.context->offset;
	q->at = mql->formula->at;
	return q;
}

struct query *mql_query(struct arena *arena, const struct mql *mql,
			const struct mql_context *context, struct error *err)
{
	struct builder b = { .r = { arena, context, err } };
	struct query *q = build(&b, mql);

	if (arena->failed) {
		error_oom(err);
		return NULL;
	}
	return q;
}
