/* The terms of an expression: literals, names, calls, lambdas and brackets. */
#include "lang/literal.h"
#include "lang/parse.h"
#include "lang/sql_call.h"
#include "lang/sql_term.h"

static bool is_identifier(struct str name, unsigned classes)
{
	return chars_are(name, classes) && char_is(*name.p, CHAR_LETTER);
}

/* alias = "AS" (characters | "`" characters "`") */
struct str parse_alias(struct parser *p)
{
	struct scanner *s = &p->s;
	const char *from;
	struct str alias;

	if ((scan_peek(s) & ~0x20) != 'A' || !scan_keyword(s, "AS"))
		return STR("");
	scan_need_space(s);
	from = s->p;
	if (scan_peek(s) == '`') {
		alias = literal_name(s);
		if (!chars_are(alias, CHARS_QUOTED_ALIAS))
			scan_allow(s, scan_span(s, from, s->last), "this alias",
				   "Use letters, digits and _ . : + - * / @ [ ] ( ).");
	} else if (char_is(scan_peek(s), CHARS_ALIAS)) {
		alias = scan_take(s, char_run(from, s->end, CHARS_ALIAS));
	} else {
		scan_expected(s, "a name");
		return STR("");
	}
	if (!p->slash_in_names && memchr(alias.p, '/', alias.len))
		p->saw_slash_alias = true;
	return alias;
}

/* Give e the alias that follows it, if any.  A call has already taken its own. */
static struct expr *parse_aliased(struct parser *p, struct expr *e)
{
	const char *from = p->s.p;
	struct str alias = parse_alias(p);

	if (!e || !alias.len)
		return e;
	if (!scan_allow(&p->s, scan_span(&p->s, from, p->s.last), "an alias here",
			"Only a call takes AS, and a column that is selected."))
		return NULL;
	e->alias = alias;
	return e;
}

/* The lambda parameter that a name refers to, or else a column. */
static struct expr *new_name(struct parser *p, const char *from, struct str name, bool quoted)
{
	enum expr_kind kind = EXPR_COLUMN;

	for (unsigned i = 0; i < p->nparams; i++)
		if ((quoted || p->params[i].bare) && str_eq(p->params[i].name, name))
			kind = EXPR_ARGUMENT;
	p->form = FORM_COLUMN;
	return scan_node(&p->s, from, expr_named(p->s.arena, kind, name));
}

/* The token after the parameter at at, or NULL if there is none. */
static const char *skip_param(const struct scanner *s, const char *at)
{
	bool quoted = scan_char(s, at) == '`';

	if (!char_is(scan_char(s, at + quoted), CHAR_LETTER))
		return NULL;
	at = char_run(at + quoted, s->end, CHARS_WORD);
	return quoted && scan_char(s, at) != '`' ? NULL : scan_skip(s, at + quoted);
}

static bool lambda_is_next(const struct scanner *s)
{
	const char *at = s->p;

	if (scan_peek(s) != '(') {
		at = skip_param(s, at);
	} else {
		do
			at = skip_param(s, scan_skip(s, at + 1));
		while (at && scan_char(s, at) == ',');
		at = at && scan_char(s, at) == ')' ? scan_skip(s, at + 1) : NULL;
	}
	return at && scan_char(s, at) == '-' && scan_char(s, at + 1) == '>';
}

static struct expr *parse_param(struct parser *p)
{
	struct scanner *s = &p->s;
	const char *from = s->p;
	bool bare = scan_peek(s) != '`';
	struct str name = bare ? scan_take(s, char_run(from, s->end, CHARS_WORD)) : literal_name(s);

	if (p->nparams == PARSE_MAX_PARAMS)
		return scan_fail(s, scan_span(s, from, s->last), NULL,
				 "lambdas have more parameters than the limit of %d",
				 PARSE_MAX_PARAMS);
	p->params[p->nparams].name = name;
	p->params[p->nparams++].bare = bare;
	return scan_node(s, from, expr_argument(s->arena, name));
}

/* lambda = (param | "(" param ("," param)* ")") "->" expression */
static struct expr *parse_lambda(struct parser *p)
{
	static const char hint[] = "Write (`x`) -> f(`x`), before the other arguments.";
	struct scanner *s = &p->s;
	const char *from = s->p;
	unsigned outer = p->nparams;
	struct exprs params = EXPRS_NONE;
	bool listed = scan_accept(s, '('), plain = listed;
	struct expr *body;

	do {
		plain &= scan_peek(s) == '`';
		scan_check(s, !exprs_push(s->arena, &params, parse_param(p)));
		if (scan_peek(s) == ',')
			scan_need_no_space(s);
	} while (listed && scan_accept(s, ','));
	scan_accept(s, ')');
	if (!s->failed)
		scan_take(s, s->p + strlen("->"));
	if (!plain)
		scan_allow(s, scan_span(s, from, s->last), "this form of lambda", hint);
	body = parse_expression(p);
	p->nparams = outer;
	if (p->form != FORM_CALL || scan_peek(s) == ')')
		scan_allow(s, scan_span(s, from, s->last), "this form of lambda", hint);
	return scan_node(s, from, expr_lambda(s->arena, params, body));
}

