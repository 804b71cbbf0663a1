/* A record of the commit log: that a group has stored a partition up to an offset. */
#ifndef SUBSCRIBE_COMMIT_LOG_H
#define SUBSCRIBE_COMMIT_LOG_H

#include "base/arena.h"
#include "base/error.h"
#include "ingest/message.h"

struct commit_record {
	struct str topic, group; /* borrowed from the key; empty if there is none */
	int partition;
	int64_t offset;

	/* Unix seconds, rounded up. */
	int64_t appended; /* when the topic got the batch's last message */
	int64_t received; /* when Sentry got nearly all of the batch; if unknown, as appended */
};

/* Both the JSON form and the older one, a bare offset with the time in a header, are read. */
int commit_record_read(const struct message *message, struct arena *scratch,
		       struct commit_record *record, struct error *err);

#endif
