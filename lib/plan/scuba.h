/*
 * Planning on Scuba tables.  A plan names their keys as the query does.  What types those have is
 * known only when it runs, and plan_settle() then makes ClickHouse's expressions of them.
 */
#ifndef PLAN_SCUBA_H
#define PLAN_SCUBA_H

#include "catalog/scuba.h"
#include "plan/plan.h"

/* Gives the names of the tables that exist.  It is asked only about a name that no entity has. */
typedef int table_lister(void *arg, struct arena *arena, struct words *names, struct error *err);

/* Until this is called, a planner knows no tables. */
void planner_offer_tables(struct planner *planner, table_lister *list, void *arg);

int planner_tables(struct planner *planner, struct arena *arena, struct words *names,
		   struct error *err);

/*
 * Returns 1 and sets *table (in arena) if the name is a Scuba table's, and 0 if it is an entity's.
 * If it is neither, the error has a "did you mean" from both.
 */
int planner_find_table(struct planner *planner, struct arena *arena, struct str name,
		       const struct scuba **table, struct error *err);

/* The table that a plan reads, or NULL. */
static inline const struct scuba *plan_table(const struct plan *plan)
{
	return plan->storages[0]->scuba;
}

/*
 * A copy of such a plan that is ready for plan_sql().  A key that the table has never had is
 * refused as plan_request() would.  If keys is NULL, each is taken to hold numbers and strings.
 */
const struct plan *plan_settle(struct arena *arena, const struct plan *plan,
			       const struct scuba_keys *keys, struct error *err);

/* A name that stands for the row's time, whatever keys there are. */
#define SCUBA_ROW_TIME "row_time()"

#endif
