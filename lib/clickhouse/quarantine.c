#include "clickhouse/quarantine.h"

#include "base/json_write.h"
#include "base/settings.h"
#include "base/sql.h"
#include "catalog/cluster.h"
#include "catalog/table.h"
#include "stream/envelope.h"

enum { RETENTION_DAYS = 90, TIMEOUT_MS = 60000 };

void quarantine_add(struct buf *rows, const struct message *message, struct str storage,
		    const char *cause, int64_t now)
{
	int64_t days = RETENTION_DAYS;
	struct error ignored; /* a bad value must not cost the message */

	setting_int("SENTRY_EVENT_RETENTION_DAYS", 1, 3650, &days, &ignored);
	json_put_open(rows, '{');
	json_put_key(rows, "timestamp");
	json_put_i64(rows, now);
	json_put_key(rows, "storage");
	json_put_str(rows, storage);
	json_put_key(rows, "error");
	json_put_cstr(rows, cause);
	json_put_key(rows, "retention_days");
	json_put_i64(rows, days);
	envelope_put_fields(rows, message);
	buf_adds(rows, "}\n");
}

int quarantine_store(struct catalog *catalog, struct clickhouse *db, struct str rows,
		     const char *token, struct ch_reply *reply, struct error *err)
{
	/* The parallel parser refuses long lines. */
	static const struct ch_setting settings[] = { { "input_format_parallel_parsing", "0" } };
	const struct table *table = catalog_table(catalog, "quarantine", err);
	struct ch *ch = table ? clickhouse_for_set(db, table->storage_set, CH_WRITER, err) : NULL;
	struct ch_request request = { .settings = settings,
				      .nsettings = ARRAY_SIZE(settings),
				      .data = rows.p,
				      .size = rows.len,
				      .token = token,
				      .timeout_ms = TIMEOUT_MS };
	struct buf sql = BUF_INIT;
	int result;

	if (!ch)
		return -1;
	buf_adds(&sql, "INSERT INTO ");
	sql_add_identifier(&sql,
			   clusters_table_name(clickhouse_clusters(db), table, table->storage_set));
	buf_adds(&sql, " FORMAT JSONEachRow");
	request.sql = buf_cstr(&sql);
	result = buf_check(&sql, err) < 0 ? -1 : ch_run(ch, &request, reply, err);
	buf_release(&sql);
	return result < 0 ? error_prefix(err, "cannot write the quarantine") : 0;
}
