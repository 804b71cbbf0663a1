/* What names and positions mean in SQL, as far as that is clear without the source's columns. */
#ifndef LANG_SQL_NAMES_H
#define LANG_SQL_NAMES_H

#include "lang/scan.h"
#include "query/query.h"

/*
 * Take the source's alias, which may be empty, off the names in q.  In the clauses that see the
 * result, put each item of SELECT in the place of its name or position.  Any name that is left is
 * the source's column; only if there is none does the planner take it for an item.
 */
void sql_resolve_names(struct scanner *s, struct query *q, struct str alias);

#endif
