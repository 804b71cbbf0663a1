#include "lang/sql_functions.h"

#include "base/number.h"
#include "base/time.h"
#include "lang/parse.h"
#include "lang/sql_call.h"
#include "query/walk.h"

/* What other databases call ClickHouse's functions.  A text with no "$" is just another name. */
static const struct synonym {
	const char *name, *text;
	uint32_t nargs; /* that the template takes */
} synonyms[] = {
	{ "any_value", "any" },
	{ "approx_count_distinct", "uniq" },
	{ "approx_percentile", "quantile($2)($1)", 2 },
	{ "arg_max", "argMax" },
	{ "arg_min", "argMin" },
	{ "array_agg", "groupArray" },
	{ "array_length", "length" },
	{ "bool_and", "min" },
	{ "bool_or", "max" },
	{ "char_length", "lengthUTF8" },
	{ "contains", "position($1, $2) > 0", 2 },
	{ "count_if", "countIf" },
	{ "date", "toDate" },
	{ "ends_with", "endsWith" },
	{ "from_unixtime", "toDateTime64($1, 6, 'UTC')", 1 },
	{ "group_concat", "groupConcat(',')($1)", 1 },
	{ "group_concat", "groupConcat($2)($1)", 2 },
	{ "histogram", "histogram($2)($1)", 2 },
	{ "iif", "if" },
	{ "len", "length" },
	{ "max_by", "argMax" },
	{ "min_by", "argMin" },
	{ "nvl", "ifNull" },
	{ "percentile_cont", "quantile($1)($2)", 2 },
	{ "quantile", "quantile($2)($1)", 2 },
	{ "random", "randCanonical" },
	{ "regexp_extract", "regexpExtract" },
	{ "regexp_like", "match" },
	{ "split_part", "toString(arrayElementOrNull(splitByString($2, $1), $3))", 3 },
	{ "starts_with", "startsWith" },
	{ "stddev", "stddevSamp" },
	{ "stddev_pop", "stddevPop" },
	{ "stddev_samp", "stddevSamp" },
	{ "string_agg", "groupConcat($2)($1)", 2 },
	{ "strpos", "positionUTF8" },
	{ "to_timestamp", "toDateTime64($1, 6, 'UTC')", 1 },
	{ "unnest", "arrayJoin" },
	{ "var_pop", "varPop" },
	{ "var_samp", "varSamp" },
	{ "variance", "varSamp" },
};

/* The fields of EXTRACT and date_part().  Each is a function too. */
static const struct synonym time_fields[] = {
	{ "year", "toYear" },
	{ "quarter", "toQuarter" },
	{ "month", "toMonth" },
	{ "week", "toISOWeek" },
	{ "day", "toDayOfMonth" },
	{ "doy", "toDayOfYear" },
	{ "dow", "toDayOfWeek($1) % 7", 1 },
	{ "isodow", "toDayOfWeek" },
	{ "hour", "toHour" },
	{ "minute", "toMinute" },
	{ "second", "toSecond" },
	{ "epoch", "toUnixTimestamp" },
};

struct lowerer {
	struct scanner *s;
	int64_t now;
};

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

static bool to_months(const struct expr *e, int64_t *months)
{
	return expr_is_call(e, "toIntervalMonth") && e->args.len == 1 &&
	       expr_to_int(e->args.items[0], months);
}

/* A day that the month lacks becomes its last.  Negative before 1970. */
static int64_t add_months(int64_t time, int64_t months)
{
	struct civil c = time_to_civil(time), next;
	int last_day;

	months += (int64_t)c.year * 12 + c.month - 1;
	if (months < (int64_t)1970 * 12 || months > (int64_t)9999 * 12)
		return -1;
	next = (struct civil){ (int)((months + 1) / 12), (int)((months + 1) % 12) + 1, 1 };
	last_day = time_to_civil(time_from_civil(next) - 1).day;
	c.year = (int)(months / 12);
	c.month = (int)(months % 12) + 1;
	c.day = c.day < last_day ? c.day : last_day;
	return time_from_civil(c);
}

/* A time that is known now can satisfy an entity's need for a time range. */
static struct expr *shift_time(struct scanner *s, struct expr *e)
{
	const struct expr *time = e->args.items[0], *length = e->args.items[1];
	int64_t count, sign = expr_is_call(e, "minus") ? -1 : 1, shifted = -1;
	bool monthly = to_months(length, &count);

