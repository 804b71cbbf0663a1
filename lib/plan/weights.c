/* Aggregates over rows that each stand for several. */
#include "lang/snql.h"
#include "plan/settle.h"

struct weigher {
	struct arena *arena;
	bool weighted;
};

/*
 * ClickHouse's quantile() draws a random sample.  The exact one gives the same answer each time and
 * on any number of shards, and has a weighted twin.
 */
static const struct twin {
	const char *name, *plain, *weighted;
} twins[] = {
	{ "avg", NULL, "avgWeighted" },
	{ "topK", NULL, "topKWeighted" },
	{ "median", "quantileExactInclusive", "quantileExactWeightedInterpolated" },
	{ "quantile", "quantileExactInclusive", "quantileExactWeightedInterpolated" },
	{ "quantiles", "quantilesExactInclusive", "quantilesExactWeightedInterpolated" },
	{ "medianExact", NULL, "quantileExactWeighted" },
	{ "quantileExact", NULL, "quantileExactWeighted" },
	{ "quantilesExact", NULL, "quantilesExactWeighted" },
	{ "quantileTDigest", NULL, "quantileTDigestWeighted" },
	{ "quantilesTDigest", NULL, "quantilesTDigestWeighted" },
	{ "quantileTiming", NULL, "quantileTimingWeighted" },
	{ "quantilesTiming", NULL, "quantilesTimingWeighted" },
};

/* The call e, under another name, of these values and then its own condition, if it has one. */
static struct expr *recall(struct arena *arena, const struct expr *e, const char *name,
			   struct exprs values, struct expr *condition)
{
	struct exprs args = { 0 };
	struct expr *call;

	for (uint32_t i = 0; i < values.len; i++)
		if (exprs_push(arena, &args, values.items[i]) < 0)
			return NULL;
	if (condition && exprs_push(arena, &args, condition) < 0)
		return NULL;
	call = expr_with_args(arena, e, args);
	if (call)
		call->name = concat(arena, str_from(name), condition ? STR("If") : STR(""));
	return call;
}

static struct expr *weigh_count(struct arena *arena, struct expr *value, struct expr *condition)
{
	struct expr *weight = expr_column(arena, WEIGHT_COLUMN);

	if (value && condition)
		condition =
			expr_call2(arena, "and", expr_call1(arena, "isNotNull", value), condition);
	else if (value)
		condition = expr_call1(arena, "isNotNull", value);
	if (!condition)
		return expr_call1(arena, "sum", weight);
	return expr_call2(arena, "ifNull", expr_call2(arena, "sumIf", weight, condition),
			  expr_int(arena, 0));
}

/* ClickHouse's histogram() takes no weights.  These bins have one width, and none is empty. */
static struct expr *weigh_histogram(struct arena *arena, struct expr *count, struct expr *value,
				    struct expr *condition)
{
	struct expr *sums = snql_build(
		arena, "sumMapIf([toFloat64(ifNull($1, 0))], [$2], ifNull(isFinite($1) AND $3, 0))",
		EXPRS(value, expr_column(arena, WEIGHT_COLUMN),
		      condition ? condition : expr_int(arena, 1)));
	struct expr *low = snql_build(arena, "arrayMin(tupleElement($1, 1))", EXPRS(sums));
	struct expr *width = snql_build(arena, "(arrayMax(tupleElement($1, 1)) - $2) / $3",
					EXPRS(sums, low, count));
	struct expr *bins = snql_build(
		arena,
		"arrayReduce('sumMap', [arrayMap(_value -> least(floor(ifNotFinite((_value - $2) / $3, 0)),"
		" $4 - 1.0), tupleElement($1, 1))], [tupleElement($1, 2)])",
		EXPRS(sums, low, width, count));

	return snql_build(
		arena,
		"arrayMap((_bin, _rows) -> ($2 + _bin * $3, $2 + (_bin + 1) * $3, toFloat64(_rows)),"
		" tupleElement($1, 1), tupleElement($1, 2))",
		EXPRS(bins, low, width));
}

static struct expr *weigh(void *ctx, struct expr *e)
{
	const struct weigher *w = ctx;
	struct arena *arena = w->arena;
	bool conditional = e->args.len && str_ends(e->name, "If");
	struct str name = { e->name.p, e->name.len - (conditional ? 2 : 0) };
	struct expr *condition = conditional ? e->args.items[e->args.len - 1] : NULL, *value,
		    *weight;
	uint32_t nvalues = e->args.len - conditional;

	if ((e->kind != EXPR_CALL && e->kind != EXPR_CURRIED) || nvalues > 1)
		return e;
	if (str_is(name, "samples"))
		return expr_call(arena, STR("count"), EXPRS_NONE);
	value = nvalues ? e->args.items[0] : NULL;
	weight = expr_column(arena, WEIGHT_COLUMN);
	if (w->weighted && str_is(name, "count"))
		return weigh_count(arena, value, condition);
	if (w->weighted && value && str_is(name, "sum"))
		return recall(arena, e, "sum", EXPRS(expr_call2(arena, "multiply", value, weight)),
			      condition);
	if (w->weighted && value && str_is(name, "histogram") && e->params.len == 1)
		return weigh_histogram(arena, e->params.items[0], value, condition);
	for (const struct twin *t = twins; value && t < twins + ARRAY_SIZE(twins); t++) {
		if (!str_is(name, t->name))
			continue;
		if (t->plain)
			value = expr_call1(arena, "toFloat64", value);
		if (w->weighted)
			return recall(arena, e, t->weighted, EXPRS(value, weight), condition);
		return t->plain ? recall(arena, e, t->plain, EXPRS(value), condition) : e;
	}
	return e;
}

int weigh_aggregates(struct arena *arena, struct query *q, bool weighted)
{
	return query_rewrite(arena, q, CLAUSE_ALL, weigh, &(struct weigher){ arena, weighted });
}
