#include "state/replica.h"

#include "base/sql.h"
#include "catalog/sqltext.h"
#include "clickhouse/rows.h"

static struct str keeper_path(struct str create)
{
	struct str engine, args = { 0 }, path = { 0 };

	sql_until(&create, (const char *[]){ "ENGINE", NULL });
	if (sql_accept(&create, "ENGINE =") && sql_token(&create, &engine) &&
	    sql_group(&create, &args))
		sql_item(&args, &path);
	return path;
}

int replica_forget(struct ch *node, const char *create, struct error *err)
{
	struct str path = keeper_path(str_from(create));
	struct arena arena = ARENA_INIT;
	struct buf sql = BUF_INIT;
	struct ch_rows rows;
	int status;

	error_clear(err);
	buf_printf(&sql,
		   "SELECT getMacro('replica'), arrayFold((path, m) -> replaceAll(path,"
		   " '{' || m.1 || '}', m.2), groupArray((macro, substitution)),"
		   " replaceAll(%.*s, '{database}', currentDatabase())) FROM system.macros",
		   STR_ARG(path));
	status = ch_query_rows(node, buf_cstr(&sql), &arena, &rows, err);
	if (status == 0 && rows.count) {
		buf_reset(&sql);
		buf_adds(&sql, "SYSTEM DROP REPLICA ");
		sql_add_string(&sql, ch_cell(&rows, 0, 0));
		buf_adds(&sql, " FROM ZKPATH ");
		sql_add_string(&sql, ch_cell(&rows, 0, 1));
		status = buf_check(&sql, err) < 0 ? -1 : ch_exec(node, buf_cstr(&sql), err);
	}
	buf_release(&sql);
	arena_release(&arena);
	return status;
}
