/* What each function takes and yields, and from that, the form of an expression. */
#include "base/number.h"
#include "plan/settle.h"

/* The first row that has the function's name applies; see name_among(). */
static const struct signature signatures[] = {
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
	{ "lower upper substr left right lpad rpad replace trim ltrim rtrim extract$ regexpExtract",
	  FORM_TEXT, FORM_TEXT, FIRST },
	{ "toString$ concat$ concat_ws$", FORM_ANY, FORM_TEXT },
	{ "like notLike ilike notILike match startsWith endsWith position extract", FORM_TEXT,
	  FORM_ANY, FIRST },
	{ "splitByChar splitByString splitByRegexp", FORM_TEXT, FORM_ANY, SECOND },
	{ "array has$ hasAll hasAny indexOf", FORM_ARRAY, FORM_ANY, ALL },
};

bool name_among(struct str name, const char *words)
{
	for (const char *p = words; *p; p += *p == ' ') {
		size_t same = 0;

		while (same < name.len && p[same] && p[same] == name.p[same])
			same++;
		if (!p[same] || p[same] == ' ' || (p[same] == '$' && same == name.len))
			return true;
		p = strchrnul(p + same, ' ');
	}
	return false;
}

const struct signature *signature_of(const struct expr *e)
{
	static const struct signature none, parses = { "", FORM_TEXT, FORM_NUMBER, FIRST };
	static const struct signature parses_time = { "", FORM_TEXT, FORM_TIME, FIRST };

	if (e->kind != EXPR_CALL && e->kind != EXPR_CURRIED)
		return &none;
	if (str_starts(e->name, "to") &&
	    (str_ends(e->name, "OrNull") || str_ends(e->name, "OrZero")))
		return str_starts(e->name, "toDate") ? &parses_time : &parses;
	for (size_t i = 0; i < ARRAY_SIZE(signatures); i++)
		if (name_among(e->name, signatures[i].names))
			return &signatures[i];
	return &none;
}

bool is_among(unsigned args, uint32_t i, uint32_t count)
{
	if (args == BRANCHES)
		return i % 2 || i + 1 == count;
	return args == ALL || args == i + 1;
}

static enum form stronger(enum form a, enum form b)
{
	static const int rank[] = {
		[FORM_TEXT] = 1, [FORM_NUMBER] = 2, [FORM_INTEGER] = 3,
		[FORM_TIME] = 4, [FORM_ARRAY] = 0,
	};

	return rank[b] > rank[a] ? b : a;
}

enum form common_form(struct settler *s, struct exprs values)
{
	enum form common = FORM_ANY;

	for (uint32_t i = 0; i < values.len; i++)
		common = stronger(common, form_of(s, values.items[i]));
	return common;
}

bool has_kind(struct exprs values, enum expr_kind kind)
{
	for (uint32_t i = 0; i < values.len; i++)
		if (values.items[i]->kind == kind)
			return true;
	return false;
}

bool is_extreme(const struct expr *e)
{
	return e->args.len && (expr_is_call(e, "min") || expr_is_call(e, "max") ||
			       expr_is_call(e, "minIf") || expr_is_call(e, "maxIf"));
}

static bool is_sum(const struct expr *e)
{
	return (expr_is_call(e, "plus") || expr_is_call(e, "minus")) && e->args.len == 2;
}

static bool is_interval(const struct expr *e)
{
	return e->kind == EXPR_CALL && str_starts(e->name, "toInterval");
}

/* Whether e is a key that has given rows their time, or one of its values, such as the least. */
static bool shows_time_key(struct settler *s, const struct expr *e)
{
	const struct scuba_key *key;

	while (e->args.len && signature_of(e)->passes && signature_of(e)->args == FIRST)
		e = e->args.items[0];
	key = key_named(s, e);
	return key && key->is_time;
}

