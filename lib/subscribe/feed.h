/*
 * How far one storage's data is stored, and which share of the work is this process's.
 *
 * It goes by the commit log and the followed group's offsets, or by either alone, or by the clock.
 * Processes that follow a commit log in Kafka form a consumer group on it.  The member that gets
 * the log's one partition leads: it alone has horizons, and tells the others through the state
 * store.  So nothing runs while upstream's scheduler has that partition.
 */
#ifndef SUBSCRIBE_FEED_H
#define SUBSCRIBE_FEED_H

#include "subscribe/intake.h"
#include "subscribe/scheduler.h"

struct feed {
	/* Fixed. */
	const struct scheduler_options *options;
	struct subject subject; /* of the first entity that it serves */
	const char *group; /* under which progress is kept */
	bool has_log, has_group;
	int64_t delay;

	/* What feed_poll() has found. */
	struct rank share;
	bool leads;
	bool ended; /* the horizons are final */
	struct horizons horizons;
	struct buf stall; /* why they stand still, or empty */
	int64_t origin; /* the horizon from which the log has been read; 0 until that is known */
	bool resumed; /* one of our schedulers left off there, so no other has run since */

	/* Its own. */
	struct kafka *kafka;
	struct reader *log;
	struct file_options file;
	struct watch *watch;
	char name[320]; /* of this member */
	size_t kin_len;
	struct intake intake; /* it has at least one topic, if only in name */
	struct trail trail;
	struct arena scratch;
	bool caught_up, revoked;
	int64_t started_at, surveyed_at, committed;
	int64_t survey_ms, share_ms, share_step_ms, moved_ms;
	struct error survey_failure;
	struct trouble bad_records, bad_group;
};

struct feed *feed_open(const struct scheduler_options *options, const struct subject *subject,
		       struct error *err);

/* NULL is allowed. */
void feed_close(struct feed *feed);

/*
 * Catch up, without waiting for news.  Returns 0, or -1, or 1 if the group is sharing the work
 * anew: then finish and save it before the next call.
 */
int feed_poll(struct feed *feed, struct error *err);

/* All that was due at this horizon has run, and that is saved.  Move the group's offset to suit. */
void feed_settle(struct feed *feed, int64_t horizon);

#endif
