/* What the catalog says of the subscriptions on one entity: their rules, and what they follow. */
#ifndef SUBSCRIBE_SUBJECT_H
#define SUBSCRIBE_SUBJECT_H

#include "catalog/stream.h"
#include "run/run.h"
#include "stream/kafka.h"

/* What subscriptions are made and run with.  All is borrowed. */
struct services {
	struct catalog *catalog;
	struct planner *planner;
	struct runner runner;
	struct kafka *kafka; /* NULL if there is no Kafka */
};

enum grouping { BY_ANY, BY_NONE, BY_CONFINED };

/* Its strings last as long as the planner, but a Scuba table's name is borrowed from the caller. */
struct subject {
	const char *entity;
	const char *time_column; /* NULL if a query reads all rows, whatever its window */

	/* See etc/catalog/rules/subscriptions.yaml. */
	bool sentrys;
	int64_t max_selected; /* 0 for no limit */
	enum grouping by;
	bool organization;

	/* The stream that brings its rows.  Each text may be NULL. */
	const char *storage, *topic, *group, *commit_log_topic, *result_topic;
	const struct stream_input *inputs; /* topic and group are those of the first */
	size_t ninputs;
	bool global; /* every partition waits for the slowest */
	bool by_received; /* the commit log's clock is received_p99, and not orig_message_ts */
	int64_t delay; /* seconds that a period waits for late messages; negative if not given */
};

int subject_load(const struct services *services, const char *entity, struct subject *subject,
		 struct error *err);

#endif
