/* Which form of a key each function and comparison calls for. */
#include "base/number.h"
#include "base/time.h"
#include "plan/settle.h"

/* Sets of arguments.  BRANCHES are every second one, and the last. */
enum { FIRST = 1, SECOND = 2, BRANCHES = 4, ALL = 8 };

/* The first row that has the start of a function's name applies.  A final "$" ends a name. */
static const struct signature {
	const char *names;
	enum form takes, yields;
	unsigned args; /* those that it takes in that form */
	bool passes; /* it yields one of those, and they should have one form */
} signatures[] = {
	{ "min$ max$ minIf maxIf any$ anyLast anyIf argMin argMax", .args = FIRST, .passes = true },
	{ "coalesce ifNull nullIf greatest least", .args = ALL, .passes = true },
	{ "if$ multiIf", .args = BRANCHES, .passes = true },
	{ "toInt64$ toUInt64$ toInt128$", FORM_INTEGER, FORM_NUMBER, FIRST },
	{ "fromUnixTimestamp", FORM_INTEGER, FORM_TIME, FIRST },
	{ "toInterval", FORM_NUMBER, FORM_ANY, FIRST },
	{ "sum avg quantile median stddev var covar corr skew kurt histogram round floor ceil trunc"
	  " plus minus multiply divide intDiv mod negate abs sign exp log ln$ sqrt cbrt pow bit"
	  " widthBucket toFloat toInt toUInt",
	  FORM_NUMBER, FORM_NUMBER, ALL },
	{ "formatReadable bar$", FORM_NUMBER, FORM_ANY, ALL },
	{ "count$ countIf uniq samples row_weight", FORM_ANY, FORM_NUMBER },
	{ "length", FORM_TEXT, FORM_NUMBER, FIRST },
	{ "toStartOf toDate toMonday toTimeZone timeSlot add subtract now today yesterday",
	  FORM_TIME, FORM_TIME, FIRST },
	{ "dateTrunc date_trunc", FORM_TIME, FORM_TIME, SECOND },
	{ "dateDiff date_diff age$", FORM_TIME, FORM_NUMBER, ALL },
	{ "toSecond toMinute toHour toDayOf toWeek toMonth toQuarter toYear toYYYY toISO toRelative"
	  " toUnixTimestamp",
	  FORM_TIME, FORM_NUMBER, FIRST },
	{ "formatDateTime", FORM_TIME, FORM_ANY, FIRST },
	{ "parseDateTime", FORM_TEXT, FORM_TIME, FIRST },
	{ "like notLike ilike notILike match lower upper startsWith endsWith position substr left"
	  " right replace extract trim",
	  FORM_TEXT, FORM_ANY, FIRST },
	{ "array has$ hasAll hasAny indexOf", FORM_ARRAY, FORM_ANY, ALL },
};

static const struct signature *signature_of(const struct expr *e)
{
	static const struct signature none, parses = { "", FORM_TEXT, FORM_NUMBER, FIRST };
	static const struct signature parses_time = { "", FORM_TEXT, FORM_TIME, FIRST };

	if (e->kind != EXPR_CALL && e->kind != EXPR_CURRIED)
		return &none;
	if (str_starts(e->name, "to") &&
	    (str_ends(e->name, "OrNull") || str_ends(e->name, "OrZero")))
		return str_starts(e->name, "toDate") ? &parses_time : &parses;
	for (size_t i = 0; i < ARRAY_SIZE(signatures); i++)
		for (struct str rest = str_from(signatures[i].names), start;
		     str_split(&rest, ' ', &start);) {
			bool whole = str_ends(start, "$");

			start.len -= whole;
			if ((whole ? e->name.len == start.len : e->name.len >= start.len) &&
			    !memcmp(e->name.p, start.p, start.len))
				return &signatures[i];
		}
	return &none;
}

static bool is_among(unsigned args, uint32_t i, uint32_t count)
{
	if (args == BRANCHES)
		return i % 2 || i + 1 == count;
	return args == ALL || args == i + 1;
}

/* The one form that several values should take: times win over numbers, and those over text. */
static enum form common_form(struct settler *s, struct exprs values, unsigned args)
{
	static const int rank[] = {
		[FORM_TEXT] = 1, [FORM_NUMBER] = 2, [FORM_INTEGER] = 3,
		[FORM_TIME] = 4, [FORM_ARRAY] = 0,
	};
	enum form common = FORM_ANY;

	for (uint32_t i = 0; i < values.len; i++) {
		enum form form =
			is_among(args, i, values.len) ? form_of(s, values.items[i]) : FORM_ANY;

		common = rank[form] > rank[common] ? form : common;
	}
	return common;
}

