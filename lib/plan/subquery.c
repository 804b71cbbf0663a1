/* Queries that read other queries. */
#include "plan/passes.h"

/* Starts the name of a subquery's column that is not for "*" to show. */
#define LENT "_snuba_lent_"

struct outer {
	struct planning *p;
	struct query *q;
	struct map columns; /* of the subquery, as the function at hand needs them */
	struct str alias;
	bool lends; /* the subquery selects "*", and so whatever is asked of it */
	bool shows_all; /* the outer query selects "*" */
};

static struct expr *inner_column(const struct outer *o, struct str name)
{
	const struct selected *item = map_get(&o->columns, name);

	return item ? with_table(o->p->arena, expr_column(o->p->arena, item->name), o->alias)
		    : NULL;
}

/* Have the subquery select e, in place of its "*" unless the outer query shows that. */
static struct expr *borrow(struct outer *o, struct expr *e)
{
	struct arena *arena = o->p->arena;
	struct query *inner = o->q->from.query;

	if (query_add_select(arena, inner,
			     o->shows_all ? concat(arena, STR(LENT), e->name) : e->name, e) < 0 ||
	    !map_put(&o->columns, arena, e->name, &inner->select[inner->nselect - 1]))
		return NULL;
	return inner_column(o, e->name);
}

int expand_outer_star(struct arena *arena, struct query *q)
{
	const struct query *inner = q->from.query;
	struct exprs columns = { 0 };

	if (!find_star(q) || find_star(inner))
		return 0;
	for (uint32_t i = 0; i < inner->nselect; i++) {
		struct expr *column = expr_column(arena, inner->select[i].name);

		if (!str_starts(inner->select[i].name, LENT) &&
		    exprs_push(arena, &columns, with_table(arena, column, q->from.alias)) < 0)
			return -1;
	}
	return expand_star(arena, q, columns);
}

static struct expr *find_inner(void *ctx, struct expr *e, bool refuse)
{
	struct outer *o = ctx;
	struct arena *arena = o->p->arena;
	struct expr *found = e->table.len ? e : inner_column(o, e->name);

	if (!found && e->kind == EXPR_SUBSCRIPT) {
		struct str base = expr_subscript_base(e);

		found = value_at_key(arena, inner_column(o, concat(arena, base, STR(".key"))),
				     inner_column(o, concat(arena, base, STR(".value"))),
				     expr_string(arena, expr_subscript_key(e)));
	}
	if (!found && refuse && o->lends)
		found = borrow(o, e);
	if (found && found != e)
		found->at = e->at;
	if (!found && refuse) {
		no_column(o->p, e, "the subquery", STR(""), &o->columns);
		as_clickhouse(o->p, UNKNOWN_IDENTIFIER);
	}
	return found;
}

/* A subquery's column that has been given another name answers to its own too. */
int bind_subqueries(struct planning *p, struct query *q)
{
	struct query *inner = q->from.query;
	struct outer o = { p, q, .lends = find_star(inner), .shows_all = find_star(q) };
	uint32_t own_columns = inner->nselect;

	if (!q->from.alias.len)
		q->from.alias = STR("subquery");
	o.alias = q->from.alias;
	for (int own = 0; own < 2; own++)
		for (uint32_t i = 0; i < inner->nselect; i++) {
			const struct selected *item = &inner->select[i];
			void **slot;

			if (own && !is_column_or_subscript(item->expr))
				continue;
			slot = map_slot(&o.columns, p->arena, own ? item->expr->name : item->name);
			if (!slot)
				return -1;
			if (!*slot)
				*slot = (void *)item;
		}
	if (bind_columns(p, q, find_inner, &o) < 0)
		return -1;
	return inner->nselect > own_columns && !o.shows_all
		       ? expand_star(p->arena, inner, EXPRS_NONE)
		       : 0;
}

static enum walk find_unknown(void *ctx, struct expr *e)
{
	const struct outer *o = ctx;

