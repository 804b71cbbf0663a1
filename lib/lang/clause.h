/* The clauses that SnQL and SQL share. */
#ifndef LANG_CLAUSE_H
#define LANG_CLAUSE_H

#include "lang/parse.h"
#include "query/query.h"

/* An empty query, unless it would lie too deep among others; the outermost has the depth 1. */
struct query *start_query(struct scanner *s, int depth);

/* The list after SELECT. */
void parse_select(struct parser *p, struct query *q);

/* All that follows the query's source, up to the end of the text or of the subquery. */
void parse_clauses(struct parser *p, struct query *q);

#endif
