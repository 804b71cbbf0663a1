/* The checks of the catalog's tables: their schema, and what the quarantine holds. */
#include <inttypes.h>

#include "base/sql.h"
#include "base/time.h"
#include "catalog/table.h"
#include "doctor/exam.h"
#include "migrate/migrate.h"

/* One finding sums up a node's differences of one risk. */
static void sum_up(struct exam *exam, const struct migration *m, const struct site *site,
		   enum change_risk risk, struct remedy remedy)
{
	const struct change *first = NULL;
	size_t count = 0;

	for (size_t i = 0; i < m->nchanges; i++)
		if (m->changes[i].site == site && m->changes[i].risk == risk && !count++)
			first = &m->changes[i];
	if (count == 1)
		exam_find(exam, site->name, remedy, "%s: %s", first->object, first->what);
	else if (count)
		exam_find(exam, site->name, remedy,
			  "%zu differences from the catalog, such as %s: %s", count, first->object,
			  first->what);
}

int check_schema(struct exam *exam, struct error *err)
{
	static const struct remedy remedies[] = {
		[RISK_NONE] = { SEVERITY_ERROR, "Bring the tables up to the catalog.",
				"snuba-migrate up" },
		[RISK_DESTROYS] = { SEVERITY_WARNING,
				    "This can destroy data, so read \"snuba-migrate plan\" first.",
				    "snuba-migrate up --allow-drop" },
		[RISK_BLOCKED] = { SEVERITY_ERROR,
				   "No statement can mend this; the plan says what stands in the way.",
				   "snuba-migrate plan" },
	};
	const struct migration *m =
		migrate_plan(exam->arena, exam->patient->catalog, exam->patient->db, err);

	for (size_t i = 0; m && i < m->nsites; i++)
		for (enum change_risk risk = 0; risk < ARRAY_SIZE(remedies); risk++)
			if (remedies[risk].command)
				sum_up(exam, m, &m->sites[i], risk, remedies[risk]);
	return m ? 0 : -1;
}

static int count_rejects(struct exam *exam, struct ch_rows *rows, struct ch_reply *reply,
			 struct error *err)
{
	struct clickhouse *db = exam->patient->db;
	const struct table *table = catalog_table(exam->patient->catalog, "quarantine", err);
	struct ch *client =
		table ? clickhouse_for_set(db, table->storage_set, CH_READER, err) : NULL;
	struct ch_request request = { .timeout_ms = EXAM_TIMEOUT_MS };
	struct buf sql = BUF_INIT;
	int result;

	if (!client)
		return -1;
	buf_adds(&sql, "SELECT storage, count(), leftUTF8(argMax(error, timestamp), 200) FROM ");
	sql_add_identifier(&sql,
			   clusters_table_name(clickhouse_clusters(db), table, table->storage_set));
	buf_printf(&sql,
		   " WHERE toInt64(timestamp) > %" PRId64 " GROUP BY storage ORDER BY storage",
		   time_now() - exam->options->quarantine_ms / 1000);
	request.sql = buf_cstr(&sql);
	result = sql.failed ? error_oom(err)
			    : ch_run_rows(client, &request, exam->arena, rows, reply, err);
	buf_release(&sql);
	return result;
}

int check_quarantine(struct exam *exam, struct error *err)
{
	static const struct remedy remedy = {
		SEVERITY_WARNING,
		"See the causes, mend the sender, and replay the messages as snuba-consume(1) shows.",
		"snuba-query 'MATCH (quarantine) SELECT count() BY storage, error'"
	};
	struct ch_reply reply = { 0 };
	struct ch_rows rows = { 0 };

	if (count_rejects(exam, &rows, &reply, err) < 0) {
		if (reply.failure != CH_MISSING)
			return -1;
		exam->diagnosis->skipped[exam->check] = "its table is missing";
		return 0;
	}
	for (size_t i = 0; i < rows.count; i++)
		exam_find(exam, ch_cell(&rows, i, 0), remedy,
			  "messages rejected lately: %s; the last: %s", ch_cell(&rows, i, 1),
			  ch_cell(&rows, i, 2));
	return 0;
}
