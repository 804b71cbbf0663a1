#include "state/flags.h"

#include <stdlib.h>

#include "base/number.h"
#include "base/time.h"
#include "state/store.h"

/* While the table holds fewer flags than this, one read serves the queries of all projects. */
enum { FEW_FLAGS = 10000 };

/* A store that is down may be slow to fail, so it is not asked for every query. */
enum { RETRY_MS = 1000 };

const char *const flag_kinds[FLAG_KINDS] = { "final", "stale", "hidden" };

/* What the cache holds for one name. */
struct known {
	struct map projects; /* from the bytes of an id to its struct flags */
	bool complete; /* other projects have no flags */
};

/* A kind that a later release has added counts as FINAL. */
void flag_from_field(struct str field, struct flag *flag)
{
	struct str kind = STR("");

	str_split(&field, ':', &kind);
	for (flag->kind = FLAG_KINDS - 1; flag->kind != FLAG_FINAL; flag->kind--)
		if (str_is(kind, flag_kinds[flag->kind]))
			break;
	parse_u64(field, &flag->group);
}

static int by_project(const void *a, const void *b)
{
	const struct flag *x = a, *y = b;

	return (x->project > y->project) - (x->project < y->project);
}

static int read_sorted(struct state *state, const char *name, struct ids projects, size_t limit,
		       struct arena *arena, struct flags *flags, struct error *err)
{
	*flags = (struct flags){ 0 };
	if (state->store->read_flags(state, name, projects, limit, arena, flags, err) < 0)
		return -1;
	if (flags->count)
		qsort(flags->items, flags->count, sizeof(*flags->items), by_project);
	return 0;
}

int flags_read(struct state *state, const char *name, struct ids projects, struct arena *arena,
	       struct flags *flags, struct error *err)
{
	return read_sorted(state, name, projects, 0, arena, flags, err);
}

static void forget(struct flag_cache *cache)
{
	arena_reset(&cache->arena);
	cache->by_name = (struct map){ 0 };
	cache->since_ms = monotonic_ms();
}

/* This process sees its own changes at once. */
static int change(struct state *state, const char *name, struct flags flags, bool set,
		  struct error *err)
{
	int result;

	if (!flags.count)
		return 0;
	if (state_guard(state, true, err) < 0)
		return -1;
	result = (set ? state->store->set_flags : state->store->clear_flags)(state, name, flags,
									     err);
	pthread_mutex_lock(&state->cache.mutex);
	forget(&state->cache);
	pthread_mutex_unlock(&state->cache.mutex);
	return result;
}

int flags_set(struct state *state, const char *name, struct flags flags, struct error *err)
{
	return change(state, name, flags, true, err);
}

int flags_clear(struct state *state, const char *name, struct flags flags, struct error *err)
{
	return change(state, name, flags, false, err);
}

static struct str id_bytes(const uint64_t *id)
{
	return (struct str){ (const char *)id, sizeof(*id) };
}

/* Note the flags that were read, and that the other projects asked for have none. */
static int remember(struct known *known, struct arena *arena, struct ids asked, struct flags flags,
		    struct error *err)
{
	static const struct flags none;
	struct flags *run = NULL;

	for (size_t i = 0; i < asked.len; i++)
		map_put(&known->projects, arena, id_bytes(&asked.items[i]), &none);
	for (struct flag *flag = flags.items; flag && flag < flags.items + flags.count; flag++) {
		if (!run || run->items->project != flag->project) {
			if (!(run = ARENA_NEW(arena, struct flags)))
				break;
			run->items = flag;
			map_put(&known->projects, arena, id_bytes(&flag->project), run);
		}
		run->count++;
	}
	return arena->failed ? error_oom(err) : 0;
}

/* Redis answers for a few projects quickly, but cannot list all of them quickly. */
static int learn_all(struct state *state, const char *name, struct known *known, bool must,
		     struct error *err)
{
	struct arena *arena = &state->cache.arena;
	struct ids all = { 0 };
	struct flags flags;

