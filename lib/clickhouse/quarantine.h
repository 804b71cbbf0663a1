/* The quarantine: rejected messages, kept whole so that they can be mended and replayed. */
#ifndef CLICKHOUSE_QUARANTINE_H
#define CLICKHOUSE_QUARANTINE_H

#include "base/buf.h"
#include "catalog/catalog.h"
#include "clickhouse/clickhouse.h"
#include "ingest/message.h"

/*
 * Append a line of JSON: the message's envelope, with the storage and the cause.  It serves for the
 * table and for a file of rejects alike.  now is in Unix seconds.
 */
void quarantine_add(struct buf *rows, const struct message *message, struct str storage,
		    const char *cause, int64_t now);

/*
 * One attempt to insert such lines.  A repeat under the same token, with the same now, is dropped.
 * token and reply may be NULL.
 */
int quarantine_store(struct catalog *catalog, struct clickhouse *db, struct str rows,
		     const char *token, struct ch_reply *reply, struct error *err);

#endif
