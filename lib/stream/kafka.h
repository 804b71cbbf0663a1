/*
 * A Kafka cluster, as upstream's settings describe it: DEFAULT_BROKERS and KAFKA_*.
 * SNUBA_KAFKA_OPTIONS adds librdkafka properties, as "name=value name=value".
 * Read with reader.h and write with writer.h.  Any thread may use it, except to close it.
 */
#ifndef STREAM_KAFKA_H
#define STREAM_KAFKA_H

#include "base/error.h"
#include "stream/report.h"

struct kafka;

/* Contacts nothing yet.  brokers, "host:port,host:port", is NULL for DEFAULT_BROKERS. */
struct kafka *kafka_open(const char *brokers, struct reporter reporter, struct error *err);

/* Close its readers and writers first.  NULL is allowed. */
void kafka_close(struct kafka *kafka);

/* How many partitions the topic has: 0 if it does not exist, or -1.  Never creates it. */
int kafka_partitions(struct kafka *kafka, const char *topic, struct error *err);

struct topic_setting {
	const char *name, *value;
};

struct new_topic {
	const char *name;
	int partitions, replicas;
	const struct topic_setting *settings;
	size_t nsettings;
};

/* Returns 1 if the topic was created, 0 if it exists already, or -1. */
int kafka_create_topic(struct kafka *kafka, const struct new_topic *topic, struct error *err);

#endif
