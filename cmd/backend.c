#include "backend.h"

#include "cli.h"
#include "migrate/migrate.h"

enum { WAIT_MS = 10 * 60 * 1000 };

void backend_notice(void *arg, const char *line)
{
	(void)arg;
	cli_note("%s", line);
}

/* A table that ClickHouse refuses need not concern this tool, so it does not set the status. */
static void warn_of_refusal(void *arg, const struct change *change, const struct error *failure)
{
	(void)arg;
	(void)change;
	if (failure)
		cli_note("%s (%s)", failure->message, failure->hint);
}

struct clickhouse *backend_open(struct catalog *catalog, bool explicit_only, struct error *err)
{
	const struct clickhouse_options options = { explicit_only, backend_notice };
	const struct migrate_options migrate = { .wait_ms = WAIT_MS,
						 .applied = warn_of_refusal,
						 .notice = backend_notice };
	struct clickhouse *db = clickhouse_open(&options, err);

	if (db && migrate_ensure(catalog, db, &migrate, err) < 0) {
		clickhouse_close(db);
		return NULL;
	}
	return db;
}
