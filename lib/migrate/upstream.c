/*
 * Upstream's log of migrations.  It tells us of a database that is newer than our catalog, and it
 * tells upstream, once every id is marked as completed, that there is nothing to replay.
 */
#include "migrate/upstream.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/time.h"
#include "migrate/planner.h"

enum { GROUP, ID, STATUS, SERIAL };

/* Upstream has deleted some old migrations, so an unknown id is new only by its number. */
static bool is_newer(const char *group, const char *id)
{
	const struct upstream_group *g = upstream_groups;
	const char *const *known;

	while (g->name && strcmp(g->name, group) != 0)
		g++;
	if (!g->name || !g->ids)
		return !g->name;
	for (known = g->ids; *known; known++)
		if (!strcmp(*known, id))
			return false;
	return strncmp(id, known[-1], strlen("0000")) >= 0;
}

/* Put each row of the log in the map, under "GROUP ID". */
static void read_log(struct planner *p, const char *name, struct map *log)
{
	struct ch_rows rows;

	if (!found_shape(p, name) ||
	    !inspect_rows(
		    p,
		    text(p,
			 "SELECT `group`, migration_id, argMax(status, version), max(version) "
			 "FROM %s GROUP BY 1, 2 ORDER BY 1, 2",
			 quoted_name(p, name)),
		    &rows))
		return;
	for (const char **row = rows.cells; rows.count--; row += rows.width) {
		map_put(log, p->arena, str_from(text(p, "%s %s", row[GROUP], row[ID])), row);
		if (!strcmp(row[STATUS], "not_started") || !is_newer(row[GROUP], row[ID]))
			continue;
		error_set(p->all->err, ST_REJECTED,
			  "%s has upstream's migration %s of the group %s, which is newer than our "
			  "catalog (Sentry " SENTRY_RELEASE ")",
			  p->site->name, row[ID], row[GROUP]);
		error_hint(p->all->err, "Nothing was changed. Use a later release of these tools.");
		p->all->failed = true;
	}
}

static size_t add_missing(struct planner *p, const struct map *log,
			  const struct upstream_group *group, struct buf *values)
{
	size_t count = 0;

	for (const char *const *id = group->ids; id && *id; id++) {
		const char **row = map_get(log, str_from(text(p, "%s %s", group->name, *id)));

		if (row && !strcmp(row[STATUS], "completed"))
			continue;
		buf_printf(values, "%s\n    ('%s', '%s', %" PRId64 ", 'completed', %s)",
			   values->len ? "," : "", group->name, *id, time_now(),
			   row ? text(p, "%llu", strtoull(row[SERIAL], NULL, 10) + 1) : "1");
		count++;
	}
	return count;
}

void diff_upstream_log(struct planner *nodes, size_t nnodes, const struct table *t)
{
	struct planner *p = nodes;
	const char *name = cluster_table_name(p->site->cluster, t), *rows;
	struct buf values = BUF_INIT;
	struct map log = { 0 };
	size_t count = 0;

	p->table = t;
	for (size_t i = 0; i < nnodes; i++)
		read_log(&nodes[i], t->local_name, &log);
	for (const struct upstream_group *group = upstream_groups; group->name; group++)
		count += add_missing(p, &log, group, &values);
	rows = text_from(p, &values);
	p->all->upstream_is_behind = count && log.count;
	if (count)
		add_change(
			p, PHASE_UPSTREAM_LOG, name,
			text(p, "%zu of upstream's migrations %s not recorded as completed", count,
			     count == 1 ? "is" : "are"),
			text(p,
			     "INSERT INTO %s (`group`, migration_id, timestamp, status, version) VALUES%s",
			     quoted_name(p, name), rows));
}
