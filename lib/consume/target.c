#include "consume/target.h"

#include "base/sql.h"
#include "batch/slice.h"
#include "catalog/cluster.h"
#include "catalog/scuba.h"
#include "catalog/table.h"
#include "migrate/migrate.h"

enum {
	/* In parts.  snuba-migrate sets ten times this, which is what replicas have by default. */
	LEAST_WINDOW = 10000,
	LOOK_TIMEOUT_MS = 30000,
	INSERT_TIMEOUT_MS = 600000,
};

static int look_up(struct ch *ch, const char *sql, const char *table, struct arena *arena,
		   struct ch_rows *rows, struct ch_reply *reply, struct error *err)
{
	const struct ch_setting name = { "param_table", table };
	const struct ch_request request = { .sql = sql,
					    .settings = &name,
					    .nsettings = 1,
					    .repeatable = true,
					    .timeout_ms = LOOK_TIMEOUT_MS };

	return ch_run_rows(ch, &request, arena, rows, reply, err);
}

int target_views(struct ch *ch, const char *table, struct arena *arena, struct ch_rows *views,
		 struct ch_reply *reply, struct error *err)
{
	static const char sql[] =
		"WITH concat('`?', regexpQuoteMeta(currentDatabase()), '`?[.]`?') AS here"
		" SELECT extract(create_table_query, concat(' TO ', here, '([^ `]+)')),"
		"  replaceRegexpAll(as_select, concat('FROM ', here, regexpQuoteMeta({table:String}),"
		"   '\\\\b`?'), 'FROM " VIEW_SOURCE "')"
		" FROM system.tables WHERE database = currentDatabase() AND name IN"
		"  (SELECT arrayJoin(dependencies_table) FROM system.tables"
		"   WHERE database = currentDatabase() AND name = {table:String})"
		" ORDER BY name";

	return look_up(ch, sql, table, arena, views, reply, err);
}

int target_keys(struct ch *ch, const char *table, struct arena *arena, struct ch_rows *keys,
		struct ch_reply *reply, struct error *err)
{
	static const char sql[] =
		"SELECT arrayJoin([partition_key, sorting_key]) AS list FROM system.tables"
		" WHERE database = currentDatabase() AND name = {table:String} AND list != ''"
		" UNION ALL SELECT arrayStringConcat(groupArray(expr), ', ') AS list"
		" FROM system.data_skipping_indices"
		" WHERE database = currentDatabase() AND table = {table:String} HAVING list != ''";

	return look_up(ch, sql, table, arena, keys, reply, err);
}

static int unfit(struct ch *ch, const char *table, const char *fault, struct ch_reply *reply,
		 struct error *err)
{
	reply->failure = CH_MISSING;
	error_set(err, ST_SERVICE, "table \"%s\" on %s %s", table, ch_name(ch), fault);
	return error_hint(err, "Run \"snuba-migrate up\".");
}

static int check_table(struct ch *ch, const char *table, int depth, struct arena *arena,
		       struct ch_reply *reply, struct error *err)
{
	static const char sql[] =
		"WITH if(engine LIKE 'Replicated%', '', 'non_') || 'replicated_deduplication_window' AS key,"
		"  (SELECT mapFromArrays(groupArray(name), groupArray(value)) FROM system.merge_tree_settings"
		"   WHERE name LIKE '%replicated_deduplication_window') AS defaults"
		" SELECT engine LIKE '%MergeTree' AND engine NOT LIKE 'Shared%', notEmpty(dependencies_table),"
		"  coalesce(nullIf(extract(replaceOne(engine_full, ' ' || key || ' = ', '@@'),"
		"   '@@[^0-9]?([0-9]+)'), ''), defaults[key])"
		" FROM system.tables WHERE database = currentDatabase() AND name = {table:String}";
	enum { STORES, HAS_VIEWS, WINDOW };
	struct ch_rows found, views = { 0 };

	if (look_up(ch, sql, table, arena, &found, reply, err) < 0)
		return -1;
	if (!found.count)
		return unfit(ch, table, "does not exist", reply, err);
	if (ch_cell_u64(&found, 0, STORES) && ch_cell_u64(&found, 0, WINDOW) < LEAST_WINDOW)
		return unfit(ch, table,
			     "has too small a deduplication window, so a retry could double rows",
			     reply, err);
	if (str_starts(str_from(table), SCUBA_ROWS_PREFIX) && !ch_cell_u64(&found, 0, HAS_VIEWS))
		return unfit(ch, table, "has no view that notes its keys", reply, err);
	if (ch_cell_u64(&found, 0, HAS_VIEWS) && depth < VIEW_MAX_DEPTH &&
	    target_views(ch, table, arena, &views, reply, err) < 0)
		return -1;
	for (size_t i = 0; i < views.count; i++) {
		const char *fed = ch_cell(&views, i, VIEW_TARGET);

		if (*fed && check_table(ch, fed, depth + 1, arena, reply, err) < 0)
			return -1;
	}
	return 0;
}

