/* The clauses of a query on a Scuba table, once its keys are known; see plan_settle(). */
#include "plan/settle.h"

/* For more keys than this, ClickHouse is quicker to read all of a row than each key by itself. */
enum { MOST_KEYS_READ_APART = 256 };

enum { MOST_TERMS = 4 * EXPR_MAX_SIZE };

/* "*" is every key, after the row's time unless a key shows that. */
static int settle_star(struct settler *s, struct query *q)
{
	struct exprs columns = { 0 };

	if (q->from.kind == FROM_QUERY)
		return expand_outer_star(s->arena, q);
	if (!find_star(q))
		return 0;
	if (!s->keys)
		return error_at(s->p->err, find_star(q)->at,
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
	s->bucket = 0;
	if (s->q->from.kind == FROM_QUERY)
		return 0;
	if (!s->q->granularity)
		return error_at(s->p->err, s->q->at, "the GRANULARITY must be above 0");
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
	bool by_time = is_time(s, by->expr) && form_of(s, by->expr) != FORM_TIME;
	struct expr *e = settle_expr(s, by->expr, by_time ? FORM_TIME : FORM_ANY);

	if (!by_time && !expr_is_literal(by->expr) && form_of(s, by->expr) == FORM_TEXT &&
	    query_add_order(s->arena, q, text_to_number(s->arena, e), by->descending) < 0)
		return -1;
	return query_add_order(s->arena, q, e, by->descending);
}

static int settle_root(void *ctx, struct expr **root, enum clause clause)
{
	struct settler *s = ctx;

	s->clause = clause;
	if (clause == CLAUSE_ARRAY_JOIN && key_named(s, *root)) /* as a call, it gets a name */
		*root = expr_call1(s->arena, "identity", settle_name(s, *root, FORM_ARRAY));
	else
		*root = settle_expr(s, *root, FORM_ANY);
	return *root ? 0 : -1;
}

static struct expr *from_whole_row(void *arena, struct expr *e)
{
	return expr_is_column(e, "data") ? expr_call1(arena, "materialize", e) : e;
}

static int settle_select(struct settler *s, struct query *q)
{
	bool as_logged = q == s->root && q->from.kind == FROM_TABLE && !q->group_by.len;
	size_t keys = 0;

	s->clause = CLAUSE_SELECT;
	for (uint32_t i = 0; i < q->nselect; i++) {
		keys += is_column_or_subscript(q->select[i].expr);
		if (!(q->select[i].expr = settle_shown(s, q->select[i].expr, as_logged)))
			return -1;
	}
	if (keys <= MOST_KEYS_READ_APART || q->group_by.len || q->from.kind != FROM_TABLE)
		return 0;
	return query_rewrite(s->arena, q, CLAUSE_SELECT, from_whole_row, s->arena);
}

/* Note what the query around s->q may take its columns for. */
static int pass_columns(struct settler *s)
{
	struct passed *all = ARENA_ARRAY(s->arena, struct passed, s->q->nselect);
	struct map passed = { 0 };

	for (uint32_t i = s->q->nselect; all && i-- > 0;) {
		const struct expr *e = s->q->select[i].expr;
		const struct scuba_key *key = key_named(s, e);

		if (!is_column_or_subscript(e) || !is_array_joined(s->q, e))
			all[i].form = form_of(s, e);
		if (key && all[i].form)
			all[i].key = *key;
		else if (all[i].form == FORM_TEXT)
			all[i].key = (struct scuba_key){ .types = 1 << KEY_STRING,
							 .is_time = is_time(s, e) };
		if (!map_put(&passed, s->arena, s->q->select[i].name, &all[i]))
			return -1;
	}
	s->passed = passed;
	return all ? 0 : -1;
}

static int count_terms(void *terms, struct expr **root, enum clause clause)
{
	(void)clause;
	*(size_t *)terms += (*root)->size;
	return 0;
}

/* Settling and weighing may each write an argument several times, at every level. */
static int check_terms(struct settler *s, struct query *q)
{
	size_t terms = 0;

	query_roots(q, CLAUSE_ALL, count_terms, &terms);
	if (terms <= MOST_TERMS)
		return 0;
	return error_at(s->p->err, q->at, "the query expands to more than the limit of %d terms",
			MOST_TERMS);
}

static int settle_query(void *ctx, struct query *q)
{
	struct settler *s = ctx;
	bool reads_table = q->from.kind == FROM_TABLE;

	s->q = q;
	if (settle_star(s, q) < 0 || (reads_table && bind_keys(s) < 0) ||
	    expr_set(&s->group_keys, s->arena, q->group_by) < 0 ||
	    check_no_aggregate(s->p, q->where) < 0 || check_groups(s) < 0 ||
	    !(s->q = query_copy(s->arena, q)) || choose_bucket(s) < 0 || settle_select(s, q) < 0 ||
	    query_roots(q, CLAUSE_ALL & ~(CLAUSE_SELECT | CLAUSE_ORDER_BY), settle_root, s) < 0)
		return -1;
	s->clause = CLAUSE_ORDER_BY;
	q->order_by = NULL;
	q->norder_by = 0;
	for (uint32_t i = 0; i < s->q->norder_by; i++)
		if (settle_order(s, q, &s->q->order_by[i]) < 0)
			return -1;
	if (check_terms(s, q) < 0 ||
	    (reads_table && weigh_aggregates(s->arena, q, !s->keys || s->keys->weighted) < 0) ||
	    check_terms(s, q) < 0)
		return -1;
	return q == s->root ? 0 : pass_columns(s);
}

const struct plan *plan_settle(struct arena *arena, const struct plan *plan,
			       const struct scuba_keys *keys, struct error *err)
{
	struct planning p = { plan->planner, arena, &plan->request, .err = err };
	struct settler s = { &p, arena, plan_table(plan), keys, query_copy(arena, plan->query) };
	struct plan *settled = ARENA_NEW(arena, struct plan);

	err->status = ST_OK;
	for (size_t i = 0; keys && i < keys->count; i++) {
		map_put(&s.by_name, arena, keys->items[i].name, &keys->items[i]);
		s.time_keys += keys->items[i].is_time;
	}
	if (settled && s.root && query_each(s.root, settle_query, &s) == 0 && !arena->failed) {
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
