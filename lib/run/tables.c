#include "run/tables.h"

#include "base/sql.h"
#include "catalog/table.h"
#include "clickhouse/rows.h"
#include "plan/scuba.h"

enum { LOOK_TIMEOUT_MS = 30000 };

static int look_up(struct clickhouse *db, struct buf *sql, bool partial, struct arena *arena,
		   struct ch_rows *rows, struct ch_reply *reply, struct error *err)
{
	const struct ch_setting skip = { "skip_unavailable_shards", "1" };
	const struct ch_request request = { .sql = buf_cstr(sql),
					    .settings = &skip,
					    .nsettings = partial,
					    .timeout_ms = LOOK_TIMEOUT_MS };
	struct ch *ch = clickhouse_for_set(db, SCUBA_SET, CH_READER, err);
	int result = -1;

	if (ch && buf_check(sql, err) == 0)
		result = ch_run_rows(ch, &request, arena, rows, reply, err);
	buf_release(sql);
	return result;
}

int tables_list(struct clickhouse *db, struct arena *arena, struct words *names, struct error *err)
{
	struct buf sql = BUF_INIT;
	struct error unplaced;
	struct ch_rows rows;

	*names = (struct words){ 0 };
	if (!clusters_place(clickhouse_clusters(db), SCUBA_SET, &unplaced))
		return 0;
	buf_adds(&sql, "SELECT extract(name, '^" SCUBA_ROWS_PREFIX "(.+)" SCUBA_LOCAL_SUFFIX
		       "$') AS found FROM system.tables WHERE database = currentDatabase()"
		       " AND found != '' ORDER BY found");
	if (look_up(db, &sql, false, arena, &rows, NULL, err) < 0)
		return -1;
	*names = (struct words){ rows.cells, rows.count };
	return 0;
}

static int list(void *db, struct arena *arena, struct words *names, struct error *err)
{
	return tables_list(db, arena, names, err);
}

void tables_offer(struct clickhouse *db, struct planner *planner)
{
	planner_offer_tables(planner, list, db);
}

/* Rows that others have put in with SQL may have types that we do not read. */
static void read_types(struct scuba_key *key, struct str types)
{
	for (struct str type; str_split(&types, '|', &type);) {
		key->is_time |= str_is(type, "time");
		for (int i = 0; i < KEY_TYPES; i++)
			key->types |= (unsigned)str_is(type, key_types[i].stored) << i;
	}
}

int tables_keys(struct clickhouse *db, const struct scuba *table, bool partial, struct arena *arena,
		struct scuba_keys *keys, struct error *err)
{
	struct ch_reply reply = { 0 };
	struct buf sql = BUF_INIT;
	struct ch_rows rows;

	buf_adds(&sql, "SELECT path, arrayStringConcat(groupUniqArray(type), '|') FROM ");
	sql_add_identifier(&sql, clusters_table_name(clickhouse_clusters(db), table->keys, NULL));
	buf_adds(&sql, " GROUP BY path ORDER BY path");
	if (look_up(db, &sql, partial, arena, &rows, &reply, err) < 0) {
		if (reply.failure == CH_MISSING)
			error_set(err, ST_REJECTED, "there is no table \"%s\"", table->name);
		err->kind = reply.failure == CH_MISSING ? "invalid_query" : "clickhouse";
		return -1;
	}
	*keys = (struct scuba_keys){ ARENA_ARRAY(arena, struct scuba_key, rows.count + 1) };
	for (size_t i = 0; keys->items && i < rows.count; i++) {
		struct scuba_key key = { key_from_path((char *)ch_cell(&rows, i, 0)) };

		read_types(&key, str_from(ch_cell(&rows, i, 1)));
		keys->weighted |= strstr(ch_cell(&rows, i, 1), "weight") != NULL;
		if (key.types)
			keys->items[keys->count++] = key;
	}
	return keys->items ? 0 : error_oom(err);
}

static int drop_on(struct ch *ch, const char *name, struct error *err)
{
	struct buf sql = BUF_INIT;
	int result;

	buf_adds(&sql, "DROP TABLE IF EXISTS ");
	sql_add_identifier(&sql, name);
	buf_adds(&sql, " SYNC SETTINGS max_table_size_to_drop = 0");
	result = buf_check(&sql, err) < 0 ? -1 : ch_exec(ch, buf_cstr(&sql), err);
	buf_release(&sql);
	return result;
}

/*
 * The view goes only once the rows have, so none is stored with its keys unnoted.  A table is
 * listed while its rows are there, so a drop that is cut short leaves nothing large unseen.
 */
int tables_drop(struct clickhouse *db, const struct scuba *table, struct error *err)
{
	const struct placement *place = clusters_place(clickhouse_clusters(db), SCUBA_SET, err);
	const struct table *rows = table->storage.table, *keys = table->keys;
	const char *const names[] = { rows->dist_name, keys->dist_name, rows->local_name,
				      keys->views->name, keys->local_name };

	for (size_t i = 0; place && i < ARRAY_SIZE(names); i++)
		for (size_t n = 0; n < place->slices[0]->nnodes; n++) {
			struct ch *ch = clickhouse_for_node(
				db, place->slices[0], &place->slices[0]->nodes[n], CH_WRITER, err);

			if (!ch || drop_on(ch, names[i], err) < 0)
				return -1;
		}
	return place ? 0 : -1;
}
