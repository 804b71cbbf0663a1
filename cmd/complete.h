/* What a half-typed word of a query could become. */
#ifndef CMD_COMPLETE_H
#define CMD_COMPLETE_H

#include "catalog/node.h"
#include "plan/plan.h"

struct completion {
	size_t typed; /* bytes before the cursor that a choice would replace */
	struct words choices; /* sorted */
	const char *common; /* the start that they all share; NULL if there are none */
};

/* Entities where one is due; otherwise keywords, and the columns of the entities in the text. */
struct completion complete(struct planner *planner, struct arena *arena, struct str text,
			   size_t cursor);

#endif
