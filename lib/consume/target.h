/* A storage's table in ClickHouse, as something to insert into.  Any thread may call these. */
#ifndef CONSUME_TARGET_H
#define CONSUME_TARGET_H

#include "catalog/storage.h"
#include "clickhouse/clickhouse.h"
#include "clickhouse/rows.h"

/*
 * Check that the table, and each that its views feed, exists and remembers the tokens of inserts.
 * A Scuba table that does not exist is made.
 */
int target_check(struct clickhouse *db, const struct storage *storage, struct ch_reply *reply,
		 struct error *err);

struct insert {
	struct str native; /* one block */
	const char *token;
	bool (*cancelled)(void *arg); /* may be NULL */
	void *arg;
};

/* One attempt.  A repeat with the same token and block stores only what this one did not. */
int target_insert(struct clickhouse *db, const struct storage *storage, const struct insert *insert,
		  struct ch_reply *reply, struct error *err);

/* A client for one shard that holds the storage's local table. */
struct ch *target_any_shard(struct clickhouse *db, const struct storage *storage,
			    struct error *err);

/*
 * The materialized views that read a table, as the server has them: for each, the table that it
 * feeds ("" if that is elsewhere), and its SELECT with VIEW_SOURCE in place of what it reads.
 */
enum { VIEW_TARGET, VIEW_SELECT };
#define VIEW_SOURCE "_snuba_source"
int target_views(struct ch *ch, const char *table, struct arena *arena, struct ch_rows *views,
		 struct ch_reply *reply, struct error *err);

/* The expressions of a table's keys and indexes, as the server has them: in each row, a list. */
int target_keys(struct ch *ch, const char *table, struct arena *arena, struct ch_rows *keys,
		struct ch_reply *reply, struct error *err);

/* Views are followed this far. */
enum { VIEW_MAX_DEPTH = 8 };

#endif
