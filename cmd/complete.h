/* What a half-typed word of a query could become. */
#ifndef CMD_COMPLETE_H
#define CMD_COMPLETE_H

#include "catalog/node.h"
#include "run/run.h"

struct completion {
	size_t typed; /* bytes before the cursor that a choice would replace */
	struct words choices; /* sorted */
	const char *common; /* the start that they all share; NULL if there are none */
};

/*
 * Entities and tables where one is due; otherwise keywords, and the columns or keys of those in the
 * text.  The runner must be open once the planner has found a table.
 */
struct completion complete(struct planner *planner, const struct runner *runner,
			   struct arena *arena, struct str text, size_t cursor);

#endif