static bool has_kind(struct exprs values, enum expr_kind kind)
{
	for (uint32_t i = 0; i < values.len; i++)
		if (values.items[i]->kind == kind)
			return true;
	return false;
}

static bool is_extreme(const struct expr *e)
{
	return e->args.len && (expr_is_call(e, "min") || expr_is_call(e, "max") ||
			       expr_is_call(e, "minIf") || expr_is_call(e, "maxIf"));
}

enum form form_of(struct settler *s, const struct expr *e)
{
	const struct signature *signature = signature_of(e);
	const struct scuba_key *key = key_named(s, is_extreme(e) ? e->args.items[0] : e);

	if (key)
		return is_extreme(e) && key->types & KEY_NUMBERS ? FORM_NUMBER : key_form(key);
	if (e->kind == EXPR_DATETIME || is_row_time(s, e))
		return FORM_TIME;
	if (e->kind == EXPR_INT || e->kind == EXPR_FLOAT)
		return e->kind == EXPR_INT && e->magnitude >= MAX_EXACT_INTEGER ? FORM_INTEGER
										: FORM_NUMBER;
	if (e->kind == EXPR_STRING)
		return FORM_TEXT;
	if (is_list(e))
		return common_form(s, e->args, ALL);
	if (signature->passes)
		return has_kind(e->args, EXPR_STRING) ? FORM_TEXT
						      : common_form(s, e->args, signature->args);
	if ((expr_is_call(e, "plus") || expr_is_call(e, "minus")) && e->args.len == 2 &&
	    form_of(s, e->args.items[0]) == FORM_TIME)
		return form_of(s, e->args.items[1]) == FORM_TIME ? FORM_NUMBER : FORM_TIME;
	return signature->yields;
}

/* A literal that is compared with something of another form takes that one, if it can. */
static struct expr *restate(struct settler *s, struct expr *e, enum form form)
{
	struct arena *arena = s->arena;
	struct instant time;
	int64_t integer;
	double real;

	if (e->kind == EXPR_BOOL && form == FORM_TEXT)
		return expr_string(arena, e->boolean ? STR("true") : STR("false"));
	if (e->kind != EXPR_STRING)
		return e;
	if (form == FORM_TIME &&
	    (time_parse(e->string, &time) || time_parse_logged(e->string, &time)))
		return expr_call2(
			arena, "fromUnixTimestamp64Micro",
			expr_call1(arena, "toInt64",
				   expr_int(arena, time.sec * 1000000 + time.nsec / 1000)),
			expr_string(arena, STR("UTC")));
	if (form == FORM_NUMBER && parse_i64(e->string, &integer))
		return expr_int(arena, integer);
	if (form == FORM_NUMBER && parse_double(e->string, &real))
		return expr_float(arena, real);
	return e;
}

/* Restate each literal of a comparison's side.  *all is cleared if a string is left. */
static struct expr *restate_side(struct settler *s, struct expr *e, enum form form, bool *all)
{
	struct exprs items = { 0 };

	if (!is_list(e)) {
		e = restate(s, e, form);
		*all &= e && e->kind != EXPR_STRING;
		return e;
	}
	for (uint32_t i = 0; i < e->args.len; i++)
		if (exprs_push(s->arena, &items, restate_side(s, e->args.items[i], form, all)) < 0)
			return NULL;
	return expr_with_args(s->arena, e, items);
}

static bool is_time(struct settler *s, const struct expr *e)
{
	const struct scuba_key *key = key_named(s, e);

	return key ? key->is_time : form_of(s, e) == FORM_TIME;
}

static struct expr *settle_comparison(struct settler *s, struct expr *e, enum comparison c)
{
	bool flipped = expr_is_literal(e->args.items[0]), all = true;
	struct expr *subject = e->args.items[flipped], *other = e->args.items[!flipped], *restated;
	const struct scuba_key *key = key_named(s, subject);
	enum form form = is_time(s, subject) ? FORM_TIME : form_of(s, subject);

	if (form == FORM_ARRAY && !flipped && !is_list(other) == !is_membership(c) &&
	    !is_array_joined(s->q, subject) && form_of(s, other) != FORM_ARRAY)
		return each_element(s->arena, c < CMP_NE ? STR("arrayExists") : STR("arrayAll"),
				    settle_expr(s, subject, FORM_ARRAY), c,
				    settle_expr(s, other, FORM_ANY));
	if (!(restated = restate_side(s, other, form, &all)))
		return NULL;
	if (c == CMP_LIKE || c == CMP_NOT_LIKE || (!all && key)) {
		other = form == FORM_TEXT ? restated : other;
		form = FORM_TEXT;
	} else if (!all && form == FORM_TIME) {
		error_at(s->err, other->at, "this is not a time, such as '2026-01-31 12:30'");
		return NULL;
	} else {
		other = restated;
		form = common_form(s, EXPRS(subject, other), ALL);
	}
	subject = settle_expr(s, subject, form);
	other = settle_expr(s, other, form);
	return expr_with_args(s->arena, e, flipped ? EXPRS(other, subject) : EXPRS(subject, other));
}