static const struct placement *place(struct clickhouse *db, const struct storage *storage,
				     struct error *err)
{
	return clusters_place(clickhouse_clusters(db), storage->set, err);
}

static int check_shards(struct clickhouse *db, const struct storage *storage,
			struct ch_reply *reply, struct error *err)
{
	const struct placement *placement = place(db, storage, err);
	struct arena arena = ARENA_INIT;
	int result = placement ? 0 : -1;

	for (size_t i = 0; !result && i < placement->nslices; i++) {
		const struct cluster *cluster = placement->slices[i];

		for (size_t shard = 0; !result && shard < cluster->nshards; shard++) {
			struct ch *ch = clickhouse_for_shard(db, cluster, shard, CH_WRITER, err);

			result = ch ? check_table(ch, storage->table->local_name, 0, &arena, reply,
						  err)
				    : -1;
		}
	}
	arena_release(&arena);
	return result;
}

static int create_scuba(struct clickhouse *db, const struct scuba *table, struct ch_reply *reply,
			struct error *err)
{
	const struct table *parts[] = { table->storage.table, table->keys };

	error_clear(err);
	if (migrate_create(table->catalog, db, (struct tables){ parts, 2 }, err) == 0)
		return 0;
	reply->failure = err->status == ST_SERVICE ? CH_TRANSIENT : CH_DENIED;
	return error_prefix(err, "cannot make table \"%s\"", table->name);
}

/* Making a table takes every node, so that is tried only if one that is there will not do. */
int target_check(struct clickhouse *db, const struct storage *storage, struct ch_reply *reply,
		 struct error *err)
{
	int result = check_shards(db, storage, reply, err);

	if (result < 0 && storage->scuba && reply->failure == CH_MISSING)
		result = create_scuba(db, storage->scuba, reply, err);
	if (result == 0 && storage->scuba)
		scuba_note(storage->scuba, true);
	return result;
}

struct ch *target_any_shard(struct clickhouse *db, const struct storage *storage, struct error *err)
{
	const struct placement *placement = place(db, storage, err);

	return placement ? clickhouse_for_shard(db, placement->slices[0], 0, CH_WRITER, err) : NULL;
}

static int insert_into(struct clickhouse *db, const struct cluster *cluster,
		       const struct table *table, const struct insert *insert,
		       struct ch_reply *reply, struct error *err)
{
	/* By default, ClickHouse drops a column that the table lacks without a word. */
	static const struct ch_setting settings[] = { { "input_format_skip_unknown_fields", "0" } };
	struct ch *ch = clickhouse_for_cluster(db, cluster, CH_WRITER, err);
	struct ch_request request = { .settings = settings,
				      .nsettings = ARRAY_SIZE(settings),
				      .data = insert->native.p,
				      .size = insert->native.len,
				      .token = insert->token,
				      .timeout_ms = INSERT_TIMEOUT_MS,
				      .cancelled = insert->cancelled,
				      .arg = insert->arg };
	struct buf sql = BUF_INIT;
	int result;

	if (!ch)
		return -1;
	buf_adds(&sql, "INSERT INTO ");
	sql_add_identifier(&sql, cluster_table_name(cluster, table));
	buf_adds(&sql, " FORMAT Native");
	request.sql = buf_cstr(&sql);
	result = buf_check(&sql, err) < 0 ? -1 : ch_run(ch, &request, reply, err);
	if (result < 0)
		migrate_rescue(db, err);
	buf_release(&sql);
	return result;
}

/* A Scuba table that has been dropped appears again with its next row. */
static int insert_whole(struct clickhouse *db, const struct cluster *cluster,
			const struct storage *storage, const struct insert *insert,
			struct ch_reply *reply, struct error *err)
{
	if (insert_into(db, cluster, storage->table, insert, reply, err) == 0)
		return 0;
	if (!storage->scuba || reply->failure != CH_MISSING ||
	    create_scuba(db, storage->scuba, reply, err) < 0)
		return -1;
	return insert_into(db, cluster, storage->table, insert, reply, err);
}

int target_insert(struct clickhouse *db, const struct storage *storage, const struct insert *insert,
		  struct ch_reply *reply, struct error *err)
{
	const struct placement *placement = place(db, storage, err);
	struct insert share = *insert;
	struct buf block = BUF_INIT;
	int64_t result = 0;

	if (!placement)
		return -1;
	if (placement->nslices == 1)
		return insert_whole(db, placement->slices[0], storage, insert, reply, err);
	for (size_t i = 0; result >= 0 && i < placement->nslices; i++) {
		result = slice_rows(insert->native, table_organization(storage->table), placement,
				    i, &block, err);
		share.native = buf_str(&block);
		if (result > 0)
			result = insert_into(db, placement->slices[i], storage->table, &share,
					     reply, err);
	}
	buf_release(&block);
	return result < 0 ? -1 : 0;
}
