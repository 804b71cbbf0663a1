#include "lang/operator.h"

static const char with_null[] = "Write it with \"=\" and IS NULL.";
static const char with_match[] = "Write match(a, b) = 1.";

const struct operator_syntax operators[] = {
	{ "AND", "and", PREC_AND },
	{ "==", "equals", PREC_COMPARE, .strict_hint = "Write \"=\"." },
	{ "=", "equals", PREC_COMPARE },
	{ ">=", "greaterOrEquals", PREC_COMPARE },
	{ "<=", "lessOrEquals", PREC_COMPARE },
	{ "<>", "notEquals", PREC_COMPARE, .strict_hint = "Write \"!=\"." },
	{ "<", "less", PREC_COMPARE },
	{ "IN", "in", PREC_COMPARE },
	{ "OR", "or", PREC_OR },
	{ ">", "greater", PREC_COMPARE },
	{ "!=", "notEquals", PREC_COMPARE },
	{ "NOT IN", "notIn", PREC_COMPARE },
	{ "LIKE", "like", PREC_COMPARE },
	{ "NOT LIKE", "notLike", PREC_COMPARE },
	{ "IS NULL", "isNull", PREC_COMPARE, .postfix = true },
	{ "IS NOT NULL", "isNotNull", PREC_COMPARE, .postfix = true },
	{ "BETWEEN", NULL, PREC_COMPARE, .strict_hint = "Write two comparisons." },
	{ "NOT BETWEEN", NULL, PREC_COMPARE, .strict_hint = "Write two comparisons." },
	{ "ILIKE", "ilike", PREC_COMPARE, .strict_hint = "Write ilike(a, b) = 1." },
	{ "NOT ILIKE", "notILike", PREC_COMPARE, .strict_hint = "Write notILike(a, b) = 1." },
	{ "IS TRUE", "ifNull($1 = TRUE, 0)", PREC_COMPARE, true, with_null },
	{ "IS FALSE", "ifNull($1 = FALSE, 0)", PREC_COMPARE, true, with_null },
	{ "IS NOT TRUE", "ifNull($1 != TRUE, 1)", PREC_COMPARE, true, with_null },
	{ "IS NOT FALSE", "ifNull($1 != FALSE, 1)", PREC_COMPARE, true, with_null },
	{ "IS DISTINCT FROM", "ifNull($1 != $2, isNull($1) != isNull($2))", PREC_COMPARE,
	  .strict_hint = with_null },
	{ "IS NOT DISTINCT FROM", "ifNull($1 = $2, isNull($1) = isNull($2))", PREC_COMPARE,
	  .strict_hint = with_null },
	{ "~", "match", PREC_COMPARE, .strict_hint = with_match },
	{ "!~", "not(match($1, $2))", PREC_COMPARE, .strict_hint = with_match },
	{ "REGEXP", "match", PREC_COMPARE, .strict_hint = with_match },
	{ "NOT REGEXP", "not(match($1, $2))", PREC_COMPARE, .strict_hint = with_match },
	{ "||", "concat", PREC_ADD, .strict_hint = "Write concat(a, b)." },
	{ "+", "plus", PREC_ADD },
	{ "-", "minus", PREC_ADD },
	{ "*", "multiply", PREC_MULTIPLY },
	{ "/", "divide", PREC_MULTIPLY },
	{ "%", "modulo", PREC_MULTIPLY, .strict_hint = "Write modulo(a, b)." },
	{ 0 },
};

static bool has_lambda(const struct expr *e)
{
	for (uint32_t i = 0; i < e->args.len; i++)
		if (e->args.items[i]->kind == EXPR_LAMBDA)
			return true;
	return false;
}

const struct operator_syntax *operator_for(const struct expr *e)
{
	if (has_lambda(e))
		return NULL;
	for (const struct operator_syntax *op = operators; op->text; op++) {
		if (op->strict_hint || !expr_is_call(e, op->function))
			continue;
		if (op->precedence <= PREC_AND)
			return e->args.len >= 2 ? op : NULL;
		return e->args.len == (op->postfix ? 1 : 2) ? op : NULL;
	}
	return NULL;
}
