/* The Kafka topics that Sentry and the catalog's streams use, with upstream's settings. */
#ifndef MIGRATE_TOPICS_H
#define MIGRATE_TOPICS_H

#include "catalog/catalog.h"
#include "stream/kafka.h"

struct topic_list {
	struct new_topic *items;
	size_t count;
};

/* Each gets this many partitions and replicas, except that a commit log has one partition. */
int topics_wanted(struct arena *arena, struct catalog *catalog, int partitions, int replicas,
		  struct topic_list *topics, struct error *err);

#endif
