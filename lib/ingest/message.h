/* A message and its place, whether it came from Kafka, an envelope or a line of a file. */
#ifndef INGEST_MESSAGE_H
#define INGEST_MESSAGE_H

#include "base/str.h"

#define MESSAGE_MAX_BYTES (64u << 20) /* a longer payload is invalid */

struct message_header {
	struct str name, value;
};

/* Everything is borrowed. The payload needs no terminator or padding, and is never changed. */
struct message {
	struct str payload;
	struct str key; /* its pointer is NULL when there is none */
	const struct message_header *headers;
	size_t nheaders;
	const char *topic;
	int32_t partition;
	int64_t offset;
	int64_t time_ms; /* the broker's, in milliseconds since 1970 */
};

#endif
