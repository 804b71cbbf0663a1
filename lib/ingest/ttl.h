/* Which rows a table's TTL would remove as soon as they are stored. */
#ifndef INGEST_TTL_H
#define INGEST_TTL_H

#include "batch/block.h"

/* A row lives for `seconds`, times its count column if it has one. */
struct ttl {
	int64_t seconds; /* 0 if the table has no TTL that we can follow */
	size_t time_column, count_column;
	bool has_count;
};

/*
 * Follow a TTL of the form TIME + toIntervalDay(COUNT) or TIME + INTERVAL COUNT DAY, in any unit.
 * TIME is one of these columns, perhaps inside toDateTime(), and COUNT another or a number.
 */
struct ttl ttl_parse(const char *sql, const struct column *const *columns, size_t ncolumns);

/* How many of the block's rows, from the first given, are past the TTL at `now`. */
size_t ttl_count(const struct ttl *ttl, const struct block *block, size_t first, int64_t now);

#endif
