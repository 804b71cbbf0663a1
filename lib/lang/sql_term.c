#include "lang/sql_term.h"

#include "base/time.h"
#include "lang/literal.h"

/* The end of a bare name, which may be in any script.  It is p if none starts there. */
static const char *name_end(const struct scanner *s, const char *p)
{
	if (char_is(scan_char(s, p), CHAR_DIGIT | CHAR_DOT))
		return p;
	while (char_is(scan_char(s, p), CHARS_PATH | CHAR_AT) ||
	       (scan_char(s, p) & 0x80 && !space_length(p, s->end)))
		p++;
	return p;
}

static bool quote_is_next(const struct scanner *s)
{
	return scan_peek(s) == '"' || scan_peek(s) == '`';
}

struct str sql_parse_name(struct scanner *s, const char *what)
{
	if (quote_is_next(s))
		return literal_name(s);
	if (name_end(s, s->p) == s->p)
		scan_expected(s, what);
	return scan_take(s, name_end(s, s->p));
}

struct str sql_parse_alias(struct parser *p)
{
	static const char *const followers[] = {
		"FROM",	  "WHERE",  "GROUP", "HAVING", "ORDER", "LIMIT", "OFFSET",	"ARRAY",
		"SAMPLE", "TOTALS", "UNION", "JOIN",   "LEFT",	"INNER", "GRANULARITY",
	};
	struct scanner *s = &p->s;

	if (!scan_keyword(s, "AS")) {
		if (!quote_is_next(s) && name_end(s, s->p) == s->p)
			return STR("");
		for (size_t i = 0; i < ARRAY_SIZE(followers); i++)
			if (scan_match(s, followers[i]))
				return STR("");
		/* "0x10", "1_000" and "5m" are not a number and its name. */
		if (!scan_spaced(s) && !quote_is_next(s) && ascii_is_digit(s->last[-1]))
			scan_fail(s, scan_here(s), "Write numbers in plain decimal digits.",
				  "a number cannot go on with \"%.*s\"",
				  (int)(name_end(s, s->p) - s->p), s->p);
	}
	return sql_parse_name(s, "a name");
}

/* "CASE" [value] ("WHEN" test "THEN" value)+ ["ELSE" value] "END" */
static struct expr *parse_case(struct parser *p)
{
	struct scanner *s = &p->s;
	struct expr *subject = scan_match(s, "WHEN") ? NULL : parse_expression(p), *otherwise;
	struct exprs args = EXPRS_NONE;

	while (scan_keyword(s, "WHEN")) {
		struct expr *test = parse_expression(p);

		if (subject)
			test = expr_call2(s->arena, "equals", subject, test);
		if (!scan_keyword(s, "THEN"))
			return scan_expected(s, "THEN");
		scan_check(s, !exprs_push(s->arena, &args, test) &&
				      !exprs_push(s->arena, &args, parse_expression(p)));
	}
	otherwise = scan_keyword(s, "ELSE") ? parse_expression(p) : expr_null(s->arena);
	if (!args.len || !scan_keyword(s, "END"))
		return scan_expected(s, args.len ? "WHEN, ELSE or END" : "WHEN");
	return exprs_push(s->arena, &args, otherwise) < 0
		       ? NULL
		       : expr_call(s->arena, STR("multiIf"), args);
}

/* "CAST" "(" value "AS" type ")", or ClickHouse's cast(value, 'type') */
static struct expr *parse_cast(struct parser *p)
{
	static const char *const casts[][2] = {
		{ "int", "toInt64" },	  { "integer", "toInt64" },	 { "bigint", "toInt64" },
		{ "float", "toFloat64" }, { "double", "toFloat64" },	 { "real", "toFloat64" },
		{ "text", "toString" },	  { "varchar", "toString" },	 { "string", "toString" },
		{ "date", "toDate" },	  { "timestamp", "toDateTime" }, { "boolean", "toBool" },
	};
	struct scanner *s = &p->s;
	const char *open = s->p;
	struct expr *value;
	struct str type;

	scan_expect(s, '(');
	value = parse_expression(p);
	if (!scan_keyword(s, "AS") && !scan_accept(s, ','))
		return scan_expected(s, "AS");
	type = scan_peek(s) == '\'' ? literal_string(s) : sql_parse_name(s, "a type");
	scan_close(s, ')', open);
	for (size_t i = 0; i < ARRAY_SIZE(casts); i++)
		if (str_is_nocase(type, casts[i][0]))
			return expr_call1(s->arena, casts[i][1], value);
	return expr_call2(s->arena, "cast", value, expr_string(s->arena, type));
}

