#include "plan/conditions.h"

#include <stdlib.h>

#define NAMES(function, sign) \
	{ \
		{ function, sizeof(function) - 1 }, \
		{ \
			sign, sizeof(sign) - 1 \
		} \
	}

const struct comparison_names comparisons[COMPARISONS] = {
	[CMP_EQ] = NAMES("equals", "="),	   [CMP_LT] = NAMES("less", "<"),
	[CMP_LE] = NAMES("lessOrEquals", "<="),	   [CMP_GT] = NAMES("greater", ">"),
	[CMP_GE] = NAMES("greaterOrEquals", ">="), [CMP_IN] = NAMES("in", "IN"),
	[CMP_LIKE] = NAMES("like", "LIKE"),	   [CMP_NE] = NAMES("notEquals", "!="),
	[CMP_NOT_IN] = NAMES("notIn", "NOT IN"),   [CMP_NOT_LIKE] = NAMES("notLike", "NOT LIKE"),
};

enum comparison comparison_of(const struct expr *e)
{
	if (e->kind != EXPR_CALL || e->args.len != 2)
		return NOT_COMPARISON;
	for (enum comparison c = CMP_EQ; c < COMPARISONS; c++)
		if (str_eq(e->name, comparisons[c].function))
			return c;
	return NOT_COMPARISON;
}

struct exprs terms_of(struct expr *const *clause)
{
	if (!*clause)
		return EXPRS_NONE;
	if (expr_is_call(*clause, "and"))
		return (struct exprs){ (*clause)->args.items, (*clause)->args.len, 0 };
	return (struct exprs){ (struct expr **)clause, 1, 0 };
}

int set_terms(struct arena *arena, struct expr **clause, struct exprs terms)
{
	*clause = terms.len ? expr_and(arena, terms) : NULL;
	return terms.len && !*clause ? -1 : 0;
}

enum comparison compared_with_literals(const struct expr *e, struct exprs *literals)
{
	enum comparison c = comparison_of(e);

	if (!c || (is_membership(c) && !is_list(e->args.items[1])))
		return NOT_COMPARISON;
	*literals = is_membership(c) ? e->args.items[1]->args
				     : (struct exprs){ &e->args.items[1], 1, 0 };
	literals->cap = 0;
	for (uint32_t i = 0; i < literals->len; i++)
		if (!expr_is_literal(literals->items[i]))
			return NOT_COMPARISON;
	return c;
}

enum comparison column_compared(const struct expr *e, struct str table, struct str column,
				struct exprs *literals)
{
	const struct expr *left = e->args.len ? e->args.items[0] : NULL;

	if (!left || left->kind != EXPR_COLUMN || !str_eq(left->name, column) ||
	    !str_eq(left->table, table))
		return NOT_COMPARISON;
	return compared_with_literals(e, literals);
}

bool all_of_kind(struct exprs list, enum expr_kind kind)
{
	for (uint32_t i = 0; i < list.len; i++)
		if (list.items[i]->kind != kind)
			return false;
	return true;
}

static int64_t least(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static int64_t greatest(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

struct time_range time_range_of(const struct query *q, struct str table, struct str column)
{
	struct time_range r = { INT64_MIN, INT64_MAX };
	struct exprs terms = terms_of(&q->where), times;
	int64_t from = INT64_MIN, to = INT64_MAX;

	for (uint32_t i = 0; i < terms.len; i++) {
		enum comparison c = column_compared(terms.items[i], table, column, &times);
		int64_t first = INT64_MAX, last = INT64_MIN;

		if (!c || c > CMP_IN || !times.len || !all_of_kind(times, EXPR_DATETIME))
			continue;
		for (uint32_t j = 0; j < times.len; j++) {
			first = least(first, times.items[j]->time);
			last = greatest(last, times.items[j]->time);
		}
		if (c != CMP_LT && c != CMP_LE)
			r.since = greatest(r.since, first);
		if (c != CMP_GT && c != CMP_GE)
			r.until = least(r.until, c == CMP_LT ? last : last + 1);
		r.exact_since |= c == CMP_GE || !is_ordering(c);
		r.exact_until |= c == CMP_LT || !is_ordering(c);
		from = c == CMP_GE ? greatest(from, first) : from;
		to = c == CMP_LT ? least(to, last) : to;
	}
	r.reversed = from > to;
	return r;
}

static int by_value(const void *a, const void *b)
{
	uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;

	return (x > y) - (x < y);
}

void ids_sort(struct ids *ids)
{
	size_t kept = 1;

	if (ids->len < 2)
		return;
	qsort(ids->items, ids->len, sizeof(*ids->items), by_value);
	for (size_t i = 1; i < ids->len; i++)
		if (ids->items[i] != ids->items[kept - 1])
			ids->items[kept++] = ids->items[i];
	ids->len = kept;
}

void ids_intersect(struct ids *ids, struct ids others)
{
	size_t kept = 0;

	for (size_t i = 0; others.len && i < ids->len; i++)
		if (bsearch(&ids->items[i], others.items, others.len, sizeof(uint64_t), by_value))
			ids->items[kept++] = ids->items[i];
	ids->len = kept;
}

bool ids_append(struct arena *arena, struct ids *ids, struct ids more)
{
	for (size_t i = 0; i < more.len; i++) {
		uint64_t *id = ARENA_PUSH(arena, ids->items, ids->len);

		if (!id)
			return false;
		*id = more.items[i];
	}
	return true;
}

struct expr *ids_tuple(struct arena *arena, struct ids ids)
{
	struct exprs items = { 0 };

	for (size_t i = 0; i < ids.len; i++)
		if (exprs_push(arena, &items, expr_uint(arena, ids.items[i])) < 0)
			return NULL;
	return expr_call(arena, STR("tuple"), items);
}

static int ids_of_comparison(struct arena *arena, const struct expr *cond, struct str column,
			     struct ids *ids)
{
	struct exprs literals;
	enum comparison c = column_compared(cond, STR(""), column, &literals);

	if ((c != CMP_EQ && c != CMP_IN) || !all_of_kind(literals, EXPR_INT))
		return 0;
	for (uint32_t i = 0; i < literals.len; i++) {
		struct ids one = { &literals.items[i]->magnitude, !literals.items[i]->negative };

		if (!ids_append(arena, ids, one))
			return -1;
	}
	ids_sort(ids);
	return 1;
}

int ids_of(struct arena *arena, const struct expr *cond, struct str column, struct ids *ids)
{
	bool any = cond && expr_is_call(cond, "or"), confined = false;

	*ids = (struct ids){ 0 };
	if (!cond || (!any && !expr_is_call(cond, "and")))
		return cond ? ids_of_comparison(arena, cond, column, ids) : 0;
	for (uint32_t i = 0; i < cond->args.len; i++) {
		struct ids part;
		int found = ids_of(arena, cond->args.items[i], column, &part);

		if (found < 0 || (any && !found))
			return found;
		if (found && confined && !any)
			ids_intersect(ids, part);
		else if (found && !ids_append(arena, ids, part))
			return -1;
		confined |= found;
	}
	if (any)
		ids_sort(ids);
	return confined;
}
