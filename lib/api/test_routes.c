/* The /tests routes, through which Sentry's tests and its development server write and wipe. */
#include "api/reply.h"
#include "api/routes.h"
#include "base/json_read.h"
#include "base/sql.h"
#include "base/time.h"
#include "catalog/cluster.h"
#include "catalog/entity.h"
#include "catalog/table.h"
#include "consume/store.h"
#include "state/flags.h"

struct messages {
	struct exchange *x;
	struct message *items;
	size_t count;
	struct buf upload; /* the files' bytes, one after the other */
};

static void conclude(struct exchange *x, int result, const struct error *err)
{
	cache_clear(x->api->cache);
	if (result < 0)
		reply_error(x, err);
	else
		reply_ok(x, MHD_HTTP_OK);
}

static const struct storage *writable_storage(struct catalog *catalog, const char *name,
					      struct error *err)
{
	const struct entity *entity = catalog_entity(catalog, name, err);

	for (size_t i = 0; entity && i < entity->nstorages; i++) {
		const struct storage *s = catalog_storage(catalog, entity->storages[i].name, err);

		if (!s || storage_is_writable(s))
			return s;
	}
	if (entity)
		error_set(err, ST_REJECTED, "entity \"%s\" cannot be written to", name);
	return NULL;
}

static bool add_message(struct messages *m, struct str payload)
{
	struct message *message = ARENA_PUSH(&m->x->arena, m->items, m->count);
	int64_t now = time_now_ms();

	if (message)
		*message = (struct message){ payload, .offset = now + (int64_t)m->count,
					     .time_ms = now };
	return message;
}

static int read_one(struct messages *m, struct error *err)
{
	return add_message(m, buf_str(&m->x->body)) ? 0 : error_oom(err);
}

static int read_array(struct messages *m, struct error *err)
{
	struct json j;

	json_init(&j, str_skip_bom(buf_str(&m->x->body)), &m->x->arena);
	for (json_array(&j); json_item(&j);)
		if (!add_message(m, json_skip(&j)))
			return error_oom(err);
	if (json_finish(&j, err) == 0)
		return 0;
	err->kind = "json";
	return -1;
}

static enum MHD_Result on_part(void *arg, enum MHD_ValueKind kind, const char *key,
			       const char *filename, const char *type, const char *encoding,
			       const char *data, uint64_t offset, size_t len)
{
	struct messages *m = arg;

	(void)kind;
	(void)key;
	(void)type;
	(void)encoding;
	if (!filename || !len)
		return MHD_YES;
	if (!offset && !add_message(m, (struct str){ m->upload.data + m->upload.len, 0 }))
		return MHD_NO;
	buf_add(&m->upload, data, len);
	m->items[m->count - 1].payload.len += len;
	return MHD_YES;
}

static int read_upload(struct messages *m, struct error *err)
{
	const struct buf *body = &m->x->body;
	struct MHD_PostProcessor *parser;
	bool whole;

	if (!buf_reserve(&m->upload, body->len)) /* so that it never moves */
		return error_oom(err);
	parser = MHD_create_post_processor(m->x->connection, 16 << 10, on_part, m);
	whole = parser && MHD_post_process(parser, body->data, body->len);
	whole = parser && MHD_destroy_post_processor(parser) && whole;
	return whole ? 0 : error_set(err, ST_REJECTED, "the multipart body is malformed");
}

static void store(struct exchange *x, int (*read)(struct messages *, struct error *))
{
	struct api *api = x->api;
	struct error err = ERROR_INIT;
	struct messages m = { x };
	const struct storage *storage;
	int result;

	if (!trust_admit_name(x, CATALOG_ENTITY, x->parameters[0]))
		return;
	storage = writable_storage(api->catalog, x->parameters[0], &err);
	result = storage ? read(&m, &err) : -1;
	if (result == 0)
		result = consume_store(api->catalog, api->runner.db, api->runner.state, storage,
				       m.items, m.count, &err);
	buf_release(&m.upload);
	conclude(x, result, &err);
}

void serve_test_eventstream(struct exchange *x)
{
	store(x, read_one);
}

void serve_test_insert(struct exchange *x)
{
	bool upload = str_starts(str_from(exchange_header(x, "Content-Type")), "multipart/");

	store(x, upload ? read_upload : read_array);
}

static int truncate_on(struct clickhouse *db, const struct cluster *cluster, const char *table,
		       struct error *err)
{
	struct buf sql = BUF_INIT;
	int result = 0;

	buf_adds(&sql, "TRUNCATE TABLE IF EXISTS ");
	sql_add_identifier(&sql, table);
	for (size_t shard = 0; shard < cluster->nshards && result == 0; shard++) {
		struct ch *ch = clickhouse_for_shard(db, cluster, shard, CH_WRITER, err);

		result = ch && buf_check(&sql, err) == 0 ? ch_exec(ch, buf_cstr(&sql), err) : -1;
	}
	buf_release(&sql);
	return result;
}

static int empty_storage(struct exchange *x, const struct storage *storage, struct error *err)
{
	const struct runner *runner = &x->api->runner;
	const struct placement *place =
		clusters_place(clickhouse_clusters(runner->db), storage->table->storage_set, err);
	struct flags flags;

	if (!place)
		return -1;
	for (size_t i = 0; i < place->nslices && table_stores_rows(storage->table); i++)
		if (truncate_on(runner->db, place->slices[i], storage->table->local_name, err) < 0)
			return -1;
	if (!storage->replacements)
		return 0;
	if (flags_read(runner->state, storage->replacements, (struct ids){ 0 }, &x->arena, &flags,
		       err) < 0)
		return -1;
	return flags_clear(runner->state, storage->replacements, flags, err);
}

static int empty_dataset(struct exchange *x, const char *name, struct error *err)
{
	struct catalog *catalog = x->api->catalog;
	const struct dataset *dataset = catalog_dataset(catalog, name, err);

	for (size_t i = 0; dataset && i < dataset->entities.count; i++) {
		const struct entity *e = catalog_entity(catalog, dataset->entities.items[i], err);

		if (!e)
			return -1;
		for (size_t k = 0; k < e->nstorages; k++) {
			const struct storage *s =
				catalog_storage(catalog, e->storages[k].name, err);

			if (!s || empty_storage(x, s, err) < 0)
				return -1;
		}
	}
	return dataset ? 0 : -1;
}

void serve_test_drop(struct exchange *x)
{
	const char *name = x->parameters[0];
	struct error err = ERROR_INIT;

	/* Some versions of Sentry still drop this dataset, which upstream has removed. */
	if (!strcmp(name, "spans") && !catalog_has(x->api->catalog, CATALOG_DATASET, name))
		reply_ok(x, MHD_HTTP_OK);
	else if (trust_admit_name(x, CATALOG_DATASET, name))
		conclude(x, empty_dataset(x, name, &err), &err);
}
