#include "state/state.h"

#include <stdlib.h>

#include "base/compare.h"
#include "base/settings.h"
#include "state/store.h"

static const struct cluster *home_cluster(const struct clusters *clusters)
{
	struct error unplaced = ERROR_INIT;
	const struct placement *place = clusters_place(clusters, "migrations", &unplaced);

	return place ? place->slices[0] : clusters->list;
}

struct state *state_open_clickhouse(struct clickhouse *db, struct error *err)
{
	struct state *state = calloc(1, sizeof(*state));

	if (!state) {
		error_oom(err);
		return NULL;
	}
	pthread_mutex_init(&state->cache.mutex, NULL);
	state->store = &table_store;
	state->db = db;
	state->cluster = home_cluster(clickhouse_clusters(db));
	state->reader = clickhouse_for_shard(db, state->cluster, 0, CH_READER, err);
	state->writer = clickhouse_for_shard(db, state->cluster, 0, CH_WRITER, err);
	return state;
}

struct state *state_open(struct clickhouse *db, struct error *err)
{
	struct state *state = state_open_clickhouse(db, err);

	if (!state)
		return NULL;
	state->guarded = true;
	if (!setting("REDIS_HOST", NULL))
		return state;
	state->store = &redis_store;
	state->redis = redis_open(err);
	if (state->redis)
		return state;
	state_close(state);
	return NULL;
}

void state_close(struct state *state)
{
	if (!state)
		return;
	redis_close(state->redis);
	arena_release(&state->cache.arena);
	free(state);
}

int state_check_form(struct state *state, const char *form, struct error *err)
{
	if (!state->guarded || !strcmp(form, state->store->name)) {
		state->recorded = true;
		return 0;
	}
	error_set(err, ST_USAGE, "this database keeps its state in %s, but REDIS_HOST is %s", form,
		  state->redis ? "set" : "not set");
	return error_hint(err, "%s REDIS_HOST, or see \"Changing the store\" in snuba-state(7).",
			  state->redis ? "Unset" : "Set");
}

static int check_record(struct state *state, struct error *err)
{
	struct arena arena = ARENA_INIT;
	struct entries found = { 0 };
	int result = table_store.read(state, KEY_STORE, "form", &arena, &found, err);

	if (!result && found.count)
		result = state_check_form(state, found.items->value, err);
	arena_release(&arena);
	return result;
}

/* A process that starts before anything is recorded looks again at each use. */
int state_guard(struct state *state, bool writing, struct error *err)
{
	const struct state_entry record = { "form", state->store->name };

	if (!state->guarded || state->recorded)
		return 0;
	if (check_record(state, err) < 0)
		return -1;
	if (!writing || state->recorded)
		return 0;
	if (table_store.write(state, KEY_STORE, &record, 1, err) < 0)
		return -1;
	state->recorded = true;
	return 0;
}

int state_get(struct state *state, const char *key, const char *field, struct arena *arena,
	      const char **value, struct error *err)
{
	struct entries found = { 0 };

	if (state_guard(state, false, err) < 0 ||
	    state->store->read(state, key, field, arena, &found, err) < 0)
		return -1;
	if (found.count)
		*value = found.items->value;
	return found.count > 0;
}

static int by_field(const void *a, const void *b)
{
	return strcmp(((const struct state_entry *)a)->field,
		      ((const struct state_entry *)b)->field);
}

int state_list(struct state *state, const char *key, struct arena *arena,
	       struct state_entry **entries, size_t *count, struct error *err)
{
	struct entries found = { 0 };

	if (state_guard(state, false, err) < 0 ||
	    state->store->read(state, key, NULL, arena, &found, err) < 0)
		return -1;
	if (found.count)
		qsort(found.items, found.count, sizeof(*found.items), by_field);
	*entries = found.items;
	*count = found.count;
	return 0;
}

int state_keys(struct state *state, const char *prefix, struct arena *arena, struct words *keys,
	       struct error *err)
{
	*keys = (struct words){ 0 };
	if (state_guard(state, false, err) < 0 ||
	    state->store->list_keys(state, prefix, arena, keys, err) < 0)
		return -1;
	if (keys->count)
		qsort(keys->items, keys->count, sizeof(*keys->items), compare_cstr);
	return 0;
}

int state_put_many(struct state *state, const char *key, const struct state_entry *entries,
		   size_t count, struct error *err)
{
	if (!count)
		return 0;
	if (state_guard(state, true, err) < 0)
		return -1;
	return state->store->write(state, key, entries, count, err);
}

int state_put(struct state *state, const char *key, const char *field, const char *value,
	      struct error *err)
{
	return state_put_many(state, key, &(struct state_entry){ field, value }, 1, err);
}

int state_delete(struct state *state, const char *key, const char *field, struct error *err)
{
	return state_put(state, key, field, NULL, err);
}
