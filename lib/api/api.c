/* Setting the API up, and taking it down. */
#include <stdlib.h>
#include <unistd.h>

#include "api/query_log.h"
#include "api/server.h"
#include "base/settings.h"
#include "run/tables.h"
#include "stream/kafka.h"

enum { REPLY_MS = 2000, PREPARING_SMALL = 32, PREPARING_LARGE = 1 };

static void take_settings(void *arg, const struct runtime_settings *settings)
{
	const struct runtime_setting *s = settings->items;
	const struct limits limits = {
		{
			[LIMIT_OVERALL] = s[RUNTIME_API_MAX_QUERIES].value,
			[LIMIT_REFERRER] = s[RUNTIME_API_MAX_REFERRER_QUERIES].value,
			[LIMIT_PROJECT] = s[RUNTIME_API_MAX_PROJECT_QUERIES].value,
		},
		s[RUNTIME_API_QUEUE_LENGTH].value,
		s[RUNTIME_API_QUEUE_MS].value,
	};
	struct api *api = arg;

	gate_set_limits(&api->gate, &limits);
	cache_set_ttl(api->cache, s[RUNTIME_API_CACHE_MS].value);
	api->timeout_ms = s[RUNTIME_API_TIMEOUT_MS].value;
}

/* A bad variable shows now, before ClickHouse is sought. */
static int read_settings(struct api *api, struct error *err)
{
	struct runtime_settings defaults;

	gate_init(&api->gate, &(struct limits){ 0 });
	api->cache = cache_new(0, err);
	return api->cache ? runtime_list(NULL, &defaults, err) : -1;
}

struct api *api_open(struct catalog *catalog, const struct api_options *options, struct error *err)
{
	struct api *api = calloc(1, sizeof(*api));

	if (!api) {
		error_oom(err);
		return NULL;
	}
	api->options = *options;
	api->catalog = catalog;
	compressors_init(&api->compressors);
	sem_init(&api->preparing[0], 0, PREPARING_SMALL);
	sem_init(&api->preparing[1], 0, PREPARING_LARGE);
	if (listener_open(&api->listener, options->listen, err) == 0 &&
	    read_settings(api, err) == 0 && token_load(&api->token, err) == 0)
		api->planner = planner_new(catalog, err);
	if (api->planner && planner_load(api->planner, err) == 0)
		return api;
	api_close(api);
	return NULL;
}

int api_serve(struct api *api, struct clickhouse *db, struct error *err)
{
	bool logs = true;

	api->runner = (struct runner){ db, state_open(db, err) };
	tables_offer(db, api->planner);
	if (!api->runner.state || setting_bool("SNUBA_API_QUERY_LOG", &logs, err) < 0)
		return -1;
	api->runtime = runtime_watch(db, take_settings, api, err);
	if (!api->runtime)
		return -1;
	if (setting("DEFAULT_BROKERS", NULL) &&
	    !(api->kafka = kafka_open(NULL, api->options.log, err)))
		return -1;
	if (logs)
		api->query_log = query_log_open(api->catalog, db, &api->options.log, err);
	return logs && !api->query_log ? -1 : server_start(api, err);
}

const char *api_url(const struct api *api)
{
	return api->listener.url;
}

const char *api_token_origin(const struct api *api)
{
	return api->token.origin;
}

void api_close(struct api *api)
{
	if (!api)
		return;
	if (api->daemon)
		server_stop(api, api->gate.limits.wait_ms + api->timeout_ms + REPLY_MS);
	runtime_unwatch(api->runtime);
	query_log_close(api->query_log);
	if (api->listener.fd >= 0)
		close(api->listener.fd);
	if (api->runner.state)
		state_close(api->runner.state);
	planner_free(api->planner);
	kafka_close(api->kafka);
	cache_free(api->cache);
	compressors_release(&api->compressors);
	buf_release(&api->token.secret);
	free(api);
}
