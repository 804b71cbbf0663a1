/* What an entity asks of a query: its required conditions, and literals that suit its columns. */
#include <inttypes.h>

#include "base/time.h"
#include "plan/planning.h"

/* For "%.*s%s%s": a column as a query must write it. */
#define QUALIFIED(alias, column) STR_ARG(alias), (alias).len ? "." : "", column

static struct span source_span(const struct query *q, struct str alias)
{
	for (uint32_t i = 0; i < q->njoins; i++)
		if (str_eq(q->joins[i].right.alias, alias))
			return q->joins[i].right.at;
	return q->from.at;
}

int check_time_range(struct planning *p, const struct query *q, struct str alias,
		     const char *source, const char *column)
{
	struct time_range range = time_range_of(q, alias, str_from(column));
	bool has_since = p->req->strict ? range.exact_since : range.since != INT64_MIN;
	bool has_until = p->req->strict ? range.exact_until : range.until != INT64_MAX;

	if (range.reversed)
		return error_at(p->err, source_span(q, alias),
				"the range of \"%.*s%s%s\" starts after it ends",
				QUALIFIED(alias, column));
	if (has_since && has_until)
		return 0;
	error_at(p->err, source_span(q, alias), "a query of \"%s\" needs %s for \"%.*s%s%s\"",
		 source,
		 has_since   ? "an end"
		 : has_until ? "a start"
			     : "a range",
		 QUALIFIED(alias, column));
	return error_hint(
		p->err,
		"Add \"%.*s%s%s >= toDateTime('...') AND %.*s%s%s < toDateTime('...')\" to WHERE%s.",
		QUALIFIED(alias, column), QUALIFIED(alias, column),
		p->req->strict ? "" : ", or use --since");
}

static int check_required(struct planning *p, const struct query *q, const struct member *m,
			  const char *column)
{
	struct exprs terms = terms_of(&q->where), values;
	struct str name = str_from(column);
	bool text = column_kind(&m->view->columns, name) == TYPE_STRING;
	const char *option = "";

	for (uint32_t i = 0; i < terms.len; i++) {
		enum comparison c = column_compared(terms.items[i], m->alias, name, &values);

		if ((c == CMP_EQ || c == CMP_IN) &&
		    all_of_kind(values, text ? EXPR_STRING : EXPR_INT))
			return 0;
	}
	if (!p->req->strict && str_is(name, "project_id"))
		option = ", or use --project";
	else if (!p->req->strict && (str_is(name, "org_id") || str_is(name, "organization_id")))
		option = ", or use --org";
	error_at(p->err, source_span(q, m->alias),
		 "a query of \"%s\" needs a condition on \"%.*s%s%s\"", m->view->entity->name,
		 QUALIFIED(m->alias, column));
	return error_hint(p->err, "Compare it with = or IN in WHERE, outside any OR%s.", option);
}

struct checker {
	struct planning *p;
	const struct member *m;
};

static enum walk refuse(const struct checker *c, const struct expr *at, const struct expr *column,
			const char *fact)
{
	error_at(c->p->err, at->at, "\"%.*s\" %s", STR_ARG(column->name), fact);
	return WALK_STOP;
}

static enum walk check_like(void *ctx, struct expr *e)
{
	const struct checker *c = ctx;
	const struct expr *left;
	enum type_kind kind;

	if (!expr_is_call(e, "like") && !expr_is_call(e, "notLike"))
		return WALK_ON;
	if (e->args.len != 2)
		return refuse(c, e, e, "takes two arguments");
	left = e->args.items[0];
	if (left->kind != EXPR_COLUMN || !str_eq(left->table, c->m->alias))
		return WALK_ON;
	kind = column_kind(&c->m->view->columns, left->name);
	if (kind == TYPE_STRING || kind == TYPE_ARRAY || kind == TYPE_ENUM || kind == TYPE_OTHER ||
	    kind == TYPE_FIXED_STRING)
		return WALK_ON;
	return refuse(c, left, left, "does not hold strings, which LIKE needs");
}

static bool is_time(const struct expr *literal)
{
	struct instant instant;

	return literal->kind == EXPR_DATETIME ||
	       (literal->kind == EXPR_STRING && time_parse(literal->string, &instant));
}

static enum walk check_literals(void *ctx, struct expr *e)
{
	const struct checker *c = ctx;
	const struct entity *entity = c->m->view->entity;
	struct exprs literals;
	enum comparison how = compared_with_literals(e, &literals);
	const struct expr *left = how ? e->args.items[0] : NULL;
	bool tag, time = false;

	if (!left || !is_column_or_subscript(left) || !str_eq(left->table, c->m->alias))
		return WALK_ON;
	tag = entity->check_tags && left->kind == EXPR_SUBSCRIPT &&
	      str_is(expr_subscript_base(left), "tags");
	if (entity->check_times && left->kind == EXPR_COLUMN && how <= CMP_IN) {
		enum type_kind kind = column_kind(&c->m->view->columns, left->name);

		time = kind == TYPE_DATETIME || kind == TYPE_DATE;
	}
	for (uint32_t i = 0; (tag || time) && i < literals.len; i++) {
		if (tag && literals.items[i]->kind != EXPR_STRING)
			return refuse(c, literals.items[i], left,
				      "can only be compared with strings");
		if (time && !is_time(literals.items[i]))
			return refuse(c, literals.items[i], left,
				      "can only be compared with times");
	}
	return WALK_SKIP;
}

int check_no_aggregate(struct planning *p, struct expr *where)
{
	const struct expr *aggregate = find_call(p, where, FUNCTION_AGGREGATE);

	if (!aggregate)
		return 0;
	error_at(p->err, aggregate->at, "WHERE cannot use the aggregate \"%.*s\"",
		 STR_ARG(aggregate->name));
	return error_hint(p->err, "Move the condition to HAVING.");
}

int check_member(struct planning *p, struct query *q, const struct member *m)
{
	const struct entity *entity = m->view->entity;
	int64_t step = entity->granularity_multiple;
	struct checker checker = { p, m };

	for (size_t i = 0; i < entity->required.count; i++)
		if (check_required(p, q, m, entity->required.items[i]) < 0)
			return -1;
	if (check_no_aggregate(p, q->where) < 0)
		return -1;
	if (step > 0 && q->granularity != QUERY_UNSET && (!q->granularity || q->granularity % step))
		return error_at(p->err, source_span(q, m->alias),
				"the GRANULARITY of \"%s\" must be a multiple of %" PRId64,
				entity->name, step);
	if (query_walk(q, CLAUSE_ALL, check_like, &checker))
		return -1;
	if (entity->check_tags || entity->check_times)
		return query_walk(q, CLAUSE_WHERE, check_literals, &checker) ? -1 : 0;
	return 0;
}
