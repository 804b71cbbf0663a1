/* What ClickHouse knows of Scuba tables.  Results live in arena.  Any thread may call these. */
#ifndef RUN_TABLES_H
#define RUN_TABLES_H

#include "catalog/scuba.h"
#include "clickhouse/clickhouse.h"
#include "plan/plan.h"

/* Their names, sorted. */
int tables_list(struct clickhouse *db, struct arena *arena, struct words *names, struct error *err);

/* Let queries name the tables that db has.  db must outlive the planner's use. */
void tables_offer(struct clickhouse *db, struct planner *planner);

/*
 * The keys that a table has had; get the table from scuba_new().  With partial, shards that are
 * down are left out.  ST_REJECTED if there is no such table.
 */
int tables_keys(struct clickhouse *db, const struct scuba *table, bool partial, struct arena *arena,
		struct scuba_keys *keys, struct error *err);

/* Remove a table from every node.  What is gone already is no failure. */
int tables_drop(struct clickhouse *db, const struct scuba *table, struct error *err);

#endif
