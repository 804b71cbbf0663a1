/* From an entity's columns and functions to those of its storage. */
#include <inttypes.h>

#include "base/time.h"
#include "lang/snql.h"
#include "plan/planning.h"

struct translator {
	struct planning *p;
	struct query *q;
	const struct view *view;
	struct str alias;
	bool found;
};

/* arrayExists(column, '=', value) is an old spelling of a comparison with each element. */
static enum comparison spelled_comparison(const struct expr *e)
{
	if ((!expr_is_call(e, "arrayExists") && !expr_is_call(e, "arrayAll")) || e->args.len != 3 ||
	    e->args.items[0]->kind != EXPR_COLUMN || e->args.items[1]->kind != EXPR_STRING)
		return NOT_COMPARISON;
	for (enum comparison c = CMP_EQ; c < COMPARISONS; c++)
		if (str_eq(e->args.items[1]->string, comparisons[c].sign))
			return c;
	return NOT_COMPARISON;
}

struct expr *each_element(struct arena *arena, struct str quantifier, struct expr *array,
			  enum comparison c, struct expr *value)
{
	struct expr *element = expr_argument(arena, STR("_element"));
	struct expr *test = expr_call(arena, comparisons[c].function, EXPRS(element, value));
	struct expr *lambda =
		expr_lambda(arena, EXPRS(element), expr_call1(arena, "assumeNotNull", test));

	return expr_call(arena, quantifier, EXPRS(lambda, array));
}

static struct expr *expand_spelled(void *ctx, struct expr *e)
{
	const struct translator *t = ctx;
	enum comparison c = spelled_comparison(e);

	return c ? each_element(t->p->arena, e->name, e->args.items[0], c, e->args.items[2]) : e;
}

/* A comparison with an array is about any element, and a negative one about all of them. */
static struct expr *expand_comparison(void *ctx, struct expr *e)
{
	const struct translator *t = ctx;
	enum comparison c = comparison_of(e);
	struct expr *left = c ? e->args.items[0] : NULL;

	if (!left || left->kind != EXPR_COLUMN || !str_eq(left->table, t->alias) ||
	    column_kind(&t->view->columns, left->name) != TYPE_ARRAY || is_array_joined(t->q, left))
		return e;
	return each_element(t->p->arena, c < CMP_NE ? STR("arrayExists") : STR("arrayAll"), left, c,
			    e->args.items[1]);
}

int expand_array_conditions(struct planning *p, struct query *q, const struct member *m)
{
	struct translator t = { p, q, m->view, m->alias };

	if (query_rewrite(p->arena, q, CLAUSE_ALL, expand_spelled, &t) < 0)
		return -1;
	return query_rewrite(p->arena, q, CLAUSE_WHERE, expand_comparison, &t);
}

/* The stored value of the coarsest granularity that divides the one asked for. */
static struct expr *stored_granularity(const struct translator *t, int64_t asked, struct span at)
{
	const struct entity *entity = t->view->entity;
	const struct granularity *best = NULL, *finest = entity->granularities;

	for (size_t i = 0; i < entity->ngranularities; i++) {
		const struct granularity *g = &entity->granularities[i];

		if (asked == g->stored)
			return expr_int(t->p->arena, asked);
		if (asked > 0 && asked % g->seconds == 0 && (!best || g->seconds > best->seconds))
			best = g;
		if (g->seconds < finest->seconds)
			finest = g;
	}
	if (best)
		return expr_int(t->p->arena, best->stored);
	error_at(t->p->err, at, "the granularity of \"%s\" must be a multiple of %" PRId64,
		 entity->name, finest->seconds);
	return NULL;
}

static struct expr *restate_granularity(void *ctx, struct expr *e)
{
	struct translator *t = ctx;
	struct exprs values;
	int64_t asked;

	if (expr_is_call(e, "and") || expr_is_call(e, "or"))
		return expr_map(t->p->arena, e, restate_granularity, t);
	if (column_compared(e, STR(""), STR("granularity"), &values) != CMP_EQ ||
	    !expr_to_int(values.items[0], &asked))
		return e;
	t->found = true;
	if (t->q->granularity != QUERY_UNSET) {
		error_at(t->p->err, e->at, "the granularity is given both here and by GRANULARITY");
		return NULL;
	}
	return expr_with_args(t->p->arena, e,
			      EXPRS(e->args.items[0], stored_granularity(t, asked, e->at)));
}

/* A rollup holds each value once for every granularity, so a query must pick one. */
static int pick_granularity(struct translator *t)
{
	struct arena *arena = t->p->arena;
	struct query *q = t->q;
	int64_t asked = q->granularity;

	if (!t->view->entity->ngranularities)
		return 0;
	if (query_map(q, CLAUSE_WHERE, restate_granularity, t) < 0)
		return -1;
	if (t->found)
		return 0;
	if (asked == QUERY_UNSET)
		asked = t->view->entity->default_granularity;
	return query_add_condition(
		arena, &q->where,
		expr_call2(arena, "equals", expr_column(arena, STR("granularity")),
			   stored_granularity(t, asked ? asked : -1, q->from.at)));
}

struct expr *time_bucket(struct arena *arena, struct expr *time, int64_t seconds)
{
	struct expr *utc = expr_string(arena, STR("Universal")), *step = expr_int(arena, seconds);

	switch (seconds) {
	case 60:
		return expr_call2(arena, "toStartOfMinute", time, utc);
	case 3600:
		return expr_call2(arena, "toStartOfHour", time, utc);
	case SECONDS_A_DAY:
		return expr_call2(arena, "toDate", time, utc);
	default:
		time = expr_call2(arena, "intDiv", expr_call1(arena, "toUInt32", time), step);
		return expr_call2(arena, "toDateTime", expr_call2(arena, "multiply", time, step),
				  utc);
	}
}

