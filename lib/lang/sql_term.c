#include "lang/sql_term.h"

#include "base/number.h"
#include "base/time.h"
#include "lang/literal.h"
#include "lang/sql_call.h"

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

static struct str parse_part(struct scanner *s, const char *what)
{
	if (quote_is_next(s))
		return literal_name(s);
	if (name_end(s, s->p) == s->p)
		scan_expected(s, what);
	return scan_take(s, name_end(s, s->p));
}

/* Whether a name goes on, as after either part of t."a b".c */
static bool part_is_next(const struct scanner *s)
{
	return !s->failed && !scan_spaced(s) &&
	       (scan_peek(s) == '.' || (s->last[-1] == '.' && quote_is_next(s)));
}

struct str sql_parse_name(struct scanner *s, const char *what)
{
	struct str name = parse_part(s, what);
	struct buf whole = BUF_INIT;

	if (!part_is_next(s))
		return name;
	buf_add_str(&whole, name);
	while (part_is_next(s)) {
		buf_fill(&whole, '.', scan_accept(s, '.'));
		buf_add_str(&whole, parse_part(s, what));
	}
	name = arena_str(s->arena, buf_str(&whole));
	scan_check(s, name.p && !whole.failed);
	buf_release(&whole);
	return name.p ? name : STR("");
}

static const struct unsupported {
	const char *keywords[8], *message, *hint;
} unsupported[] = {
	{ { "JOIN", "LEFT", "RIGHT", "FULL", "INNER", "CROSS" },
	  "SQL here reads one table",
	  "SnQL joins entities; see snql(7)." },
	{ { "UNION", "INTERSECT", "EXCEPT" },
	  "SQL here has no UNION, INTERSECT or EXCEPT",
	  "Join the conditions with OR or AND, or put \";\" between two queries." },
	{ { "OVER" },
	  "SQL here has no window functions",
	  "For the first rows of each group, write ORDER BY ... LIMIT 3 BY host." },
	{ { "FINAL" }, "SQL here has no FINAL", "Give the option --final." },
};

static const struct unsupported *find_unsupported(const struct scanner *s)
{
	for (size_t i = 0; i < ARRAY_SIZE(unsupported); i++)
		for (const char *const *word = unsupported[i].keywords; *word; word++)
			if (scan_match(s, *word))
				return &unsupported[i];
	return NULL;
}

void sql_refuse_unsupported(struct scanner *s)
{
	const struct unsupported *found = find_unsupported(s);

	if (found)
		scan_fail(s, scan_here(s), found->hint, "%s", found->message);
}

static bool clause_is_next(const struct scanner *s)
{
	static const char *const keywords[] = { "FROM",	  "WHERE",  "GROUP",	  "HAVING",
						"ORDER",  "LIMIT",  "OFFSET",	  "ARRAY",
						"SAMPLE", "TOTALS", "GRANULARITY" };

	for (size_t i = 0; i < ARRAY_SIZE(keywords); i++)
		if (scan_match(s, keywords[i]))
			return true;
	return false;
}

struct str sql_parse_alias(struct parser *p)
{
	struct scanner *s = &p->s;

	if (scan_keyword(s, "AS"))
		return scan_peek(s) == '\'' ? literal_name(s) : sql_parse_name(s, "a name");
	if ((!quote_is_next(s) && name_end(s, s->p) == s->p) || clause_is_next(s))
		return STR("");
	/* "0x10", "1_000" and "5m" are not a number and its name. */
	if (!scan_spaced(s) && !quote_is_next(s) && ascii_is_digit(s->last[-1]))
		scan_fail(s, scan_here(s), "Write numbers in plain decimal digits.",
			  "a number cannot go on with \"%.*s\"", (int)(name_end(s, s->p) - s->p),
			  s->p);
	return sql_parse_name(s, "a name");
}

struct str sql_parse_table_alias(struct parser *p)
{
	struct scanner after = p->s;

	after.p = scan_skip(&after, name_end(&after, after.p));
	if (find_unsupported(&p->s) ||
	    (char_is(scan_peek(&after), CHARS_WORD) && !scan_match(&p->s, "AS") &&
	     !clause_is_next(&after) && !find_unsupported(&after)))
		return STR("");
	return sql_parse_alias(p);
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
			test = expr_call2(s->arena, "equals", scan_reuse(s, subject), test);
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

/* Months have no one length, so they are counted apart. */
static bool parse_months(struct str text, int64_t *months)
{
	struct str count, unit = str_trim(text);
	uint64_t number;

	if (!str_split(&unit, ' ', &count) || !parse_u64(count, &number) || number > INT32_MAX)
		return false;
	unit = str_trim(unit);
	unit.len -= str_ends(unit, "s") || str_ends(unit, "S");
	*months = (int64_t)number * (str_is_nocase(unit, "year") ? 12 : 1);
	return str_is_nocase(unit, "year") || str_is_nocase(unit, "month");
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
	int64_t ms, months;

	if (parse_months(str_from(text), &months))
		return expr_call1(s->arena, "toIntervalMonth", expr_int(s->arena, months));
	if (!scan_check(s, text) || !parse_duration(str_from(text), &ms) || ms % 1000)
		return scan_fail(s, scan_span(s, from, s->last),
				 "Use seconds, minutes, hours, days, weeks, months or years.",
				 "\"%s\" is not a length of time in whole seconds",
				 text ? text : "");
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

static struct expr *parse_now(struct parser *p)
{
	return expr_call(p->s.arena, STR("now"), EXPRS_NONE);
}

static struct expr *parse_today(struct parser *p)
{
	return expr_call(p->s.arena, STR("today"), EXPRS_NONE);
}

static struct expr *refuse_subquery(struct parser *p)
{
	return scan_fail(&p->s, scan_span(&p->s, p->word.p, p->s.last),
			 "Run it first, and write its result here.",
			 "a subquery can only stand after FROM or WITH");
}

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
	if (c == '(')
		return sql_call_parser(&after, word);
	if (str_is_nocase(word, "select") && s->last[-1] == '(' &&
	    (c == '*' || char_is(c, CHARS_WORD)))
		return refuse_subquery;
	if (str_is_nocase(word, "current_timestamp"))
		return parse_now;
	return str_is_nocase(word, "current_date") ? parse_today : NULL;
}

/* Whether the name that is next is one that SnQL would read otherwise, or not at all. */
static bool is_sql_name(const struct parser *p, struct str word)
{
	char after = scan_char(&p->s, word.p + word.len);

	if (!word.len)
		return after == '"' || (after == '`' && !p->nparams);
	return *word.p == '@' || !chars_are(word, CHARS_COLUMN) ||
	       (str_ends(word, ".") && (after == '"' || after == '`'));
}

bool sql_parse_term(struct parser *p, struct expr **e)
{
	struct scanner *s = &p->s;
	const char *from = s->p;
	struct str word = { from, (size_t)(name_end(s, from) - from) };
	term_parser *parse = word.len ? find_parser(s, word) : NULL;

	*e = NULL;
	if (is_sql_name(p, word)) {
		*e = scan_node(s, from, expr_column(s->arena, sql_parse_name(s, "a name")));
		p->form = FORM_COLUMN;
	} else if (str_is_nocase(word, "from")) {
		scan_fail(s, scan_here(s), "A key of that name needs double quotes.",
			  "expected an expression, found \"%.*s\"", STR_ARG(word));
	} else if (parse && scan_enter(s)) {
		p->word = scan_take(s, from + word.len);
		*e = scan_node(s, from, parse(p));
		s->depth--;
		p->form = FORM_CALL;
	}
	return *e || s->failed;
}
