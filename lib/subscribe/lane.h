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
	bool late; /* the feed was under way before it */
	bool first_ever; /* no scheduler had run the entity under this group */

	/* As last read from the store. */
	struct state_lock *lock; /* if the feed has no group to keep others out */
	struct roster roster;
	struct schedule schedule;
	struct arena arena; /* of the schedule */
	struct rank share; /* the feed's at that time */
	bool led; /* likewise */
	int64_t reload_ms, sync_ms, retry_ms; /* when to turn to the store next */
	int64_t heard_ms; /* when the leader last wrote to it */

	/* As last written to it. */
	int64_t saved_ms;
	int64_t saved_settled; /* the schedule's; 0 until this process has led and saved it */
	bool news; /* there is more to write */

	size_t cursor; /* where the search for due periods goes on */
	int64_t paused_ms; /* until when an outage holds that search */
	int64_t skipped; /* stale periods that are yet to be reported */
	bool incomplete; /* something has failed or stalled */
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