/* Strict SnQL has backticks only around a whole argument, which then is a lambda's parameter. */
static struct expr *parse_strict_param(struct parser *p)
{
	struct scanner *s = &p->s;
	const char *from = s->p;
	struct str name = literal_name(s);

	if (!is_identifier(name, CHARS_WORD))
		scan_allow(s, scan_span(s, from, s->last), "a column in backticks", NULL);
	return scan_node(s, from, expr_argument(s->arena, name));
}

struct expr *parse_argument(struct parser *p)
{
	struct scanner *s = &p->s;
	bool is_lambda = lambda_is_next(s);

	if (!is_lambda && !(s->strict && scan_peek(s) == '`'))
		return parse_aliased(p, parse_value(p));
	if (s->strict && s->last[-1] == '(')
		scan_need_no_space(s);
	return is_lambda ? parse_lambda(p) : parse_strict_param(p);
}

/* list = open [argument ("," argument)*] close */
void parse_list(struct parser *p, char close, struct exprs *list)
{
	struct scanner *s = &p->s;
	const char *open = s->p;

	if (s->failed || !scan_enter(s))
		return;
	scan_take(s, open + 1);
	if (scan_peek(s) != close)
		do
			scan_check(s, !exprs_push(s->arena, list, parse_argument(p)));
		while (scan_accept(s, ','));
	if (scan_peek(s) == close)
		scan_need_no_space(s);
	scan_close(s, close, open);
	s->depth--;
}

static struct expr *new_datetime(struct scanner *s, const struct expr *text)
{
	int64_t time;

	if (!literal_time(text->string, &time))
		return scan_fail(s, text->at, "Write it as '2026-01-31T12:30:00'.",
				 "\"%.*s\" is not a date and time", STR_ARG(text->string));
	return expr_datetime(s->arena, time);
}

/* Take the "(*)" of count(*). */
static bool accept_star(struct scanner *s)
{
	const char *star = scan_skip(s, s->p + 1);

	if (scan_char(s, star) != '*' ||
	    !scan_allow(s, scan_span(s, star, star + 1), "\"*\"", "Write count()."))
		return false;
	scan_take(s, star + 1);
	return scan_expect(s, ')');
}

/* call = name list [list] [alias] */
static struct expr *parse_call(struct parser *p, struct str name)
{
	struct scanner *s = &p->s;
	struct expr *room[8], *e;
	struct exprs first = { room, 0, ARRAY_SIZE(room) }, second = EXPRS_NONE;

	scan_need_no_space(s);
	if (s->failed || !str_is_nocase(name, "count") || !accept_star(s))
		parse_list(p, ')', &first);
	if (scan_peek(s) == '(' && !scan_spaced(s)) {
		parse_list(p, ')', &second);
		e = expr_curried(s->arena, name, first, second);
	} else if (first.len == 1 && room[0]->kind == EXPR_STRING && str_is(name, "toDateTime")) {
		e = new_datetime(s, room[0]);
	} else {
		e = expr_call(s->arena, name, first);
	}
	e = scan_node(s, name.p, e);
	if (e && !p->sql && (e->alias = parse_alias(p)).len) {
		p->aliased = e;
		p->alias_end = s->last;
	}
	p->form = FORM_CALL;
	return e;
}

/* Whether base is tags or flags, perhaps after the alias of an entity. */
static bool takes_any_key(struct str base)
{
	const char *dot = memchr(base.p, '.', base.len);

	if (dot && !chars_are((struct str){ base.p, (size_t)(dot - base.p) }, CHARS_WORD))
		return false;
	base = str_after(base, dot ? (size_t)(dot + 1 - base.p) : 0);
	return str_is(base, "tags") || str_is(base, "flags");
}

/* In strict SnQL, a name with an unusual key is no subscript, though it may be an alias. */
static enum expr_kind strict_subscript_kind(struct scanner *s, struct str base, struct str key)
{
	if (key.len && char_is(*key.p, CHAR_LETTER) && !chars_are(key, CHARS_COLUMN) &&
	    !takes_any_key(base))
		scan_allow(s, scan_span(s, key.p, key.p + key.len), "this key", NULL);
	return chars_are(base, CHARS_PATH) && chars_are(key, CHARS_KEY) ? EXPR_SUBSCRIPT
									: EXPR_COLUMN;
}

/* subscript = name "[" (characters | string) "]" */
static struct expr *parse_subscript(struct parser *p, struct str base)
{
	struct scanner *s = &p->s;
	const char *open = s->p, *close = open + 1;
	struct str key, whole;

