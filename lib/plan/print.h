/* A planned query as ClickHouse's SQL. */
#ifndef PLAN_PRINT_H
#define PLAN_PRINT_H

#include "base/buf.h"
#include "query/query.h"

/*
 * Append the SELECT of a verified query whose sources name tables.  Every name and literal is
 * quoted.  The caller checks the buffer and the arena, which serves as scratch.
 */
void print_sql(struct buf *out, struct arena *arena, const struct query *q);

#endif
