/* Feeding a replacer from files, a pipe or Kafka. */
#ifndef REPLACE_FOLLOW_H
#define REPLACE_FOLLOW_H

#include <signal.h>

#include "replace/replace.h"
#include "stream/reader.h"

/* How long a run that has an end waits out trouble. */
#define FOLLOW_PATIENCE_MS 300000

struct follow_options {
	struct catalog *catalog;
	struct clickhouse *db;
	struct state *state;
	const struct storage *storage;
	struct reader *reader;

	/*
	 * Set for Kafka.  Then repeats are skipped, an offset is committed once all before it is
	 * applied or quarantined, and an outage is reported and waited out.  With files, only
	 * what ClickHouse itself gives as passing is, such as the pause of a migration.
	 */
	const struct topic_options *topic;
	const char *health_path; /* made again each second; may be NULL */
	const volatile sig_atomic_t *stop; /* once it is set, finish what was read; may be NULL */

	/* If set, nothing is written: this gets, and empties, the text of replacer_explain(). */
	int (*explain)(struct buf *text, struct error *err);

	struct reporter reporter; /* gets a line for each rejected message */
};

struct follow_counts {
	uint64_t read, rejected;
};

int replace_follow(const struct follow_options *options, struct follow_counts *counts,
		   struct error *err);

#endif
