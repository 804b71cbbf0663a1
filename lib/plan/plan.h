/*
 * The planner: from a parsed request to a plan, and from a plan to SQL.  It does no I/O.
 *
 * A plan is a query tree that reads storages.  It is not yet SQL, since only the moment when it
 * runs can tell where its tables are and which of their rows have been replaced.
 */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "base/buf.h"
#include "catalog/cluster.h"
#include "catalog/storage.h"
#include "query/request.h"

/* The catalog's entities, with their rules compiled.  The catalog must outlive it. */
struct planner;

/* Entities are loaded as queries name them, so one thread only may plan, until planner_load(). */
struct planner *planner_new(struct catalog *catalog, struct error *err);
void planner_free(struct planner *planner);

/* Load and check every dataset, entity and storage.  Then any number of threads may plan. */
int planner_load(struct planner *planner, struct error *err);

/* All zero, or a NULL pointer, gives the usual plan. */
struct plan_options {
	unsigned without; /* bit i leaves out plan_optimizers[i] */
	struct buf *explain; /* gets the query, and then the clauses that each pass changes */
};

/* The passes that change no answer, ending in NULL. */
extern const char *const plan_optimizers[];

struct plan {
	struct request request; /* as it came; its query is untouched */
	struct planner *planner; /* that made or read it */

	/*
	 * Each FROM_TABLE names a storage.  Column i of the SQL's result is query->select[i].name
	 * to the caller; two columns may share a name.
	 */
	struct query *query;
	bool totals; /* the result has a row of totals */

	const char *dataset, *entity; /* of the first source; empty for STORAGE() */
	const struct storage **storages; /* what it reads: at least one */
	size_t nstorages;
	const char *storage_set; /* decides the cluster */
	bool builtin; /* it reads only what Sentry's routes may: nothing of the user's own */

	/* What the conditions confine it to.  An empty list means any. */
	struct ids projects, orgs; /* ascending */
	int64_t since, until; /* since <= time < until; INT64_MIN and INT64_MAX if open */

	/* If not NULL, plan_sql() wants the flags of this name ("errors") for the projects. */
	const char *replacements;
};

/*
 * Check and plan a parsed request.  The plan lives in arena, and borrows from req's arena.
 *
 * A refusal is ST_REJECTED, with a span in req->source.  Its kind is "invalid_query", "dataset"
 * for an unknown dataset, or "clickhouse", with a code, where Sentry expects ClickHouse itself to
 * refuse, as for an unknown function.  A faulty catalog is ST_USAGE.
 */
struct plan *plan_request(struct planner *planner, struct arena *arena, const struct request *req,
			  const struct plan_options *options, struct error *err);

/* What the replacer has noted for a plan's projects. */
struct replaced {
	bool final; /* also when the flags cannot be read, or the plan has no projects */
	struct ids groups; /* to leave out, with or without FINAL; in any order */
};

struct sql_options {
	const struct clusters *clusters; /* chooses local or _dist tables; NULL for local ones */
	const struct replaced *replaced; /* NULL if nothing was */
	bool final; /* use FINAL on every table that has it, whatever the flags */
};

/*
 * Append the plan's SELECT, with its SETTINGS if any, and no FORMAT.  The plan does not change;
 * arena serves as scratch.  Return 1 if it uses FINAL, 0 if not, or -1 and set err.
 */
int plan_sql(struct arena *arena, const struct plan *plan, const struct sql_options *options,
	     struct buf *out, struct error *err);

/* Append the plan record, with no newline; see snuba-records(5). */
void plan_write(struct buf *out, const struct plan *plan);

/* Read a plan record, and check it against the catalog.  The plan borrows from json. */
struct plan *plan_read(struct planner *planner, struct arena *arena, struct str json,
		       struct error *err);

#endif
