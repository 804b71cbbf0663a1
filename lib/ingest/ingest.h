/*
 * Messages to rows, for one stream and its table. No I/O happens here.
 *
 * Rows depend only on the message and the clock that is passed in, so a batch
 * that is built again is the same, byte for byte. An ingest belongs to one
 * thread at a time, and may fill any number of blocks (one a partition, say).
 */
#ifndef INGEST_INGEST_H
#define INGEST_INGEST_H

#include "batch/block.h"
#include "catalog/stream.h"
#include "ingest/clock.h"
#include "ingest/message.h"

struct ingest;

enum ingest_kind {
	INGEST_ROWS, /* one or more rows were added */
	INGEST_SKIP, /* well formed, but holds nothing for this table */
	INGEST_EXPIRED, /* left out, because it is older than its retention */
	INGEST_REPLACEMENT, /* forward the payload unchanged, under `key` */
	INGEST_INVALID, /* belongs in the quarantine; err has the cause */
	INGEST_FAILED, /* memory ran out; not the message's fault */
};

struct ingest_result {
	size_t rows; /* how many were added */
	size_t rows_past_ttl; /* of those, how many the table's TTL will remove at once */
	int64_t received; /* when Sentry got it, in Unix seconds, for the commit log; 0 if unknown
			   */
	bool misdirected; /* invalid here, but meant for a storage that may share the topic */
	struct clocks clocks;
	char key[24]; /* of a replacement: its project id in decimal */
};

/*
 * Prepare the stream's processor or mapping for the table. Both must outlive
 * the result. Reads SENTRY_EVENT_RETENTION_DAYS from the settings. On failure
 * return NULL and set err; a faulty mapping gives its file and line.
 */
struct ingest *ingest_open(const struct stream *stream, const struct table *table,
			   struct error *err);
void ingest_close(struct ingest *ingest);

/* An empty block with the columns that this ingest fills. Free it with block_free(). */
struct block *ingest_new_block(const struct ingest *ingest, struct error *err);

/*
 * Add a message's rows to the block. `now` is the batch's clock, in Unix
 * seconds. The stream's header filter is applied here.
 *
 * The block changes only for INGEST_ROWS. One message adds at most
 * INGEST_MAX_ROWS rows. For INGEST_INVALID, err holds the cause, and err->at the
 * bytes of the payload that are at fault (all zero if no one place is).
 */
enum ingest_kind ingest_message(struct ingest *ingest, struct block *block,
				const struct message *message, int64_t now,
				struct ingest_result *result, struct error *err);

#define INGEST_MAX_ROWS 100000

/* Whether payloads are binary (protobuf), so that a file holds them in base64, one a line. */
bool ingest_is_binary(const struct ingest *ingest);

#endif
