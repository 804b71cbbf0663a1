/* How far a consumer group has read a topic, as seen from outside the group. */
#ifndef STREAM_LAG_H
#define STREAM_LAG_H

#include "base/arena.h"
#include "stream/kafka.h"

/* Offsets in one partition. */
struct lag {
	int64_t committed; /* negative if the group has none */
	int64_t oldest, end;
	int64_t recent; /* of the first message from since_ms on, or else the end */
};

/*
 * Returns the number of partitions, 0 if there is no such topic, or -1.  Their offsets are put in
 * arena.  It joins nothing and commits nothing.
 */
int kafka_lag(struct kafka *kafka, const char *topic, const char *group, int64_t since_ms,
	      struct arena *arena, struct lag **lags, struct error *err);

#endif
