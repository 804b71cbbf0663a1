/* The answers are written as queries, mostly of constants, so they come out as any other's do. */
#include "run/command.h"

#include "base/sql.h"
#include "plan/model.h"
#include "plan/scuba.h"
#include "run/tables.h"

/* How often a key is present is counted over this many of the newest rows. */
enum { DESCRIBED_ROWS = 200000 };

struct answerer {
	const struct runner *runner;
	struct planner *planner;
	struct arena *arena;
	struct statement *statement;
	const struct cluster *cluster;
	bool partial;
	struct buf sql;
	struct error *err;
};

static void add_table_name(struct answerer *a, const struct scuba *table)
{
	sql_add_identifier(&a->sql, cluster_table_name(a->cluster, table->storage.table));
}

static int count_shards(struct answerer *a, const struct scuba *table)
{
	if (!a->partial || a->statement->shards)
		return 0;
	return run_count_shards(a->cluster, table->storage.table, a->statement, a->err);
}

/* Start a tuple of a list with two strings. */
static void add_pair(struct buf *sql, struct str first, struct str second)
{
	buf_adds(sql, str_ends(buf_str(sql), "[") ? "(" : ", (");
	sql_add_bytes(sql, first.p, first.len);
	buf_adds(sql, ", ");
	sql_add_bytes(sql, second.p, second.len);
}

static void set_outputs(struct answerer *a, const struct output *outputs, size_t count)
{
	a->statement->outputs = outputs;
	a->statement->noutputs = count;
}

static int show_tables(struct answerer *a)
{
	static const struct output outputs[] = { { { "name", 4 } },
						 { { "kind", 4 } },
						 { { "samples", 7 } } };
	struct words tables, entities = { 0 };

	if (tables_list(a->runner->db, a->arena, &tables, a->err) < 0 ||
	    planner_entities(a->planner, a->arena, &entities, a->err) < 0)
		return -1;
	buf_adds(&a->sql, "SELECT e.1, e.2, e.3 FROM (SELECT arrayJoin([");
	for (size_t i = 0; i < tables.count; i++) {
		struct str name = str_from(tables.items[i]);
		struct error hidden; /* by an entity that has since taken its name */
		const struct scuba *table =
			scuba_new(a->planner->catalog, a->arena, name, NULL, &hidden);

		if (!table)
			continue;
		if (count_shards(a, table) < 0)
			return -1;
		add_pair(&a->sql, name, STR("table"));
		buf_adds(&a->sql, ", (SELECT count() FROM ");
		add_table_name(a, table);
		buf_adds(&a->sql, "))");
	}
	for (size_t i = 0; i < entities.count; i++) {
		add_pair(&a->sql, str_from(entities.items[i]), STR("entity"));
		buf_adds(&a->sql, ", CAST(NULL, 'Nullable(UInt64)'))");
	}
	buf_adds(&a->sql, "]) AS e)");
	set_outputs(a, outputs, ARRAY_SIZE(outputs));
	return 1;
}

static int describe_entity(struct answerer *a, struct str name)
{
	static const struct output outputs[] = { { { "column", 6 } }, { { "type", 4 } } };
	const struct model *model = planner_model(a->planner, name, a->err);
	const struct view *view = model ? planner_view(a->planner, model, 0, a->err) : NULL;

	if (!view)
		return -1;
	buf_adds(&a->sql, "SELECT e.1, e.2 FROM (SELECT arrayJoin([");
	for (size_t i = 0; i < view->columns.count; i++) {
		const struct type *type = view->columns.entries[i].value;

		add_pair(&a->sql, view->columns.entries[i].key, str_from(type->name));
		buf_addc(&a->sql, ')');
	}
	buf_adds(&a->sql, "]) AS e)");
	set_outputs(a, outputs, ARRAY_SIZE(outputs));
	return 1;
}

static void add_key(struct buf *sql, const struct scuba_key *key)
{
	struct buf text = BUF_INIT;

	key_types_describe(&text, key->types);
	buf_adds(&text, key->is_time ? " (time)" : "");
	add_pair(sql, key->name, buf_str(&text));
	text.len = 0;
	key_add_path(&text, key->name);
	buf_adds(sql, ", ");
	sql_add_bytes(sql, buf_str(&text).p, text.len);
	buf_addc(sql, ')');
	sql->failed |= text.failed;
	buf_release(&text);
}

