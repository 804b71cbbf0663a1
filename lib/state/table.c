/*
 * The store as a ClickHouse table, read with FINAL.  Ordinary fields all have version 0, so the
 * last row inserted wins, whatever the clocks say.  A lock's version is its generation, and a
 * flag's is its stamp.
 */
#include <inttypes.h>
#include <stdio.h>

#include "base/io.h"
#include "base/number.h"
#include "base/sql.h"
#include "clickhouse/codes.h"
#include "clickhouse/rows.h"
#include "state/replica.h"
#include "state/store.h"

enum { TIMEOUT_MS = 60000 };

#define NOW_US "toUnixTimestamp64Micro(now64(6))"
#define INSERT "INSERT INTO " STATE_TABLE " (key, field, value, deleted, version) VALUES "

/* A replica that joins must have the others' rows before it says that a lock is free. */
static int create_on(struct ch *node, const char *sql, bool replicated, struct error *err)
{
	if (ch_exec(node, sql, err) < 0 &&
	    (err->code != CH_REPLICA_ALREADY_EXISTS || replica_forget(node, sql, err) < 0 ||
	     ch_exec(node, sql, err) < 0))
		return -1;
	return replicated ? ch_exec(node, "SYSTEM SYNC REPLICA " STATE_TABLE " LIGHTWEIGHT", err)
			  : 0;
}

int state_create_table(struct state *state, struct error *err)
{
	const struct cluster *cluster = state->cluster;
	struct buf sql = BUF_INIT;
	int result;

	buf_printf(&sql,
		   "CREATE TABLE IF NOT EXISTS " STATE_TABLE " (key String, field String,"
		   " value String, deleted UInt8, version UInt64, written UInt64 DEFAULT " NOW_US
		   ") ENGINE = %s ORDER BY (key, field) SETTINGS index_granularity = 1024,"
		   " non_replicated_deduplication_window = 10000 COMMENT 'format 1'",
		   cluster->replicated
			   ? "ReplicatedReplacingMergeTree('/clickhouse/tables/state/all/"
			     "{database}/" STATE_TABLE "', '{replica}', version)"
			   : "ReplacingMergeTree(version)");
	result = buf_check(&sql, err);
	for (size_t i = 0; !result && i < cluster->nnodes && !cluster->nodes[i].shard; i++) {
		struct ch *node =
			clickhouse_for_node(state->db, cluster, &cluster->nodes[i], CH_WRITER, err);

		result = create_on(node, buf_cstr(&sql), cluster->replicated, err);
	}
	buf_release(&sql);
	return result;
}

/* Run a statement that may be repeated, and free its text. */
static int change(struct state *state, struct buf *sql, const char *token, struct error *err)
{
	struct ch_request request = {
		.sql = buf_cstr(sql), .token = token, .repeatable = true, .timeout_ms = TIMEOUT_MS
	};
	int result = sql->failed ? error_oom(err) : ch_run(state->writer, &request, NULL, err);

	if (result < 0 && err->code == CH_UNKNOWN_TABLE) {
		error_clear(err);
		result = state_create_table(state, err) < 0
				 ? -1
				 : ch_run(state->writer, &request, NULL, err);
	}
	buf_release(sql);
	return result;
}

static bool is_abandoned(void *state)
{
	return ((struct state *)state)->abandoned;
}

/* Run a query, and free its text.  A table that is not there yet is empty. */
static int look(struct state *state, struct buf *sql, struct arena *arena, struct ch_rows *rows,
		struct error *err)
{
	struct ch_request request = { .sql = buf_cstr(sql),
				      .consistent = true,
				      .timeout_ms = TIMEOUT_MS,
				      .cancelled = is_abandoned,
				      .arg = state };
	int result = sql->failed ? error_oom(err)
				 : ch_run_rows(state->reader, &request, arena, rows, NULL, err);

	if (result < 0 && (err->code == CH_UNKNOWN_TABLE || err->code == CH_UNKNOWN_DATABASE)) {
		error_clear(err);
		result = 0;
	}
	buf_release(sql);
	return result;
}

static int table_read(struct state *state, const char *key, const char *field, struct arena *arena,
		      struct entries *entries, struct error *err)
{
	struct buf sql = BUF_INIT;
	struct ch_rows rows = { 0 };