	if (time->kind != EXPR_DATETIME || length->kind != EXPR_CALL ||
	    (!monthly && !to_seconds(length, &count)))
		return e;
	if (count >= -(int64_t)UINT32_MAX && count <= UINT32_MAX)
		shifted =
			monthly ? add_months(time->time, sign * count) : time->time + sign * count;
	if (shifted < 0 || shifted > UINT32_MAX)
		return scan_fail(s, e->at, NULL, "this time is not between 1970 and 2106");
	return expr_datetime(s->arena, shifted);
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
		if (to_months(width, &seconds) && seconds > 0)
			return expr_call2(a, "toStartOfInterval", value, width);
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

/* The call that a name stands for in the table, or e if the table lacks it. */
static struct expr *translate(struct scanner *s, struct expr *e, struct str name, struct exprs args,
			      const struct synonym *table, size_t count)
{
	for (const struct synonym *other = table; name.len && other < table + count; other++) {
		if (*other->name != ascii_lower(*name.p) || !str_is_nocase(name, other->name))
			continue;
		if (!other->nargs)
			return expr_call(s->arena, str_from(other->text), args);
		if (other->nargs == args.len)
			return parse_template(s, other->text, args);
	}
	return e;
}

static struct expr *date_part(struct scanner *s, struct expr *e)
{
	struct expr *field = e->args.len == 2 ? e->args.items[0] : NULL, *call = e;

	if (field && field->kind == EXPR_STRING)
		call = translate(s, e, field->string, EXPRS(e->args.items[1]), time_fields,
				 ARRAY_SIZE(time_fields));
	if (call != e)
		return call;
	return scan_fail(
		s, e->at,
		"The fields are year, quarter, month, week, day, doy, dow, isodow, hour, minute, second and epoch.",
		"this takes a field of a time, and that time");
}

/* See SQL_COMBINATOR. */
static struct expr *combine(struct scanner *s, const struct expr *e)
{
	struct expr *call = e->args.items[0];
	struct exprs args = call->args;
	const char *name = arena_printf(s->arena, "%.*s%s", STR_ARG(call->name), e->name.p + 1);

	if (call->kind != EXPR_CALL && call->kind != EXPR_CURRIED)
		return scan_fail(s, call->at, NULL, "this is not an aggregate");
	if (!name || (e->args.len > 1 && exprs_push(s->arena, &args, e->args.items[1]) < 0) ||
	    !(call = expr_with_args(s->arena, call, args)))
		return NULL;
	call->name = str_from(name);
	if (str_is_nocase(call->name, "countDistinct"))
		call->name = STR("uniqExact");
	return call;
}

/* now(), today() and yesterday(), or else e. */
static struct expr *read_clock(const struct lowerer *l, struct expr *e)
{
	struct arena *arena = l->s->arena;
	bool yesterday = str_is_nocase(e->name, "yesterday");

	if (str_is_nocase(e->name, "now") || str_is_nocase(e->name, "current_timestamp"))
		return expr_datetime(arena, l->now);
	if (yesterday || str_is_nocase(e->name, "today") || str_is_nocase(e->name, "current_date"))
		return expr_call1(arena, "toDate",
				  expr_datetime(arena, l->now - (yesterday ? SECONDS_A_DAY : 0)));
	return e;
}

static struct expr *lower(void *ctx, struct expr *e)
{
	const struct lowerer *l = ctx;
	struct scanner *s = l->s;
	struct expr **args = e->args.items, *call;
	uint64_t percent;

	if (e->kind != EXPR_CALL)
		return e;
	if (str_starts(e->name, SQL_COMBINATOR))
		return combine(s, e);
	if (!e->args.len && (call = read_clock(l, e)) != e)
		return call;
	if ((expr_is_call(e, "plus") || expr_is_call(e, "minus")) && e->args.len == 2)
		return shift_time(s, e);
	if (str_is_nocase(e->name, "bucket") || str_is_nocase(e->name, "time_bucket"))
		return bucket(s, e, str_is_nocase(e->name, "time_bucket"));
	if (str_is_nocase(e->name, "percentile"))
		return percentile(s, e);
	if (e->name.len == 3 && ascii_lower(*e->name.p) == 'p' && e->args.len == 1 &&
	    parse_u64(str_after(e->name, 1), &percent))
		return quantile(s, args[0], (double)percent);
	if (str_is_nocase(e->name, "date_part"))
		return date_part(s, e);
	if (str_is_nocase(e->name, "position") && e->args.len == 1 && expr_is_call(args[0], "in") &&
	    args[0]->args.len == 2)
		return parse_template(s, "position($2, $1)", args[0]->args);
	call = translate(s, e, e->name, e->args, synonyms, ARRAY_SIZE(synonyms));
	return call != e ? call
			 : translate(s, e, e->name, e->args, time_fields, ARRAY_SIZE(time_fields));
}

void sql_lower_functions(struct scanner *s, struct query *q)
{
	if (!s->failed)
		scan_check(s, !query_rewrite(s->arena, q, CLAUSE_ALL, lower,
					     &(struct lowerer){ s, time_now() }));
}
