/* Checking flags against the rows that they are about. */
#ifndef REPLACE_REVIEW_H
#define REPLACE_REVIEW_H

#include "catalog/table.h"
#include "state/flags.h"

/* Where the rows are, and how to ask. */
struct reviewer {
	const struct table *table;
	struct ch_list shards;
	bool (*cancelled)(void *arg); /* as in struct ch_request */
	void *arg;
};

/* Append those flags of this kind whose group has rows that are not deleted, in their order. */
int review_find_alive(const struct reviewer *reviewer, struct flags flags, enum flag_kind kind,
		      struct arena *arena, struct flags *alive, struct error *err);

/*
 * Leaving a stale group out is wrong if it has live rows: ones that came after the replacement's
 * time, or were moved there later.  Exchange such flags for FINAL, and likewise all of a project's
 * stale groups once they are too many.  Returns 1 if a flag changed, 0 if none did, or -1.
 */
int review_flags(const struct reviewer *reviewer, struct state *state, const char *name,
		 struct ids projects, struct error *err);

/* Append a copy of a flag.  Failure marks the arena. */
void flags_push(struct flags *flags, struct arena *arena, struct flag flag);

#endif