	buf_adds(&sql,
		 "SELECT field, value FROM " STATE_TABLE " FINAL WHERE NOT deleted AND key = ");
	sql_add_string(&sql, key);
	if (field) {
		buf_adds(&sql, " AND field = ");
		sql_add_string(&sql, field);
	}
	if (look(state, &sql, arena, &rows, err) < 0)
		return -1;
	entries->items = ARENA_ARRAY(arena, struct state_entry, rows.count + 1);
	if (!entries->items)
		return error_oom(err);
	for (size_t i = 0; i < rows.count; i++)
		entries->items[entries->count++] =
			(struct state_entry){ ch_cell(&rows, i, 0), ch_cell(&rows, i, 1) };
	return 0;
}

static int table_write(struct state *state, const char *key, const struct state_entry *entries,
		       size_t count, struct error *err)
{
	struct buf sql = BUF_INIT;

	buf_adds(&sql, INSERT);
	for (const struct state_entry *entry = entries; entry < entries + count; entry++) {
		buf_addc(&sql, '(');
		sql_add_string(&sql, key);
		buf_adds(&sql, ", ");
		sql_add_string(&sql, entry->field);
		buf_adds(&sql, ", ");
		sql_add_string(&sql, entry->value ? entry->value : "");
		buf_printf(&sql, ", %d, 0)", !entry->value);
	}
	return change(state, &sql, NULL, err);
}

static int table_list_keys(struct state *state, const char *prefix, struct arena *arena,
			   struct words *keys, struct error *err)
{
	struct buf sql = BUF_INIT;
	struct ch_rows rows = { 0 };
	int result;

	buf_adds(&sql, "SELECT DISTINCT key FROM " STATE_TABLE " FINAL"
		       " WHERE NOT deleted AND startsWith(key, ");
	sql_add_string(&sql, prefix);
	buf_addc(&sql, ')');
	result = look(state, &sql, arena, &rows, err);
	*keys = (struct words){ rows.cells, rows.count };
	return result;
}

/* Of several inserts with one token, ClickHouse keeps the first. */
static int table_claim(struct state *state, const char *name, uint64_t generation,
		       const char *owner, struct error *err)
{
	struct buf sql = BUF_INIT, token = BUF_INIT;
	int result;

	buf_printf(&token, "%s:%" PRIu64, name, generation);
	buf_adds(&sql, INSERT "('" KEY_LOCK "', ");
	sql_add_string(&sql, name);
	buf_adds(&sql, ", ");
	sql_add_string(&sql, owner);
	buf_printf(&sql, ", 0, %" PRIu64 ")", generation);
	sql.failed |= token.failed;
	result = change(state, &sql, buf_cstr(&token), err);
	buf_release(&token);
	return result;
}

static int table_read_lease(struct state *state, const char *name, struct arena *arena,
			    struct lease *lease, struct error *err)
{
	struct buf sql = BUF_INIT;
	struct ch_rows rows = { 0 };

	buf_adds(&sql, "SELECT version, intDiv(" NOW_US " - written, 1000), value FROM " STATE_TABLE
		       " FINAL WHERE key = '" KEY_LOCK "' AND field = ");
	sql_add_string(&sql, name);
	if (look(state, &sql, arena, &rows, err) < 0)
		return -1;
	if (rows.count)
		*lease = (struct lease){ ch_cell_u64(&rows, 0, 0), ch_cell_u64(&rows, 0, 1),
					 ch_cell(&rows, 0, 2) };
	return 0;
}

static int table_read_flags(struct state *state, const char *name, struct ids projects,
			    size_t limit, struct arena *arena, struct flags *flags,
			    struct error *err)
{
	struct buf sql = BUF_INIT;
	struct ch_rows rows = { 0 };

