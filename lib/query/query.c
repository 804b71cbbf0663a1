#include "query/query.h"

struct from from_named(enum from_kind kind, struct str name)
{
	return (struct from){ .kind = kind, .name = name, .sample = QUERY_UNSET };
}

struct from from_query(struct query *query)
{
	return (struct from){ .kind = FROM_QUERY, .query = query, .sample = QUERY_UNSET };
}

struct query *query_new(struct arena *arena, struct from from)
{
	struct query *q =
		from.kind == FROM_QUERY && !from.query ? NULL : ARENA_NEW(arena, struct query);

	if (q) {
		q->from = from;
		q->limit = q->offset = q->granularity = QUERY_UNSET;
	}
	return q;
}

/* A copy that arena_grow() can lengthen.  The caller checks the arena for failure. */
static void *copy_array(struct arena *arena, const void *items, uint32_t count, size_t size)
{
	char *copy = NULL;

	for (uint32_t i = 0; i < count; i++)
		if (!(copy = arena_grow(arena, copy, i, size)))
			return NULL;
	return count ? memcpy(copy, items, count * size) : NULL;
}

static struct exprs copy_list(struct arena *arena, struct exprs list)
{
	return (struct exprs){ copy_array(arena, list.items, list.len, sizeof(*list.items)),
			       list.len, list.len };
}

struct query *query_copy(struct arena *arena, const struct query *q)
{
	struct query *copy = q ? ARENA_NEW(arena, struct query) : NULL;

	if (!copy)
		return NULL;
	*copy = *q;
	copy->joins = copy_array(arena, q->joins, q->njoins, sizeof(*q->joins));
	copy->select = copy_array(arena, q->select, q->nselect, sizeof(*q->select));
	copy->order_by = copy_array(arena, q->order_by, q->norder_by, sizeof(*q->order_by));
	copy->settings = copy_array(arena, q->settings, q->nsettings, sizeof(*q->settings));
	copy->array_join = copy_list(arena, q->array_join);
	copy->group_by = copy_list(arena, q->group_by);
	copy->limit_by = copy_list(arena, q->limit_by);
	for (uint32_t i = 0; i <= copy->njoins && !arena->failed; i++) {
		struct from *from = query_source(copy, i);

		if (from->kind == FROM_QUERY)
			from->query = query_copy(arena, from->query);
	}
	return arena->failed ? NULL : copy;
}

int query_add_select(struct arena *arena, struct query *q, struct str name, struct expr *e)
{
	struct selected *item = e ? ARENA_PUSH(arena, q->select, q->nselect) : NULL;

	if (!item)
		return -1;
	*item = (struct selected){ .name = name, .expr = e };
	return 0;
}

int query_add_order(struct arena *arena, struct query *q, struct expr *e, bool descending)
{
	struct ordering *item = e ? ARENA_PUSH(arena, q->order_by, q->norder_by) : NULL;

	if (!item)
		return -1;
	*item = (struct ordering){ e, descending };
	return 0;
}

int query_add_join(struct arena *arena, struct query *q, const struct join *join)
{
	struct join *item = ARENA_PUSH(arena, q->joins, q->njoins);

	if (!item)
		return -1;
	*item = *join;
	return 0;
}

int query_set_setting(struct arena *arena, struct query *q, struct str name, struct str value)
{
	uint32_t i = 0;

	while (i < q->nsettings && !str_eq(q->settings[i].name, name))
		i++;
	if (i == q->nsettings && !ARENA_PUSH(arena, q->settings, q->nsettings))
		return -1;
	q->settings[i] = (struct query_setting){ name, value };
	return 0;
}

int query_add_condition(struct arena *arena, struct expr **clause, struct expr *cond)
{
	struct exprs terms = EXPRS_NONE;
	struct expr *all;

	if (!cond || expr_terms(arena, *clause, "and", &terms) < 0 ||
	    expr_terms(arena, cond, "and", &terms) < 0 || !(all = expr_and(arena, terms)))
		return -1;
	if (*clause && terms.len > 1)
		all->at = (*clause)->at;
	*clause = all;
	return 0;
}

static bool same_list(struct exprs a, struct exprs b)
{
	bool same = a.len == b.len;

	for (uint32_t i = 0; same && i < a.len; i++)
		same = expr_same(a.items[i], b.items[i]);
	return same;
}

static bool same_from(const struct from *a, const struct from *b)
{
	return a->kind == b->kind && str_eq(a->name, b->name) && str_eq(a->alias, b->alias) &&
	       a->sample == b->sample && a->final == b->final &&
	       (a->kind != FROM_QUERY || query_same(a->query, b->query));
}

static bool same_join(const struct join *a, const struct join *b)
{
	return same_from(&a->right, &b->right) && str_eq(a->left, b->left) &&
	       str_eq(a->relationship, b->relationship) && a->type == b->type &&
	       a->strictness == b->strictness && expr_same(a->on, b->on);
}

bool query_same(const struct query *a, const struct query *b)
{
	bool same = a->njoins == b->njoins && a->nselect == b->nselect &&
		    a->norder_by == b->norder_by && a->nsettings == b->nsettings &&
		    a->limit_by_count == b->limit_by_count && a->limit == b->limit &&
		    a->offset == b->offset && a->granularity == b->granularity &&
		    a->totals == b->totals && same_from(&a->from, &b->from) &&
		    same_list(a->array_join, b->array_join) &&
		    same_list(a->group_by, b->group_by) && same_list(a->limit_by, b->limit_by) &&
		    expr_same(a->prewhere, b->prewhere) && expr_same(a->where, b->where) &&
		    expr_same(a->having, b->having);

	for (uint32_t i = 0; same && i < a->njoins; i++)
		same = same_join(&a->joins[i], &b->joins[i]);
	for (uint32_t i = 0; same && i < a->nselect; i++)
		same = str_eq(a->select[i].name, b->select[i].name) &&
		       expr_same(a->select[i].expr, b->select[i].expr);
	for (uint32_t i = 0; same && i < a->norder_by; i++)
		same = a->order_by[i].descending == b->order_by[i].descending &&
		       expr_same(a->order_by[i].expr, b->order_by[i].expr);
	for (uint32_t i = 0; same && i < a->nsettings; i++)
		same = str_eq(a->settings[i].name, b->settings[i].name) &&
		       str_eq(a->settings[i].value, b->settings[i].value);
	return same;
}
