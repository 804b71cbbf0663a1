/* One run of a subscription, over the window that ends at one time. */
#ifndef SUBSCRIBE_EVALUATION_H
#define SUBSCRIBE_EVALUATION_H

#include <stdatomic.h>
#include <sys/queue.h>

#include "subscribe/subject.h"
#include "subscribe/subscription.h"

#define EVALUATION_REFERRER "subscriptions_executor"

enum { EVALUATION_TIMEOUT_MS = 25000, EVALUATION_MAX_BYTES = 8 << 20 };

enum verdict {
	VERDICT_DONE,
	VERDICT_REFUSED, /* this window will never have a result */
	VERDICT_HEAVY, /* it ran out of time or memory, although ClickHouse answers */
	VERDICT_FAILED, /* for another reason of its own, which may pass */
	VERDICT_OUTAGE, /* through no fault of its own */
	VERDICT_CANCELLED,
};

/* All zero is ready for evaluation_plan().  It can be used again and again. */
struct evaluation {
	struct arena arena;
	struct subscription sub; /* its text is in the arena */
	int64_t end;
	const struct plan *plan;

	enum verdict verdict;
	struct error err; /* unless it is done */
	struct buf result; /* {"data":[...],"meta":[...]} */
	struct str data; /* within the result */
	uint64_t rows;

	/* The groups in which the condition holds: a line for each, the JSON object of its keys. */
	struct buf holding;

	void *owner; /* the caller's */
	int64_t foreseen_ms; /* the pool's: when it had the flags of its project read */
	STAILQ_ENTRY(evaluation) link;
};

STAILQ_HEAD(evaluations, evaluation);

/*
 * Get ready to run; this copies the subscription, and uses the planner.  On failure, the verdict
 * and the error are set.  The error's span is in the query, if it lies there.
 */
int evaluation_plan(struct evaluation *e, const struct services *services,
		    const struct subject *subject, const struct subscription *sub, int64_t end);

/* Run it, on any thread, and set the verdict.  cancel may be NULL. */
void evaluation_run(struct evaluation *e, const struct runner *runner, atomic_bool *cancel);

void evaluation_release(struct evaluation *e);

#endif