	/* The record of the form comes along, which saves each query a round trip. */
	buf_printf(&sql,
		   "SELECT key, field, version, value FROM " STATE_TABLE " FINAL"
		   " WHERE key = '" KEY_STORE "' OR NOT deleted AND startsWith(key, '" KEY_FLAGS
		   "%s:')",
		   name);
	for (size_t i = 0; i < projects.len; i++)
		buf_printf(&sql, "%s'" KEY_FLAGS "%s:%" PRIu64 "'", i ? ", " : " AND key IN (",
			   name, projects.items[i]);
	if (projects.len)
		buf_addc(&sql, ')');
	if (limit)
		buf_printf(&sql, " LIMIT %zu", limit + 1);
	if (look(state, &sql, arena, &rows, err) < 0)
		return -1;
	for (size_t i = 0; i < rows.count; i++) {
		struct flag *flag;

		if (!strcmp(ch_cell(&rows, i, 0), KEY_STORE)) {
			if (state_check_form(state, ch_cell(&rows, i, 3), err) < 0)
				return -1;
			continue;
		}
		if (!(flag = ARENA_PUSH(arena, flags->items, flags->count)))
			return error_oom(err);
		flag_from_field(str_from(ch_cell(&rows, i, 1)), flag);
		parse_u64(str_from(strrchr(ch_cell(&rows, i, 0), ':') + 1), &flag->project);
		flag->stamp = ch_cell_u64(&rows, i, 2);
	}
	return 0;
}

/*
 * Set flags with this stamp, or with a mark for their rows clear them.  Flags' names are words of
 * the catalog, which need no quoting.  Plain VALUES are read as a stream, quickly and without
 * limit.
 */
static int insert_flags(struct state *state, const char *name, struct flags flags, uint64_t stamp,
			const char *mark, struct error *err)
{
	struct buf sql = BUF_INIT;

	buf_adds(&sql, INSERT);
	for (const struct flag *flag = flags.items; flag < flags.items + flags.count; flag++)
		buf_printf(&sql,
			   "('" KEY_FLAGS "%s:%" PRIu64 "', '%s:%" PRIu64 "', '%s', %d, %" PRIu64
			   ")",
			   name, flag->project, flag_kinds[flag->kind], flag->group,
			   cstr_or(mark, ""), mark != NULL, mark ? flag->stamp : stamp);
	return change(state, &sql, NULL, err);
}

static int table_set_flags(struct state *state, const char *name, struct flags flags,
			   struct error *err)
{
	uint64_t now;

	if (ch_query_u64(state->writer, "SELECT " NOW_US, &now, err) < 0)
		return -1;
	return insert_flags(state, name, flags, now, NULL, err);
}

/*
 * A mutation changes one part at a time.  If it took a deleted row before the row that this beats,
 * the flag would be back for a moment, and hide live rows.  So they must have been merged first.
 */
static bool merge_parts(struct state *state)
{
	struct error harmless = ERROR_INIT;
	struct buf sql = BUF_INIT;

	buf_adds(&sql, "OPTIMIZE TABLE " STATE_TABLE " FINAL SETTINGS optimize_throw_if_noop = 1");
	return change(state, &sql, NULL, &harmless) == 0;
}

/*
 * A deleted row with the stamp that was read beats that version, and no later one.  Flags are many,
 * and every query would pay for the dead ones, so ClickHouse is then asked to remove them sometime.
 */
static int table_clear_flags(struct state *state, const char *name, struct flags flags,
			     struct error *err)
{
	struct error harmless = ERROR_INIT;
	struct buf sql = BUF_INIT;
	uint64_t unique;
	char mark[20];

	if (io_random(&unique, sizeof(unique), err) < 0)
		return -1;
	snprintf(mark, sizeof(mark), "%" PRIx64, unique);
	if (insert_flags(state, name, flags, 0, mark, err) < 0)
		return -1;
	if (!merge_parts(state))
		return 0;
	buf_printf(&sql,
		   "ALTER TABLE " STATE_TABLE " DELETE WHERE deleted AND value = '%s'"
		   " SETTINGS mutations_sync = 0, alter_sync = 0",
		   mark);
	change(state, &sql, NULL, &harmless);
	return 0;
}

const struct store table_store = {
	.name = "ClickHouse",
	.read = table_read,
	.write = table_write,
	.list_keys = table_list_keys,
	.claim = table_claim,
	.read_lease = table_read_lease,
	.read_flags = table_read_flags,
	.set_flags = table_set_flags,
	.clear_flags = table_clear_flags,
};
