/* The checks of each ClickHouse node: that it answers, its parts, and its disks. */
#include "base/sql.h"
#include "doctor/exam.h"
#include "migrate/migrate.h"

/* As SQL.  By default, ClickHouse slows inserts at 1,000 parts and refuses them at 3,000. */
#define OLDEST_VERSION "25, 3"
#define MANY_PARTS "300"
#define REPLICA_DELAY_SECONDS "300"

#define OURS " database = {database:String} "

typedef int node_check(struct exam *exam, const struct site *node, struct error *err);

/* The embedded engine shows these system tables only to its writer. */
static int for_each_node(struct exam *exam, node_check *check, struct error *err)
{
	struct clickhouse *db = exam->patient->db;
	const struct clusters *clusters = clickhouse_clusters(db);

	for (const struct cluster *c = clusters->list; c < clusters->list + clusters->count; c++) {
		for (size_t i = 0; i < c->nnodes; i++) {
			struct site node = { c, &c->nodes[i] };

			if (!(node.ch = clickhouse_for_node(db, c, node.node, CH_WRITER, err)))
				return -1;
			node.name = site_name(exam->arena, node.node, node.ch);
			if (check(exam, &node, err) < 0)
				return -1;
		}
	}
	return 0;
}

/* Query the system tables, which works even before our database exists. */
static int ask(struct exam *exam, const struct site *node, const char *sql, struct ch_rows *rows,
	       struct ch_reply *reply, struct error *err)
{
	const struct ch_setting settings[] = { { "database", "system" },
					       { "param_database", ch_database(node->ch) } };
	const struct ch_request request = { sql,
					    NULL,
					    settings,
					    ARRAY_SIZE(settings),
					    .repeatable = true,
					    .timeout_ms = EXAM_TIMEOUT_MS };

	return ch_run_rows(node->ch, &request, exam->arena, rows, reply, err);
}

static int greet(struct exam *exam, const struct site *node, struct error *err)
{
	static const struct remedy denied = {
		SEVERITY_ERROR,
		"Correct CLICKHOUSE_USER, CLICKHOUSE_PASSWORD or CLICKHOUSE_CA_CERTS, and check again.",
		"snuba-doctor clickhouse"
	};
	static const struct remedy start_server = {
		SEVERITY_ERROR, "Start it, or correct CLICKHOUSE_HOST and CLICKHOUSE_HTTP_PORT.",
		"systemctl start clickhouse-server"
	};
	static const struct remedy start_engine = { SEVERITY_ERROR, "Restart the engine.",
						    "snuba-engine stop; snuba-engine start" };
	static const struct remedy upgrade = {
		SEVERITY_ERROR, "Upgrade it to 25.3 or later.",
		"apt-get install --only-upgrade clickhouse-server clickhouse-common-static"
	};
	struct ch_reply reply = { 0 };
	struct ch_rows rows;

	if (ask(exam, node,
		"SELECT version() AS v, arrayMap(toUInt32OrZero, splitByChar('.', v))"
		" < [" OLDEST_VERSION "]",
		&rows, &reply, err) < 0) {
		exam->down |= NEEDS_CLICKHOUSE;
		exam_find(exam, ch_name(node->ch),
			  clickhouse_is_embedded(exam->patient->db) ? start_engine
			  : reply.failure == CH_DENIED		    ? denied
								    : start_server,
			  "%s", err->message);
	} else if (rows.count && ch_cell_u64(&rows, 0, 1)) {
		exam_find(exam, ch_name(node->ch), upgrade, "version %s is too old",
			  ch_cell(&rows, 0, 0));
	}
	return 0;
}

int check_clickhouse(struct exam *exam, struct error *err)
{
	return for_each_node(exam, greet, err);
}

/*
 * Each query gives a row for each ailing table: its name, the problem in words, and if a statement
 * mends it, what follows the table's name there.
 */
