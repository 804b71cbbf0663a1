/* Optimizers that make ClickHouse set rows aside sooner. */
#include "plan/passes.h"

/*
 * prewhere: [COLUMN...], the most selective first.  ClickHouse reads the other columns only of the
 * rows that pass the comparison with the first of these that the query has.
 */
int pass_prewhere(struct job *job)
{
	struct exprs terms = terms_of(&job->q->where), rest = { 0 }, literals;
	int best = (int)job->step->ncolumns;
	struct expr *chosen = NULL;

	for (uint32_t i = 0; !job->q->array_join.len && !job->q->prewhere && i < terms.len; i++) {
		struct expr *term = terms.items[i];
		int rank = term->args.len ? step_column(job->step, term->args.items[0]) : -1;
		enum comparison c =
			rank < 0 ? NOT_COMPARISON : compared_with_literals(term, &literals);

		if (c && c < CMP_NE && rank < best) {
			best = rank;
			chosen = term;
		}
	}
	if (!chosen)
		return 0;
	for (uint32_t i = 0; i < terms.len; i++)
		if (terms.items[i] != chosen && exprs_push(job->arena, &rest, terms.items[i]) < 0)
			return -1;
	job->q->prewhere = chosen;
	return set_terms(job->arena, &job->q->where, rest);
}

/* The test in "sum(test) != 0", "> 0" or ">= 1", which asks that some row passes it; or NULL. */
static struct expr *test_of_some_row(const struct expr *term)
{
	enum comparison c = comparison_of(term);
	const struct expr *sum = c ? term->args.items[0] : NULL;
	uint64_t bound;

	if (!sum || !expr_is_call(sum, "sum") || sum->args.len != 1 ||
	    !expr_to_uint(term->args.items[1], &bound))
		return NULL;
	return (c == CMP_GE ? bound == 1 : (c == CMP_NE || c == CMP_GT) && !bound)
		       ? sum->args.items[0]
		       : NULL;
}

static bool groups_by_key(const struct job *job)
{
	for (uint32_t i = 0; i < job->q->group_by.len; i++)
		if (step_column(job->step, job->q->group_by.items[i]) == 0)
			return true;
	return false;
}

/* Keep the rows whose key is that of a row which passes the test. */
static int keep_keys(struct job *job, struct expr *test)
{
	struct expr *key = expr_column(job->arena, job->step->columns[0]);
	struct query *keys = query_new(job->arena, job->q->from);

	if (!keys)
		return -1;
	keys->where = job->q->where;
	if (query_add_select(job->arena, keys, job->step->columns[0], key) < 0 ||
	    query_add_condition(job->arena, &keys->where, test) < 0)
		return -1;
	return query_add_join(
		job->arena, job->q,
		&(struct join){ from_query(keys), .strictness = JOIN_SEMI, .on = key });
}

/*
 * having-filter: [KEY, COLUMN...].  When the groups are by KEY, and HAVING wants some row of each
 * to match one of the other columns, that column's index finds the keys before anything is grouped.
 */
int pass_having_filter(struct job *job)
{
	struct exprs terms = terms_of(&job->q->having), literals;

	if (!groups_by_key(job) || job->q->array_join.len ||
	    find_call(job->p, job->q->where, FUNCTION_VOLATILE))
		return 0;
	for (uint32_t i = 0; i < terms.len; i++) {
		struct expr *test = test_of_some_row(terms.items[i]);

		if (test && compared_with_literals(test, &literals) &&
		    step_column(job->step, test->args.items[0]) > 0)
			return keep_keys(job, test);
	}
	return 0;
}
