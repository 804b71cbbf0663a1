/*
 * Runtime settings: whole numbers that an operator changes while the daemons run.  They are kept
 * in the state store.  One that is not stored has the value of its environment variable, or else
 * a built-in one.
 */
#ifndef STATE_RUNTIME_H
#define STATE_RUNTIME_H

#include "state/state.h"

enum runtime_key {
	RUNTIME_API_MAX_QUERIES,
	RUNTIME_API_MAX_REFERRER_QUERIES,
	RUNTIME_API_MAX_PROJECT_QUERIES,
	RUNTIME_API_QUEUE_LENGTH,
	RUNTIME_API_QUEUE_MS,
	RUNTIME_API_TIMEOUT_MS,
	RUNTIME_API_CACHE_MS,
	RUNTIME_CONSUME_MIN_BATCH_MS,
	RUNTIME_KEYS
};

struct runtime_setting {
	const char *name; /* "api.cache_ms" */
	const char *variable; /* "SNUBA_API_CACHE_MS" */
	const char *help; /* a phrase in lower case */
	int64_t least, most;
	int64_t fallback; /* the default, by this process's environment */
	int64_t value;
	bool stored;
};

struct runtime_settings {
	struct runtime_setting items[RUNTIME_KEYS];
};

/* Every setting as it is now.  With a NULL state, as it is when nothing is stored. */
int runtime_list(struct state *state, struct runtime_settings *settings, struct error *err);

/* The enum runtime_key of this name, or -1 and ST_REJECTED with a "did you mean". */
int runtime_find(const char *name, struct error *err);

/* Store a value, or with NULL go back to the default.  A bad name or value is ST_REJECTED. */
int runtime_set(struct state *state, const char *name, const char *value, struct error *err);

/* Append [{"name", "value", "default", "stored", "least", "most", "help"}, ...]. */
void runtime_write_json(struct buf *out, const struct runtime_settings *settings);

/*
 * A daemon follows the settings with a thread, so that no request ever waits for the store.
 * changed() gets the defaults before this returns, and from then on, in that thread, each reading
 * of the settings.  While the store cannot be read, the last values stand.
 */
enum { RUNTIME_REFRESH_MS = 5000 };
struct runtime_watch;
typedef void runtime_changed(void *arg, const struct runtime_settings *settings);
struct runtime_watch *runtime_watch(struct clickhouse *db, runtime_changed *changed, void *arg,
				    struct error *err);

/* Look again at once, as after runtime_set() in this process.  It does not wait for that. */
void runtime_poke(struct runtime_watch *watch);

/* NULL is allowed. */
void runtime_unwatch(struct runtime_watch *watch);

#endif
