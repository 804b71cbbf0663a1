/* How every tool gets its ClickHouse. */
#ifndef CMD_BACKEND_H
#define CMD_BACKEND_H

#include "clickhouse/clickhouse.h"

struct catalog;

/*
 * Open the server, the clusters or the embedded engine, and say on standard error when that had to
 * be started.  On the engine, also bring the tables up to the catalog; a server's are left alone.
 * A tool that commits Kafka offsets passes explicit_only, so that it never falls back to the engine
 * unasked.  Close the result with clickhouse_close().
 */
struct clickhouse *backend_open(struct catalog *catalog, bool explicit_only, struct error *err);

/* A `notice` callback that prints on standard error. */
void backend_notice(void *arg, const char *line);

#endif
