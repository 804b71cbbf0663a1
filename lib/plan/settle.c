/* The clauses of a query on a Scuba table, once its keys are known; see plan_settle(). */
#include "plan/settle.h"

/* "*" is every key, after the row's time unless a key shows that. */
static int settle_star(struct settler *s, struct query *q)
{
	struct exprs columns = { 0 };

	if (!find_star(q))
		return 0;
	if (!s->keys)
		return error_at(s->err, find_star(q)->at,
				"only the server knows the keys that \"*\" stands for");
	if (!s->time_keys && !map_get(&s->by_name, STR("time")))
		exprs_push(s->arena, &columns, expr_column(s->arena, STR("time")));
	for (size_t i = 0; i < s->keys->count; i++)
		exprs_push(s->arena, &columns, expr_column(s->arena, s->keys->items[i].name));
	return expand_star(s->arena, q, columns);
}

static int choose_bucket(struct settler *s)
{
	struct expr *time = expr_column(s->arena, STR("time"));

	if (!time)
		return -1;
	if (!s->q->granularity)
		return error_at(s->err, s->q->at, "the GRANULARITY must be above 0");
	if (s->q->granularity != QUERY_UNSET)
		s->bucket = s->q->granularity;
	else if (is_group_key(s, time))
		s->bucket = DEFAULT_BUCKET;
	return 0;
}

/* Rows that go straight to the user show each value as it was logged. */
static struct expr *settle_shown(struct settler *s, struct expr *e, bool as_logged)
{
	const struct scuba_key *key = as_logged ? key_named(s, e) : NULL;

	if (key && (key->types & (key->types - 1) || key->types & KEY_ARRAYS) &&
	    !is_array_joined(s->q, e))
		return key_as_stored(s->arena, key);
	return settle_expr(s, e, FORM_ANY);
}

static int settle_order(struct settler *s, struct query *q, const struct ordering *by)
{
	const struct scuba_key *key = key_named(s, by->expr);
	bool by_time = key && key->is_time;
	struct expr *e = settle_expr(s, by->expr, by_time ? FORM_TIME : FORM_ANY);

	if (!by_time && !expr_is_literal(by->expr) && form_of(s, by->expr) == FORM_TEXT &&
	    query_add_order(s->arena, q, text_to_number(s->arena, e), by->descending) < 0)
		return -1;
	return query_add_order(s->arena, q, e, by->descending);
}

static int settle_root(void *ctx, struct expr **root, enum clause clause)
{
	struct settler *s = ctx;
	const struct scuba_key *key = key_named(s, *root);

	s->in_where = clause == CLAUSE_WHERE;
	if (clause == CLAUSE_ARRAY_JOIN && key) /* as a call, it gets a name of its own */
		*root = expr_call1(s->arena, "identity", key_value(s->arena, key, FORM_ARRAY));
	else
		*root = settle_expr(s, *root, FORM_ANY);
	s->in_where = false;
	return *root ? 0 : -1;
}

static int settle_query(struct settler *s, struct query *q, bool is_outermost)
{
	if (settle_star(s, q) < 0 || !(s->q = query_copy(s->arena, q)) || choose_bucket(s) < 0)
		return -1;
	for (uint32_t i = 0; i < q->nselect; i++)
		if (!(q->select[i].expr =
			      settle_shown(s, q->select[i].expr, is_outermost && !q->group_by.len)))
			return -1;
	if (query_roots(q, CLAUSE_ALL & ~(CLAUSE_SELECT | CLAUSE_ORDER_BY), settle_root, s) < 0)
		return -1;
	q->order_by = NULL;
	q->norder_by = 0;
	for (uint32_t i = 0; i < s->q->norder_by; i++)
		if (settle_order(s, q, &s->q->order_by[i]) < 0)
			return -1;
	return weigh_aggregates(s->arena, q, !s->keys || s->keys->weighted);
}

static int settle_source(void *ctx, struct query *q)
{
	struct settler *s = ctx;

	return q->from.kind == FROM_TABLE ? settle_query(s, q, q == s->root) : 0;
}

const struct plan *plan_settle(struct arena *arena, const struct plan *plan,
			       const struct scuba_keys *keys, struct error *err)
{
	struct settler s = { arena, err, plan_table(plan), keys, query_copy(arena, plan->query) };
	struct plan *settled = ARENA_NEW(arena, struct plan);

	err->status = ST_OK;
	for (size_t i = 0; keys && i < keys->count; i++) {
		map_put(&s.by_name, arena, keys->items[i].name, &keys->items[i]);
		s.time_keys += keys->items[i].is_time;
	}
	if (settled && s.root && query_each(s.root, settle_source, &s) == 0 && !arena->failed) {
		*settled = *plan;
		settled->query = s.root;
		return settled;
	}
	if (err->status == ST_OK || arena->failed)
		error_oom(err);
	else
		err->kind = "invalid_query";
	return NULL;
}
