#include "lang/mql_filter.h"

#include "lang/literal.h"

const char *mql_bare_end(const char *p, const char *end)
{
	static const char stops[] = ",[]\"{}()*";

	while (p < end && !memchr(stops, *p, sizeof(stops) - 1) && !space_length(p, end))
		p++;
	return p;
}

/* The only escape is \". */
static struct str unquote(struct scanner *s, struct str quoted)
{
	struct str raw = { quoted.p + 1, quoted.len - 2 };
	char *value = memchr(raw.p, '"', raw.len) ? arena_bytes(s->arena, raw.len) : NULL;
	size_t len = 0;

	for (size_t i = 0; value && i < raw.len; i++)
		if (raw.p[i] != '\\' || i + 1 == raw.len || raw.p[i + 1] != '"')
			value[len++] = raw.p[i];
	scan_check(s, !s->arena->failed);
	return value ? (struct str){ value, len } : raw;
}

struct expr *mql_parse_string(struct scanner *s)
{
	const char *from = s->p;
	bool quoted = scan_peek(s) == '"';
	const char *end = quoted ? literal_end(from, s->end) : mql_bare_end(from, s->end);
	struct str text;

	if (!end)
		return scan_fail(s, scan_here(s), NULL, "this quote is never closed");
	if (end == from)
		return scan_expected(s, "a value");
	text = scan_take(s, end);
	return scan_node(s, from, expr_string(s->arena, quoted ? unquote(s, text) : text));
}

struct expr *mql_parse_tag(struct scanner *s)
{
	const char *from = s->p, *end = char_run(from, s->end, CHARS_PATH);

	if (end == from)
		return scan_expected(s, "the name of a tag");
	return scan_node(s, from, expr_column(s->arena, scan_take(s, end)));
}

/* Take prefix* or "prefix*" if it is next, and return the prefix.  It cannot hold a space. */
static struct expr *parse_prefix(struct scanner *s)
{
	bool quoted = scan_peek(s) == '"';
	const char *from = s->p, *start = from + quoted, *star = mql_bare_end(start, s->end);

	if (star == start || scan_char(s, star) != '*' || (quoted && scan_char(s, star + 1) != '"'))
		return NULL;
	scan_take(s, star + 1 + quoted);
	return scan_node(s, from,
			 expr_string(s->arena, (struct str){ start, (size_t)(star - start) }));
}

/* list = "[" string ("," string)* "]" */
static struct expr *parse_list(struct scanner *s)
{
	const char *open = s->p;
	struct exprs items = EXPRS_NONE;

	scan_accept(s, '[');
	do
		scan_check(s, !exprs_push(s->arena, &items, mql_parse_string(s)));
	while (scan_accept(s, ','));
	scan_close(s, ']', open);
	return scan_node(s, open, expr_call(s->arena, STR("tuple"), items));
}

/* comparison = ["!"] tag ":" (prefix | list | string) */
static struct expr *parse_comparison(struct scanner *s)
{
	const char *from = s->p, *function;
	bool negated = scan_accept(s, '!');
	struct expr *tag, *value;

	if (negated)
		scan_need_no_space(s);
	tag = mql_parse_tag(s);
	if (!scan_accept(s, ':'))
		return scan_expected(s, "\":\" and a value");
	if ((value = parse_prefix(s))) {
		function = negated ? "notLike" : "like";
	} else if (scan_peek(s) == '[') {
		function = negated ? "notIn" : "in";
		value = parse_list(s);
	} else {
		function = negated ? "notEquals" : "equals";
		value = mql_parse_string(s);
	}
	return scan_node(s, from, expr_call2(s->arena, function, tag, value));
}

/* Where AND or OR ends if it is next.  Before a colon or a dot it starts a tag. */
static const char *match_joint(const struct scanner *s, const char *upper, const char *lower)
{
	const char *end = scan_match(s, upper);
	struct str word = { s->p, strlen(upper) };

	if (!end || scan_char(s, end) == '.' || scan_char(s, scan_skip(s, end)) == ':' ||
	    (s->strict && !str_is(word, upper) && !str_is(word, lower)))
		return NULL;
	return end;
}

static struct expr *parse_any(struct scanner *s);

/* factor = comparison | "(" any ")" */
static struct expr *parse_factor(struct scanner *s)
{
	const char *open = s->p;
	struct expr *e;

	if (scan_peek(s) != '(')
		return parse_comparison(s);
	if (!scan_enter(s))
		return NULL;
	scan_accept(s, '(');
	e = parse_any(s);
	scan_close(s, ')', open);
	s->depth--;
	return e;
}

static struct expr *combine(struct scanner *s, const char *from, const char *op, struct exprs terms)
{
	if (terms.len == 1)
		return terms.items[0];
	return scan_node(s, from, expr_call(s->arena, str_from(op), terms));
}

/* all = factor (["," | "AND"] factor)* */
static struct expr *parse_all(struct scanner *s)
{
	const char *from = s->p, *end;
	struct exprs terms = EXPRS_NONE;

	while (scan_check(s, !exprs_push(s->arena, &terms, parse_factor(s)))) {
		char c = scan_peek(s);

		if ((end = c == ',' ? s->p + 1 : match_joint(s, "AND", "and")))
			scan_take(s, end);
		else if (!c || c == '}' || c == ')' || match_joint(s, "OR", "or"))
			break;
	}
	return combine(s, from, "and", terms);
}

/* any = all ("OR" all)* */
static struct expr *parse_any(struct scanner *s)
{
	const char *from = s->p, *end;
	struct exprs terms = EXPRS_NONE;

	while (scan_check(s, !exprs_push(s->arena, &terms, parse_all(s))) &&
	       (end = match_joint(s, "OR", "or")))
		scan_take(s, end);
	return combine(s, from, "or", terms);
}

struct expr *mql_parse_filter(struct scanner *s)
{
	const char *open = s->p;
	struct expr *e = NULL;

	if (scan_peek(s) != '{')
		return NULL;
	scan_need_no_space(s);
	s->comments = false; /* a bare value may start with "#" */
	scan_accept(s, '{');
	if (scan_peek(s) == '}')
		scan_need_no_space(s);
	else
		e = parse_any(s);
	s->comments = !s->strict;
	scan_close(s, '}', open);
	return s->failed ? NULL : e;
}
