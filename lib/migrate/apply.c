#include "migrate/apply.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/buf.h"
#include "base/sql.h"
#include "base/time.h"
#include "catalog/sqltext.h"
#include "catalog/table.h"
#include "clickhouse/codes.h"
#include "clickhouse/rows.h"

enum { PAUSE_MS = 20, NOTICE_AFTER_MS = 2000, STRAGGLER_MS = 5000 };

/*
 * A statement outlives a client that is killed.  All of ours bear one id, which ClickHouse gives to
 * one statement at a time, so the next run waits for the dead run's last one.
 */
static int run_in_turn(const struct change *change, const char *sql,
		       const struct migrate_options *options, struct ch_reply *reply,
		       struct error *err)
{
	char id[256], token[512];
	const struct ch_setting settings[] = {
		{ "query_id", id },
		{ "alter_sync", "2" },
		{ "mutations_sync", "2" },
		{ "distributed_foreground_insert", "1" },
		{ "database", change->phase == PHASE_DATABASE ? "system" : change->site->database },
	};
	struct ch_request request = { sql, .settings = settings,
				      .nsettings = ARRAY_SIZE(settings) };

	snprintf(id, sizeof(id), "snuba-migrate:%s", change->site->database);
	if (change->step) {
		snprintf(token, sizeof(token), "step:%s", change->step);
		request.token = token;
	}
	for (int64_t waited = 0; ch_run(change->site->ch, &request, reply, err) < 0;
	     waited += PAUSE_MS) {
		if ((reply->code != CH_QUERY_ID_IN_USE && reply->code != CH_REPLICA_IS_BEHIND) ||
		    waited > options->wait_ms + NOTICE_AFTER_MS)
			return -1;
		if (waited == NOTICE_AFTER_MS && options->notice)
			options->notice(options->arg, "waiting for an earlier statement to end");
		error_clear(err);
		sleep_ms(PAUSE_MS);
	}
	return 0;
}

/*
 * Keeper still lists a node that has lost its disk, and refuses it a new table.  Strike that entry,
 * which Keeper allows only for a replica that is not alive.
 */
static int forget_replica(const struct change *change, struct str create, struct error *err)
{
	struct arena arena = ARENA_INIT;
	struct buf sql = BUF_INIT;
	struct str engine, args = { 0 }, path = { 0 };
	struct ch_rows rows;
	int status;

	sql_until(&create, (const char *[]){ "ENGINE", NULL });
	if (sql_accept(&create, "ENGINE =") && sql_token(&create, &engine) &&
	    sql_group(&create, &args))
		sql_item(&args, &path);
	buf_printf(&sql,
		   "SELECT getMacro('replica'), replaceAll(%.*s, '{shard}', getMacro('shard'))",
		   STR_ARG(path));
	status = ch_query_rows(change->site->ch, buf_cstr(&sql), &arena, &rows, err);
	if (status == 0 && rows.count) {
		buf_reset(&sql);
		buf_adds(&sql, "SYSTEM DROP REPLICA ");
		sql_add_string(&sql, ch_cell(&rows, 0, 0));
		buf_adds(&sql, " FROM ZKPATH ");
		sql_add_string(&sql, ch_cell(&rows, 0, 1));
		status = ch_exec(change->site->ch, buf_cstr(&sql), err);
	}
	buf_release(&sql);
	arena_release(&arena);
	return status;
}

/*
 * An insert that looked for views while one was detached must meet the pause, and not slip in after
 * it.  So wait for those that began shortly before now and have stored nothing yet.
 */
static int outwait_inserts(const struct change *change, struct error *err)
{
	int64_t start = monotonic_ms();
	uint64_t count = 0;

	for (int64_t waited = 0; waited < STRAGGLER_MS; waited = monotonic_ms() - start) {
		char sql[256];

		snprintf(sql, sizeof(sql),
			 "SELECT count() FROM system.processes WHERE query_kind = 'Insert' "
			 "AND written_rows = 0 AND elapsed * 1000 - %" PRId64 " BETWEEN 0 AND %d",
			 waited, STRAGGLER_MS);
		if (ch_query_u64(change->site->ch, sql, &count, err) < 0)
			return -1;
		if (!count)
			break;
		sleep_ms(PAUSE_MS);
	}
	return 0;
}

enum outcome apply_change(const struct change *change, const struct migrate_options *options,
			  struct error *err)
{
	struct ch_reply reply;

	if (change->phase == PHASE_RESUME && outwait_inserts(change, err) < 0)
		return OUTCOME_FAILED;
	for (const char *const *sql = change->sql; *sql; sql++) {
		int status = run_in_turn(change, *sql, options, &reply, err);

		if (status < 0 && reply.code == CH_REPLICA_ALREADY_EXISTS && !change->step &&
		    forget_replica(change, str_from(*sql), err) == 0)
			status = run_in_turn(change, *sql, options, &reply, err);
		if (status == 0)
			continue;
		error_prefix(err, "%s: %s: %s", change->site->name, change->object, change->what);
		if (reply.failure != CH_REFUSED && reply.failure != CH_MISSING)
			return OUTCOME_FAILED;
		if (change->table)
			error_hint(err, "The table is declared at %s:%u.",
				   change->table->node->file, change->table->node->line);
		err->status = ST_REJECTED;
		return OUTCOME_REFUSED;
	}
	return OUTCOME_DONE;
}
