/* Consumer groups as seen from outside.  A watch changes nothing, and belongs to one thread. */
#ifndef STREAM_WATCH_H
#define STREAM_WATCH_H

#include "base/arena.h"
#include "stream/kafka.h"

struct watch;

/* Watch this group's offsets.  kafka must outlive the watch. */
struct watch *watch_open(struct kafka *kafka, const char *group, struct error *err);

/* NULL is allowed. */
void watch_close(struct watch *watch);

struct partition_offsets {
	int64_t committed; /* if the group has no offset, that of the oldest message */
	int64_t end; /* read after committed was */
};

/* List the topic's partitions in arena, and return their number: 0 if it does not exist, or -1. */
int watch_offsets(struct watch *watch, const char *topic, struct arena *arena,
		  struct partition_offsets **list, struct error *err);

/* A member's place among its like in a group.  A count of 0 stands for no place. */
struct rank {
	unsigned index, count;
};

/* Give the readers that are opened from now on this client id, by which watch_rank() finds one. */
int kafka_name_readers(struct kafka *kafka, const char *name, struct error *err);

/*
 * The place of a member among those whose names start with the same kin_len bytes.  Returns 1,
 * or 0 while the group is rebalancing, or -1.  This asks every broker, so call it seldom.
 */
int watch_rank(struct watch *watch, const char *group, const char *name, size_t kin_len,
	       struct rank *rank, struct error *err);

#endif
