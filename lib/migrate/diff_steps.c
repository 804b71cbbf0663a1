/*
 * Named steps.  A rename is due wherever the old name is found, and is undone for a catalog that
 * wants the old name back.  A step of SQL is due until it is recorded as done for the shard.
 */
#include "catalog/sqltext.h"
#include "migrate/backfill.h"
#include "migrate/planner.h"

/* The statement as the server will have it once a column is renamed. */
static const char *with_name_replaced(struct planner *p, const char *sql, const char *from,
				      const char *to)
{
	struct str rest = str_from(sql), token;
	struct buf out = BUF_INIT;

	for (const char *start = rest.p; rest.len; start = rest.p) {
		const char *name = sql_name(p->arena, &rest);

		if (!name && !sql_token(&rest, &token))
			break;
		if (name && !strcmp(name, from) && !str_starts(rest, "("))
			buf_printf(&out, " `%s`", to);
		else
			buf_add(&out, start, rest.p - start);
	}
	return text_from(p, &out);
}

static bool feeds_views(struct planner *p)
{
	const struct tables *tables = &p->all->tables;

	for (size_t i = 0; i < tables->count; i++)
		for (size_t j = 0; j < tables->items[i]->nviews; j++)
			if (!strcmp(tables->items[i]->views[j].source, p->table->local_name))
				return true;
	return false;
}

/* A rename breaks the views that read the table, so inserts wait until those have been replaced. */
static void add_rename(struct planner *p, const char *what, const char *table, const char *sql)
{
	struct change *change = add_change(p, PHASE_FIRST_STEPS, p->table->local_name, what, sql);
	struct pause *pause;

	if (!feeds_views(p))
		return;
	change->sql[0] = pause_statement(p, table);
	change->sql[1] = sql;
	if ((pause = pause_inserts(p, p->table->local_name)))
		pause->undo = NULL;
}

static void rename_column(struct planner *p, const char *what, const char *from, const char *to)
{
	const char *table = p->table->local_name;
	const struct shape *found = found_shape(p, table);

	if (!found || !map_get(&found->columns, str_from(from)))
		return;
	if (map_get(&found->columns, str_from(to))) {
		if (!table_column(p->table, from))
			add_obstacle(
				p, table,
				text(p, "%s, but both %s and %s exist; drop one", what, from, to));
		return;
	}
	add_rename(p, what, table,
		   ddl_alter(p, "RENAME COLUMN IF EXISTS %s TO %s", quoted_name(p, from),
			     quoted_name(p, to)));
	map_put(&p->found, p->arena, str_from(table),
		shape_parse(p->arena, found->name, with_name_replaced(p, found->sql, from, to)));
}

static void rename_table(struct planner *p, const char *what, const char *from)
{
	const char *to = p->table->local_name;
	const struct shape *found = found_shape(p, from);

	if (!found || map_get(&p->all->objects, str_from(from)))
		return;
	if (found_shape(p, to)) {
		add_obstacle(p, to,
			     text(p, "%s, but both %s and %s exist; drop one", what, from, to));
		return;
	}
	map_put(&p->found, p->arena, str_from(to), found);
	map_put(&p->found, p->arena, str_from(from), NULL);
	add_rename(p, what, from,
		   text(p, "RENAME TABLE IF EXISTS %s TO %s", quoted_name(p, from),
			quoted_name(p, to)));
}

static const char *undoing(struct planner *p, const char *now)
{
	return text(p, "the name %s comes from a step that has left the catalog", now);
}

static void undo_renames(struct planner *p)
{
	const struct table *t = p->table;
	const struct ledger *ledger = &p->all->ledger;
	const char *now = ledger_renamed(ledger, t->local_name, "");

	if (now && !found_shape(p, t->local_name))
		rename_table(p, undoing(p, now), now);
	for (size_t i = 0; ledger->renames.count && i < t->ncolumns; i++) {
		const struct shape *found = found_shape(p, t->local_name);
		const char *name = t->columns[i].name;

		now = ledger_renamed(ledger, t->local_name, name);
		if (now && found && !table_column(t, now) &&
		    !map_get(&found->columns, str_from(name)))
			rename_column(p, undoing(p, now), now, name);
	}
}

static bool is_first_of_shard(const struct site *site)
{
	return site->node == site->cluster->nodes || site->node[-1].shard != site->node->shard;
}

static bool has_work(struct planner *p, const struct table_step *step)
{
	const struct shape *found = found_shape(p, p->table->local_name);

	if (step->if_table && !found_shape(p, step->if_table))
		return false;
	if (step->if_column && !(found && map_get(&found->columns, str_from(step->if_column))))
		return false;
	return found || !step->first;
}

/* They outlast the step's last statement, so that a repeat of it finds nothing left to copy. */
static void drop_stages(struct planner *p, const char *record)
{
	char prefix[STAGE_NAME_SIZE];

	backfill_prefix(record, prefix);
	for (size_t i = 0; i < p->found.count; i++) {
		const struct shape *found = p->found.entries[i].value;

		if (found && str_starts(str_from(found->name), prefix))
			add_change(p, PHASE_DROPS, found->name, "its step is done",
				   text(p, "DROP TABLE IF EXISTS %s", quoted_name(p, found->name)));
	}
}

/* A step with nothing to do is still recorded, so that it cannot come due later. */
static void run_sql(struct planner *p, const char *what, const struct table_step *step)
{
	const struct cluster *cluster = p->site->cluster;
	bool shared = p->table->unsharded && cluster->replicated;
	const char *record = text(p, "%s/%s/%s/%u", p->table->name, step->name, cluster->name,
				  p->site->node->shard + 1);
	struct change *change;

	if (cluster->replica_of || !is_first_of_shard(p->site) || (shared && p->site->node->shard))
		return;
	if (ledger_step_is_done(&p->all->ledger, record)) {
		drop_stages(p, record);
		return;
	}
	change = add_change(p, step->first ? PHASE_FIRST_STEPS : PHASE_LAST_STEPS,
			    p->table->local_name, what, has_work(p, step) ? step->sql : NULL);
	change->step = record;
	if (step->destroys && change->sql[0])
		change->risk = RISK_DESTROYS;
}

void diff_steps(struct planner *p)
{
	undo_renames(p);
	for (size_t i = 0; i < p->table->nsteps; i++) {
		const struct table_step *step = &p->table->steps[i];
		const char *what = text(p, "step %s is due", step->name);

		if (step->kind == STEP_RENAME_TABLE)
			rename_table(p, what, step->from);
		else if (step->kind == STEP_RENAME_COLUMN)
			rename_column(p, what, step->from, step->to);
		else
			run_sql(p, what, step);
	}
}
