/* The ClickHouse functions that queries may call, as the catalog lists them. */
#ifndef PLAN_FUNCTIONS_H
#define PLAN_FUNCTIONS_H

#include "base/map.h"
#include "base/suggest.h"
#include "catalog/catalog.h"

enum function_class {
	FUNCTION_UNKNOWN,
	FUNCTION_SCALAR,
	FUNCTION_AGGREGATE,
	FUNCTION_VOLATILE, /* yields another value each time */
	FUNCTION_CLASSES
};

struct functions {
	struct map names; /* to their class */
	struct map suffixes[FUNCTION_CLASSES];
};

/* Read the rules named "functions", and any whose name starts with "functions-". */
int functions_load(struct functions *functions, struct catalog *catalog, struct arena *arena,
		   struct error *err);

enum function_class function_class(const struct functions *functions, struct str name);

/* The allowed name that differs from this one in letter case at most, or else this one. */
struct str function_spelling(const struct functions *functions, struct arena *arena,
			     struct str name);

void functions_offer(const struct functions *functions, struct suggest *near);

#endif
