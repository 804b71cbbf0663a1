/* SnQL, into the query tree and back to text; see snql(7). */
#ifndef LANG_SNQL_H
#define LANG_SNQL_H

#include "base/buf.h"
#include "query/query.h"

enum snql_flag {
	SNQL_STRICT = 1 << 0, /* exactly the syntax of Sentry's routes */
	SNQL_LINES = 1 << 1, /* print each clause on a line of its own */
	SNQL_AS_WRITTEN =
		1 << 2, /* print what its text names as that text; for a parser's tree only */
};

/*
 * Parse one query.  The tree lives in arena and borrows from text, to which spans refer.
 * On failure return NULL and set err.
 */
struct query *snql_parse(struct arena *arena, struct str text, unsigned flags, struct error *err);

/*
 * Parse one expression, in the syntax for people: conditions are values, lambdas need no backticks,
 * and any name can be written in them.  "$name" is a column so named, for use in templates.
 */
struct expr *snql_parse_expr(struct arena *arena, struct str text, struct error *err);

/*
 * The expression that a template of ours spells, with values in place of $1 to $9.  Its own nodes
 * have no spans.  NULL when memory runs out or a value that it uses is NULL.
 */
struct expr *snql_build(struct arena *arena, const char *template, struct exprs values);

/*
 * Append text that parses to the same tree.  What only the planner or MQL can put in a tree, such
 * as a table or PREWHERE, is printed for people to read, and does not parse.
 */
void snql_print(struct buf *out, const struct query *q, unsigned flags);
void snql_print_expr(struct buf *out, const struct expr *e);

#endif
