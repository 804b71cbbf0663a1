/* The functions that SQL adds: the clock, time buckets, percentiles, and other databases' names. */
#ifndef LANG_SQL_FUNCTIONS_H
#define LANG_SQL_FUNCTIONS_H

#include "lang/scan.h"
#include "query/query.h"

/* Put ClickHouse's own functions in their place, in q but not in its subqueries. */
void sql_lower_functions(struct scanner *s, struct query *q);

#endif
