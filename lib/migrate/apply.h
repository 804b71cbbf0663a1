/* Sending one change to its node. */
#ifndef MIGRATE_APPLY_H
#define MIGRATE_APPLY_H

#include "migrate/migrate.h"

enum outcome {
	OUTCOME_DONE,
	OUTCOME_REFUSED, /* ClickHouse finds fault with the statement */
	OUTCOME_FAILED, /* the node cannot be used */
};

/* Returns when the change has taken effect, in the rows too.  Otherwise err says why not. */
enum outcome apply_change(const struct change *change, const struct migrate_options *options,
			  struct error *err);

#endif
