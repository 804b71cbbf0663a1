/* Operators, by precedence climbing. */
#include "lang/operator.h"
#include "lang/parse.h"
#include "lang/snql.h"

/* An operator that is next in the text. */
struct found {
	const struct operator_syntax *op; /* or NULL */
	const char *end;
};

void parser_init(struct parser *p, struct arena *arena, struct str text, bool strict,
		 struct error *err)
{
	memset(p, 0, offsetof(struct parser, params));
	scan_init(&p->s, arena, text, strict, err);
	p->slash_in_names = strict;
}

/* Strict SnQL needs nothing between an operator and its operand: "a INb" is valid. */
static const char *match_joined(const struct scanner *s, const struct operator_syntax *op)
{
	struct str rest = { s->p, (size_t)(s->end - s->p) };

	if (op->postfix || op->strict_hint || !str_starts(rest, op->text) || scan_match(s, "ORDER"))
		return NULL;
	return s->p + strlen(op->text);
}

static struct found find_operator(const struct scanner *s)
{
	int c = ascii_lower(scan_peek(s));
	const char *end;

	if (c == ',' || c == ')' || (char_is((char)c, CHAR_BLANK) && comment_length(s->p, s->end)))
		return (struct found){ 0 };
	for (const struct operator_syntax *op = operators; op->text; op++)
		if (ascii_lower(*op->text) == c &&
		    ((end = scan_match(s, op->text)) || (s->strict && (end = match_joined(s, op)))))
			return (struct found){ op, end };
	return (struct found){ 0 };
}

static void take_operator(struct parser *p, struct found next)
{
	struct scanner *s = &p->s;
	struct span at = scan_span(s, s->p, next.end);

	scan_refuse_dashes(s, p->sql);
	if (next.op->strict_hint)
		scan_allow(s, at, "this operator", next.op->strict_hint);
	else if (s->strict && !str_is((struct str){ s->p, at.len }, next.op->text))
		scan_fail(s, at, NULL, "strict syntax spells this \"%s\"", next.op->text);
	if (next.op->postfix || next.op->precedence <= PREC_AND)
		scan_need_space(s);
	scan_take(s, next.end);
}

/* These two check the expression that was parsed last. */

static struct expr *as_value(struct parser *p, struct expr *e)
{
	if (e && p->form == FORM_CONDITION &&
	    !scan_allow(&p->s, e->at, "a condition as a value",
			"Write it with functions, such as equals(a, b)."))
		return NULL;
	return e;
}

static struct expr *as_condition(struct parser *p, struct expr *e)
{
	static const char *const words[] = { "IN", "NOT", "LIKE", "IS", NULL };

	if (e && p->form != FORM_CONDITION && p->s.strict)
		return scan_expected_among(&p->s, "a comparison such as \"= 1\"", words);
	return e;
}

static struct expr *parse_above(struct parser *p, enum precedence least);

/* operand = ("NOT" | "-") operand | term; "not(" starts a call, and "-1" a number. */
static struct expr *parse_operand(struct parser *p)
{
	struct scanner *s = &p->s;
	const char *from = s->p, *end = NULL;
	bool minus = scan_peek(s) == '-' && !char_is(scan_char(s, from + 1), CHAR_DIGIT | CHAR_DOT);
	struct expr *e;

	if (minus)
		end = from + 1;
	else if (ascii_lower(scan_peek(s)) == 'n' && (end = scan_match(s, "NOT")) &&
		 !space_length(end, s->end) &&
		 (s->strict || *from == 'n' || scan_char(s, end) != '('))
		end = NULL;
	if (!end || (s->strict && *from == 'n'))
		return parse_term(p);
	scan_refuse_dashes(s, p->sql);
	if (!scan_allow(s, scan_span(s, from, end), "this operator",
			minus ? "Write negate(a)."
			      : "Write not(a) = 1, or the opposite comparison.") ||
	    !scan_enter(s))
		return NULL;
	scan_take(s, end);
	e = parse_above(p, minus ? PREC_TERM : PREC_NOT);
	s->depth--;
	p->form = minus ? FORM_ARITHMETIC : FORM_CONDITION;
	return scan_node(s, from, expr_call1(s->arena, minus ? "negate" : "not", e));
}

