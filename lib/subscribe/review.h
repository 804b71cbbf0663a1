/* How subscriptions are doing, from what their scheduler has stored. */
#ifndef SUBSCRIBE_REVIEW_H
#define SUBSCRIBE_REVIEW_H

#include "catalog/node.h"
#include "state/state.h"
#include "subscribe/progress.h"

/* Those from REVIEW_NEVER_RUN on call for attention. */
enum review_state {
	REVIEW_OK,
	REVIEW_FIRING,
	REVIEW_NEVER_RUN,
	REVIEW_OVERDUE,
	REVIEW_FAILING,
};

extern const char *const review_states[];

struct review {
	const struct subscription *sub;
	enum review_state state;
	struct progress progress;

	const char *group; /* of its scheduler, or NULL if none has ever run the entity */
	const struct schedule *schedule;
	int64_t due; /* when its next period can run at the earliest, or 0 */
};

struct reviews {
	struct review *items;
	size_t count;
};

struct review_options {
	const char *group; /* NULL for that of the scheduler which was seen last */
	int64_t grace; /* seconds that a period may be late */
};

/* Append a review of each of these subscriptions of one entity.  All lives in arena. */
int review_add(struct state *state, const struct review_options *options,
	       const struct subscription *subs, size_t count, struct arena *arena,
	       struct reviews *reviews, struct error *err);

/* Append lines that say what it is, when it last ran, with what result, and what it waits for. */
void review_explain(struct buf *out, const struct review *review);

#endif
