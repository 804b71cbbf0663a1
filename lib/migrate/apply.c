#include "migrate/apply.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/time.h"
#include "catalog/table.h"
#include "clickhouse/codes.h"
#include "migrate/backfill.h"
#include "state/replica.h"

enum { PAUSE_MS = 20, NOTICE_AFTER_MS = 2000, STRAGGLER_MS = 5000 };

struct sender {
	const struct change *change;
	const struct migrate_options *options;
};

/*
 * A statement outlives a client that is killed.  All of ours bear one id, which ClickHouse gives to
 * one statement at a time, so the next run waits for the dead run's last one.
 */
static int send_in_turn(void *sender, const char *sql, const char *token, struct error *err)
{
	const struct change *change = ((struct sender *)sender)->change;
	const struct migrate_options *options = ((struct sender *)sender)->options;
	char id[256];
	const struct ch_setting settings[] = {
		{ "query_id", id },
		{ "alter_sync", "2" },
		{ "mutations_sync", "2" },
		{ "create_table_empty_primary_key_by_default", change->step ? "1" : "0" },
		{ "database", change->phase == PHASE_DATABASE ? "system" : change->site->database },
	};
	const struct ch_request request = { sql, NULL, settings, ARRAY_SIZE(settings),
					    .token = token };

	snprintf(id, sizeof(id), "snuba-migrate:%s", change->site->database);
	for (int64_t waited = 0; ch_run(change->site->ch, &request, NULL, err) < 0;
	     waited += PAUSE_MS) {
		if ((err->code != CH_QUERY_ID_IN_USE && err->code != CH_REPLICA_IS_BEHIND) ||
		    waited > options->wait_ms + NOTICE_AFTER_MS)
			return -1;
		if (waited == NOTICE_AFTER_MS && options->notice)
			options->notice(options->arg, "waiting for an earlier statement to end");
		error_clear(err);
		sleep_ms(PAUSE_MS);
	}
	return 0;
}

static int send_statement(struct sender *sender, const char *sql, struct error *err)
{
	const struct change *change = sender->change;

	if (change->step)
		return backfill_run(change->site->ch, change->step, sql, send_in_turn, sender, err);
	if (send_in_turn(sender, sql, NULL, err) == 0)
		return 0;
	if (err->code != CH_REPLICA_ALREADY_EXISTS ||
	    replica_forget(change->site->ch, sql, err) < 0)
		return -1;
	return send_in_turn(sender, sql, NULL, err);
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
	struct sender sender = { change, options };

	if (change->phase == PHASE_RESUME && outwait_inserts(change, err) < 0)
		return OUTCOME_FAILED;
	for (const char *const *sql = change->sql; *sql; sql++) {
		if (send_statement(&sender, *sql, err) == 0)
			continue;
		error_prefix(err, "%s: %s: %s", change->site->name, change->object, change->what);
		if (err->status != ST_REJECTED && ch_failure_of(err->code) != CH_MISSING)
			return OUTCOME_FAILED;
		if (change->table)
			error_hint(err, "The table is declared at %s:%u.",
				   change->table->node->file, change->table->node->line);
		err->status = ST_REJECTED;
		return OUTCOME_REFUSED;
	}
	return OUTCOME_DONE;
}