static struct expr *round_down(const struct translator *t, const struct expr *bucket,
			       const char *column)
{
	int64_t seconds = t->q->granularity == QUERY_UNSET ? DEFAULT_BUCKET : t->q->granularity;

	if (seconds)
		return time_bucket(t->p->arena, expr_column(t->p->arena, str_from(column)),
				   seconds);
	error_at(t->p->err, bucket->at, "\"%.*s\" needs a GRANULARITY above 0",
		 STR_ARG(bucket->name));
	as_clickhouse(t->p, ILLEGAL_DIVISION);
	return NULL;
}

static struct expr *fill_bucket(void *ctx, struct expr *e)
{
	const struct translator *t = ctx;

	if (e->kind != EXPR_COLUMN)
		return e;
	NODE_EACH (bucket, t->view->entity->time_buckets) {
		if (e->name.p[0] == bucket->key[0] && str_is(e->name, bucket->key))
			return round_down(t, e, bucket->text);
	}
	return e;
}

/* Whether e is a column of times, perhaps rounded down. */
static bool is_time_column(const struct translator *t, const struct expr *e)
{
	if (e->kind == EXPR_CALL && e->args.len &&
	    (str_is(e->name, "toDate") || str_is(e->name, "toStartOfDay") ||
	     str_is(e->name, "toStartOfHour") || str_is(e->name, "toStartOfMinute")))
		e = e->args.items[0];
	return e->kind == EXPR_COLUMN && column_kind(&t->view->columns, e->name) == TYPE_DATETIME;
}

/* ClickHouse would read a string in the server's zone, and knows fewer spellings. */
static struct expr *read_time(void *ctx, struct expr *e)
{
	const struct translator *t = ctx;
	const struct expr *text = e->args.len == 2 ? e->args.items[1] : NULL;
	enum comparison c = text && text->kind == EXPR_STRING ? comparison_of(e) : NOT_COMPARISON;
	struct instant time;

	if ((c != CMP_EQ && c != CMP_NE && !is_ordering(c)) || !is_time_column(t, e->args.items[0]))
		return e;
	if (time_parse(text->string, &time))
		return expr_with_args(
			t->p->arena, e,
			EXPRS(e->args.items[0], expr_datetime(t->p->arena, time.sec)));
	error_at(t->p->err, text->at, "\"%.*s\" is not a time", STR_ARG(text->string));
	return NULL;
}

static int translate_times(struct translator *t)
{
	if (!t->view->entity->time_buckets)
		return 0;
	if (query_rewrite(t->p->arena, t->q, CLAUSE_WHERE, read_time, t) < 0)
		return -1;
	return query_rewrite(t->p->arena, t->q, CLAUSE_ALL, fill_bucket, t);
}

/* identity() keeps ClickHouse from folding the NULL, which it does not do everywhere alike. */
static bool is_absent(const struct expr *e)
{
	return expr_is_call(e, "identity") && e->args.len == 1 &&
	       e->args.items[0]->kind == EXPR_NULL;
}

/* What only another variant has is NULL, and so is every function of it but the logical ones. */
static struct expr *null_if_absent(void *ctx, struct expr *e)
{
	const struct translator *t = ctx;
	bool absent = false;

	if (is_column_or_subscript(e)) {
		absent = map_get(&t->view->absent_columns, column_name(e));
	} else if ((e->kind == EXPR_CALL || e->kind == EXPR_CURRIED) && !str_is(e->name, "and") &&
		   !str_is(e->name, "or") && !str_is(e->name, "xor")) {
		absent = map_get(&t->view->absent_functions, e->name);
		for (uint32_t i = 0; !absent && i < e->args.len; i++)
			absent = is_absent(e->args.items[i]);
	}
	return absent ? expr_call1(t->p->arena, "identity", expr_null(t->p->arena)) : e;
}

/* A function that only the rules define is left when none of them suits its arguments. */
static enum walk check_call(void *ctx, struct expr *e)
{
	const struct translator *t = ctx;
	const struct rule *rule;
	struct buf form = BUF_INIT;

	if ((e->kind != EXPR_CALL && e->kind != EXPR_CURRIED) ||
	    !(rule = rules_for_function(&t->view->rules, e->name)) ||
	    function_class(&t->p->planner->functions, e->name))
		return WALK_ON;
	snql_print_expr(&form, rule->pattern);
	error_at(t->p->err, e->at, "\"%.*s\" does not take these arguments", STR_ARG(e->name));
	error_hint(t->p->err, "Its form is %s.", buf_cstr(&form));
	buf_release(&form);
	return WALK_STOP;
}

static int apply_rules(struct translator *t)
{
	struct planning *p = t->p;

	if (rules_apply(&t->view->rules, &t->view->columns, p->arena, t->q, CLAUSE_ALL, p->err) <
		    0 ||
	    check_size(p, t->q) < 0)
		return -1;
	return query_walk(t->q, CLAUSE_ALL, check_call, t) ? -1 : 0;
}

int translate(struct planning *p, struct query *q, const struct view *view)
{
	struct translator t = { p, q, view };

	if (after(p, "granularity", pick_granularity(&t)) < 0 ||
	    after(p, "time", translate_times(&t)) < 0 || after(p, "rewrite", apply_rules(&t)) < 0)
		return -1;
	if (!view->absent_columns.count && !view->absent_functions.count)
		return 0;
	return after(p, "absent", query_rewrite(p->arena, q, CLAUSE_ALL, null_if_absent, &t));
}
