/*
 * Migrations by comparison: read what each node has, and apply the difference from the catalog.
 * Every statement may safely run twice, and a run trusts nothing but what it finds.  So a run that
 * was cut short is mended by another, and going back to an earlier catalog is the same operation.
 */
#ifndef MIGRATE_MIGRATE_H
#define MIGRATE_MIGRATE_H

#include "catalog/catalog.h"
#include "catalog/cluster.h"
#include "clickhouse/clickhouse.h"

/*
 * Changes are made in this order, each phase on every node before the next.  But one node goes all
 * the way from PHASE_PAUSE to PHASE_RESUME before another starts.
 */
enum change_phase {
	PHASE_DATABASE,
	PHASE_FIRST_STEPS,
	PHASE_TABLES,
	PHASE_PAUSE,
	PHASE_VIEWS,
	PHASE_RESUME,
	PHASE_DROPS,
	PHASE_DISTRIBUTED,
	PHASE_LAST_STEPS,
	PHASE_UPSTREAM_LOG,
	PHASES
};

enum change_risk {
	RISK_NONE,
	RISK_DESTROYS, /* made only with allow_drop */
	RISK_LEFTOVER, /* likewise, but it is no drift: nothing needs it to be made */
	RISK_BLOCKED, /* no statement can make it; a person has to act */
	RISK_REMARK, /* no change at all, but worth knowing */
	RISK_INCIDENTAL, /* it mends nothing, and is made only for the sake of others */
};

/* A node as a member of one cluster. */
struct site {
	const struct cluster *cluster;
	const struct cluster_node *node;
	const char *name, *database;
	const char *version; /* of its ClickHouse */
	size_t nobjects; /* the tables and views that belong on it */
	struct ch *ch; /* NULL when planning offline */
};

/* Inserts into a table are turned away while the views that read it are changed. */
struct pause {
	const char
		*undo; /* SQL, a statement a line, that restores the views and ends it; or NULL */
};

enum { CHANGE_MAX_STATEMENTS = 4 };

struct change {
	const struct site *site;
	const struct table *table; /* the one in the catalog that it serves, or NULL */
	enum change_phase phase;
	enum change_risk risk;
	const char *object; /* the table or view, as ClickHouse names it */
	const char *what; /* the difference, in words */
	const char *sql[CHANGE_MAX_STATEMENTS + 1]; /* ends in NULL */
	const char *step; /* the name under which it is recorded when done, or NULL */
	const struct pause *pause; /* with PHASE_PAUSE and PHASE_RESUME */
	bool replicates; /* made on one replica, it reaches the others by itself */
};

struct migration {
	struct site *sites;
	size_t nsites;
	struct change *changes; /* in the order in which to make them */
	size_t nchanges;
};

/* Whether the node falls short of the catalog for as long as this change is not made. */
static inline bool change_is_drift(const struct change *change)
{
	return change->risk == RISK_NONE || change->risk == RISK_DESTROYS ||
	       change->risk == RISK_BLOCKED;
}

/* "HOST:PORT" as in the clusters file, or else what messages call it; ch is NULL when offline. */
const char *site_name(struct arena *arena, const struct cluster_node *node, const struct ch *ch);

/* How many of its changes are drift. */
size_t migration_drift(const struct migration *migration);

/* Compare every node with the catalog.  This writes nothing.  The result lives in the arena. */
const struct migration *migrate_plan(struct arena *arena, struct catalog *catalog,
				     struct clickhouse *db, struct error *err);

/* The same for empty nodes that run this version of ClickHouse (NULL for the engine's). */
const struct migration *migrate_plan_offline(struct arena *arena, struct catalog *catalog,
					     const char *version, struct error *err);

struct migrate_options {
	bool allow_drop;
	int64_t wait_ms; /* for another run to end */

	/* Each may be NULL.  The first gets every change made; failure is set if it was refused. */
	void (*applied)(void *arg, const struct change *change, const struct error *failure);
	void (*notice)(void *arg, const char *line);
	void *arg;
};

/*
 * Make every change that is allowed, then look again, and return the differences that remain.
 * A statement that ClickHouse refuses holds back its own table only.  Any other failure ends the
 * run, and returns NULL.
 */
const struct migration *migrate_up(struct arena *arena, struct catalog *catalog,
				   struct clickhouse *db, const struct migrate_options *options,
				   struct error *err);

/*
 * Call this when an insert has failed.  If that may be for the pause of a run that has died, put
 * that run's views back as they were and end the pause, so that the next try succeeds.
 */
void migrate_rescue(struct clickhouse *db, const struct error *failure);

/* Make what is missing of some tables that the catalog does not list, all of one storage set. */
int migrate_create(struct catalog *catalog, struct clickhouse *db, struct tables tables,
		   struct error *err);

/*
 * On the embedded engine, do migrate_up() unless that was done for this very catalog, which takes
 * one small file to know.  What it cannot do is told to options->notice.  On a server, do nothing.
 */
int migrate_ensure(struct catalog *catalog, struct clickhouse *db,
		   const struct migrate_options *options, struct error *err);

#endif
