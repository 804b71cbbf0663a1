/* What a consumer writes to other topics about the messages of a parcel. */
#ifndef CONSUME_NOTICES_H
#define CONSUME_NOTICES_H

#include "consume/parcel.h"
#include "stream/writer.h"

/* The message as it came, with the headers original_partition and original_offset. */
int put_dead_letter(struct writer *writer, const struct message *message, struct error *err);

/* The payload and key, with the headers source_topic, source_partition and source_offset. */
void put_replacement(struct writer *writer, const struct message *message);

/* That the group has stored its partition of the topic up to the parcel's end. */
int put_commit_record(struct writer *writer, struct parcel *parcel,
		      const struct topic_options *source, struct error *err);

#endif
