/* What reading rules and applying them both know of a pattern's nodes. */
#ifndef PLAN_PATTERN_H
#define PLAN_PATTERN_H

#include "query/expr.h"

enum { MAX_VARIABLES = 16 }; /* in one rule, $it included */

/* The variable that e is, or that is its key; else an empty string. */
static inline struct str variable_of(const struct expr *e)
{
	struct str name = e->kind == EXPR_SUBSCRIPT ? expr_subscript_key(e) : e->name;
	bool named = e->kind == EXPR_COLUMN || e->kind == EXPR_SUBSCRIPT;

	return named && str_starts(name, "$") ? name : (struct str){ 0 };
}

static inline bool is_rest(const struct expr *e)
{
	return e->kind == EXPR_COLUMN && str_starts(e->name, "$rest");
}

/* The name under which the rules for e are kept. */
static inline struct str index_name(const struct expr *e)
{
	return e->kind == EXPR_SUBSCRIPT ? expr_subscript_base(e) : e->name;
}

#endif
