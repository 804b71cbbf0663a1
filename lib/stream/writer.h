/* Messages to a Kafka topic, a file or a pipe.  A writer belongs to one thread at a time. */
#ifndef STREAM_WRITER_H
#define STREAM_WRITER_H

#include "base/error.h"
#include "ingest/message.h"

struct kafka;
struct writer;

/*
 * Write each payload as a line; a line break within one, which in JSON is only white space,
 * becomes a space.  "-" is standard output.  A file is appended to, so that a rerun loses nothing.
 */
struct writer *writer_open_file(const char *path, struct error *err);

/* Messages with one key go to one partition, in order.  kafka must outlive the writer. */
struct writer *writer_open_topic(struct kafka *kafka, const char *topic, struct error *err);

/* Queue a copy of the payload, key and headers.  writer_flush() tells how it went. */
void writer_put(struct writer *writer, const struct message *message);

/*
 * Wait until all that was queued is stored; Kafka gets WRITER_TIMEOUT_MS.  After a failure, some
 * of it may be, and the writer is empty: put the messages again.  The status is ST_REJECTED if
 * Kafka will never take them, as when one is too large.
 */
#define WRITER_TIMEOUT_MS 20000
int writer_flush(struct writer *writer, struct error *err);

/* For a file with nothing queued: store whole lines at once, without copying them. */
int writer_append(struct writer *writer, struct str lines, struct error *err);

/* Free; flush first.  NULL is allowed. */
void writer_close(struct writer *writer);

#endif
