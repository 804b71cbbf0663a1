#include "lang/sql_call.h"

#include "lang/literal.h"
#include "lang/sql_term.h"

static const char *converter_for(struct str type)
{
	static const char *const converters[][2] = {
		{ "int", "toInt64" },
		{ "integer", "toInt64" },
		{ "bigint", "toInt64" },
		{ "float", "toFloat64" },
		{ "double", "toFloat64" },
		{ "real", "toFloat64" },
		{ "numeric", "toFloat64" },
		{ "decimal", "toFloat64" },
		{ "text", "toString" },
		{ "varchar", "toString" },
		{ "string", "toString" },
		{ "char", "toString" },
		{ "date", "toDate" },
		{ "timestamp", "toDateTime" },
		{ "timestamptz", "toDateTime" },
		{ "boolean", "toBool" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(converters); i++)
		if (str_is_nocase(type, converters[i][0]))
			return converters[i][1];
	return NULL;
}

/* type = string | name ["PRECISION"] [list].  The result is the value, converted to it. */
static struct expr *parse_type(struct parser *p, struct expr *value)
{
	struct scanner *s = &p->s;
	bool quoted = scan_peek(s) == '\'';
	struct str type = quoted ? literal_string(s) : sql_parse_name(s, "a type");
	const char *converter = converter_for(type), *open = s->p;
	struct exprs sizes = EXPRS_NONE;

	if (str_is_nocase(type, "double"))
		scan_keyword(s, "PRECISION");
	if (!quoted && scan_peek(s) == '(') {
		parse_list(p, ')', &sizes);
		type = str_from(arena_printf(s->arena, "%.*s%.*s", STR_ARG(type),
					     (int)(s->last - open), open));
	}
	if (!converter)
		return expr_call2(s->arena, "cast", value, expr_string(s->arena, type));
	value = expr_call1(s->arena, converter, value);
	return sizes.len == 2 ? expr_call2(s->arena, "round", value, sizes.items[1]) : value;
}

/* "CAST" "(" value "AS" type ")", or ClickHouse's cast(value, 'type') */
static struct expr *parse_cast(struct parser *p)
{
	struct scanner *s = &p->s;
	const char *open = s->p;
	struct expr *value;

	scan_expect(s, '(');
	value = parse_expression(p);
	if (!scan_keyword(s, "AS") && !scan_accept(s, ','))
		return scan_expected(s, "AS");
	value = parse_type(p, value);
	scan_close(s, ')', open);
	return value;
}

/* name "(" "DISTINCT" value ("," value)* ")" */
static struct expr *parse_distinct(struct parser *p)
{
	struct scanner *s = &p->s;
	struct str name = p->word;
	const char *open = s->p;
	struct exprs args = EXPRS_NONE;

	scan_expect(s, '(');
	scan_keyword(s, "DISTINCT");
	do
		scan_check(s, !exprs_push(s->arena, &args, parse_expression(p)));
	while (scan_accept(s, ','));
	scan_close(s, ')', open);
	return expr_call1(s->arena, SQL_COMBINATOR "Distinct",
			  scan_node(s, name.p, expr_call(s->arena, name, args)));
}

/* "EXTRACT" "(" field "FROM" value ")" */
static struct expr *parse_extract(struct parser *p)
{
	struct scanner *s = &p->s;
	const char *open = s->p;
	struct expr *field, *value;

	scan_expect(s, '(');
	field = expr_string(s->arena, sql_parse_name(s, "a field"));
	scan_keyword(s, "FROM");
	value = parse_expression(p);
	scan_close(s, ')', open);
	return expr_call2(s->arena, "date_part", field, value);
}

term_parser *sql_call_parser(const struct scanner *s, struct str name)
{
	struct scanner inside = *s;
	bool distinct;

	if (!chars_are(name, CHARS_WORD))
		return NULL;
	if (str_is_nocase(name, "cast"))
		return parse_cast;
	inside.p = scan_skip(s, s->p + 1);
	distinct = scan_match(&inside, "DISTINCT");
	inside.p = scan_skip(s, char_run(inside.p, s->end, CHARS_PATH));
	if (distinct && scan_peek(&inside) != ')' && scan_peek(&inside) != ',')
		return parse_distinct;
	return str_is_nocase(name, "extract") && scan_match(&inside, "FROM") ? parse_extract : NULL;
}

/* Take the keyword if it is next, and a "(" follows it; else it may be an alias. */
static bool accept_before_list(struct scanner *s, const char *keyword)
{
	const char *end = scan_match(s, keyword);

	return end && scan_char(s, scan_skip(s, end)) == '(' && scan_keyword(s, keyword);
}

/* open [keyword] expression close */
static struct expr *parse_enclosed(struct parser *p, const char *keyword, char close)
{
	struct scanner *s = &p->s;
	const char *open = s->p;
	struct expr *e;

	if (!scan_enter(s))
		return NULL;
	scan_take(s, open + 1);
	e = !keyword || scan_keyword(s, keyword) ? parse_expression(p) : scan_expected(s, keyword);
	scan_close(s, close, open);
	s->depth--;
	return e;
}

/* e with the suffix that is next, or e itself if there is none. */
static struct expr *parse_suffix(struct parser *p, struct expr *e)
{
	struct scanner *s = &p->s;
	const char *over;

	if (scan_match(s, "::")) {
		scan_take(s, s->p + strlen("::"));
		return parse_type(p, e);
	}
	if (scan_peek(s) == '[' && !scan_spaced(s))
		return expr_call2(s->arena, "arrayElementOrNull", e, parse_enclosed(p, NULL, ']'));
	if (scan_match(s, "->"))
		return scan_fail(s, scan_span(s, s->p, s->p + 2),
				 "Write a nested key with a dot, as in user.name.",
				 "SQL here has no \"->\"");
	if (p->form != FORM_CALL)
		return e;
	if (accept_before_list(s, "FILTER"))
		return expr_call2(s->arena, SQL_COMBINATOR "If", e,
				  parse_enclosed(p, "WHERE", ')'));
	if (e->args.len == 1 && str_is_nocase(e->name, "percentile_cont") &&
	    accept_before_list(s, "WITHIN GROUP"))
		return expr_with_args(s->arena, e,
				      EXPRS(e->args.items[0], parse_enclosed(p, "ORDER BY", ')')));
	if ((over = scan_match(s, "OVER")) && scan_char(s, scan_skip(s, over)) == '(')
		sql_refuse_unsupported(s);
	return e;
}

struct expr *sql_parse_suffixes(struct parser *p, const char *from, struct expr *e)
{
	for (struct expr *longer; e && (longer = parse_suffix(p, e)) != e;) {
		e = scan_node(&p->s, from, longer);
		p->form = FORM_CALL;
	}
	return e;
}