/* "count" "(" "DISTINCT" value ")" */
static struct expr *parse_count_distinct(struct parser *p)
{
	struct scanner *s = &p->s;
	const char *open = s->p;
	struct expr *value;

	scan_expect(s, '(');
	scan_keyword(s, "DISTINCT");
	value = parse_expression(p);
	scan_close(s, ')', open);
	return expr_call1(s->arena, "uniqExact", value);
}

/* "INTERVAL" (number | string) [unit], as in INTERVAL 1 HOUR and INTERVAL '15 minutes' */
static struct expr *parse_interval(struct parser *p)
{
	struct scanner *s = &p->s;
	const char *from = s->p;
	struct str count = scan_peek(s) == '\''
				   ? literal_string(s)
				   : scan_take(s, char_run(s->p, s->end, CHAR_DIGIT | CHAR_DOT));
	struct str unit = chars_are(count, CHAR_DIGIT | CHAR_DOT)
				  ? scan_take(s, char_run(s->p, s->end, CHAR_LETTER))
				  : STR("");
	const char *text = arena_printf(s->arena, "%.*s %.*s", STR_ARG(count), STR_ARG(unit));
	int64_t ms;

	if (!scan_check(s, text) || !parse_duration(str_from(text), &ms) || ms % 1000)
		return scan_fail(
			s, scan_span(s, from, s->last),
			"Use seconds, minutes, hours, days or weeks; for months, subtractMonths().",
			"\"%s\" is not a length of time in whole seconds", text ? text : "");
	return expr_call1(s->arena, "toIntervalSecond", expr_int(s->arena, ms / 1000));
}

/* ("TIMESTAMP" | "DATE") string */
static struct expr *parse_timestamp(struct parser *p)
{
	struct scanner *s = &p->s;
	const char *from = s->p;
	struct str text = literal_string(s);
	int64_t time;

	if (!literal_time(text, &time))
		return scan_fail(s, scan_span(s, from, s->last),
				 "Write it as '2026-01-31 12:30:00'.",
				 "\"%.*s\" is not a date and time", STR_ARG(text));
	return expr_datetime(s->arena, time);
}

typedef struct expr *term_parser(struct parser *p);

/* No word is reserved: each starts a term only before what it needs, and is else a column. */
static term_parser *find_parser(const struct scanner *s, struct str word)
{
	struct scanner after = *s;
	char c;

	after.p = scan_skip(s, word.p + word.len);
	c = scan_peek(&after);
	if (str_is_nocase(word, "case")) {
		if (char_is(c, CHARS_WORD) && scan_match(&after, "WHEN"))
			return parse_case;
		after.p = scan_skip(s, quote_is_next(&after) && literal_end(after.p, s->end)
					       ? literal_end(after.p, s->end)
					       : name_end(s, after.p));
		return c == '(' || scan_peek(&after) == '(' || scan_match(&after, "WHEN")
			       ? parse_case
			       : NULL;
	}
	if (str_is_nocase(word, "interval") && (c == '\'' || char_is(c, CHAR_DIGIT)))
		return parse_interval;
	if ((str_is_nocase(word, "timestamp") || str_is_nocase(word, "date")) && c == '\'')
		return parse_timestamp;
	if (c != '(')
		return NULL;
	after.p = scan_skip(s, after.p + 1);
	if (str_is_nocase(word, "count") && scan_match(&after, "DISTINCT"))
		return parse_count_distinct;
	return str_is_nocase(word, "cast") ? parse_cast : NULL;
}

bool sql_parse_term(struct parser *p, struct expr **e)
{
	struct scanner *s = &p->s;
	const char *from = s->p;
	struct str word = { from, (size_t)(name_end(s, from) - from) };
	term_parser *parse = word.len ? find_parser(s, word) : NULL;

	*e = NULL;
	if (scan_peek(s) == '"' || (word.len && (*from == '@' || !chars_are(word, CHARS_COLUMN)))) {
		*e = scan_node(s, from, expr_column(s->arena, sql_parse_name(s, "a name")));
		p->form = FORM_COLUMN;
	} else if (str_is_nocase(word, "from")) {
		scan_fail(s, scan_here(s), "A key of that name needs double quotes.",
			  "expected an expression, found \"%.*s\"", STR_ARG(word));
	} else if (parse && scan_enter(s)) {
		scan_take(s, from + word.len);
		*e = scan_node(s, from, parse(p));
		s->depth--;
		p->form = FORM_CALL;
	}
	return *e || s->failed;
}
