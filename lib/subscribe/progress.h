/*
 * What a scheduler remembers, in the state store; see snuba-records(5).  Each entity and consumer
 * group has a key, with a field for each subscription and one for the schedule as a whole.
 */
#ifndef SUBSCRIBE_PROGRESS_H
#define SUBSCRIBE_PROGRESS_H

#include "subscribe/period.h"

#define PROGRESS_KEY "snuba-c:progress:" /* then "ENTITY:GROUP" */
#define SCHEDULE_FIELD "schedule"

struct progress {
	int64_t next; /* the end of the first period that is still to run */

	/* Of the last result; last is 0 if there has been none. */
	int64_t last, ran_at, rows;
	struct str data; /* as JSON, or empty if it was long */
	struct str holding; /* as in struct evaluation */

	struct str failure; /* of the last attempt, or empty */
	int64_t attempts; /* failed ones, at the next period */
};

struct schedule {
	int64_t seen_at; /* when a scheduler wrote this */
	int64_t delay;
	bool jitter;
	struct horizons horizons;
	struct str stall; /* why the horizons stand still, or empty */

	int64_t floor; /* what was due at this horizon is another scheduler's business */
	int64_t settled; /* all that was due at this horizon has run; new ones start here */
};

void progress_write(struct buf *out, const struct progress *progress);
void schedule_write(struct buf *out, const struct schedule *schedule);

/* NULL reads as all zero.  The result borrows from text and arena. */
int progress_read(struct arena *arena, const char *text, struct progress *progress,
		  struct error *err);
int schedule_read(struct arena *arena, const char *text, struct schedule *schedule,
		  struct error *err);

#endif
