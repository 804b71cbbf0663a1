/*
 * How far a consumer has stored each partition of its topic, as a time.  It does no I/O.
 *
 * There are two kinds of evidence.  A record of the commit log gives the time of a batch that is
 * stored.  And if a partition's end offset was E at time t, then once the consumer's position has
 * reached E, all that had come by t is stored.  That proof needs no traffic, and a consumer that
 * is behind or dead cannot give it.  It counts only after the commit log has been quiet, since the
 * log's clock also knows of a backlog that lies before the topic.
 *
 * Times are Unix seconds, with 0 for unknown.  now_ms is a monotonic clock.
 */
#ifndef SUBSCRIBE_WATERMARK_H
#define SUBSCRIBE_WATERMARK_H

#include "base/error.h"
#include "subscribe/period.h"

enum { WATERMARK_MAX_PARTITIONS = 10000 };

struct partition_mark {
	/* From the commit log. */
	int64_t first, logged; /* the first record's time, and the latest time of any */
	int64_t offset, record_at; /* what the last record says, and its own offset */
	int64_t heard_ms;

	int64_t proven;
	int64_t goal, goal_time, goal_ms; /* an end offset that is not yet reached, or time 0 */
	int64_t waiting; /* messages, at the last survey */
};

/* Set the first two fields, and zero the rest. */
struct watermark {
	bool global; /* every partition waits for the slowest */
	int64_t quiet_ms; /* 0 if there is no commit log */

	struct partition_mark *parts;
	int count;
};

/* Make it know of at least this many partitions. */
int watermark_grow(struct watermark *w, int count, int64_t now_ms, struct error *err);
void watermark_release(struct watermark *w);

/* The record at record_at says that the partition is stored up to this offset and time. */
void watermark_record(struct watermark *w, int partition, int64_t record_at, int64_t offset,
		      int64_t time, int64_t now_ms);

/* The consumer had committed this offset, and after time had come the partition ended at end. */
void watermark_survey(struct watermark *w, int partition, int64_t committed, int64_t end,
		      int64_t time, int64_t now_ms);

/* The time before which the data of all partitions is stored; with none, INT64_MAX. */
int64_t watermark_least(const struct watermark *w);

/*
 * Fill in, for each partition, the time before which its data is stored.  An idle partition goes
 * only as far as all the others have, in case its projects' messages are among theirs.
 */
void watermark_read(const struct watermark *w, int64_t *times);

/* The earliest time that the commit log has shown, or 0. */
int64_t watermark_first(const struct watermark *w);

/* A partition in which messages have waited for this long, or -1. */
int watermark_stalled(const struct watermark *w, int64_t patience_ms, int64_t now_ms);

/*
 * Places in the commit log from which another scheduler could go on.  Upstream's needs to read one
 * record of each partition before the times that it is to cover.  All zero is an empty trail.
 */
struct trail {
	struct trail_mark {
		int64_t offset, time;
	} marks[256];
	size_t count;
};

/* Note the place that the watermark has reached. */
void trail_add(struct trail *trail, const struct watermark *w);

/* The latest offset from which all times from this one on are covered, or -1 for no new one. */
int64_t trail_take(struct trail *trail, int64_t time);

#endif
