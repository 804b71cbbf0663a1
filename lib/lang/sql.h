/* SQL, into the same tree as SnQL; see snuba-sql(7). */
#ifndef LANG_SQL_H
#define LANG_SQL_H

#include "query/request.h"

/* Whether the text's first word, after any comments, starts a statement of SQL. */
bool sql_starts(struct str text);

/*
 * Parse one statement.  The tree lives in arena and borrows from text, to which spans refer.
 * On failure return NULL and set err.
 */
struct query *sql_parse(struct arena *arena, struct str text, enum command *command,
			struct error *err);

#endif
