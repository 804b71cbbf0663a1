/*
 * Replacement flags.  A replacement adds new versions of rows, and the old ones stay until
 * ClickHouse merges them away.  Until then a project's flags tell queries how to avoid them.
 * A flag never expires: snuba-trim clears it once it has nothing left to hide.
 *
 * name says whose flags are meant ("errors").
 */
#ifndef STATE_FLAGS_H
#define STATE_FLAGS_H

#include "plan/plan.h"
#include "state/state.h"

/* How long flags_for_query() may go on giving the old answer after a change. */
#define FLAGS_CACHE_MS 250

/* With more stale groups than this, FINAL is used instead. */
#define FLAGS_MAX_STALE 512

/*
 * What a query on these projects (none means any) must do; the groups are put in arena.  If the
 * flags cannot be read, the answer is FINAL.  So this fails only for want of memory, or if the
 * installation keeps its state elsewhere.
 */
int flags_for_query(struct state *state, const char *name, struct ids projects, struct arena *arena,
		    struct replaced *replaced, struct error *err);

enum flag_kind {
	FLAG_FINAL, /* any row may have an old version */
	FLAG_STALE, /* all of a group's rows are old or deleted: leaving it out is as good as FINAL
		     */
	FLAG_HIDDEN, /* a group must not be seen, with FINAL or without */
	FLAG_KINDS
};

struct flag {
	uint64_t project, group; /* the group is 0 with FLAG_FINAL */
	enum flag_kind kind;
	const char *cause; /* when setting: the type of the replacement, for upstream's metrics */
	uint64_t stamp; /* when read: microseconds since 1970, by the store's clock */
};

struct flags {
	struct flag *items;
	size_t count;
};

/* The flags of these projects (none means all) as they are now, sorted by project. */
int flags_read(struct state *state, const char *name, struct ids projects, struct arena *arena,
	       struct flags *flags, struct error *err);

int flags_set(struct state *state, const char *name, struct flags flags, struct error *err);

/* Clear flags that flags_read() gave, except those that have been set again since. */
int flags_clear(struct state *state, const char *name, struct flags flags, struct error *err);

#endif
