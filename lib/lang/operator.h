/* The operators of SnQL and SQL, and the functions that they stand for. */
#ifndef LANG_OPERATOR_H
#define LANG_OPERATOR_H

#include "query/expr.h"

/* Later ones bind tighter. */
enum precedence { PREC_OR, PREC_AND, PREC_NOT, PREC_COMPARE, PREC_ADD, PREC_MULTIPLY, PREC_TERM };

struct operator_syntax {
	const char *text;
	const char *function; /* or a template for snql_build(), or NULL for BETWEEN */
	enum precedence precedence;
	bool postfix;
	const char *strict_hint; /* what to write instead, if only people may write this */
};

/* Ends in one with no text.  An operator comes before any that is its prefix. */
extern const struct operator_syntax operators[];

/* The operator of strict SnQL that can write the call e, or NULL. */
const struct operator_syntax *operator_for(const struct expr *e);

#endif
