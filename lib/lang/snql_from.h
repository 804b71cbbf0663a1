/* What follows MATCH, unless it is a subquery. */
#ifndef LANG_SNQL_FROM_H
#define LANG_SNQL_FROM_H

#include "lang/scan.h"
#include "query/query.h"

/* Read an entity, a storage or a join into q.  Each join follows the one that brings in its left.
 */
void snql_parse_from(struct scanner *s, struct query *q);

/* The number after SAMPLE. */
double snql_parse_sample(struct scanner *s);

#endif
