/*
 * Small state that every process of an installation shares: subscriptions, file positions,
 * runtime settings, finished migration steps, locks (here) and replacement flags (state/flags.h).
 *
 * It lives in the ClickHouse table snuba_state, which the first write creates, or with REDIS_HOST
 * in Redis.  The database records which, and a process set to the other fails at its first use.
 * Everything here may be called from any thread, except state_close().
 */
#ifndef STATE_STATE_H
#define STATE_STATE_H

#include "base/arena.h"
#include "catalog/node.h"
#include "clickhouse/clickhouse.h"

struct state;
struct state_lock;

#define STATE_TABLE "snuba_state"

/* Contacts nothing yet.  db must outlive the result. */
struct state *state_open(struct clickhouse *db, struct error *err);

/* The ClickHouse form whatever the settings say, for what must live and die with the database. */
struct state *state_open_clickhouse(struct clickhouse *db, struct error *err);

/* Make the table on each node that should have it and does not.  A write does so if it must. */
int state_create_table(struct state *state, struct error *err);

/* NULL is allowed. */
void state_close(struct state *state);

/*
 * A key names a set of fields, each with a text value: a hash in Redis.  Keys that upstream reads
 * are spelled its way ("subscriptions:events:0"); ours start with "snuba-c:".  A write is durable
 * and visible to all when it returns.  The last write to a field wins.  Reading writes nothing.
 */
struct state_entry {
	const char *field, *value;
};

/* Returns 1 and sets *value (in arena), 0 if there is no such field, or -1. */
int state_get(struct state *state, const char *key, const char *field, struct arena *arena,
	      const char **value, struct error *err);

/* All fields of a key, sorted by name, in arena. */
int state_list(struct state *state, const char *key, struct arena *arena,
	       struct state_entry **entries, size_t *count, struct error *err);

int state_put(struct state *state, const char *key, const char *field, const char *value,
	      struct error *err);

/* Write many fields in one round trip.  A NULL value deletes its field. */
int state_put_many(struct state *state, const char *key, const struct state_entry *entries,
		   size_t count, struct error *err);

/* The keys that start with prefix and have a field, sorted, in arena.  Redis looks at every key. */
int state_keys(struct state *state, const char *prefix, struct arena *arena, struct words *keys,
	       struct error *err);

/* Succeeds also if there is no such field. */
int state_delete(struct state *state, const char *key, const char *field, struct error *err);

/*
 * Take the lock of this name, waiting up to wait_ms for it.  On failure return NULL, with a
 * message that names the holder if there is one; the error's kind is then "locked".
 *
 * A lock is a lease that a thread renews.  It frees itself at once if its holder has died on the
 * same machine as the next taker, and otherwise STATE_LEASE_SECONDS after the last renewal.
 */
#define STATE_LEASE_SECONDS 30
struct state_lock *state_lock(struct state *state, const char *name, int64_t wait_ms,
			      struct error *err);

/*
 * Costs no round trip, so call it before each step that needs the lock.  Returns 0 while the lease
 * holds.  After a long pause or outage, returns -1 and sets err: another may have it now.
 */
int state_lock_check(struct state_lock *lock, struct error *err);

/* Release and free; NULL is allowed. */
void state_unlock(struct state_lock *lock);

#endif
