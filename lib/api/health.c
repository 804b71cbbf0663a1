/* GET /health.  Plainly, that the server is up; with ?thorough=true, that queries can work. */
#include "api/reply.h"
#include "api/routes.h"
#include "base/number.h"
#include "base/time.h"
#include "catalog/cluster.h"
#include "catalog/storage.h"
#include "catalog/stream.h"
#include "clickhouse/rows.h"

enum { TIMEOUT_MS = 3000, VERDICT_MS = 500 };

/* Only the storages that Sentry fills; a database that upstream made lacks some of the others. */
static bool is_essential(struct catalog *catalog, const struct storage *storage)
{
	struct error ignored;
	const struct stream *stream = storage_stream(catalog, storage, &ignored);

	return stream && stream->ninputs && stream->inputs[0].group &&
	       catalog_is_builtin(catalog, CATALOG_STORAGE, storage->name);
}

static bool is_on(const struct clusters *clusters, const struct storage *storage,
		  const struct cluster *cluster)
{
	struct error ignored;
	const struct placement *place = clusters_place(clusters, storage->set, &ignored);

	for (size_t i = 0; place && i < place->nslices; i++)
		if (place->slices[i] == cluster)
			return true;
	return false;
}

static bool has_table(const struct ch_rows *tables, const char *name)
{
	for (size_t i = 0; i < tables->count; i++)
		if (!strcmp(ch_cell(tables, i, 0), name))
			return true;
	return false;
}

static int check_cluster(struct exchange *x, const struct cluster *cluster, struct error *err)
{
	static const struct ch_request request = {
		"SELECT name FROM system.tables WHERE database = currentDatabase()",
		.timeout_ms = TIMEOUT_MS,
	};
	struct catalog *catalog = x->api->catalog;
	const struct clusters *clusters = clickhouse_clusters(x->api->runner.db);
	struct ch *client = clickhouse_for_cluster(x->api->runner.db, cluster, CH_READER, err);
	struct words names = catalog_names(catalog, CATALOG_STORAGE);
	struct ch_rows tables;

	if (!client || ch_run_rows(client, &request, &x->arena, &tables, NULL, err) < 0)
		return -1;
	for (size_t i = 0; i < names.count; i++) {
		const struct storage *storage = catalog_storage(catalog, names.items[i], err);
		const char *table;

		if (!storage)
			return -1;
		table = clusters_table_name(clusters, storage->table, storage->set);
		if (is_essential(catalog, storage) && is_on(clusters, storage, cluster) &&
		    !has_table(&tables, table))
			return error_set(err, ST_SERVICE,
					 "%s has no table %s, which \"snuba-migrate up\" makes",
					 ch_name(client), table);
	}
	return 0;
}

/* Anyone may ask, so callers share one check, and its verdict stands for a moment. */
static int check(struct exchange *x, struct error *err)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static struct error verdict;
	static int64_t stands_until;
	const struct clusters *clusters = clickhouse_clusters(x->api->runner.db);

	pthread_mutex_lock(&lock);
	if (x->started_ms >= stands_until) {
		error_clear(&verdict);
		for (size_t i = 0; i < clusters->count && !verdict.status; i++)
			if (check_cluster(x, &clusters->list[i], &verdict) < 0)
				report(&x->api->options.log, "not healthy: %s", verdict.message);
		stands_until = monotonic_ms() + VERDICT_MS;
	}
	*err = verdict;
	pthread_mutex_unlock(&lock);
	return err->status ? -1 : 0;
}

void serve_health(struct exchange *x)
{
	const char *asked = NULL;
	bool thorough = MHD_lookup_connection_value_n(x->connection, MHD_GET_ARGUMENT_KIND,
						      "thorough", strlen("thorough"), &asked, NULL);
	struct error err;

	parse_bool(str_from(asked), &thorough);
	if (x->api->draining)
		reply_fail(x, MHD_HTTP_SERVICE_UNAVAILABLE, "unhealthy", "the server is stopping");
	else if (thorough && check(x, &err) < 0)
		reply_fail(x, MHD_HTTP_SERVICE_UNAVAILABLE, "unhealthy", "%s",
			   x->has_token ? err.message
					: "ClickHouse is not ready; the log says why");
	else
		reply_json(x, MHD_HTTP_OK, "{\"status\":\"ok\"}");
}
