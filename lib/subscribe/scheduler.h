/*
 * Running subscriptions as they come due.
 *
 * A feed (feed.h) tells how far a storage's data is stored.  A lane (lane.h) holds an entity's
 * subscriptions, each with the next period that it owes (roster.h).  One thread tends them all,
 * has the pool run what is due, delivers the results, and only then records the progress.  So a
 * crash may repeat a period, but nothing skips one.
 */
#ifndef SUBSCRIBE_SCHEDULER_H
#define SUBSCRIBE_SCHEDULER_H

#include "stream/reader.h"
#include "subscribe/announce.h"

/* Everything is borrowed.  A text that is NULL leaves the choice to the catalog. */
struct scheduler_options {
	struct services services; /* without Kafka, it follows the clock */
	struct words entities; /* none stands for all that have subscriptions, now or later */
	bool once; /* run what is due now, and end */

	const char *brokers; /* as for kafka_open() */
	const char *group, *followed_group;
	const char *topic, *commit_log_topic, *result_topic;
	const char *commit_log_path; /* a file of envelopes to follow instead, or NULL */
	enum offset_reset reset;
	bool global, by_partition; /* at most one is set */

	const char *results_path; /* a file to write results to, even if there is a topic */
	enum announce_form form; /* of the lines that are written */
	bool every_result; /* a line for each period, and not only when the condition changes */

	int64_t delay; /* seconds; negative leaves it to the catalog */
	int64_t stale; /* skip the periods that were due this many seconds ago; 0 skips none */
	int64_t patience_ms; /* before silence is idleness, and a backlog is a stall */
	int64_t reload_ms; /* between readings of the subscriptions */
	int threads;

	const char *health_path; /* made anew each second, or NULL */
	struct reporter reporter;
	atomic_bool *stop; /* once it is set, deliver what is done, save, and end */
};

/*
 * Returns 0, or -1 and sets err.  Unless it runs once, it waits out all trouble that may pass.
 * When it has come to its end but not all has run, the reasons have been reported, and it fails
 * with ST_REJECTED.
 */
int scheduler_run(const struct scheduler_options *options, struct error *err);

#endif
