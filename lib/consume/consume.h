/*
 * Messages from files or Kafka into ClickHouse, exactly once.
 *
 * Each task runs as a job, on a thread of its own (job.h).  The job gathers each partition's
 * messages into a parcel (parcel.h), commits the parcel's intent (intent.h), and hands it to a
 * courier thread (courier.h), which delivers it (delivery.h) while the next one is built.
 */
#ifndef CONSUME_CONSUME_H
#define CONSUME_CONSUME_H

#include "catalog/storage.h"
#include "clickhouse/clickhouse.h"
#include "consume/books.h"
#include "state/state.h"
#include "stream/kafka.h"
#include "stream/reader.h"

/* One input, and what becomes of it. */
struct consume_task {
	const struct storage *storage; /* NULL for envelopes that each name their own */
	bool sums_outcomes; /* make accepted outcomes of its items, instead of rows */

	/* All NULL for files. */
	struct topic_options source;
	const char *commit_log_topic, *replacement_topic, *dead_letter_topic, *outcomes_topic;
};

enum consume_output { OUTPUT_CLICKHOUSE, OUTPUT_BATCHES, OUTPUT_ROWS, OUTPUT_OUTCOMES };

/* Everything is borrowed, and must outlive the consumer. */
struct consume_options {
	struct catalog *catalog;
	const struct consume_task *tasks;
	size_t ntasks;

	enum consume_output output;
	struct clickhouse *db; /* for OUTPUT_CLICKHOUSE, as is state */
	struct state *state;
	int (*emit)(struct str bytes, struct error *err); /* for the others; from any thread */
	const char *rejects_path, *replacements_path; /* files to use instead, or NULL */

	/* The source: Kafka, or else files. */
	struct kafka *kafka;
	struct kafka *commit_log_kafka, *replacement_kafka, *outcomes_kafka; /* NULL for that one */
	struct file_options files; /* its form need only tell envelopes from the rest */
	const char *resume; /* the name under which positions in files are kept, or NULL */

	/* A batch is sent when it reaches any of these; 0 takes the default. */
	size_t batch_messages, batch_bytes;
	int64_t batch_ms;
	_Atomic int64_t min_batch_ms; /* raises batch_ms; it may change while the consumer runs */
	int concurrency; /* inserts at a time for each topic; 0 takes the default */

	int64_t patience_ms; /* fail once trouble has lasted this long; 0 waits for ever */
	int64_t watchdog_ms; /* fail once a thread has hung for this long; 0 never does */
	const char *health_path; /* made anew each second while every job is at work, or NULL */
	struct reporter reporter;
};

struct consumer;

struct consumer *consumer_start(const struct consume_options *options, struct error *err);

/*
 * Watch over the jobs for a moment, a second at most.  Returns 1 while any runs, 0 once all have
 * ended well, and -1 once all have ended after a failure: when one fails, the others are stopped.
 */
int consumer_watch(struct consumer *consumer, struct error *err);

/* Have the jobs store what they have read, commit, and end.  A signal handler may call this. */
void consumer_stop(struct consumer *consumer);

/* All that has been dealt with and committed so far. */
struct books consumer_books(struct consumer *consumer);

/*
 * Free, once consumer_watch() has returned 0 or -1.  False if a thread is stuck: then nothing that
 * the consumer borrows may be freed either, and the process should end.
 */
bool consumer_close(struct consumer *consumer);

#endif
