#include "clickhouse/clickhouse.h"

#include <stdlib.h>

#include "base/arena.h"
#include "base/number.h"
#include "base/settings.h"
#include "base/sql.h"
#include "catalog/cluster.h"
#include "clickhouse/node.h"

enum { DEFAULT_PORT = 8123 };

/* A client for each role. */
struct group {
	struct ch as[2];
};

/* What it takes to reach one cluster.  Nothing here changes once it is made. */
struct site {
	struct ch_access access;
	struct ch_node *nodes;
	size_t nnodes;
	struct group whole, *shards, *singles;
};

struct clickhouse {
	struct arena arena;
	const struct clusters *clusters;
	struct site *sites;
	struct engine engine;
	bool embedded;
};

static int read_flag(const char *text, const char *name, bool *value, struct error *err)
{
	if (text && !parse_bool(str_from(text), value))
		return error_set(err, ST_USAGE, "\"%s\" in the clusters file is not true or false",
				 text);
	return text ? 0 : setting_bool(name, value, err);
}

/* These go into headers, where a line break would end them. */
static int read_credential(const char *text, const char *name, const char *fallback,
			   const char **value, struct error *err)
{
	*value = text ? text : setting(name, fallback);
	if (strpbrk(*value, "\r\n"))
		return error_set(err, ST_USAGE, "%s holds a line break", name);
	return 0;
}

static int read_access(struct ch_access *access, const struct cluster *cluster, struct error *err)
{
	access->verify = true;
	access->database =
		cluster->database ? cluster->database : setting("CLICKHOUSE_DATABASE", "default");
	access->ca_certs =
		cluster->ca_certs ? cluster->ca_certs : setting("CLICKHOUSE_CA_CERTS", NULL);
	if (read_credential(cluster->user, "CLICKHOUSE_USER", "default", access->user, err) < 0 ||
	    read_credential(cluster->password, "CLICKHOUSE_PASSWORD", "", &access->password, err) <
		    0 ||
	    read_flag(cluster->secure, "CLICKHOUSE_SECURE", &access->secure, err) < 0)
		return -1;
	access->user[CH_WRITER] = access->user[CH_READER];
	return read_flag(cluster->verify, "CLICKHOUSE_VERIFY", &access->verify, err);
}

static int read_address(struct arena *arena, struct ch_node *node, const struct cluster_node *from,
			struct error *err)
{
	const char *host = from->host ? from->host : setting("CLICKHOUSE_HOST", "");
	const char *colon = strchr(host, ':');
	int64_t port = from->port ? from->port : DEFAULT_PORT;

	if (!from->port && setting_int("CLICKHOUSE_HTTP_PORT", 1, UINT16_MAX, &port, err) < 0)
		return -1;
	/* The value is not shown, since a URL may hold a password. */
	if (strpbrk(host, "/@?# \t\r\n") || (colon && colon == strrchr(host, ':'))) {
		error_set(err, ST_USAGE, "%s is not a bare host name or address",
			  from->host ? "a host in the clusters file" : "CLICKHOUSE_HOST");
		return error_hint(err,
				  "The port goes in CLICKHOUSE_HTTP_PORT, and CLICKHOUSE_SECURE=1 "
				  "asks for TLS.");
	}
	node->port = (unsigned)port;
	node->host = colon && *host != '[' ? arena_printf(arena, "[%s]", host) : host;
	if (node->host)
		node->name = arena_printf(arena, "ClickHouse at %s:%u", node->host, node->port);
	return node->name ? 0 : error_oom(err);
}

/* A group's nodes follow one another. */
static void join(struct group *group, struct ch_node *node)
{
	for (enum ch_role role = CH_READER; role <= CH_WRITER; role++) {
		struct ch *ch = &group->as[role];

		ch->role = role;
		if (!ch->count++)
			ch->nodes = node;
	}
}

static int make_site(struct clickhouse *db, const struct cluster *cluster, struct error *err)
{
	struct site *site = &db->sites[cluster->index];

	site->nodes = ARENA_ARRAY(&db->arena, struct ch_node, cluster->nnodes);
	site->singles = ARENA_ARRAY(&db->arena, struct group, cluster->nnodes);
	site->shards = ARENA_ARRAY(&db->arena, struct group, cluster->nshards);
	if (db->arena.failed)
		return error_oom(err);
	for (size_t i = 0; i < cluster->nnodes; i++) {
		struct ch_node *node = &site->nodes[site->nnodes++];

		pthread_mutex_init(&node->mutex, NULL);
		node->access = &site->access;
		join(&site->whole, node);
		join(&site->shards[cluster->nodes[i].shard], node);
		join(&site->singles[i], node);
		if (!db->embedded && read_address(&db->arena, node, &cluster->nodes[i], err) < 0)
			return -1;
	}
	return db->embedded ? 0 : read_access(&site->access, cluster, err);
}

static void announce(struct clickhouse *db, const struct clickhouse_options *options)
{
	const char *line = arena_printf(
		&db->arena, "started the embedded ClickHouse%s; its data lives in %s",
		db->engine.confined ? "" : " (unconfined, as this kernel lacks Landlock)",
		settings_home());

	if (line && options && options->notice)
		options->notice(options->arg, line);
}

