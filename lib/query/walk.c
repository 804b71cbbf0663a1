#include "query/walk.h"

static bool walk_list(struct exprs list, expr_visit_fn *fn, void *ctx)
{
	for (uint32_t i = 0; i < list.len; i++)
		if (expr_walk(list.items[i], fn, ctx))
			return true;
	return false;
}

bool expr_walk(struct expr *e, expr_visit_fn *fn, void *ctx)
{
	enum walk next = fn(ctx, e);

	if (next != WALK_ON)
		return next == WALK_STOP;
	return (e->kind == EXPR_CURRIED && walk_list(e->params, fn, ctx)) ||
	       walk_list(e->args, fn, ctx);
}

/* Apply fn to a list, which moves to new memory at the first change. */
static inline bool map_list(struct arena *arena, struct exprs *list, expr_rewrite_fn *fn, void *ctx)
{
	struct expr **old = list->items;

	for (uint32_t i = 0; i < list->len; i++) {
		struct expr *result = fn(ctx, old[i]);

		if (result == old[i])
			continue;
		if (!result)
			return false;
		if (list->items == old) {
			list->items = arena_bytes(arena, list->len * sizeof(*old));
			if (!list->items)
				return false;
			memcpy(list->items, old, list->len * sizeof(*old));
		}
		list->items[i] = result;
	}
	return true;
}

struct expr *expr_map(struct arena *arena, struct expr *e, expr_rewrite_fn *fn, void *ctx)
{
	struct expr changed;
	struct exprs params, args;

	if (!e || e->kind < EXPR_CALL)
		return e;
	params = e->params;
	args = e->args;
	if ((e->kind == EXPR_CURRIED && !map_list(arena, &params, fn, ctx)) ||
	    !map_list(arena, &args, fn, ctx))
		return NULL;
	if (params.items == e->params.items && args.items == e->args.items)
		return e;
	changed = *e;
	changed.params = params;
	return expr_with_args(arena, &changed, args);
}

struct unalias {
	struct arena *arena;
	struct str alias;
};

static struct expr *drop_alias(void *ctx, struct expr *e)
{
	const struct unalias *u = ctx;

	if (str_eq(e->alias, u->alias))
		return expr_with_alias(u->arena, e, STR(""));
	return expr_map(u->arena, e, drop_alias, ctx);
}

/* Give a replacement the alias and span of the node that it replaces, and perhaps holds. */
static struct expr *inherit(struct arena *arena, const struct expr *old, struct expr *e)
{
	struct unalias u = { arena, old->alias };

	if (old->alias.len)
		e = expr_map(arena, e, drop_alias, &u);
	else if (e->at.len || !old->at.len)
		return e;
	e = expr_copy(arena, e);
	if (e && old->alias.len)
		e->alias = old->alias;
	if (e && !e->at.len)
		e->at = old->at;
	return e;
}

struct rewrite {
	struct arena *arena;
	expr_rewrite_fn *fn;
	void *ctx;
};

static struct expr *rewrite(void *ctx, struct expr *e)
{
	const struct rewrite *r = ctx;
	struct expr *result;

	if (e->kind >= EXPR_CALL && !(e = expr_map(r->arena, e, rewrite, ctx)))
		return NULL;
	result = r->fn(r->ctx, e);
	return result && result != e ? inherit(r->arena, e, result) : result;
}

struct expr *expr_rewrite(struct arena *arena, struct expr *e, expr_rewrite_fn *fn, void *ctx)
{
	return e ? rewrite(&(struct rewrite){ arena, fn, ctx }, e) : NULL;
}

/* A visit of the roots, which does nothing more once it has a result. */
struct roots {
	unsigned clauses;
	int (*fn)(void *ctx, struct expr **root, enum clause clause);
	void *ctx;
	int result;
};

static inline void visit_root(struct roots *r, enum clause clause, struct expr **root)
{
	if (!r->result && r->clauses & clause && *root)
		r->result = r->fn(r->ctx, root, clause);
}

static inline void visit_roots(struct roots *r, enum clause clause, const struct exprs *list)
{
	for (uint32_t i = 0; i < list->len; i++)
		visit_root(r, clause, &list->items[i]);
}

int query_roots(struct query *q, unsigned clauses,
		int (*fn)(void *ctx, struct expr **root, enum clause clause), void *ctx)
{
	struct roots r = { clauses, fn, ctx, 0 };

	for (uint32_t i = 0; i < q->nselect; i++)
		visit_root(&r, CLAUSE_SELECT, &q->select[i].expr);
	for (uint32_t i = 0; i < q->njoins; i++)
		visit_root(&r, CLAUSE_JOIN, &q->joins[i].on);
	visit_roots(&r, CLAUSE_ARRAY_JOIN, &q->array_join);
	visit_root(&r, CLAUSE_PREWHERE, &q->prewhere);
	visit_root(&r, CLAUSE_WHERE, &q->where);
	visit_roots(&r, CLAUSE_GROUP_BY, &q->group_by);
	visit_root(&r, CLAUSE_HAVING, &q->having);
	for (uint32_t i = 0; i < q->norder_by; i++)
		visit_root(&r, CLAUSE_ORDER_BY, &q->order_by[i].expr);
	visit_roots(&r, CLAUSE_LIMIT_BY, &q->limit_by);
	return r.result;
}

struct visit {
	expr_visit_fn *fn;
	void *ctx;
};

static int walk_root(void *ctx, struct expr **root, enum clause clause)
{
	const struct visit *v = ctx;

	(void)clause;
	return expr_walk(*root, v->fn, v->ctx);
}

bool query_walk(struct query *q, unsigned clauses, expr_visit_fn *fn, void *ctx)
{
	return query_roots(q, clauses, walk_root, &(struct visit){ fn, ctx });
}

static int map_root(void *ctx, struct expr **root, enum clause clause)
{
	const struct rewrite *r = ctx;
	struct expr *result = r->fn(r->ctx, *root);

	(void)clause;
	if (!result)
		return -1;
	*root = result;
	return 0;
}

int query_map(struct query *q, unsigned clauses, expr_rewrite_fn *fn, void *ctx)
{
	return query_roots(q, clauses, map_root, &(struct rewrite){ NULL, fn, ctx });
}

int query_rewrite(struct arena *arena, struct query *q, unsigned clauses, expr_rewrite_fn *fn,
		  void *ctx)
{
	return query_map(q, clauses, rewrite, &(struct rewrite){ arena, fn, ctx });
}

int query_each(struct query *q, int (*fn)(void *ctx, struct query *q), void *ctx)
{
	for (uint32_t i = 0; i <= q->njoins; i++) {
		struct from *from = query_source(q, i);
		int result = from->kind == FROM_QUERY ? query_each(from->query, fn, ctx) : 0;

		if (result)
			return result;
	}
	return fn(ctx, q);
}
