/* One entity's subscriptions in a scheduler: which are due, and what has come of them. */
#ifndef SUBSCRIBE_LANE_H
#define SUBSCRIBE_LANE_H

#include "subscribe/feed.h"
#include "subscribe/pool.h"
#include "subscribe/roster.h"

struct lane {
	const struct scheduler_options *options;
	struct subject subject;
	struct feed *feed; /* borrowed */
	struct writer *topic; /* for its results, or NULL */
	struct roster roster;
	struct state_lock *lock; /* if the feed has no group to keep others out */
	bool late; /* the feed was under way before it */
	bool incomplete; /* something has failed or stalled */

	struct schedule schedule;
	struct arena arena; /* of the schedule */
	struct rank share; /* for which the roster was loaded */
	bool led; /* likewise */
	size_t cursor; /* where the search for due periods goes on */
	bool news; /* since the last saving */
	int64_t saved_settled; /* the schedule's, once this process has led and saved it */
	int64_t reload_ms, sync_ms, saved_ms, heard_ms, retry_ms, paused_ms;
	int64_t skipped;
	struct buf stall;
	struct error outage_cause;
	struct trouble outage, bad_store, stalled, bad_records;
};

/* Fail if the entity has subscriptions that only upstream can run. */
int lane_check(const struct scheduler_options *options, const char *entity, struct error *err);

struct lane *lane_open(const struct subject *subject, struct feed *feed, struct error *err);
void lane_close(struct lane *lane);

/* Keep up with the feed and the store.  It fails only if the scheduler cannot go on. */
int lane_tend(struct lane *lane, struct error *err);

/* Submit due periods, one at a time of each subscription, and at most this many. */
int lane_dispatch(struct lane *lane, struct pool *pool, size_t most, struct error *err);

/* Save all now, as before the process ends or hands over. */
int lane_save(struct lane *lane, struct error *err);

#endif
