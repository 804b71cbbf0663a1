/*
 * The query log: a row of the storage "querylog" for each query, which a thread inserts every few
 * seconds.  It never delays or fails a query: through an outage it keeps up to 4 MiB of rows,
 * and others that it cannot store are dropped, and reported.
 */
#ifndef API_QUERY_LOG_H
#define API_QUERY_LOG_H

#include "catalog/catalog.h"
#include "render/response.h"
#include "stream/report.h"

struct query_log;

struct logged_query {
	struct str body;
	const struct query_report *report;
	const struct error *failure; /* NULL after success */
	struct ids projects, orgs;
};

/* All three are borrowed. */
struct query_log *query_log_open(struct catalog *catalog, struct clickhouse *db,
				 const struct reporter *to, struct error *err);

/* Any thread may call this. */
void query_log_add(struct query_log *log, const struct logged_query *query);

/* Insert what is left, and free.  NULL is allowed. */
void query_log_close(struct query_log *log);

#endif
