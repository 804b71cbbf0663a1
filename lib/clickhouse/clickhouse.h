/*
 * An installation's ClickHouse: the embedded engine, one server, or the clusters of a clusters
 * file.  Open it once, then ask it for a client (clickhouse/client.h) by storage set or by node.
 * Everything here may be called from any thread, except clickhouse_close().
 */
#ifndef CLICKHOUSE_CLICKHOUSE_H
#define CLICKHOUSE_CLICKHOUSE_H

#include "base/arena.h"
#include "catalog/cluster.h"
#include "clickhouse/client.h"

struct clickhouse;

struct clickhouse_options {
	/* Refuse the engine unless CLICKHOUSE_HOST=embedded asks for it (Kafka consumers). */
	bool explicit_only;
	/* Receives a line for the user when the engine had to be started.  May be NULL. */
	void (*notice)(void *arg, const char *line);
	void *arg;
};

enum ch_role {
	CH_READER, /* read-only; a query ends when its client leaves */
	CH_WRITER, /* inserts and DDL as well */
};

/*
 * Read the settings and the clusters file.  With neither, find or start the engine, which then
 * stays until clickhouse_close().  A server is not contacted before the first statement.
 * options may be NULL.
 */
struct clickhouse *clickhouse_open(const struct clickhouse_options *options, struct error *err);
void clickhouse_close(struct clickhouse *db);

bool clickhouse_is_embedded(const struct clickhouse *db);

/* The topology.  Without a clusters file it is one cluster of one node that holds every set. */
const struct clusters *clickhouse_clusters(const struct clickhouse *db);

/*
 * Clients belong to db and last as long as it does.  Asking again is cheap and gives the same
 * client, with its open connections.  All return NULL and set err on failure.
 */

/* For the cluster that holds a storage set (unsliced): any of its nodes may answer. */
struct ch *clickhouse_for_set(struct clickhouse *db, const char *storage_set, enum ch_role role,
			      struct error *err);

/* The same for a cluster that the caller has picked, as for a slice. */
struct ch *clickhouse_for_cluster(struct clickhouse *db, const struct cluster *cluster,
				  enum ch_role role, struct error *err);

/* For one shard's local tables (shards count from 0): any of its replicas may answer. */
struct ch *clickhouse_for_shard(struct clickhouse *db, const struct cluster *cluster, size_t shard,
				enum ch_role role, struct error *err);

struct ch_list {
	struct ch **items;
	size_t count;
};

/* One client for each shard of each slice of a storage set, so together they see each row once. */
int clickhouse_for_shards(struct clickhouse *db, const char *storage_set, enum ch_role role,
			  struct arena *arena, struct ch_list *shards, struct error *err);

/* For exactly one node, as DDL needs. */
struct ch *clickhouse_for_node(struct clickhouse *db, const struct cluster *cluster,
			       const struct cluster_node *node, enum ch_role role,
			       struct error *err);

#endif
