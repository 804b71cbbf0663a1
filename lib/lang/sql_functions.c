#include "lang/sql_functions.h"

#include "base/number.h"
#include "base/time.h"
#include "query/walk.h"

static bool to_number(const struct expr *e, double *value)
{
	if (e->kind == EXPR_INT)
		*value = e->negative ? -(double)e->magnitude : (double)e->magnitude;
	else if (e->kind == EXPR_FLOAT)
		*value = e->real;
	return e->kind == EXPR_INT || e->kind == EXPR_FLOAT;
}

/* An INTERVAL, or a string such as '5m'. */
static bool to_seconds(const struct expr *e, int64_t *seconds)
{
	int64_t ms;

	if (expr_is_call(e, "toIntervalSecond") && e->args.len == 1)
		return expr_to_int(e->args.items[0], seconds);
	if (e->kind != EXPR_STRING || !parse_duration(e->string, &ms) || ms % 1000)
		return false;
	*seconds = ms / 1000;
	return true;
}

/* A time that is known now can satisfy an entity's need for a time range. */
static struct expr *shift_time(struct scanner *s, struct expr *e)
{
	const struct expr *time = e->args.items[0], *length = e->args.items[1];
	int64_t seconds;

	if (time->kind != EXPR_DATETIME || length->kind != EXPR_CALL ||
	    !to_seconds(length, &seconds))
		return e;
	if (expr_is_call(e, "minus") ? __builtin_sub_overflow(time->time, seconds, &seconds)
				     : __builtin_add_overflow(time->time, seconds, &seconds))
		seconds = -1;
	if (seconds < 0 || seconds > UINT32_MAX)
		return scan_fail(s, e->at, NULL, "this time is not between 1970 and 2106");
	return expr_datetime(s->arena, seconds);
}

static struct expr *quantile(struct scanner *s, struct expr *value, double percent)
{
	return expr_curried(s->arena, STR("quantile"), EXPRS(expr_float(s->arena, percent / 100)),
			    EXPRS(value));
}

static struct expr *percentile(struct scanner *s, struct expr *e)
{
	double percent;

	if (e->args.len != 2 || !to_number(e->args.items[1], &percent) || percent < 0 ||
	    percent > 100)
		return scan_fail(s, e->at, "Write it as in percentile(ms, 95).",
				 "percentile() takes a value and a number from 0 to 100");
	if (percent > 0 && percent < 1)
		return scan_fail(s, e->args.items[1]->at,
				 "Write percentile(ms, 95), or quantile(0.95)(ms).",
				 "this could be a percentage or a fraction");
	return quantile(s, e->args.items[0], percent);
}

/* The start of the bucket of that width in which a time or a number falls. */
static struct expr *bucket(struct scanner *s, const struct expr *e, size_t value_at)
{
	struct arena *a = s->arena;
	struct expr *value, *width;
	int64_t seconds;
	double number;

	if (e->args.len == 2) {
		value = e->args.items[value_at];
		width = e->args.items[!value_at];
		if (to_seconds(width, &seconds) && seconds > 0)
			return expr_call2(a, "toStartOfInterval", value,
					  expr_call1(a, "toIntervalSecond", expr_int(a, seconds)));
		if (to_number(width, &number) && number > 0) {
			value = expr_call1(a, "floor", expr_call2(a, "divide", value, width));
			if (width->kind == EXPR_INT)
				value = expr_call1(a, "toInt64", value);
			return expr_call2(a, "multiply", value, width);
		}
	}
	return scan_fail(s, e->at, "Write it as in bucket(time, '5m') or bucket(ms, 100).",
			 "%.*s() takes a value and a width above zero", STR_ARG(e->name));
}

static struct expr *lower(void *ctx, struct expr *e)
{
	struct scanner *s = ctx;
	struct expr **args = e->args.items;
	uint64_t percent;

	if (e->kind != EXPR_CALL)
		return e;
	if (str_is_nocase(e->name, "now") && !e->args.len)
		return expr_datetime(s->arena, time_now());
	if ((expr_is_call(e, "plus") || expr_is_call(e, "minus")) && e->args.len == 2)
		return shift_time(s, e);
	if (str_is_nocase(e->name, "bucket") || str_is_nocase(e->name, "time_bucket"))
		return bucket(s, e, str_is_nocase(e->name, "time_bucket"));
	if (str_is_nocase(e->name, "percentile"))
		return percentile(s, e);
	if (e->name.len == 3 && ascii_lower(*e->name.p) == 'p' && e->args.len == 1 &&
	    parse_u64(str_after(e->name, 1), &percent))
		return quantile(s, args[0], (double)percent);
	if (str_is_nocase(e->name, "histogram") && e->args.len == 2)
		return expr_curried(s->arena, STR("histogram"), EXPRS(args[1]), EXPRS(args[0]));
	return e;
}

void sql_lower_functions(struct scanner *s, struct query *q)
{
	if (!s->failed)
		scan_check(s, !query_rewrite(s->arena, q, CLAUSE_ALL, lower, s));
}
