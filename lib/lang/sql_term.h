/* The names and terms that SQL has and SnQL lacks. */
#ifndef LANG_SQL_TERM_H
#define LANG_SQL_TERM_H

#include "lang/parse.h"

/* Take a name, bare or quoted; `what` is for the error if there is none. */
struct str sql_parse_name(struct scanner *s, const char *what);

/* Take "AS name" or a name that starts no clause, and return it; else an empty string. */
struct str sql_parse_alias(struct parser *p);

/* The same after a table, where a misspelt keyword must not pass for a name. */
struct str sql_parse_table_alias(struct parser *p);

/* If a word is next that starts SQL which we do not have, fail and say what to write instead. */
void sql_refuse_unsupported(struct scanner *s);

/* If such a term is next, take it, store it or NULL after an error, and return true. */
bool sql_parse_term(struct parser *p, struct expr **e);

#endif