	return e->kind == EXPR_COLUMN && !map_get(&o->columns, e->name) ? WALK_STOP : WALK_ON;
}

static struct expr *use_inner(void *ctx, struct expr *e)
{
	return e->kind == EXPR_COLUMN ? map_get(&((const struct outer *)ctx)->columns, e->name) : e;
}

/* Find the subquery's columns that are its source's as they come, before any grouping. */
static int find_passed_on(struct outer *o, const struct query *inner)
{
	struct arena *arena = o->p->arena;
	struct map keys;

	if (expr_set(&keys, arena, inner->group_by) < 0)
		return -1;
	for (uint32_t i = inner->nselect; i-- > 0;) {
		struct expr *e = inner->select[i].expr;
		bool passed = e->kind == EXPR_COLUMN && (!keys.count || expr_get(&keys, e));

		if (!map_put(&o->columns, arena, inner->select[i].name, passed ? e : NULL))
			return -1;
	}
	return 0;
}

/* Move the conditions on those columns into the subquery, where indexes can serve them. */
static int push_down(struct planning *p, struct query *q)
{
	struct query *inner = q->from.query;
	struct exprs terms = terms_of(&q->where), kept = { 0 }, pushed = { 0 };
	struct outer o = { p, q };

	if (!terms.len || q->njoins || q->array_join.len || inner->limit != QUERY_UNSET ||
	    inner->offset != QUERY_UNSET || inner->limit_by.len || inner->totals)
		return 0;
	if (find_passed_on(&o, inner) < 0)
		return -1;
	for (uint32_t i = 0; i < terms.len; i++) {
		struct expr *term = terms.items[i];
		bool stays = !term->args.len || term->args.items[0]->kind != EXPR_COLUMN ||
			     expr_walk(term, find_unknown, &o) || find_array_join(term) ||
			     find_call(p, term, FUNCTION_VOLATILE);

		if (!stays)
			term = expr_rewrite(p->arena, term, use_inner, &o);
		if (exprs_push(p->arena, stays ? &kept : &pushed, term) < 0)
			return -1;
	}
	if (pushed.len &&
	    query_add_condition(p->arena, &inner->where, expr_and(p->arena, pushed)) < 0)
		return -1;
	return set_terms(p->arena, &q->where, kept);
}

static enum walk note_use(void *ctx, struct expr *e)
{
	struct outer *o = ctx;

	if (e->kind != EXPR_COLUMN || !str_eq(e->table, o->alias))
		return WALK_ON;
	return map_put(&o->columns, o->p->arena, e->name, e) ? WALK_ON : WALK_STOP;
}

/* Drop the subquery's columns that nothing uses, unless they decide how many rows it has. */
static int prune(struct planning *p, struct query *q)
{
	struct query *inner = q->from.query;
	struct outer o = { p, q, .alias = q->from.alias };
	uint32_t kept = 0;

	if (query_walk(q, CLAUSE_ALL, note_use, &o))
		return -1;
	for (uint32_t i = 0; i < inner->nselect; i++) {
		struct selected item = inner->select[i];

		if (map_get(&o.columns, item.name) || find_array_join(item.expr) ||
		    (!inner->group_by.len && find_call(p, item.expr, FUNCTION_AGGREGATE)))
			inner->select[kept++] = item;
	}
	inner->nselect = kept ? kept : 1;
	return 0;
}

/* What the names of a query on a Scuba table mean is not known yet, so that is left alone. */
int optimize_subqueries(struct planning *p, struct query *q)
{
	if (reads_scuba(q))
		return 0;
	for (; q->from.kind == FROM_QUERY; q = q->from.query)
		if ((optimizing(p, "push-down") && after(p, "push-down", push_down(p, q)) < 0) ||
		    (optimizing(p, "prune") && after(p, "prune", prune(p, q)) < 0))
			return -1;
	return 0;
}
