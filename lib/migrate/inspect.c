/* Questions to a node. */
#include <stdlib.h>

#include "migrate/planner.h"

#define OLDEST_VERSION "25.3"
#define DIMENSIONS_VERSION "26.7"

static bool is_refusal(const struct ch_reply *reply)
{
	enum {
		TEXT_TOO_SHORT = 32
	}; /* a cut connection gives it too, and so does CAST('' AS UInt8) */

	return reply->failure == CH_REFUSED || reply->failure == CH_MISSING ||
	       reply->code == TEXT_TOO_SHORT;
}

static bool ask(struct planner *p, const char *sql, struct ch_rows *rows, bool may_be_refused)
{
	static const struct ch_setting elsewhere = { "database", "system" };
	struct ch_request request = { sql, .settings = &elsewhere, .nsettings = !p->has_database,
				      .repeatable = true };
	struct error err = ERROR_INIT;
	struct ch_reply reply;

	if (p->all->failed || p->arena->failed || !p->site->ch)
		return false;
	if (ch_run_rows(p->site->ch, &request, p->arena, rows, &reply, &err) == 0)
		return true;
	if (!may_be_refused || !is_refusal(&reply)) {
		*p->all->err = err;
		p->all->failed = true;
	}
	return false;
}

bool inspect_rows(struct planner *p, const char *sql, struct ch_rows *rows)
{
	return ask(p, sql, rows, false);
}

const char **inspect_try(struct planner *p, const char *sql)
{
	struct ch_rows rows;

	return ask(p, sql, &rows, true) && rows.count ? rows.cells : NULL;
}

static void read_version(struct planner *p, struct site *site)
{
	struct ch_rows rows;

	if (!inspect_rows(p, "SELECT version()", &rows))
		return;
	site->version = rows.count && ch_cell(&rows, 0, 0) ? ch_cell(&rows, 0, 0) : "";
	if (strverscmp(site->version, OLDEST_VERSION) >= 0)
		return;
	error_set(p->all->err, ST_SERVICE, "%s runs ClickHouse %s, and %s or later is needed",
		  site->name, site->version, OLDEST_VERSION);
	p->all->failed = true;
}

static void check_cluster(struct planner *p)
{
	const struct cluster *cluster = p->site->cluster;
	struct ch_rows rows;
	uint64_t nshards;

	if (!inspect_rows(
		    p,
		    text(p, "SELECT uniqExact(shard_num) FROM system.clusters WHERE cluster = %s",
			 quoted_string(p, str_from(cluster->name))),
		    &rows))
		return;
	nshards = rows.count ? ch_cell_u64(&rows, 0, 0) : 0;
	if (nshards == cluster->nshards)
		return;
	if (nshards)
		error_set(
			p->all->err, ST_SERVICE,
			"%s gives the cluster \"%s\" %u shards, and the clusters file gives it %u",
			p->site->name, cluster->name, (unsigned)nshards, cluster->nshards);
	else
		error_set(p->all->err, ST_SERVICE, "%s knows no cluster named \"%s\"",
			  p->site->name, cluster->name);
	error_hint(p->all->err, "The clusters file must agree with remote_servers on every node.");
	p->all->failed = true;
}

static void read_abilities(struct planner *p, const char *database)
{
	struct ch_rows rows;
	const char *sql =
		text(p,
		     "SELECT (SELECT count() FROM system.databases WHERE name = %s), "
		     "(SELECT count() FROM system.merge_tree_settings WHERE name = '%s'), "
		     "NOT match(serverTimezone(), '^(Etc/)?(UTC|UCT|Universal|Zulu|GMT)$')",
		     database, DIMENSIONS_SETTING);

	if (!inspect_rows(p, sql, &rows) || !rows.count)
		return;
	p->has_database = ch_cell_u64(&rows, 0, 0);
	p->guards_dimensions = ch_cell_u64(&rows, 0, 1);
	p->in_other_zone = ch_cell_u64(&rows, 0, 2);
}

void inspect_node(struct planner *p)
{
	const char *database = quoted_string(p, str_from(p->site->database));
	struct ch_rows rows;

	read_version(p, p->site);
	if (p->site->cluster->distributed)
		check_cluster(p);
	read_abilities(p, database);
	if (!inspect_rows(
		    p,
		    text(p,
			 "SELECT name, create_table_query FROM system.tables WHERE database = %s",
			 database),
		    &rows))
		return;
	for (size_t i = 0; i < rows.count; i++) {
		const char *name = ch_cell(&rows, i, 0);

		map_put(&p->found, p->arena, str_from(name),
			shape_parse(p->arena, name, ch_cell(&rows, i, 1)));
	}
}

void inspect_assume_empty(struct planner *p)
{
	p->has_database = true;
	p->guards_dimensions =
		!p->site->version || strverscmp(p->site->version, DIMENSIONS_VERSION) >= 0;
}

/* ALTER changes a table's description at once and its rows later, so the first can lie. */
void inspect_mutations(struct planner *p)
{
	struct ch_rows rows;

	if (!p->found.count ||
	    !inspect_rows(p,
			  "SELECT table, mutation_id, left(latest_fail_reason, 200) "
			  "FROM system.mutations WHERE database = currentDatabase() "
			  "AND NOT is_done AND latest_fail_reason != ''",
			  &rows))
		return;
	for (size_t i = 0; i < rows.count; i++) {
		const char *name = ch_cell(&rows, i, 0);

		p->table = map_get(&p->all->objects, str_from(name));
		if (p->table)
			add_obstacle(
				p, name,
				text(p, "mutation %s keeps failing; end it with KILL MUTATION: %s",
				     ch_cell(&rows, i, 1), ch_cell(&rows, i, 2)));
	}
}
