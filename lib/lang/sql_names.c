#include "lang/sql_names.h"

#include "base/map.h"
#include "lang/operator.h"
#include "query/walk.h"

struct resolver {
	struct scanner *s;
	struct str alias;
	struct map items; /* of SELECT, by name */
};

static struct expr *drop_alias(void *ctx, struct expr *e)
{
	const struct resolver *r = ctx;

	if (e->kind != EXPR_COLUMN && e->kind != EXPR_SUBSCRIPT)
		return e;
	return expr_named(r->s->arena, e->kind, unqualified(e->name, r->alias));
}

/* Inside a function's arguments, a name stays the source's column. */
static struct expr *use_items(void *ctx, struct expr *e)
{
	struct resolver *r = ctx;
	struct expr *item = e->kind == EXPR_COLUMN ? map_get(&r->items, e->name) : NULL;

	if (item)
		return scan_reuse(r->s, item);
	return operator_for(e) || expr_is_call(e, "not") ? expr_map(r->s->arena, e, use_items, r)
							 : e;
}

/* "GROUP BY 2" means the second item of SELECT. */
static struct expr *item_at(struct scanner *s, const struct query *q, const struct expr *position,
			    uint32_t first_star)
{
	if (position->negative || position->magnitude < 1 ||
	    (position->magnitude > q->nselect && first_star == q->nselect))
		return scan_fail(s, position->at, NULL,
				 "the result has no column at this position");
	if (position->magnitude > first_star)
		return scan_fail(s, position->at, "Name the column.",
				 "a position cannot count past \"*\"");
	return scan_reuse(s, q->select[position->magnitude - 1].expr);
}

/* NULLS FIRST has put a test for NULL before its key. */
static void resolve_key(struct resolver *r, const struct query *q, struct expr **key,
			uint32_t first_star)
{
	struct expr *e = *key;
	bool tested = expr_is_call(e, "isNull") && e->args.len == 1;
	struct expr *position = tested ? e->args.items[0] : e;

	if (position->kind != EXPR_INT)
		e = use_items(r, e);
	else if ((e = item_at(r->s, q, position, first_star)) && tested)
		e = expr_with_args(r->s->arena, *key, EXPRS(e));
	if (scan_check(r->s, e))
		*key = e;
}

/* Returns the place of the first "*", or else their number. */
static uint32_t name_items(struct resolver *r, struct query *q)
{
	uint32_t first_star = q->nselect;

	for (uint32_t i = 0; i < q->nselect; i++) {
		struct selected *item = &q->select[i];
		struct str table = r->alias.len ? r->alias : q->from.name;

		if (expr_is_star(item->expr)) {
			item->name = unqualified(item->name, table);
			first_star = i < first_star ? i : first_star;
			if (!str_is(item->name, "*"))
				scan_fail(r->s, item->expr->at, "Name the keys, or write \"*\".",
					  "only the table's name may precede \".*\"");
			continue;
		}
		if (str_eq(item->name, item->expr->name))
			item->name = unqualified(item->name, r->alias);
		scan_check(r->s, map_put(&r->items, r->s->arena, item->name, item->expr));
	}
	return first_star;
}

void sql_resolve_names(struct scanner *s, struct query *q, struct str alias)
{
	struct resolver r = { s, alias };
	uint32_t first_star;

	if (s->failed)
		return;
	first_star = name_items(&r, q);
	for (uint32_t i = 0; i < q->group_by.len; i++)
		resolve_key(&r, q, &q->group_by.items[i], first_star);
	for (uint32_t i = 0; i < q->norder_by; i++)
		resolve_key(&r, q, &q->order_by[i].expr, first_star);
	for (uint32_t i = 0; i < q->limit_by.len; i++)
		resolve_key(&r, q, &q->limit_by.items[i], first_star);
	scan_check(s, !query_map(q, CLAUSE_HAVING, use_items, &r));
	if (alias.len && !s->failed)
		scan_check(s, !query_rewrite(s->arena, q, CLAUSE_ALL, drop_alias, &r));
}
