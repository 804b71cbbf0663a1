/* A consumer group's offsets: committing them, and where to start.  For lib/stream only. */
#ifndef STREAM_OFFSETS_H
#define STREAM_OFFSETS_H

#include "stream/client.h"
#include "stream/reader.h"

enum { NOTE_MAX = 256 };

/* A partition that the group has given us. */
struct claim {
	int partition;
	bool out_of_range; /* the broker has refused its offset */

	/* Found by offsets_find(). */
	int64_t start;
	int64_t end; /* with stop_at_end, or with a note */
	char note[NOTE_MAX];
};

struct membership {
	rd_kafka_t *handle;
	const struct topic_options *options;
	const struct reporter *reporter;
	struct claim *claims;
	int nclaims;
	int npartitions; /* of the topic */
};

/* Replace the claims with these partitions; NULL stands for all. */
int offsets_claim(struct membership *member, const rd_kafka_topic_partition_list_t *list,
		  struct error *err);

/* Wait for the broker's answer, however long that takes: a late commit could undo a later one. */
rd_kafka_resp_err_t offsets_commit(const struct membership *member, int partition, int64_t offset,
				   const char *note);

/*
 * Find where each claim starts, and commit that where it is not what was committed.
 * RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET, with err set, is final; anything else may pass.
 */
rd_kafka_resp_err_t offsets_find(struct membership *member, struct error *err);

#endif