/* All the terms of one AND or OR become the arguments of one call. */
static struct expr *parse_terms(struct parser *p, struct expr *first, struct found next)
{
	const struct operator_syntax *op = next.op;
	struct expr *room[16];
	struct exprs terms = { room, 0, ARRAY_SIZE(room) };
	struct expr *e = first;

	while (scan_check(&p->s, !exprs_push(p->s.arena, &terms, as_condition(p, e))) &&
	       next.op == op) {
		take_operator(p, next);
		e = parse_above(p, op->precedence + 1);
		next = find_operator(&p->s);
	}
	return expr_call(p->s.arena, str_from(op->function), terms);
}

static struct expr *parse_between(struct parser *p, struct expr *value)
{
	struct scanner *s = &p->s;
	const char *from = s->start + value->at.start;
	struct expr *low = parse_above(p, PREC_ADD), *high;

	low = scan_node(s, from, expr_call2(s->arena, "greaterOrEquals", value, low));
	if (!scan_keyword(s, "AND"))
		return scan_expected(s, "AND");
	high = parse_above(p, PREC_ADD);
	high = scan_node(s, from, expr_call2(s->arena, "lessOrEquals", scan_reuse(s, value), high));
	return expr_call2(s->arena, "and", low, high);
}

static struct expr *parse_right(struct parser *p, const struct operator_syntax *op)
{
	struct scanner *s = &p->s;
	const char *from = s->p;
	struct expr *e = as_value(p, parse_above(p, op->precedence + 1));

	if (!e || op->precedence != PREC_COMPARE || p->form <= FORM_COLUMN)
		return e;
	if (!scan_allow(s, scan_span(s, from, s->last), "this on the right of a comparison",
			"Only a literal, a call or a plain column may stand there."))
		return NULL;
	/* "a IN (1)" is a list of one. */
	if (p->form == FORM_PARENTHESES && str_ends(str_from(op->text), "IN") &&
	    !expr_is_call(e, "tuple") && !expr_is_call(e, "array"))
		return scan_node(s, from, expr_call1(s->arena, "tuple", e));
	return e;
}

struct expr *parse_template(struct scanner *s, const char *template, struct exprs values)
{
	struct expr *e = snql_build(s->arena, template, values);
	size_t written = 0;

	if (!scan_check(s, e) || !e)
		return NULL;
	for (uint32_t i = 0; i < values.len; i++)
		written += values.items[i]->size;
	return e->size <= written || scan_count(s, e->size - written, scan_here(s)) ? e : NULL;
}

/* The call that an operator makes of its left operand and what follows. */
static struct expr *parse_rest(struct parser *p, struct expr *left, struct found next)
{
	const struct operator_syntax *op = next.op;
	struct expr *operands[2] = { left };
	struct exprs list = { operands, op->postfix ? 1 : 2, 0 };

	if (op->precedence <= PREC_AND)
		return parse_terms(p, left, next);
	if (!as_value(p, left))
		return NULL;
	take_operator(p, next);
	if (!op->function) {
		left = parse_between(p, left);
		return *op->text == 'N' ? expr_call1(p->s.arena, "not", left) : left;
	}
	if (!op->postfix && !(operands[1] = parse_right(p, op)))
		return NULL;
	if (op->strict_hint && strchr(op->function, '$'))
		return parse_template(&p->s, op->function, list);
	return expr_call(p->s.arena, str_from(op->function), list);
}

/* An expression whose operators bind at least so tightly. */
static struct expr *parse_above(struct parser *p, enum precedence least)
{
	const char *from = p->s.p;
	struct expr *e = parse_operand(p);
	struct found next;

	while (e && (next = find_operator(&p->s)).op && next.op->precedence >= least) {
		e = scan_node(&p->s, from, parse_rest(p, e, next));
		p->form = next.op->precedence <= PREC_COMPARE ? FORM_CONDITION : FORM_ARITHMETIC;
	}
	return p->s.failed ? NULL : e;
}

struct expr *parse_expression(struct parser *p)
{
	return parse_above(p, PREC_OR);
}

struct expr *parse_value(struct parser *p)
{
	return as_value(p, parse_expression(p));
}

struct expr *parse_condition(struct parser *p)
{
	return as_condition(p, parse_expression(p));
}
