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
#define REPLACER_QUEUE_MAX 1000

/* Contacts nothing.  ST_USAGE if the storage takes no replacements.  db and state are borrowed. */
struct replacer *replacer_open(struct clickhouse *db, struct state *state,
			       const struct storage *storage, struct error *err);

struct replacer_options {
	/*
	 * For a source whose messages keep their places (a partition, a resumed file): the name
	 * under which to record the last REPLACER_JOURNAL_MAX that were applied, so that repeats
	 * are skipped. Without one, repeating a run is still harmless, unless it moves events into
	 * a group that it has emptied before.
	 */
	const char *journal;

	/* Change no row until every process's cache has the flags, so none counts a row twice. */
	bool patient;

	bool (*cancelled)(void *arg); /* as in struct ch_request */
	void *arg;
};

#define REPLACER_JOURNAL_MAX 2000

/* They start as all zero, and may be changed at any time. */
struct replacer_options *replacer_options(struct replacer *rp);

/*
 * Check a message, [2, TYPE, BODY], and queue a copy of what it asks for.  One that is malformed or
 * of an unknown type is ST_REJECTED, and belongs in the quarantine.
 */
int replacer_add(struct replacer *rp, const struct message *message, struct error *err);

/*
 * Apply what is queued, in order, to the rows that are stored by now.  On success the queue is
 * empty, and this process's queries show the result.  After a failure the queue is as it was, and
 * calling again is safe.
 */
int replacer_apply(struct replacer *rp, struct error *err);

/* Instead of applying the queue, append each one's SQL and the number of rows it would touch now.
 */
int replacer_explain(struct replacer *rp, struct buf *out, struct error *err);

/* Empty the queue. */
void replacer_drop(struct replacer *rp);

/* Wait, up to FLAGS_CACHE_MS, until the queries of every process show what was applied. */
void replacer_settle(const struct replacer *rp);

/*
 * A flag hides a group that a replacement has emptied, and with it any event that comes for that
 * group later.  These two look for such events, and change the flags so that they show.
 *
 * Call the first often while events may come, with an empty queue.  It looks every few seconds, or
 * so seldom that this takes a fiftieth of the time.  Call the second when a load of events ends,
 * whether it held replacements or not.  It also settles.
 */
int replacer_tend(struct replacer *rp, struct error *err);
int replacer_finish(struct replacer *rp, struct error *err);

/* The query_id of a replacer's statements on a shard; NULL if memory runs out. */
const char *replacer_query_id(struct arena *arena, const struct ch *shard,
			      const struct table *table);

/* NULL is allowed.  What is still queued is dropped. */
void replacer_close(struct replacer *rp);

#endif