	if (!must && state->redis)
		return 0;
	if (read_sorted(state, name, all, must ? 0 : FEW_FLAGS, arena, &flags, err) < 0)
		return -1;
	known->complete = must || flags.count < FEW_FLAGS;
	return known->complete ? remember(known, arena, all, flags, err) : 0;
}

static int learn(struct state *state, const char *name, struct known *known, struct ids projects,
		 struct error *err)
{
	struct arena *arena = &state->cache.arena;
	struct ids missing = { 0 };
	struct flags flags;

	if (!known->complete && (!known->projects.count || !projects.len) &&
	    learn_all(state, name, known, !projects.len, err) < 0)
		return -1;
	for (size_t i = 0; !known->complete && i < projects.len; i++) {
		uint64_t *id;

		if (map_get(&known->projects, id_bytes(&projects.items[i])))
			continue;
		if (!(id = ARENA_PUSH(arena, missing.items, missing.len)))
			return error_oom(err);
		*id = projects.items[i];
	}
	if (missing.len && read_sorted(state, name, missing, 0, arena, &flags, err) < 0)
		return -1;
	return missing.len ? remember(known, arena, missing, flags, err) : 0;
}

static bool add_groups(const struct flags *flags, enum flag_kind kind, struct arena *arena,
		       struct ids *groups)
{
	for (size_t i = 0; flags && i < flags->count; i++) {
		uint64_t *group;

		if (flags->items[i].kind != kind)
			continue;
		if (!(group = ARENA_PUSH(arena, groups->items, groups->len)))
			return false;
		*group = flags->items[i].group;
	}
	return true;
}

static int decide(const struct known *known, struct ids projects, struct arena *arena,
		  struct replaced *replaced, struct error *err)
{
	size_t count = projects.len ? projects.len : known->projects.count;
	struct ids found[FLAG_KINDS] = { 0 };
	uint64_t *group;

	for (size_t i = 0; i < count; i++) {
		const struct flags *flags =
			projects.len ? map_get(&known->projects, id_bytes(&projects.items[i]))
				     : known->projects.entries[i].value;

		for (enum flag_kind kind = 0; kind < FLAG_KINDS; kind++)
			if (!add_groups(flags, kind, arena, &found[kind]))
				return error_oom(err);
	}
	replaced->final = found[FLAG_FINAL].len || found[FLAG_STALE].len > FLAGS_MAX_STALE;
	replaced->groups = found[FLAG_HIDDEN];
	for (size_t i = 0; !replaced->final && i < found[FLAG_STALE].len; i++) {
		if (!(group = ARENA_PUSH(arena, replaced->groups.items, replaced->groups.len)))
			return error_oom(err);
		*group = found[FLAG_STALE].items[i];
	}
	return 0;
}

static int consult(struct state *state, const char *name, struct ids projects, struct arena *arena,
		   struct replaced *replaced, struct error *err)
{
	struct flag_cache *cache = &state->cache;
	struct known *known = map_get(&cache->by_name, str_from(name));

	if (!known && (!(known = ARENA_NEW(&cache->arena, struct known)) ||
		       !map_put(&cache->by_name, &cache->arena,
				arena_str(&cache->arena, str_from(name)), known)))
		return error_oom(err);
	if (monotonic_ms() >= cache->unreadable_until) {
		if (learn(state, name, known, projects, err) == 0)
			return decide(known, projects, arena, replaced, err);
		if (err->status == ST_USAGE)
			return -1;
		error_clear(err);
		cache->unreadable_until = monotonic_ms() + RETRY_MS;
	}
	replaced->final = true;
	return 0;
}

int flags_for_query(struct state *state, const char *name, struct ids projects, struct arena *arena,
		    struct replaced *replaced, struct error *err)
{
	struct flag_cache *cache = &state->cache;
	int64_t asked_ms = monotonic_ms();
	int result;

	*replaced = (struct replaced){ 0 };
	pthread_mutex_lock(&cache->mutex);
	/* Those who waited here for a slow read share it, and do not each make their own. */
	if (asked_ms - cache->since_ms >= FLAGS_CACHE_MS)
		forget(cache);
	result = consult(state, name, projects, arena, replaced, err);
	pthread_mutex_unlock(&cache->mutex);
	return result;
}
