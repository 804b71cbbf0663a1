/* Look at every node, then gather the differences of every table that belongs on it. */
#include <stdlib.h>

#include "base/settings.h"
#include "migrate/apply.h"
#include "migrate/planner.h"

const char *site_name(struct arena *arena, const struct cluster_node *node, const struct ch *ch)
{
	const char *name =
		node->port ? arena_printf(arena, "%s:%u", node->host, node->port) : node->host;

	return name ? name : ch ? ch_name(ch) : "a single node";
}

static int open_site(struct survey *all, struct site *site, const char *offline_version)
{
	const struct cluster *cluster = site->cluster;
	const struct cluster_node *node = site->node;

	if (all->db) {
		site->ch = clickhouse_for_node(all->db, cluster, node, CH_WRITER, all->err);
		if (!site->ch)
			return -1;
		site->database = ch_database(site->ch);
	} else {
		site->database = cluster->database ? cluster->database
						   : setting("CLICKHOUSE_DATABASE", "default");
		site->version = offline_version;
	}
	site->name = site_name(all->arena, node, site->ch);
	return 0;
}

/* A planner for each node of each cluster, in the order of the clusters file. */
static struct planner *open_sites(struct survey *all, const char *offline_version)
{
	const struct clusters *clusters = catalog_clusters(all->catalog);
	struct migration *m = all->migration;
	struct planner *planners;
	size_t count = 0;

	for (size_t i = 0; i < clusters->count; i++)
		count += clusters->list[i].nnodes;
	m->sites = ARENA_ARRAY(all->arena, struct site, count);
	planners = ARENA_ARRAY(all->arena, struct planner, count);
	if (!m->sites || !planners) {
		error_oom(all->err);
		return NULL;
	}
	for (const struct cluster *c = clusters->list; c < clusters->list + clusters->count; c++) {
		for (size_t i = 0; i < c->nnodes; i++) {
			struct site *site = &m->sites[m->nsites];

			*site = (struct site){ c, &c->nodes[i] };
			planners[m->nsites++] = (struct planner){ all, all->arena, site };
			if (open_site(all, site, offline_version) < 0)
				return NULL;
		}
	}
	all->planners = planners;
	return planners;
}

/* Read what the cluster of the set "migrations" holds: our ledger, and upstream's log. */
static int read_records(struct survey *all, struct planner *planners)
{
	const struct table *log = catalog_table(all->catalog, "migrations", all->err);
	struct planner *home = planners;

	if (!log)
		return -1;
	while (!placement_holds(all, home->site->cluster, log->storage_set))
		home++;
	diff_upstream_log(home, home->site->cluster->nnodes, log);
	if (all->failed)
		return -1;
	return all->state ? ledger_read(&all->ledger, all->state, all->err) : 0;
}

static bool is_written_here(struct planner *p, const struct table *table)
{
	return placement_holds(p->all, p->site->cluster, table->storage_set);
}

static bool is_read_here(struct planner *p, const struct table *table)
{
	return placement_holds(p->all, p->site->cluster,
			       text(p, "%s" READ_ONLY_SUFFIX, table->storage_set));
}

static bool belongs(struct planner *p, const struct table *table)
{
	return is_written_here(p, table) || is_read_here(p, table);
}

/* A Merge table sees only the tables of its own node; with some elsewhere, it would mislead. */
static bool can_merge(struct planner *p)
{
	const struct table *t = p->table;

	for (size_t i = 0; i < t->nmerges; i++) {
		if (belongs(p, t->merges[i]))
			continue;
		add_change(p, PHASE_TABLES, t->local_name,
			   text(p, "left out, since the storage set %s is on another cluster",
				t->merges[i]->storage_set),
			   NULL)
			->risk = RISK_REMARK;
		return false;
	}
	return true;
}

static void diff_placed(struct planner *p)
{
	const struct table *t = p->table;

	diff_table(p);
	if (is_written_here(p, t))
		diff_views(p);
	if (!p->site->cluster->distributed)
		return;
	diff_distributed(p, t->dist_name);
	if (t->dist_ro_name && is_read_here(p, t))
		diff_distributed(p, t->dist_ro_name);
}

static void diff_node(struct planner *p)
{
	const char *database = p->site->database;

	p->table = NULL;
	if (!p->has_database)
		add_change(p, PHASE_DATABASE, database, "the database is missing",
			   text(p, "CREATE DATABASE IF NOT EXISTS %s", quoted_name(p, database)));
	/* Steps come first, so that a view is compared with its source as that will be named. */
	for (size_t i = 0; i < p->all->tables.count; i++) {
		p->table = p->all->tables.items[i];
		if (belongs(p, p->table))
			diff_steps(p);
	}
	for (size_t i = 0; i < p->all->tables.count; i++) {
		p->table = p->all->tables.items[i];
		if (belongs(p, p->table) && can_merge(p))
			diff_placed(p);
	}
	inspect_mutations(p);
}

