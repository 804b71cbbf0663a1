/*
 * zip: [KEY..., VALUE].  These arrays run in parallel.  When a query calls arrayJoin() on all of
 * them, it gets one row for each place rather than for each combination.
 *
 * The optimizer "array-filter" also applies the conditions on the keys before the rows multiply.
 */
#include "plan/passes.h"

enum { MAX_ZIPPED = 32, MAX_LOOKUPS = 100 };

struct zipper {
	struct job *job;
	uint32_t joined; /* a bit for each array that the query joins */
	bool zipped; /* that is all of them */
	struct expr *element; /* the filter's parameter */
	struct exprs tests, lookups; /* of one element; of a whole array, for its index */
	struct expr *rows; /* the one arrayJoin() that takes their place */
};

/* Which array e joins, or -1. */
static int joined_array(const struct zipper *z, const struct expr *e)
{
	int i = expr_is_call(e, "arrayJoin") && e->args.len == 1
			? step_column(z->job->step, e->args.items[0])
			: -1;

	return i < MAX_ZIPPED - 1 ? i : -1;
}

static enum walk note_joined(void *ctx, struct expr *e)
{
	struct zipper *z = ctx;
	int i = joined_array(z, e);

	if (i >= 0)
		z->joined |= 1U << i;
	return WALK_ON;
}

static struct expr *part_of(const struct zipper *z, struct expr *element, int array)
{
	struct arena *arena = z->job->arena;

	return z->zipped ? expr_call2(arena, "tupleElement", element, expr_int(arena, array + 1))
			 : element;
}

/* Note that key, if it joins an array of keys, must be one of the strings. */
static int add_test(struct zipper *z, struct expr *key, struct exprs strings)
{
	struct arena *arena = z->job->arena;
	struct exprs any = { 0 };
	int array = joined_array(z, key);

	if (array < 0 || (size_t)array + 1 == z->job->step->ncolumns || !strings.len ||
	    !all_of_kind(strings, EXPR_STRING))
		return 0;
	for (uint32_t i = 0; strings.len <= MAX_LOOKUPS && i < strings.len; i++)
		if (exprs_push(arena, &any,
			       expr_call2(arena, "has", key->args.items[0], strings.items[i])) < 0)
			return -1;
	if (any.len && exprs_push(arena, &z->lookups, expr_or(arena, any)) < 0)
		return -1;
	return exprs_push(arena, &z->tests,
			  expr_call2(arena, "in", part_of(z, z->element, array),
				     expr_call(arena, STR("tuple"), strings)));
}

/* tuple(a, b) IN array(tuple('x', 'y'), ...) confines each of a and b. */
static int add_tuple_tests(struct zipper *z, struct exprs keys, struct exprs tuples)
{
	for (uint32_t k = 0; k < keys.len; k++) {
		struct exprs values = { 0 };

		for (uint32_t i = 0; i < tuples.len; i++) {
			if (!expr_is_call(tuples.items[i], "tuple") ||
			    tuples.items[i]->args.len != keys.len)
				return 0;
			if (exprs_push(z->job->arena, &values, tuples.items[i]->args.items[k]) < 0)
				return -1;
		}
		if (add_test(z, keys.items[k], values) < 0)
			return -1;
	}
	return 0;
}

static int add_tests(struct zipper *z, struct exprs terms)
{
	for (uint32_t i = 0; i < terms.len; i++) {
		struct expr **sides = terms.items[i]->args.items;
		enum comparison c = comparison_of(terms.items[i]);
		struct exprs values;

		if (c != CMP_EQ && (c != CMP_IN || !is_list(sides[1])))
			continue;
		values = c == CMP_IN ? sides[1]->args : (struct exprs){ &sides[1], 1, 0 };
		if (expr_is_call(sides[0], "tuple") ? add_tuple_tests(z, sides[0]->args, values) < 0
						    : add_test(z, sides[0], values) < 0)
			return -1;
	}
	return 0;
}

static bool has_or(struct exprs terms)
{
	for (uint32_t i = 0; i < terms.len; i++)
		if (expr_is_call(terms.items[i], "or"))
			return true;
	return false;
}

/* A filter drops LowCardinality from the result's type, and beside an OR Sentry expects that kept.
 */
static int find_tests(struct zipper *z)
{
	struct exprs where = terms_of(&z->job->q->where), having = terms_of(&z->job->q->having);

	if (!optimizing(z->job->p, "array-filter") || has_or(where) || has_or(having))
		return 0;
	z->element = expr_argument(z->job->arena, STR("_element"));
	return add_tests(z, where) < 0 ? -1 : add_tests(z, having);
}

static struct expr *arrays_to_join(const struct zipper *z)
{
	const struct step *step = z->job->step;
	struct arena *arena = z->job->arena;
	struct exprs arrays = { 0 };

	for (size_t i = 0; i < step->ncolumns && i < MAX_ZIPPED; i++)
		if (z->joined & 1U << i &&
		    exprs_push(arena, &arrays, expr_column(arena, step->columns[i])) < 0)
			return NULL;
	return arrays.len == 1 ? arrays.items[0] : expr_call(arena, STR("arrayZip"), arrays);
}

static struct expr *use_rows(void *ctx, struct expr *e)
{
	const struct zipper *z = ctx;
	int array = joined_array(z, e);

	return array < 0 ? e : part_of(z, z->rows, array);
}

int pass_zip(struct job *job)
{
	struct arena *arena = job->arena;
	struct zipper z = { job };
	struct expr *arrays;
	int count;

	query_walk(job->q, CLAUSE_ALL, note_joined, &z);
	count = __builtin_popcount(z.joined);
	z.zipped = (size_t)count == job->step->ncolumns;
	if (!count)
		return 0;
	if (find_tests(&z) < 0 ||
	    (z.lookups.len &&
	     query_add_condition(arena, &job->q->where, expr_and(arena, z.lookups)) < 0))
		return -1;
	if (!z.zipped && (count > 1 || !z.tests.len))
		return 0;
	arrays = arrays_to_join(&z);
	if (z.tests.len)
		arrays = expr_call2(arena, "arrayFilter",
				    expr_lambda(arena, EXPRS(z.element), expr_and(arena, z.tests)),
				    arrays);
	z.rows = expr_call1(arena, "arrayJoin", arrays);
	if (!z.rows || query_rewrite(arena, job->q, CLAUSE_ALL, use_rows, &z) < 0)
		return -1;
	return check_size(job->p, job->q);
}
