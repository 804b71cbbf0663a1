#include "plan/keys.h"

#include "lang/snql.h"

enum { INTEGERS = 1 << KEY_INT | 1 << KEY_UINT };

/* With KEY_TYPES, the key's values of every type. */
static struct expr *subcolumn(struct arena *arena, const struct scuba_key *key, enum key_type type)
{
	struct buf name = BUF_INIT;
	struct expr *e;

	key_add_path(&name, key->name);
	if (type < KEY_TYPES)
		buf_printf(&name, ".:`%s`", key_types[type].stored);
	if (name.len)
		e = expr_call2(arena, "getSubcolumn", expr_column(arena, STR("data")),
			       expr_string(arena, arena_str(arena, buf_str(&name))));
	else /* SQL has no empty name */
		e = expr_column(arena, STR("data."));
	e = name.failed ? NULL : e;
	buf_release(&name);
	return e;
}

struct expr *key_as_stored(struct arena *arena, const struct scuba_key *key)
{
	return subcolumn(arena, key, KEY_TYPES);
}

/* A row has a value of one type at most; the others are NULL, or empty arrays. */
static struct expr *merge(struct arena *arena, const struct scuba_key *key, unsigned types,
			  const char *convert)
{
	struct expr *x = expr_argument(arena, STR("x"));
	struct exprs parts = { 0 };

	if (!(types & (types - 1)))
		return subcolumn(arena, key, __builtin_ctz(types));
	for (enum key_type type = 0; type < KEY_TYPES; type++) {
		struct expr *e = types >> type & 1 ? subcolumn(arena, key, type) : NULL;

		if (e && type >= KEY_INTS)
			e = expr_call2(arena, "arrayMap",
				       expr_lambda(arena, EXPRS(x), expr_call1(arena, convert, x)),
				       e);
		else if (e && type != KEY_STRING)
			e = expr_call1(arena, convert, e);
		if (types >> type & 1 && exprs_push(arena, &parts, e) < 0)
			return NULL;
	}
	return expr_call(arena, types & KEY_ARRAYS ? STR("arrayConcat") : STR("coalesce"), parts);
}

static struct expr *array_value(struct arena *arena, const struct scuba_key *key)
{
	unsigned types = key->types & KEY_ARRAYS & ~(1U << KEY_EMPTY);

	if (!types)
		return subcolumn(arena, key, KEY_STRINGS);
	return merge(arena, key, types,
		     types & ~(1U << KEY_INTS | 1U << KEY_FLOATS) ? "toString" : "toFloat64");
}

enum form key_form(const struct scuba_key *key)
{
	if (!(key->types & ~KEY_NUMBERS))
		return FORM_NUMBER;
	if (!(key->types & KEY_SCALARS))
		return FORM_ARRAY;
	return key->types == 1 << KEY_BOOL ? FORM_ANY : FORM_TEXT;
}

static struct expr *plain_value(struct arena *arena, const struct scuba_key *key)
{
	if (key_form(key) == FORM_ARRAY)
		return array_value(arena, key);
	if (key->types & KEY_ARRAYS)
		return expr_call2(arena, "cast", key_as_stored(arena, key),
				  expr_string(arena, STR("Nullable(String)")));
	if (key_form(key) == FORM_NUMBER)
		return merge(arena, key, key->types,
			     key->types & ~INTEGERS ? "toFloat64" : "toInt128");
	return merge(arena, key, key->types, "toString");
}

/* "nan" and "inf" are words, and one of them would spoil a whole sum. */
struct expr *text_to_number(struct arena *arena, struct expr *text)
{
	return expr_call2(arena, "ifNotFinite", expr_call1(arena, "toFloat64OrNull", text),
			  expr_null(arena));
}

static struct expr *text_to_integer(struct arena *arena, struct expr *text)
{
	return snql_build(arena, "coalesce(toInt128OrNull($1), toInt128($2))",
			  EXPRS(text, text_to_number(arena, text)));
}

/* The size of a Unix time tells its unit, as it does when a row is loaded. */
static struct expr *number_to_time(struct arena *arena, struct expr *number)
{
	return snql_build(arena,
			  "fromUnixTimestamp64Micro(toInt64(round($1 * "
			  "multiIf($1 < 1e11, 1e6, $1 < 1e14, 1e3, $1 < 1e17, 1.0, 1e-3))), 'UTC')",
			  EXPRS(number));
}

/* ClickHouse reads a web server's "31/Jan/2026:12:30:59" only with a space after the year. */
static struct expr *text_to_time(struct arena *arena, struct expr *text)
{
	return snql_build(arena,
			  "coalesce($2, parseDateTime64BestEffortOrNull("
			  "replaceRegexpOne($1, '(/[0-9]{4}):', '\\\\1 '), 6, 'UTC'))",
			  EXPRS(text, number_to_time(arena, text_to_number(arena, text))));
}

static struct expr *text_to_seconds(struct arena *arena, struct expr *text)
{
	return snql_build(arena,
			  "if(match($1, '^[0-9]{4}-[0-9][0-9]-'),"
			  " toFloat64(parseDateTime64BestEffortOrNull($1, 6, 'UTC')), $2)",
			  EXPRS(text, text_to_number(arena, text)));
}

struct expr *key_convert(struct arena *arena, const struct scuba_key *key, struct expr *plain,
			 enum form form)
{
	enum form has = key_form(key);

	if (form == FORM_ANY || form == FORM_ARRAY || form == has || has == FORM_ARRAY)
		return plain;
	if (form == FORM_TEXT)
		return expr_call1(arena, "toString", plain);
	if (form == FORM_TIME)
		return (has == FORM_TEXT ? text_to_time : number_to_time)(arena, plain);
	if (has == FORM_TEXT && form == FORM_SECONDS)
		return text_to_seconds(arena, plain);
	if (has == FORM_TEXT)
		return (form == FORM_INTEGER ? text_to_integer : text_to_number)(arena, plain);
	return has == FORM_NUMBER ? plain : expr_call1(arena, "toUInt8", plain);
}

struct expr *key_value(struct arena *arena, const struct scuba_key *key, enum form form)
{
	if (form == FORM_ARRAY && key->types & KEY_ARRAYS)
		return array_value(arena, key);
	return key_convert(arena, key, plain_value(arena, key), form);
}