/* Whether e is taken for a time when the other, a time, is added to it or subtracted. */
static bool joins_time(struct settler *s, const struct expr *e, const struct expr *other)
{
	const struct scuba_key *key = key_named(s, e);

	return shows_time_key(s, e) ||
	       (other->kind == EXPR_DATETIME && key && key_form(key) == FORM_TEXT);
}

/* A time less a time is a number of seconds. */
static enum form form_of_sum(struct settler *s, const struct expr *e)
{
	const struct expr *a = e->args.items[0], *b = e->args.items[1];
	bool first = form_of(s, a) == FORM_TIME, second = form_of(s, b) == FORM_TIME;

	if (is_interval(a) || is_interval(b))
		return FORM_TIME;
	return first != second && !(first ? joins_time(s, b, a) : joins_time(s, a, b))
		       ? FORM_TIME
		       : FORM_NUMBER;
}

/* coalesce(name, id) must not lose the names, but coalesce(ms, 0) and least(a, b) mean numbers. */
static enum form form_passed(struct settler *s, const struct expr *e, unsigned args)
{
	bool text = false, numeric = name_among(e->name, "greatest least nullIf");
	enum form common = FORM_ANY;

	if (has_kind(e->args, EXPR_STRING))
		return FORM_TEXT;
	for (uint32_t i = 0; i < e->args.len; i++) {
		enum form form =
			is_among(args, i, e->args.len) ? form_of(s, e->args.items[i]) : FORM_ANY;

		text |= form == FORM_TEXT;
		numeric |= form && expr_is_literal(e->args.items[i]);
		common = stronger(common, form);
	}
	return text && !numeric && common == FORM_NUMBER ? FORM_TEXT : common;
}

enum form form_of(struct settler *s, const struct expr *e)
{
	const struct signature *signature = signature_of(e);
	const struct passed *passed;
	const struct scuba_key *key = key_named(s, is_extreme(e) ? e->args.items[0] : e);

	if (key)
		return is_extreme(e) && key->types & KEY_NUMBERS ? FORM_NUMBER : key_form(key);
	if (e->kind == EXPR_COLUMN && (passed = map_get(&s->passed, e->name)))
		return passed->form;
	if (e->kind == EXPR_DATETIME || is_row_time(s, e))
		return FORM_TIME;
	if (e->kind == EXPR_INT || e->kind == EXPR_FLOAT)
		return e->kind == EXPR_INT && e->magnitude >= MAX_EXACT_INTEGER ? FORM_INTEGER
										: FORM_NUMBER;
	if (e->kind == EXPR_STRING)
		return FORM_TEXT;
	if (is_list(e))
		return common_form(s, e->args);
	if (signature->passes)
		return form_passed(s, e, signature->args);
	return is_sum(e) ? form_of_sum(s, e) : signature->yields;
}

bool is_time(struct settler *s, const struct expr *e)
{
	return shows_time_key(s, e) || form_of(s, e) == FORM_TIME;
}

bool is_shifted_time(struct settler *s, const struct expr *e, uint32_t i)
{
	if (!is_sum(e))
		return false;
	return is_interval(e->args.items[!i]) ||
	       (joins_time(s, e->args.items[i], e->args.items[!i]) &&
		form_of(s, e->args.items[!i]) == FORM_TIME);
}

bool is_float(struct settler *s, const struct expr *e)
{
	const struct scuba_key *key = key_named(s, e);
	const struct signature *signature = signature_of(e);

	if (key)
		return key->types & (1 << KEY_FLOAT) || key_form(key) == FORM_TEXT;
	if (!e->args.len)
		return e->kind == EXPR_FLOAT;
	if (name_among(e->name, "divide avg quantile median stddev toFloat"))
		return true;
	if (!signature->passes &&
	    !name_among(e->name, "plus minus multiply negate abs round$ sum$"))
		return false;
	for (uint32_t i = 0; i < e->args.len; i++)
		if (is_among(signature->args, i, e->args.len) && is_float(s, e->args.items[i]))
			return true;
	return false;
}
