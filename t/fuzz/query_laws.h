/* What must hold for any query, from its tree to its SQL. */
#ifndef T_FUZZ_QUERY_LAWS_H
#define T_FUZZ_QUERY_LAWS_H

#include "fuzz.h"
#include "plan/plan.h"

/* It has the built-in catalog, and the Scuba table "t". */
extern struct planner *planner;
void open_planner(void);

/* What --since, --project and --org might give, so that a query need not. */
struct scope usual_scope(void);

/* The text comes apart into items, and each search for an end moves on. */
void try_split(struct str text, enum language language);

/* A parsed request survives its record.  It is refused at a place, or its plan passes try_plan().
 */
void try_request(const struct request *req);

/* A plan makes one statement, and the same one after a trip through its record. */
void try_plan(const struct plan *plan);

#endif