/* Strings that spell numbers, or the rows' times, are in the order of those, and count first. */
static struct expr *extreme_of_text(struct settler *s, struct expr *e, const struct scuba_key *key)
{
	struct arena *arena = s->arena;
	struct expr *text = e->args.items[0];
	struct exprs args = { 0 };
	const char *name = arena_printf(arena, "argM%.*s", STR_ARG(str_after(e->name, 1)));

	exprs_push(arena, &args, text);
	exprs_push(arena, &args,
		   key->is_time ? expr_column(arena, TIME_COLUMN) : text_to_number(arena, text));
	for (uint32_t i = 1; i < e->args.len; i++)
		exprs_push(arena, &args, e->args.items[i]);
	return expr_call2(arena, "coalesce", expr_call(arena, str_from(name), args), e);
}

/* ClickHouse's own sums of 64-bit integers wrap. */
static struct expr *widen(struct settler *s, const struct expr *call, const struct scuba_key *key,
			  struct expr *value)
{
	if (!key || key->types & ~(1U << KEY_INT | 1U << KEY_UINT))
		return value;
	if (expr_is_call(call, "sum") || expr_is_call(call, "sumIf"))
		return expr_call1(s->arena, "toInt128", value);
	if (expr_is_call(call, "avg") || expr_is_call(call, "avgIf"))
		return expr_call1(s->arena, "toFloat64", value);
	return value;
}

static struct expr *settle_call(struct settler *s, struct expr *e, enum form want)
{
	const struct signature *signature = signature_of(e);
	const struct scuba_key *key = e->args.len ? key_named(s, e->args.items[0]) : NULL;
	enum form takes = signature->takes;
	struct exprs args = { 0 };

	if (signature->passes || is_list(e))
		takes = want && want != FORM_ARRAY && !is_group_key(s, e) ? want
			: is_list(e)					  ? FORM_ANY
									  : form_of(s, e);
	if (signature->passes && has_kind(e->args, EXPR_STRING))
		takes = FORM_TEXT;
	for (uint32_t i = 0; i < e->args.len; i++) {
		bool taken = is_list(e) || is_among(signature->args, i, e->args.len);
		struct expr *arg = settle_expr(s, e->args.items[i], taken ? takes : FORM_ANY);

		if (exprs_push(s->arena, &args, i ? arg : widen(s, e, key, arg)) < 0)
			return NULL;
	}
	e = expr_with_args(s->arena, e, args);
	if (e && is_extreme(e) && key && takes == FORM_TEXT)
		return extreme_of_text(s, e, key);
	return e;
}

/* An array that a row lacks reads as an empty one, so only the stored value can tell. */
static const struct scuba_key *tested_array(struct settler *s, const struct expr *e)
{
	const struct scuba_key *key;

	if (e->args.len != 1 || (!expr_is_call(e, "isNull") && !expr_is_call(e, "isNotNull") &&
				 !expr_is_call(e, "count")))
		return NULL;
	key = key_named(s, e->args.items[0]);
	return key && key_form(key) == FORM_ARRAY && !is_group_key(s, e->args.items[0]) &&
			       !is_array_joined(s->q, e->args.items[0])
		       ? key
		       : NULL;
}

struct expr *settle_expr(struct settler *s, struct expr *e, enum form want)
{
	struct arena *arena = s->arena;
	const struct scuba_key *array;
	struct expr *stored;

	if (is_column_or_subscript(e) || is_row_time(s, e))
		return settle_name(s, e, want);
	if (expr_is_call(e, "row_weight"))
		return expr_column(arena, WEIGHT_COLUMN);
	if (e->kind == EXPR_CURRIED && str_is(e->name, "histogram") && s->keys &&
	    s->keys->weighted) {
		error_at(s->err, e->at,
			 "histogram() cannot count this table's rows by their weights");
		error_hint(s->err,
			   "Write it as in \"SELECT bucket(x, 100), count(*) ... GROUP BY 1\".");
		return NULL;
	}
	if (comparison_of(e))
		return settle_comparison(s, e, comparison_of(e));
	if (!(array = tested_array(s, e)))
		return e->args.len ? settle_call(s, e, want) : e;
	stored = key_as_stored(arena, array);
	if (expr_is_call(e, "count"))
		return expr_call1(arena, "countIf", expr_call1(arena, "isNotNull", stored));
	return expr_with_args(arena, e, EXPRS(stored));
}