	p->form = FORM_SUBSCRIPT;
	if (!s->strict && scan_char(s, close) == '\'') {
		scan_take(s, close);
		key = literal_string(s);
		scan_close(s, ']', open);
		return scan_node(s, base.p, expr_subscript(s->arena, base, key));
	}
	while (close < s->end && *close != ']' && *close != '[')
		close++;
	if (scan_char(s, close) != ']')
		return scan_fail(s, scan_span(s, open, open + 1), "A key cannot hold a bracket.",
				 "this \"[\" is never closed");
	scan_take(s, close + 1);
	key = (struct str){ open + 1, (size_t)(close - open) - 1 };
	whole = (struct str){ base.p, base.len + key.len + 2 };
	if (s->strict)
		return scan_node(s, base.p,
				 expr_named(s->arena, strict_subscript_kind(s, base, key), whole));
	key = str_trim(key);
	if (!key.len)
		return scan_fail(s, scan_span(s, open, close + 1), NULL, "the key is missing");
	if (*key.p == '"')
		return scan_fail(s, scan_span(s, key.p, close),
				 "Write it bare, or in single quotes.",
				 "a key cannot be in double quotes");
	return scan_node(s, base.p, expr_subscript(s->arena, base, key));
}

static struct expr *new_constant(struct arena *arena, struct str word)
{
	if (word.len != 4 && word.len != 5)
		return NULL;
	if (str_is_nocase(word, "null"))
		return expr_null(arena);
	if (str_is_nocase(word, "true") || str_is_nocase(word, "false"))
		return expr_bool(arena, word.len == 4);
	return NULL;
}

/* What starts with a letter: a call, a subscript, a constant or a column. */
static struct expr *parse_word(struct parser *p)
{
	struct scanner *s = &p->s;
	const char *from = s->p, *word_end = char_run(from + 1, s->end, CHARS_WORD);
	unsigned classes = p->slash_in_names ? CHARS_COLUMN : CHARS_COLUMN & ~CHAR_SLASH;
	const char *end = char_run(word_end, s->end, classes);
	const char *cast = p->sql ? memmem(from, (size_t)(end - from), "::", 2) : NULL;
	struct str name = scan_take(s, cast ? cast : end);
	struct expr *constant;

	if (scan_peek(s) == '(' && s->last == word_end)
		return parse_call(p, name);
	if (scan_peek(s) == '[' && !scan_spaced(s))
		return parse_subscript(p, name);
	constant = new_constant(s->arena, name);
	if (!constant)
		return new_name(p, from, name, false);
	p->form = FORM_LITERAL;
	return scan_node(s, from, constant);
}

/* "(" expression [alias] ")", or a tuple: "(" expression ("," argument)+ ")" */
static struct expr *parse_parentheses(struct parser *p)
{
	struct scanner *s = &p->s;
	const char *open = s->p;
	struct exprs items = EXPRS_NONE;
	struct expr *e;

	if (!scan_enter(s))
		return NULL;
	scan_take(s, open + 1);
	e = parse_aliased(p, parse_expression(p));
	if (scan_peek(s) == ',' &&
	    scan_allow(s, scan_span(s, open, s->p), "a list in parentheses", "Write tuple(a, b)."))
		while (scan_check(s, !exprs_push(s->arena, &items, e)) && scan_accept(s, ','))
			e = parse_argument(p);
	if (scan_peek(s) == ')')
		scan_need_no_space(s);
	scan_close(s, ')', open);
	s->depth--;
	if (items.len || p->form != FORM_CONDITION)
		p->form = FORM_PARENTHESES;
	return items.len ? scan_node(s, open, expr_call(s->arena, STR("tuple"), items)) : e;
}

static struct expr *parse_array(struct parser *p)
{
	const char *open = p->s.p;
	struct exprs items = EXPRS_NONE;

	scan_allow(&p->s, scan_here(&p->s), "a list in brackets", "Write array(a, b).");
	parse_list(p, ']', &items);
	p->form = FORM_CALL;
	return scan_node(&p->s, open, expr_call(p->s.arena, STR("array"), items));
}

static struct expr *parse_primary(struct parser *p)
{
	struct scanner *s = &p->s;
	const char *from = s->p;
	char c = scan_peek(s);
	struct expr *e;

	if (p->sql && sql_parse_term(p, &e))
		return e;
	if (char_is(c, CHAR_LETTER) || (c == '$' && p->templates))
		return parse_word(p);
	if (c == '(')
		return parse_parentheses(p);
	if (c == '[')
		return parse_array(p);
	if (c == '`' && scan_allow(s, scan_here(s), "backticks here", NULL))
		return new_name(p, from, literal_name(s), true);
	p->form = FORM_LITERAL;
	if (c == '\'')
		return scan_node(s, from, expr_string(s->arena, literal_string(s)));
	if (literal_is_number(s))
		return literal_number(s);
	if (c == '"')
		return scan_fail(s, scan_here(s), "Put a string in single quotes.",
				 "expected an expression, found a double quote");
	return scan_expected(s, "an expression");
}

struct expr *parse_term(struct parser *p)
{
	const char *from = p->s.p;
	struct expr *e = parse_primary(p);

	return p->sql ? sql_parse_suffixes(p, from, e) : e;
}
