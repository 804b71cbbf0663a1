/*
 * Getting a parcel to where it goes.  The order is fixed: rejects, rows, replacements, commit log.
 * Each step may be repeated, and an attempt starts at the step where the last one stopped.
 */
#ifndef CONSUME_DELIVERY_H
#define CONSUME_DELIVERY_H

#include "consume/consume.h"
#include "consume/parcel.h"
#include "replace/replace.h"
#include "stream/writer.h"

enum outcome {
	OUTCOME_DELIVERED,
	OUTCOME_AGAIN, /* it has been mended: try again at once */
	OUTCOME_LATER, /* trouble that may pass, as err says */
	OUTCOME_NEEDS_MESSAGES, /* its rows were refused: build it again, keeping its messages */
	OUTCOME_FAILED,
};

/* A failure that was not ClickHouse's word, such as a lack of memory, will not pass. */
static inline enum outcome after_failure(const struct ch_reply *reply)
{
	return reply->failure == CH_OK ? OUTCOME_FAILED : OUTCOME_LATER;
}

/* The means of delivery, for one thread. */
struct delivery {
	const struct consume_options *options;
	const struct consume_task *task;
	size_t spare_bytes; /* that a buffer may keep between parcels */

	/* Each may be NULL. */
	struct writer *rejects, *dead_letters, *replacements, *commit_log, *outcomes;
	struct replacer *replacer;
	struct buf journal; /* the replacer's name for what it has applied */

	struct buf body, encoded;
	struct trouble dead_letter_trouble, tend_trouble;
	int64_t minute_ms; /* since when rejects have been counted */
	size_t reported;
};

int delivery_init(struct delivery *delivery, const struct consume_options *options,
		  const struct consume_task *task, size_t spare_bytes, struct error *err);
void delivery_release(struct delivery *delivery);

/* One attempt. */
enum outcome deliver(struct delivery *delivery, struct parcel *parcel, struct error *err);

/* After the last parcel: wait until every query shows the replacements that were applied. */
int delivery_finish(struct delivery *delivery, struct error *err);

/* What a parcel must hold for this delivery. */
struct parcel_rules delivery_rules(const struct delivery *delivery, const struct route *route);

#endif
