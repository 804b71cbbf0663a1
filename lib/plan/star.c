/* "*" in SELECT. */
#include "plan/planning.h"

struct expr *find_star(const struct query *q)
{
	for (uint32_t i = 0; i < q->nselect; i++)
		if (expr_is_star(q->select[i].expr))
			return q->select[i].expr;
	return NULL;
}

int expand_star(struct arena *arena, struct query *q, struct exprs columns)
{
	const struct selected *items = q->select;
	uint32_t count = q->nselect;
	int result = 0;

	q->select = NULL;
	q->nselect = 0;
	for (const struct selected *item = items; !result && item < items + count; item++) {
		if (!expr_is_star(item->expr) &&
		    (result = query_add_select(arena, q, item->name, item->expr)) == 0)
			q->select[q->nselect - 1] = *item;
		for (uint32_t i = 0; !result && expr_is_star(item->expr) && i < columns.len; i++)
			result = query_add_select(arena, q, columns.items[i]->name,
						  columns.items[i]);
	}
	return result;
}

/* What rules compute, the names of groups and the states of aggregates are not worth showing. */
int expand_star_over(struct planning *p, struct query *q, const struct map *columns,
		     const struct node *buckets)
{
	const struct expr *star = find_star(q);
	struct exprs shown = { 0 };

	if (!star)
		return 0;
	if (q->njoins)
		return error_at(p->err, star->at, "a join cannot select \"*\"");
	for (size_t i = 0; i < columns->count; i++) {
		struct str name = columns->entries[i].key;
		enum type_kind kind = column_kind(columns, name);

		if (kind != TYPE_NESTED && kind != TYPE_OTHER && kind != TYPE_AGGREGATE &&
		    !node_get(buckets, name.p) &&
		    exprs_push(p->arena, &shown, expr_column(p->arena, name)) < 0)
			return -1;
	}
	return expand_star(p->arena, q, shown);
}
