#include "state/runtime.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/json_write.h"
#include "base/number.h"
#include "base/settings.h"
#include "base/suggest.h"
#include "base/wait.h"
#include "state/store.h"

#define KEY_RUNTIME "snuba-c:runtime"

enum { MOST = INT32_MAX };

/* In the order of enum runtime_key. */
static const struct runtime_settings builtin = { {
	{ "api.max_queries", "SNUBA_API_MAX_QUERIES", "queries that run at once", 1, MOST, 32 },
	{ "api.max_referrer_queries", "SNUBA_API_MAX_REFERRER_QUERIES",
	  "queries that run at once for one referrer", 1, MOST, 24 },
	{ "api.max_project_queries", "SNUBA_API_MAX_PROJECT_QUERIES",
	  "queries that run at once for one project", 1, MOST, 16 },
	{ "api.queue_length", "SNUBA_API_QUEUE_LENGTH", "queries that may wait for a turn", 0, MOST,
	  512 },
	{ "api.queue_ms", "SNUBA_API_QUEUE_MS", "longest wait for a turn", 0, MOST, 5000 },
	{ "api.timeout_ms", "SNUBA_API_TIMEOUT_MS", "longest run of a query", 1, MOST, 25000 },
	{ "api.cache_ms", "SNUBA_API_CACHE_MS", "how long a result is used again", 0, MOST, 1000 },
	{ "consume.min_batch_ms", "SNUBA_CONSUME_MIN_BATCH_MS",
	  "least wait for a batch to fill; more makes fewer parts", 0, 60000, 0 },
} };

static bool parse_value(const struct runtime_setting *s, const char *text, int64_t *value)
{
	return parse_i64(str_trim(str_from(text)), value) && *value >= s->least &&
	       *value <= s->most;
}

/* A name or a value that only another release knows is passed over. */
static void take_entry(struct runtime_settings *settings, const struct state_entry *entry)
{
	int64_t value;

	for (struct runtime_setting *s = settings->items; s < settings->items + RUNTIME_KEYS; s++) {
		if (!strcmp(s->name, entry->field) && parse_value(s, entry->value, &value)) {
			s->value = value;
			s->stored = true;
		}
	}
}

int runtime_list(struct state *state, struct runtime_settings *settings, struct error *err)
{
	struct arena arena = ARENA_INIT;
	struct state_entry *entries = NULL;
	size_t count = 0;
	int result;

	*settings = builtin;
	for (struct runtime_setting *s = settings->items; s < settings->items + RUNTIME_KEYS; s++) {
		if (setting_int(s->variable, s->least, s->most, &s->fallback, err) < 0)
			return -1;
		s->value = s->fallback;
	}
	result = state ? state_list(state, KEY_RUNTIME, &arena, &entries, &count, err) : 0;
	for (size_t i = 0; i < count; i++)
		take_entry(settings, &entries[i]);
	arena_release(&arena);
	return result;
}

int runtime_find(const char *name, struct error *err)
{
	struct suggest suggest = { .word = str_from(name) };

	for (int key = 0; key < RUNTIME_KEYS; key++) {
		if (str_is_nocase(suggest.word, builtin.items[key].name))
			return key;
		suggest_offer(&suggest, str_from(builtin.items[key].name));
	}
	error_set(err, ST_REJECTED, "there is no runtime setting \"%s\"", name);
	return suggest_hint(&suggest, err);
}

int runtime_set(struct state *state, const char *name, const char *value, struct error *err)
{
	int key = runtime_find(name, err);
	const struct runtime_setting *s;
	int64_t number;
	char text[24];

	if (key < 0)
		return -1;
	s = &builtin.items[key];
	if (!value)
		return state_delete(state, KEY_RUNTIME, s->name, err);
	if (!parse_value(s, value, &number))
		return error_set(err, ST_REJECTED,
				 "%s takes a whole number from %" PRId64 " to %" PRId64
				 ", not \"%s\"",
				 s->name, s->least, s->most, value);
	snprintf(text, sizeof(text), "%" PRId64, number);
	return state_put(state, KEY_RUNTIME, s->name, text, err);
}

void runtime_write_json(struct buf *out, const struct runtime_settings *settings)
{
	json_put_open(out, '[');
	for (int key = 0; key < RUNTIME_KEYS; key++) {
		const struct runtime_setting *s = &settings->items[key];

		json_put_open(out, '{');
		json_put_key(out, "name");
		json_put_cstr(out, s->name);
		json_put_key(out, "value");
		json_put_i64(out, s->value);
		json_put_key(out, "default");
		json_put_i64(out, s->fallback);
		json_put_key(out, "stored");
		json_put_bool(out, s->stored);
		json_put_key(out, "least");
		json_put_i64(out, s->least);
		json_put_key(out, "most");
		json_put_i64(out, s->most);
		json_put_key(out, "help");
		json_put_cstr(out, s->help);
		buf_addc(out, '}');
	}
	buf_addc(out, ']');
}

struct runtime_watch {
	struct state *state; /* its own, so that it neither holds up others nor outstays its end */
	runtime_changed *changed;
	void *arg;
	pthread_t thread;

	pthread_mutex_t lock; /* guards the rest */
	pthread_cond_t wake;
	bool poked, ending;
};

/* Wait until it is time to look again.  False once the watch has ended. */
static bool rest(struct runtime_watch *w)
{
	bool ending;

	pthread_mutex_lock(&w->lock);
	while (!w->poked && !w->ending && wait_for(&w->wake, &w->lock, RUNTIME_REFRESH_MS))
		continue;
	w->poked = false;
	ending = w->ending;
	pthread_mutex_unlock(&w->lock);
	return !ending;
}

static void *follow(void *watch)
{
	struct runtime_watch *w = watch;
	struct runtime_settings settings;
	struct error ignored; /* the daemon's own work reports an outage */

	do {
		if (runtime_list(w->state, &settings, &ignored) == 0)
			w->changed(w->arg, &settings);
	} while (rest(w));
	return NULL;
}

struct runtime_watch *runtime_watch(struct clickhouse *db, runtime_changed *changed, void *arg,
				    struct error *err)
{
	struct runtime_settings defaults;
	struct runtime_watch *w;

	if (runtime_list(NULL, &defaults, err) < 0)
		return NULL;
	changed(arg, &defaults);
	w = malloc(sizeof(*w));
	if (!w) {
		error_oom(err);
		return NULL;
	}
	*w = (struct runtime_watch){ state_open(db, err), changed, arg,
				     .lock = PTHREAD_MUTEX_INITIALIZER,
				     .wake = PTHREAD_COND_INITIALIZER };
	if (w->state) {
		errno = pthread_create(&w->thread, NULL, follow, w);
		if (!errno)
			return w;
		error_errno(err, "cannot start a thread");
	}
	state_close(w->state);
	free(w);
	return NULL;
}

static void raise_flag(struct runtime_watch *watch, bool *flag)
{
	pthread_mutex_lock(&watch->lock);
	*flag = true;
	pthread_cond_signal(&watch->wake);
	pthread_mutex_unlock(&watch->lock);
}

void runtime_poke(struct runtime_watch *watch)
{
	raise_flag(watch, &watch->poked);
}

void runtime_unwatch(struct runtime_watch *watch)
{
	if (!watch)
		return;
	watch->state->abandoned = true;
	raise_flag(watch, &watch->ending);
	pthread_join(watch->thread, NULL);
	state_close(watch->state);
	free(watch);
}
