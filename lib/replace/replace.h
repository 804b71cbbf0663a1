/*
 * Replacements: Sentry's messages that merge, unmerge or delete events which are already stored.
 * Queue any number of them, then apply them; many are done in one pass over the table, with the
 * same result as one by one.  A replacer belongs to one thread at a time.
 */
#ifndef REPLACE_REPLACE_H
#define REPLACE_REPLACE_H

#include "catalog/storage.h"
#include "ingest/message.h"
#include "state/state.h"

struct replacer;

/* Apply before adding more than this. */
#define REPLACER_QUEUE_MAX 10000

/* Contacts nothing.  ST_USAGE if the storage takes no replacements.  db and state are borrowed. */
struct replacer *replacer_open(struct clickhouse *db, struct state *state,
			       const struct storage *storage, struct error *err);

/*
 * Check a message, [2, TYPE, BODY], and queue a copy of what it asks for.  One that is malformed or
 * of an unknown type is ST_REJECTED, and belongs in the quarantine.
 */
int replacer_add(struct replacer *replacer, const struct message *message, struct error *err);

/*
 * Apply what is queued, in order, to the rows that are stored by now.  On success the queue is
 * empty, and this process's queries show the result.  After a failure the queue is as it was, and
 * calling again is safe.
 */
int replacer_apply(struct replacer *replacer, struct error *err);

/*
 * Call this after the last insert and replacer_apply(), before reporting success.  It returns when
 * the queries of every process show the result, which takes up to FLAGS_CACHE_MS.
 */
int replacer_finish(struct replacer *replacer, struct error *err);

/* NULL is allowed.  What is still queued is dropped. */
void replacer_close(struct replacer *replacer);

#endif
