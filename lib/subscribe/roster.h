/* An entity's subscriptions, each with its progress: in memory, and in the state store. */
#ifndef SUBSCRIBE_ROSTER_H
#define SUBSCRIBE_ROSTER_H

#include "state/state.h"
#include "subscribe/progress.h"

/* What is looked at many times a second, and so is kept small. */
struct duty {
	struct cadence cadence;
	int64_t next; /* as in its progress; 0 until it has been given a start */
	int64_t retry_ms;
	uint32_t slot; /* decides which of several processes runs it */
	bool busy, failing, unsaved;
	const struct subscription *sub;
	char *progress; /* as it is stored, or NULL */
};

/* Set the first three fields, and zero the rest. */
struct roster {
	struct state *state;
	const char *entity;
	bool jitter;

	struct buf key;
	struct arena arena;
	struct duty *duties; /* in the order of their ids */
	size_t count;
	size_t faults; /* subscriptions that cannot run, and have no duty */
	const struct subscription *faulty; /* one of those */

	const char *schedule; /* as it was stored */
	struct words orphans; /* fields of subscriptions that are gone */
};

/* Read both anew.  Of a subscription's progress in memory and in the store, the further counts. */
int roster_load(struct roster *roster, const char *group, struct error *err);

/* NULL if it is gone. */
struct duty *roster_find(const struct roster *roster, const char *id);

int duty_set(struct duty *duty, const struct progress *progress, struct error *err);

/* Write what has changed.  With a schedule, write that too, and remove the orphans. */
int roster_save(struct roster *roster, const struct schedule *schedule, struct error *err);

void roster_release(struct roster *roster);

#endif
