/*
 * When a subscription runs.  Its periods end at the multiples of its resolution.  A period is due
 * once the horizon, the time before which all data is stored, has passed its end plus the
 * subscription's jitter.  Times are Unix seconds, and 0 stands for one that is not known.
 */
#ifndef SUBSCRIBE_PERIOD_H
#define SUBSCRIBE_PERIOD_H

#include "subscribe/subscription.h"

/* One for each partition of a topic, or one for all, or none while nothing is known. */
struct horizons {
	int64_t *items;
	size_t count;
};

struct cadence {
	int64_t resolution, jitter;
	int partition; /* that of its id, or -1 if its rows may be in any */
	uint32_t hash; /* of its project */
};

/* Jitter spreads the subscriptions of one minute over that minute, as upstream does. */
struct cadence cadence_of(const struct subscription *sub, bool jitter);

/* The end of the first period that is not yet due at this horizon. */
int64_t period_after(const struct cadence *cadence, int64_t horizon);

static inline bool period_is_due(const struct cadence *cadence, int64_t end, int64_t horizon)
{
	return end + cadence->jitter < horizon;
}

/*
 * The horizon that a subscription goes by.  Once a topic has grown, a project's messages come
 * through another partition than the one in its subscriptions' ids, so both count.
 */
int64_t horizon_for(const struct cadence *cadence, struct horizons horizons);

int64_t horizons_least(struct horizons horizons);

static inline int64_t earlier(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static inline int64_t later(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

#endif