static int describe_table(struct answerer *a, const struct scuba *table)
{
	static const struct output outputs[] = { { { "key", 3 } },
						 { { "types", 5 } },
						 { { "percent", 7 } } };
	struct buf *sql = &a->sql;
	struct scuba_keys keys;

	if (count_shards(a, table) < 0 ||
	    tables_keys(a->runner->db, table, a->statement->shards_missing, a->arena, &keys,
			a->err) < 0)
		return -1;
	buf_adds(sql, "WITH (SELECT min(time) FROM (SELECT time FROM ");
	add_table_name(a, table);
	buf_printf(sql, " ORDER BY time DESC LIMIT %d)) AS since, (SELECT sum(weight) FROM ",
		   DESCRIBED_ROWS);
	add_table_name(a, table);
	buf_adds(sql, " WHERE time >= since) AS total"
		      " SELECT k.1, k.2, round(100 * seen / greatest(total, 1), 4)"
		      " FROM (SELECT arrayJoin(CAST([");
	for (size_t i = 0; i < keys.count; i++)
		add_key(sql, &keys.items[i]);
	buf_adds(sql, "], 'Array(Tuple(String, String, String))')) AS k) AS known LEFT JOIN"
		      " (SELECT arrayJoin(JSONAllPaths(data)) AS path, sum(weight) AS seen FROM ");
	add_table_name(a, table);
	buf_adds(sql, " WHERE time >= since GROUP BY path) AS counts ON k.3 = path ORDER BY k.1");
	set_outputs(a, outputs, ARRAY_SIZE(outputs));
	return 1;
}

static int drop_table(struct answerer *a, const struct scuba *table)
{
	if (tables_drop(a->runner->db, table, a->err) < 0)
		return -1;
	scuba_note(table, false);
	return state_delete(a->runner->state, SCUBA_POLICIES, table->name, a->err);
}

static int answer(struct answerer *a, const struct request *req)
{
	const struct from *from = &req->query->from;
	const struct scuba *table;
	int found;

	if (req->command == COMMAND_SHOW_TABLES)
		return show_tables(a);
	found = planner_find_table(a->planner, a->arena, from->name, &table, a->err);
	if (found < 0 && a->err->status == ST_REJECTED && req->command == COMMAND_DROP_IF_EXISTS) {
		error_clear(a->err);
		return 0;
	}
	if (found < 0 && a->err->status == ST_REJECTED)
		a->err->at = from->at;
	if (found < 0)
		return -1;
	if (req->command == COMMAND_DESCRIBE)
		return found ? describe_table(a, table) : describe_entity(a, from->name);
	if (found && req->dry_run)
		return error_at(a->err, from->at, "DROP TABLE has no dry run");
	if (found)
		return drop_table(a, table);
	error_at(a->err, from->at, "\"%.*s\" is an entity of the catalog, and no Scuba table",
		 STR_ARG(from->name));
	return error_hint(a->err, "Only snuba-migrate(1) changes its tables.");
}

int run_command(const struct runner *runner, struct planner *planner, const struct request *req,
		const struct run_options *options, struct arena *arena, struct statement *statement,
		struct error *err)
{
	const struct placement *place =
		clusters_place(clickhouse_clusters(runner->db), SCUBA_SET, err);
	const struct cluster *cluster =
		place ? place->slices[0] : clickhouse_clusters(runner->db)->list;
	struct answerer a = { runner,  planner,		 arena,	    statement,
			      cluster, options->partial, .err = err };
	int result = -1;

	error_clear(err);
	*statement = (struct statement){
		.client = clickhouse_for_cluster(runner->db, cluster, CH_READER, err), .storage = ""
	};
	if (statement->client)
		result = answer(&a, req);
	statement->sql = arena_str(arena, buf_str(&a.sql));
	if (result > 0 && (a.sql.failed || arena->failed))
		result = error_oom(err);
	buf_release(&a.sql);
	return result;
}
