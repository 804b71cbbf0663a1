/* The calls that SQL writes with keywords, and what it lets follow a term. */
#ifndef LANG_SQL_CALL_H
#define LANG_SQL_CALL_H

#include "lang/parse.h"

/*
 * DISTINCT and FILTER wrap their aggregate in a call whose name is this and ClickHouse's suffix for
 * them.  sql_lower_functions() joins the two, once the aggregate has ClickHouse's name.
 */
#define SQL_COMBINATOR "+"

/* Takes the rest of the term that p->word has started. */
typedef struct expr *term_parser(struct parser *p);

/* The parser for the call of this name, whose "(" is next; or NULL if it is a plain one. */
term_parser *sql_call_parser(const struct scanner *s, struct str name);

/* Take any "::type", "[n]", FILTER and WITHIN GROUP after e, which began at from and may be NULL.
 */
struct expr *sql_parse_suffixes(struct parser *p, const char *from, struct expr *e);

#endif
