/* A few messages straight into ClickHouse, for callers that have no stream to read. */
#ifndef CONSUME_STORE_H
#define CONSUME_STORE_H

#include "catalog/storage.h"
#include "clickhouse/clickhouse.h"
#include "ingest/message.h"
#include "state/state.h"

/*
 * Insert their rows and apply their replacements, in order, before returning.  If the processor
 * rejects one, that is ST_REJECTED and nothing is stored.  A faulty replacement is ST_REJECTED too,
 * but is found later, and goes to the quarantine.  Only "too many parts" is waited out, for 20 s.
 * state may be NULL for a storage that takes no replacements.  Any thread may call this.
 */
int consume_store(struct catalog *catalog, struct clickhouse *db, struct state *state,
		  const struct storage *storage, const struct message *messages, size_t count,
		  struct error *err);

#endif
