/*
 * The accepted outcomes that EAP items stand for: their quantities, summed by
 * minute of receipt, organization, project, key and category.
 *
 * What comes out depends only on the messages, their order and the clock.
 */
#ifndef INGEST_ACCEPTED_H
#define INGEST_ACCEPTED_H

#include "ingest/ingest.h"

struct accepted;

struct accepted *accepted_new(struct error *err);
void accepted_free(struct accepted *accepted);

/*
 * Count one message of the items topic. An item with no time of receipt counts
 * at `now`. Returns INGEST_ROWS if it was counted; INGEST_SKIP if it has no
 * outcomes, or is a span already seen since the last drain; or INGEST_INVALID or
 * INGEST_FAILED, as ingest_message() does.
 */
enum ingest_kind accepted_add(struct accepted *accepted, const struct message *message, int64_t now,
			      struct error *err);

/* How many messages a drain would write. */
size_t accepted_count(const struct accepted *accepted);

/* Append the sums as messages for the outcomes topic, one a line, and start afresh. */
int accepted_drain(struct accepted *accepted, struct buf *out, struct error *err);

#endif
