#include "consume/probe.h"

#include <stdlib.h>

#include "base/io.h"
#include "base/sql.h"
#include "catalog/table.h"
#include "consume/intent.h"

#define TEMPORARY "_snuba_probe"

enum { TIMEOUT_MS = 60000 };

struct probe {
	struct ch *ch;
	struct ch_reply *reply;
	char session[TOKEN_SIZE];
	struct arena arena;
	const char **queries; /* each computes something of every row */
	size_t nqueries;
};

/* As probe_try(). */
static int run(struct probe *probe, const char *sql, struct str data, struct error *err)
{
	const struct ch_setting session = { "session_id", probe->session };
	const struct ch_request request = { .sql = sql,
					    .format = "Null",
					    .settings = &session,
					    .nsettings = 1,
					    .data = data.p,
					    .size = data.len,
					    .consistent = true,
					    .timeout_ms = TIMEOUT_MS };

	if (!sql) {
		probe->reply->failure = CH_OK;
		return error_oom(err);
	}
	if (ch_run(probe->ch, &request, probe->reply, err) == 0)
		return 1;
	return probe->reply->failure == CH_REFUSED ? 0 : -1;
}

static int run_sql(struct probe *probe, const char *sql, struct error *err)
{
	return run(probe, sql, (struct str){ 0 }, err);
}

/* A query that fails with no rows at all says nothing of any row, and is left out. */
static int add_query(struct probe *probe, const char *sql, struct error *err)
{
	const char **slot;
	int passed = run_sql(probe, sql, err);

	if (passed < 0 && probe->reply->failure != CH_MISSING)
		return -1;
	if (passed <= 0)
		return 0;
	slot = ARENA_PUSH(&probe->arena, probe->queries, probe->nqueries);
	if (!slot)
		return error_oom(err);
	*slot = sql;
	return 0;
}

/* A view's SELECT over another source, which keeps the table's name for columns that give it. */
static const char *read_from(struct probe *probe, const char *select, const char *source,
			     const char *table)
{
	const char *at = strstr(select, VIEW_SOURCE), *rest = at + strlen(VIEW_SOURCE), *result;
	struct buf sql = BUF_INIT;

	buf_printf(&sql, "(%.*s%s", (int)(at - select), select, source);
	if (!str_starts(str_from(rest), " AS ")) {
		buf_adds(&sql, " AS ");
		sql_add_identifier(&sql, table);
	}
	buf_printf(&sql, "%s)", rest);
	result = sql.failed ? NULL : arena_cstr(&probe->arena, buf_str(&sql));
	buf_release(&sql);
	return result;
}

/* Add the views of a table, for whose rows source stands, and the views of what they feed. */
static int add_views(struct probe *probe, const char *table, const char *source, int depth,
		     struct error *err)
{
	struct ch_rows views;

	if (target_views(probe->ch, table, &probe->arena, &views, probe->reply, err) < 0)
		return -1;
	for (size_t i = 0; i < views.count; i++) {
		const char *select = ch_cell(&views, i, VIEW_SELECT);
		const char *fed = ch_cell(&views, i, VIEW_TARGET);

		if (!strstr(select, VIEW_SOURCE))
			continue;
		select = read_from(probe, select, source, table);
		if (add_query(probe, select, err) < 0 ||
		    (*fed && depth < VIEW_MAX_DEPTH &&
		     add_views(probe, fed, select, depth + 1, err) < 0))
			return -1;
	}
	return 0;
}

/* What the server computes of each row as it writes a part: its keys, and those of its indexes. */
static int add_keys(struct probe *probe, const char *table, struct error *err)
{
	struct ch_rows keys;

	if (target_keys(probe->ch, table, &probe->arena, &keys, probe->reply, err) < 0)
		return -1;
	for (size_t i = 0; i < keys.count; i++)
		if (add_query(probe,
			      arena_printf(&probe->arena, "SELECT %s FROM " TEMPORARY,
					   ch_cell(&keys, i, 0)),
			      err) < 0)
			return -1;
	return 0;
}

static int prepare(struct probe *probe, const struct table *table, struct error *err)
{
	unsigned char random[TOKEN_BYTES];
	struct buf sql = BUF_INIT;
	int made;

	if (io_random(random, sizeof(random), err) < 0)
		return -1;
	token_format(random, probe->session);
	buf_adds(&sql, "CREATE TEMPORARY TABLE " TEMPORARY " AS ");
	sql_add_identifier(&sql, table->local_name);
	buf_adds(&sql, " ENGINE = Memory");
	made = run_sql(probe, sql.failed ? NULL : buf_cstr(&sql), err);
	buf_release(&sql);
	if (made <= 0 || add_keys(probe, table->local_name, err) < 0)
		return -1;
	return add_views(probe, table->local_name, TEMPORARY, 0, err);
}

struct probe *probe_open(struct clickhouse *db, const struct storage *storage,
			 struct ch_reply *reply, struct error *err)
{
	struct probe *probe = calloc(1, sizeof(*probe));

	if (!probe) {
		error_oom(err);
		return NULL;
	}
	probe->reply = reply;
	probe->ch = target_any_shard(db, storage, err);
	if (!probe->ch || prepare(probe, storage->table, err) < 0) {
		probe_close(probe);
		return NULL;
	}
	return probe;
}

int probe_try(struct probe *probe, struct str native, struct error *err)
{
	int passed;

	if (run_sql(probe, "TRUNCATE TEMPORARY TABLE " TEMPORARY, err) <= 0)
		return -1;
	passed = run(probe, "INSERT INTO " TEMPORARY " FORMAT Native", native, err);
	for (size_t i = 0; passed > 0 && i < probe->nqueries; i++)
		passed = run_sql(probe, probe->queries[i], err);
	return passed;
}

/* The table goes when its session times out. */
void probe_close(struct probe *probe)
{
	if (!probe)
		return;
	arena_release(&probe->arena);
	free(probe);
}