static int make_database(struct site *site, struct error *err)
{
	static const struct ch_setting elsewhere = { "database", "system" };
	struct ch_request request = { .settings = &elsewhere, .nsettings = 1 };
	struct buf sql = BUF_INIT;
	int result;

	buf_adds(&sql, "CREATE DATABASE IF NOT EXISTS ");
	sql_add_identifier(&sql, site->access.database);
	request.sql = buf_cstr(&sql);
	result = sql.failed ? error_oom(err)
			    : ch_run(&site->whole.as[CH_WRITER], &request, NULL, err);
	buf_release(&sql);
	return result;
}

static int attach_engine(struct clickhouse *db, const struct clickhouse_options *options,
			 struct error *err)
{
	struct site *site = db->sites;
	int started;

	if (engine_open(&db->engine, err) < 0 ||
	    (started = engine_start(&db->engine, false, err)) < 0)
		return -1;
	if (started)
		announce(db, options);
	site->access = (struct ch_access){
		.user = { [CH_READER] = "reader", [CH_WRITER] = "writer" },
		.password = db->engine.password,
		.database = setting("CLICKHOUSE_DATABASE", ENGINE_DATABASE),
	};
	site->nodes->host = ENGINE_HOST;
	site->nodes->name = "the embedded engine";
	site->nodes->engine = &db->engine;
	return strcmp(site->access.database, ENGINE_DATABASE) ? make_database(site, err) : 0;
}

static int set_up(struct clickhouse *db, const struct clickhouse_options *options,
		  struct error *err)
{
	const char *host = setting("CLICKHOUSE_HOST", NULL);

	db->clusters = clusters_load(&db->arena, err);
	if (!db->clusters)
		return -1;
	db->embedded = !db->clusters->path && (!host || str_is_nocase(str_from(host), "embedded"));
	if (db->embedded && !host && options && options->explicit_only) {
		error_set(err, ST_USAGE,
			  "CLICKHOUSE_HOST is not set, and Kafka's offsets would be "
			  "committed for data stored elsewhere");
		return error_hint(err, "Name your server, or set CLICKHOUSE_HOST=embedded.");
	}
	db->sites = ARENA_ARRAY(&db->arena, struct site, db->clusters->count);
	if (!db->sites)
		return error_oom(err);
	for (size_t i = 0; i < db->clusters->count; i++)
		if (make_site(db, &db->clusters->list[i], err) < 0)
			return -1;
	return db->embedded ? attach_engine(db, options, err) : 0;
}

struct clickhouse *clickhouse_open(const struct clickhouse_options *options, struct error *err)
{
	struct clickhouse *db = calloc(1, sizeof(*db));

	if (!db) {
		error_oom(err);
		return NULL;
	}
	db->engine.lock = -1;
	if (set_up(db, options, err) == 0)
		return db;
	clickhouse_close(db);
	return NULL;
}

void clickhouse_close(struct clickhouse *db)
{
	if (!db)
		return;
	for (size_t i = 0; db->sites && i < db->clusters->count; i++)
		for (size_t j = 0; j < db->sites[i].nnodes; j++)
			ch_node_disconnect(&db->sites[i].nodes[j]);
	engine_close(&db->engine);
	arena_release(&db->arena);
	free(db);
}

bool clickhouse_is_embedded(const struct clickhouse *db)
{
	return db->embedded;
}

const struct clusters *clickhouse_clusters(const struct clickhouse *db)
{
	return db->clusters;
}

struct ch *clickhouse_for_set(struct clickhouse *db, const char *storage_set, enum ch_role role,
			      struct error *err)
{
	const struct placement *place = clusters_place(db->clusters, storage_set, err);

	return place ? clickhouse_for_cluster(db, place->slices[0], role, err) : NULL;
}

static struct ch *pick(struct group *groups, size_t index, size_t count, enum ch_role role,
		       struct error *err)
{
	if (index < count)
		return &groups[index].as[role];
	error_set(err, ST_USAGE, "the cluster has no such shard or node");
	return NULL;
}

struct ch *clickhouse_for_cluster(struct clickhouse *db, const struct cluster *cluster,
				  enum ch_role role, struct error *err)
{
	return pick(&db->sites[cluster->index].whole, 0, 1, role, err);
}

struct ch *clickhouse_for_shard(struct clickhouse *db, const struct cluster *cluster, size_t shard,
				enum ch_role role, struct error *err)
{
	return pick(db->sites[cluster->index].shards, shard, cluster->nshards, role, err);
}

int clickhouse_for_shards(struct clickhouse *db, const char *storage_set, enum ch_role role,
			  struct arena *arena, struct ch_list *shards, struct error *err)
{
	const struct placement *place = clusters_place(db->clusters, storage_set, err);

	*shards = (struct ch_list){ 0 };
	for (size_t i = 0; place && i < place->nslices; i++) {
		const struct cluster *cluster = place->slices[i];

		for (size_t shard = 0; shard < cluster->nshards; shard++) {
			struct ch **slot = ARENA_PUSH(arena, shards->items, shards->count);

			if (!slot)
				return error_oom(err);
			*slot = &db->sites[cluster->index].shards[shard].as[role];
		}
	}
	return place ? 0 : -1;
}

struct ch *clickhouse_for_node(struct clickhouse *db, const struct cluster *cluster,
			       const struct cluster_node *node, enum ch_role role,
			       struct error *err)
{
	return pick(db->sites[cluster->index].singles, (size_t)(node - cluster->nodes),
		    cluster->nnodes, role, err);
}
