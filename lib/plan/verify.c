/*
 * The last check of a plan, however it was made.  Since SQL quotes every name and literal, a query
 * that passes can read nothing but its sources.
 */
#include "plan/planning.h"

struct parameters {
	struct exprs names;
	const struct parameters *outer;
};

struct verifier {
	struct planning *p;
	struct query *q;
	const struct store *store; /* if the query reads one */
	struct map *results; /* for each source that is a subquery, its columns */
	const struct parameters *parameters; /* of the lambdas around */
};

static enum walk check_column(const struct verifier *v, const struct expr *e)
{
	const struct map *known = v->store && !e->table.len ? &v->store->columns : NULL;

	for (uint32_t i = 0; !known && i <= v->q->njoins; i++)
		if (str_eq(query_source(v->q, i)->alias, e->table))
			known = &v->results[i];
	if (known && e->kind == EXPR_COLUMN && map_get(known, e->name))
		return WALK_ON;
	no_column(v->p, e, v->store ? "storage" : "the subquery",
		  v->store ? v->q->from.name : e->table, known ? known : &(struct map){ 0 });
	as_clickhouse(v->p, UNKNOWN_IDENTIFIER);
	return WALK_STOP;
}

static enum walk check_argument(const struct verifier *v, const struct expr *e)
{
	for (const struct parameters *scope = v->parameters; scope; scope = scope->outer)
		for (uint32_t i = 0; i < scope->names.len; i++)
			if (str_eq(scope->names.items[i]->name, e->name))
				return WALK_ON;
	error_at(v->p->err, e->at, "\"%.*s\" is not the parameter of a lambda", STR_ARG(e->name));
	if (!v->parameters)
		as_clickhouse(v->p, UNKNOWN_IDENTIFIER);
	return WALK_STOP;
}

static enum walk check_function(const struct verifier *v, const struct expr *e)
{
	const struct functions *functions = &v->p->planner->functions;
	struct suggest near = { .word = e->name };

	if (function_class(functions, e->name))
		return WALK_ON;
	functions_offer(functions, &near);
	for (size_t i = 0; i < v->p->nviews; i++) {
		const struct rules *rules = &v->p->views[i]->rules;

		for (size_t j = 0; j < rules->by_name.count; j++)
			if (rules_for_function(rules, rules->by_name.entries[j].key) &&
			    !str_eq(rules->by_name.entries[j].key, e->name))
				suggest_offer(&near, rules->by_name.entries[j].key);
	}
	error_at(v->p->err, e->at, "there is no function \"%.*s\" that this query may call",
		 STR_ARG(e->name));
	suggest_hint(&near, v->p->err);
	as_clickhouse(v->p, UNKNOWN_FUNCTION);
	return WALK_STOP;
}

static enum walk check_node(void *ctx, struct expr *e)
{
	struct verifier *v = ctx;

	if (v->store && v->store->storage->scuba &&
	    ((is_column_or_subscript(e) && !e->table.len) || is_scuba_function(e)))
		return WALK_ON; /* plan_settle() checks it, and puts something else in its place */
	if (expr_is_star(e) && reads_scuba(v->q))
		return WALK_ON;
	if (is_column_or_subscript(e))
		return check_column(v, e);
	if (e->kind == EXPR_ARGUMENT)
		return check_argument(v, e);
	if (e->kind == EXPR_LAMBDA) {
		struct verifier inside = *v;

		inside.parameters = &(struct parameters){ e->params, v->parameters };
		return expr_walk(e->args.items[0], check_node, &inside) ? WALK_STOP : WALK_SKIP;
	}
	return expr_is_literal(e) ? WALK_ON : check_function(v, e);
}

static int check_root(void *ctx, struct expr **root, enum clause clause)
{
	struct verifier *v = ctx;

	(void)clause;
	return expr_check_limits(*root, v->p->err) < 0 || expr_walk(*root, check_node, v) ? -1 : 0;
}

static int check_query(void *ctx, struct query *q)
{
	struct planning *p = ctx;
	struct verifier v = { p, q, NULL, ARENA_ARRAY(p->arena, struct map, q->njoins + 1) };

	for (uint32_t i = 0; v.results && i <= q->njoins; i++) {
		const struct from *from = query_source(q, i);

		if (from->kind != FROM_QUERY && (i || from->kind != FROM_TABLE))
			return error_at(p->err, from->at, "\"%.*s\" has not been planned",
					STR_ARG(from->name));
		if (from->kind == FROM_TABLE && !(v.store = find_store(p, from->name)))
			return -1;
		for (uint32_t j = 0; from->kind == FROM_QUERY && j < from->query->nselect; j++)
			if (!map_put(&v.results[i], p->arena, from->query->select[j].name, from))
				return -1;
	}
	return v.results ? query_roots(q, CLAUSE_ALL, check_root, &v) : -1;
}

int verify(struct planning *p, struct query *q)
{
	return query_each(q, check_query, p);
}
