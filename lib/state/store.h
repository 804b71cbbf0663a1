/* Private to this folder: what the two forms of the store provide. */
#ifndef STATE_STORE_H
#define STATE_STORE_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/map.h"
#include "state/flags.h"
#include "state/redis.h"

/* The keys of both forms.  After a flags key comes "NAME:PROJECT"; its fields are "KIND:GROUP". */
#define KEY_FLAGS "snuba-c:flags:"
#define KEY_LOCK "snuba-c:lock:"
#define KEY_STORE "snuba-c:store" /* always in the table: its field "form" is a store's name */
extern const char *const flag_kinds[FLAG_KINDS];

struct entries {
	struct state_entry *items;
	size_t count;
};

/* Each change of a lock, a renewal too, is a new generation.  A lock never taken is all zero. */
struct lease {
	uint64_t generation, age_ms;
	const char *owner; /* empty when released */
};

struct store {
	const char *name;

	/* Read one field, or all for NULL.  Fields and keys come in any order, each once. */
	int (*read)(struct state *state, const char *key, const char *field, struct arena *arena,
		    struct entries *entries, struct error *err);
	int (*write)(struct state *state, const char *key, const struct state_entry *entries,
		     size_t count, struct error *err);
	int (*list_keys)(struct state *state, const char *prefix, struct arena *arena,
			 struct words *keys, struct error *err);

	/* A claim succeeds with no effect if its generation, or a later one, has been claimed. */
	int (*claim)(struct state *state, const char *name, uint64_t generation, const char *owner,
		     struct error *err);
	int (*read_lease)(struct state *state, const char *name, struct arena *arena,
			  struct lease *lease, struct error *err);

	/* Read in any order, and guard.  If limit is not 0, reading may stop after that many. */
	int (*read_flags)(struct state *state, const char *name, struct ids projects, size_t limit,
			  struct arena *arena, struct flags *flags, struct error *err);
	int (*set_flags)(struct state *state, const char *name, struct flags flags,
			 struct error *err);
	int (*clear_flags)(struct state *state, const char *name, struct flags flags,
			   struct error *err);
};

extern const struct store table_store, redis_store;

/* What flags_for_query() has read since a moment ago. */
struct flag_cache {
	pthread_mutex_t mutex;
	struct arena arena;
	int64_t since_ms, unreadable_until;
	struct map by_name;
};

struct state {
	const struct store *store;
	struct clickhouse *db;
	const struct cluster *cluster; /* its first shard holds the table */
	struct ch *reader, *writer;
	struct redis *redis;

	bool guarded; /* the database's record of the form in use matters */
	atomic_bool recorded;
	atomic_bool abandoned; /* a reading of the table that is under way gives up */
	struct flag_cache cache;
};

/* Call before each use.  It fails with ST_USAGE if the database records the other form. */
int state_guard(struct state *state, bool writing, struct error *err);

/* The same check, for a caller that has read the record already. */
int state_check_form(struct state *state, const char *form, struct error *err);

/* Parse a flag's field. */
void flag_from_field(struct str field, struct flag *flag);

#endif