static const struct symptom {
	const char *sql;
	struct remedy remedy;
	const char *verb; /* what comes before the name */
	bool as_string; /* and how that is written */
} symptoms[] = {
	{ "SELECT table, concat('partition ', argMax(partition, n), ' has ', toString(max(n)),"
	  " ' parts, so inserts outrun merges') FROM (SELECT table, partition, count() AS n"
	  " FROM parts WHERE active AND" OURS "GROUP BY table, partition HAVING n > " MANY_PARTS ")"
	  " GROUP BY table ORDER BY table",
	  { SEVERITY_WARNING, "Have the consumers send fewer and larger batches.",
	    "snuba-settings set consume.min_batch_ms 10000" } },
	{ "SELECT table, concat('broken parts that were set aside: ', toString(count())),"
	  " arrayStringConcat(groupArray(20)(concat(' DROP DETACHED PART ''', name, '''')), ',')"
	  " || ' SETTINGS allow_drop_detached = 1'"
	  " FROM detached_parts WHERE startsWith(reason, 'broken') AND" OURS
	  "GROUP BY table ORDER BY table",
	  { SEVERITY_WARNING,
	    "Their rows are not read.  Restore them from a backup, or else drop them for good." },
	  "ALTER TABLE " },
	{ "SELECT table, concat('mutation ', min(mutation_id), ' keeps failing: ',"
	  " left(argMin(latest_fail_reason, mutation_id), 200)),"
	  " concat(' AND mutation_id = ''', min(mutation_id), '''') FROM mutations"
	  " WHERE NOT is_done AND latest_fail_reason != '' AND" OURS
	  "GROUP BY table ORDER BY table",
	  { SEVERITY_ERROR, "It holds up all later ones.  Remove its cause, or end it." },
	  "KILL MUTATION WHERE database = currentDatabase() AND table = ",
	  true },
	{ "SELECT table, if(is_readonly, 'this replica is read-only', concat('this replica is ',"
	  " toString(absolute_delay), ' s behind')), '' FROM replicas"
	  " WHERE (is_readonly OR absolute_delay > " REPLICA_DELAY_SECONDS ") AND" OURS
	  "ORDER BY table",
	  { SEVERITY_ERROR, "See that the node reaches Keeper, and have it join again." },
	  "SYSTEM RESTART REPLICA " },
};

static const char *on_node(struct exam *exam, const char *name, const struct site *node)
{
	return arena_printf(exam->arena, "%s on %s", name, ch_name(node->ch));
}

static struct remedy remedy_for(struct exam *exam, const struct site *node,
				const struct symptom *symptom, const char *const *row)
{
	struct remedy remedy = symptom->remedy;
	struct buf sql = BUF_INIT;
	bool named = node->node->host;

	if (!symptom->verb)
		return remedy;
	buf_adds(&sql, symptom->verb);
	(symptom->as_string ? sql_add_bytes : sql_add_tidy_name)(&sql, row[0], strlen(row[0]));
	buf_adds(&sql, row[2]);
	remedy.command = arena_printf(
		exam->arena, "snuba-migrate%s%s sql %s", named ? " --node " : "",
		named ? exam_quote(exam, node->name) : "", exam_quote(exam, buf_cstr(&sql)));
	exam->arena->failed |= sql.failed;
	buf_release(&sql);
	return remedy;
}

static int look_at_parts(struct exam *exam, const struct site *node, struct error *err)
{
	struct ch_rows rows;

	for (const struct symptom *s = symptoms; s < symptoms + ARRAY_SIZE(symptoms); s++) {
		if (ask(exam, node, s->sql, &rows, NULL, err) < 0)
			return -1;
		for (const char **row = rows.cells; rows.count--; row += rows.width)
			exam_find(exam, on_node(exam, row[0], node), remedy_for(exam, node, s, row),
				  "%s", row[1]);
	}
	return 0;
}

int check_parts(struct exam *exam, struct error *err)
{
	return for_each_node(exam, look_at_parts, err);
}

static int look_at_disks(struct exam *exam, const struct site *node, struct error *err)
{
	static const struct remedy remedy = {
		SEVERITY_ERROR,
		"Merges need room.  Add space, or remove expired rows; with --budget, older ones too.",
		"snuba-trim"
	};
	struct ch_rows rows;

	if (ask(exam, node,
		"SELECT name, toUInt64(ceil(100 - 100 * (free_space / total_space))),"
		" formatReadableSize(free_space) FROM disks WHERE total_space > 0 ORDER BY name",
		&rows, NULL, err) < 0)
		return -1;
	for (size_t i = 0; i < rows.count; i++)
		if (ch_cell_u64(&rows, i, 1) > (uint64_t)exam->options->max_disk_percent)
			exam_find(exam, on_node(exam, ch_cell(&rows, i, 0), node), remedy,
				  "the disk is %s%% full, with %s left", ch_cell(&rows, i, 1),
				  ch_cell(&rows, i, 2));
	return 0;
}

int check_disk(struct exam *exam, struct error *err)
{
	return for_each_node(exam, look_at_disks, err);
}
