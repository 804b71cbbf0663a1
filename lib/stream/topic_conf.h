/* How librdkafka is set up to consume.  For lib/stream only. */
#ifndef STREAM_TOPIC_CONF_H
#define STREAM_TOPIC_CONF_H

#include "stream/client.h"
#include "stream/reader.h"

/*
 * Before version 2.2, a broker's thread that finds the queue full sleeps for a whole second, which
 * would limit us to one queue of messages a second.  So we wake it as the queue drains.
 */
struct prefetch {
	bool must_wake;
	int64_t bytes, messages; /* the queue's limits */
	int64_t taken_bytes, taken_messages; /* since the last waking */
};

/* A consumer that never commits or resets an offset by itself, and reports rebalances as events. */
rd_kafka_t *topic_consumer_new(struct kafka *kafka, const struct topic_options *options,
			       struct prefetch *prefetch, struct error *err);

void prefetch_wake(struct prefetch *prefetch, rd_kafka_t *handle);

static inline void prefetch_taken(struct prefetch *prefetch, rd_kafka_t *handle, size_t bytes)
{
	prefetch->taken_bytes += (int64_t)bytes;
	if (++prefetch->taken_messages * 4 >= prefetch->messages ||
	    prefetch->taken_bytes * 4 >= prefetch->bytes)
		prefetch_wake(prefetch, handle);
}

#endif
