/* The passes from which a storage's `passes:` picks; see snuba-catalog(5). */
#ifndef PLAN_PASSES_H
#define PLAN_PASSES_H

#include "plan/planning.h"

/* One run of a pass, over a query that reads the store. */
struct job {
	struct planning *p;
	struct arena *arena;
	struct query *q;
	const struct store *store;
	const struct step *step;
};

typedef int pass_fn(struct job *job);

struct pass {
	const char *name;
	pass_fn *run;
	size_t least_columns; /* 0 if it takes rules instead */
	bool optimizer;
};

/* Compile the storage's list into store->steps.  A fault gives the file and line. */
int passes_load(struct planner *planner, struct store *store, struct error *err);

/* Make q read the store: run its passes, and add what all its queries need. */
int read_store(struct planning *p, struct query *q, const struct store *store);

/* The place of e among the step's columns, or -1 if it is not one of them. */
int step_column(const struct step *step, const struct expr *e);

pass_fn pass_uuid, pass_hex; /* ids.c */
pass_fn pass_hash_map, pass_spread, lower_subscripts; /* maps.c */
pass_fn pass_zip; /* zip.c */
pass_fn pass_having_filter, pass_prewhere; /* filters.c */

/* How many columns, MAP_0 and on, a map is spread over. */
size_t count_buckets(struct arena *arena, const struct store *store, struct str map);

/* The element of values at the place of key in keys. */
struct expr *value_at_key(struct arena *arena, struct expr *keys, struct expr *values,
			  struct expr *key);

#endif
