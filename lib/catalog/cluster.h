/*
 * Where tables live. With no clusters file ($SNUBA_CLUSTERS), every storage set
 * is on one node: the server that CLICKHOUSE_HOST names, or the embedded engine.
 * With one, each storage set is on a cluster, or is sliced over several by
 * organization. Nothing here talks to a server; clickhouse/clickhouse.h does.
 */
#ifndef CATALOG_CLUSTER_H
#define CATALOG_CLUSTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct arena;
struct error;
struct table;

/* An organization belongs to the logical partition `id % SLICE_PARTITIONS`. */
#define SLICE_PARTITIONS 256

/* The storage set "events_ro" reads the tables of "events" on read-only replicas. */
#define READ_ONLY_SUFFIX "_ro"

struct cluster_node {
	const char *host; /* NULL for the one server that the settings name */
	unsigned port; /* HTTP; 0 leaves it to CLICKHOUSE_HTTP_PORT */
	unsigned shard; /* from 0 */
};

struct cluster {
	const char *name; /* as in the servers' remote_servers */
	size_t index; /* in clusters.list */

	struct cluster_node *nodes; /* shard by shard; at least one */
	size_t nnodes;
	unsigned nshards;

	bool distributed; /* has _dist tables, through which everything is read and written */
	bool replicated; /* uses the Replicated engines */
	const struct cluster *replica_of; /* set when these are read-only replicas of that one */

	/* NULL leaves each to the CLICKHOUSE_ setting of the same meaning. */
	const char *user, *password, *database, *secure, *ca_certs, *verify;
};

/* The clusters of one storage set: one, or one for each slice. */
struct placement {
	const char *storage_set;
	const struct cluster **slices;
	size_t nslices;
	uint8_t slice_of[SLICE_PARTITIONS]; /* an index into slices */
};

struct clusters {
	const char *path; /* of the clusters file, or NULL */
	struct cluster *list;
	size_t count;
	struct placement *placements;
	size_t nplacements;
	const struct placement *others; /* for sets that the file does not name; may be NULL */
};

/* Read the file that SNUBA_CLUSTERS names; with none, describe the one default node. */
const struct clusters *clusters_load(struct arena *arena, struct error *err);

/*
 * Where a storage set is. A set "X_ro" that has no cluster of its own is where X is.
 * NULL, with err set, when the file gives it no cluster.
 */
const struct placement *clusters_place(const struct clusters *clusters, const char *storage_set,
				       struct error *err);

/* The same for a query that need not be consistent: the set's read-only replicas, if it has any. */
const struct placement *clusters_place_query(const struct clusters *clusters,
					     const char *storage_set, struct error *err);

static inline const struct cluster *placement_cluster(const struct placement *p, uint64_t org_id)
{
	return p->slices[p->slice_of[org_id % SLICE_PARTITIONS]];
}

/*
 * The name by which SQL reads or writes the table for a storage of that set:
 * the local name on a single node, and otherwise the _dist or _dist_ro name.
 * Every SELECT and INSERT takes its table's name from here.
 */
const char *clusters_table_name(const struct clusters *clusters, const struct table *table,
				const char *storage_set);

/* The same on a cluster that the caller has picked. */
const char *cluster_table_name(const struct cluster *cluster, const struct table *table);

#endif
