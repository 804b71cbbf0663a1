/* Which variant of an entity a query needs, and which of that one's storages. */
#include "base/time.h"
#include "plan/planning.h"

/* The variant that has the rows with this value, or NULL. */
static const struct variant *variant_with(const struct entity *entity, struct str value)
{
	const struct variant *others = NULL;

	for (size_t i = 0; i < entity->nvariants; i++)
		if (!entity->variants[i].value)
			others = &entity->variants[i];
		else if (str_is(value, entity->variants[i].value))
			return &entity->variants[i];
	return others;
}

/* A choice that several witnesses must agree on. */
struct choice {
	const struct model *model;
	const struct variant *variant;
	bool disputed;
};

static void propose(struct choice *c, const struct variant *variant)
{
	c->disputed |= variant && c->variant && variant != c->variant;
	if (variant)
		c->variant = variant;
}

/* "type = 'x'" leaves one variant, and so does "type != 'x'" when there are two. */
static const struct variant *by_conditions(const struct model *model, const struct query *q)
{
	const struct entity *entity = model->entity;
	struct exprs terms = terms_of(&q->where), values;
	struct choice choice = { model };

	for (uint32_t i = 0; entity->variant_column && i < terms.len; i++) {
		enum comparison c = column_compared(terms.items[i], STR(""),
						    str_from(entity->variant_column), &values);
		const struct variant *variant;

		if ((c != CMP_EQ && c != CMP_NE) || !all_of_kind(values, EXPR_STRING))
			continue;
		variant = variant_with(entity, values.items[0]->string);
		if (c == CMP_EQ)
			propose(&choice, variant);
		else if (variant && variant->value && entity->nvariants == 2)
			return &entity->variants[variant == entity->variants];
	}
	return choice.disputed ? NULL : choice.variant;
}

static enum walk by_name(void *ctx, struct expr *e)
{
	struct choice *c = ctx;

	if (is_column_or_subscript(e))
		propose(c, map_get(&c->model->column_variants, column_name(e)));
	else if (e->kind == EXPR_CALL)
		propose(c, map_get(&c->model->function_variants, e->name));
	return c->disputed ? WALK_STOP : WALK_ON;
}

const struct model *choose_variant(struct planning *p, struct query *q, const struct model *model)
{
	struct choice choice = { model };

	/* Through another dataset's route, upstream reads all the variants. */
	if (!model->entity->nvariants ||
	    (p->req->dataset.len && !str_is(p->req->dataset, model->dataset)))
		return model;
	choice.variant = by_conditions(model, q);
	if (!choice.variant)
		query_walk(q, CLAUSE_ALL, by_name, &choice);
	if (!choice.variant || choice.disputed)
		return model;
	q->from.name = str_from(choice.variant->entity);
	return planner_model(p->planner, q->from.name, p->err);
}

static bool suits(const struct planning *p, const struct query *q, const struct member *m,
		  const struct entity_storage *via)
{
	const struct scope *scope = &p->req->scope;

	if (via->older_than) {
		int64_t since = time_range_of(q, m->alias, str_from(m->named->time_column)).since;

		if (scope->has_time && scope->since > since)
			since = scope->since;
		if (since == INT64_MIN || since >= time_now() - via->older_than)
			return false;
	}
	if (via->finer_than &&
	    (q->granularity == QUERY_UNSET || q->granularity % via->finer_than == 0))
		return false;
	return !via->referrer || str_starts(p->req->referrer, via->referrer);
}

const struct view *choose_view(struct planning *p, const struct query *q, const struct member *m)
{
	const struct entity *entity = m->model->entity;
	size_t i = 0;

	while (i + 1 < entity->nstorages && !suits(p, q, m, &entity->storages[i]))
		i++;
	return planner_view(p->planner, m->model, i, p->err);
}
