/* Aggregates over rows that each stand for several. */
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