static enum change_phase stage(const struct change *change)
{
	return change->phase >= PHASE_PAUSE && change->phase <= PHASE_RESUME ? PHASE_VIEWS
									     : change->phase;
}

static int compare_changes(const void *first, const void *second)
{
	const struct change *a = *(const struct change *const *)first;
	const struct change *b = *(const struct change *const *)second;

	if (stage(a) != stage(b))
		return stage(a) < stage(b) ? -1 : 1;
	if (a->site != b->site)
		return a->site < b->site ? -1 : 1;
	if (a->phase != b->phase)
		return a->phase < b->phase ? -1 : 1;
	return (a > b) - (a < b);
}

static void sort_changes(struct survey *all)
{
	struct migration *m = all->migration;
	const struct change **order =
		ARENA_ARRAY(all->arena, const struct change *, m->nchanges + 1);
	struct change *sorted = ARENA_ARRAY(all->arena, struct change, m->nchanges + 1);

	if (!order || !sorted)
		return;
	for (size_t i = 0; i < m->nchanges; i++)
		order[i] = &m->changes[i];
	qsort(order, m->nchanges, sizeof(*order), compare_changes);
	for (size_t i = 0; i < m->nchanges; i++)
		sorted[i] = *order[i];
	m->changes = sorted;
}

int survey_run(struct survey *all, const char *offline_version)
{
	struct planner *planners;

	all->ledger.arena = all->arena;
	all->migration = ARENA_NEW(all->arena, struct migration);
	if (!all->migration)
		return error_oom(all->err);
	if (catalog_tables(all->catalog, all->arena, &all->tables, all->err) < 0 ||
	    placement_check(all) < 0 || !(planners = open_sites(all, offline_version)))
		return -1;
	for (size_t i = 0; i < all->migration->nsites; i++)
		(all->db ? inspect_node : inspect_assume_empty)(&planners[i]);
	if (read_records(all, planners) < 0)
		return -1;
	for (size_t i = 0; i < all->tables.count; i++)
		ledger_want(&all->ledger, all->tables.items[i]);
	for (size_t i = 0; i < all->migration->nsites; i++)
		diff_node(&planners[i]);
	sort_changes(all);
	return all->arena->failed ? error_oom(all->err) : all->failed ? -1 : 0;
}

const struct migration *migrate_plan(struct arena *arena, struct catalog *catalog,
				     struct clickhouse *db, struct error *err)
{
	struct survey all = { arena, catalog, db, state_open_clickhouse(db, err), .err = err };
	int status = all.state ? survey_run(&all, NULL) : -1;

	state_close(all.state);
	return status < 0 ? NULL : all.migration;
}

const struct migration *migrate_plan_offline(struct arena *arena, struct catalog *catalog,
					     const char *version, struct error *err)
{
	struct survey all = { arena, catalog, .err = err };

	return survey_run(&all, version) < 0 ? NULL : all.migration;
}

static int survey_some(struct survey *all)
{
	struct planner *planners = all->migration ? open_sites(all, NULL) : NULL;

	for (size_t i = 0; planners && i < all->migration->nsites; i++) {
		if (!belongs(&planners[i], all->tables.items[0]))
			continue;
		inspect_node(&planners[i]);
		diff_node(&planners[i]);
	}
	if (planners)
		sort_changes(all);
	return all->arena->failed ? error_oom(all->err) : !planners || all->failed ? -1 : 0;
}

int migrate_create(struct catalog *catalog, struct clickhouse *db, struct tables tables,
		   struct error *err)
{
	const struct migrate_options options = { .wait_ms = 60000 };
	struct arena arena = ARENA_INIT;
	struct survey all = { &arena,
			      catalog,
			      db,
			      .tables = tables,
			      .ledger.arena = &arena,
			      .err = err,
			      .migration = ARENA_NEW(&arena, struct migration) };
	int result = survey_some(&all);

	for (size_t i = 0; !result && i < all.migration->nchanges; i++)
		if (all.migration->changes[i].risk == RISK_NONE &&
		    apply_change(&all.migration->changes[i], &options, err) != OUTCOME_DONE)
			result = -1;
	arena_release(&arena);
	return result;
}
