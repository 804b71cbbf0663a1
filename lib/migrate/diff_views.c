/* The views that feed a table.  pause.c keeps inserts away while one is between two forms. */
#include "catalog/sqltext.h"
#include "migrate/planner.h"

static const char *create(struct planner *p, const struct table_view *view)
{
	return text(p, "CREATE MATERIALIZED VIEW IF NOT EXISTS %s TO %s AS\n%s",
		    quoted_name(p, view->name), quoted_name(p, p->table->local_name), view->select);
}

static const char *drop(struct planner *p, const char *name)
{
	return text(p, "DROP VIEW IF EXISTS %s", quoted_name(p, name));
}

static bool feeds_table(struct planner *p, const struct shape *view)
{
	return view->target.len &&
	       same_tokens(p, view->target, str_from(quoted_name(p, p->table->local_name)));
}

static bool reads(struct planner *p, const struct shape *view, const char *source)
{
	return sql_mentions(p->arena, view->select, text(p, "%s.%s", p->site->database, source));
}

/*
 * MODIFY QUERY comes first because it keeps the old view if it refuses the new.  It is not enough:
 * after it, ClickHouse derives tokens from the view's UUID, not its name, and forgets past inserts.
 */
static struct change *replace(struct planner *p, const struct shape *old,
			      const struct table_view *view, const char *what)
{
	struct pause *pause = pause_inserts(p, view->source);
	struct change *change = add_change(p, PHASE_VIEWS, view->name, what, NULL);
	const char **sql = change->sql;

	if (feeds_table(p, old))
		*sql++ = text(p, "ALTER TABLE %s MODIFY QUERY\n%s", quoted_name(p, old->name),
			      view->select);
	*sql++ = drop(p, old->name);
	*sql = create(p, view);
	if (pause && pause->undo)
		pause->undo = text(p, "%s\n%s\n%s\n%s", drop(p, view->name), drop(p, old->name),
				   old->sql, pause->undo);
	return change;
}

/*
 * Whether a view outside the catalog is an earlier form of one inside: one that we made, or one
 * that an older upstream did.  We cannot be sure of the second kind, so it takes allow_drop.
 */
static bool is_superseded(struct planner *p, const struct shape *old, enum change_risk *risk)
{
	const struct table *t = p->table;

	*risk = RISK_NONE;
	if (!old || map_get(&p->all->objects, str_from(old->name)) || !feeds_table(p, old))
		return false;
	if (ledger_is_retired(&p->all->ledger, "view", t->local_name, old->name))
		return true;
	*risk = RISK_DESTROYS;
	for (size_t i = 0; p->all->upstream_is_behind && i < t->nviews; i++)
		if (reads(p, old, t->views[i].source))
			return true;
	return false;
}

static void add_view(struct planner *p, const struct table_view *view)
{
	for (size_t i = 0; i < p->found.count; i++) {
		const struct shape *old = p->found.entries[i].value;
		enum change_risk risk;

		if (!is_superseded(p, old, &risk) || !reads(p, old, view->source))
			continue;
		replace(p, old, view,
			text(p, "the view is missing, and takes the place of %s", old->name))
			->risk = risk;
		p->found.entries[i].value = NULL;
		return;
	}
	add_change(p, PHASE_VIEWS, view->name, "the view is missing", create(p, view));
}

static void diff_view(struct planner *p, const struct table_view *view)
{
	const struct shape *old = found_shape(p, view->name);
	const char *what = NULL;

	p->site->nobjects++;
	if (!old)
		add_view(p, view);
	else if (!old->target.len)
		add_obstacle(p, view->name,
			     "something other than a view into a table has this name");
	else if (!feeds_table(p, old) || !same_select(p, view->select, old->select))
		what = "the view differs";
	else if (is_paused(found_shape(p, view->source)))
		what = "the view is unsure while its source is paused";
	if (what)
		replace(p, old, view, what);
}

void diff_views(struct planner *p)
{
	for (size_t i = 0; i < p->table->nviews; i++)
		diff_view(p, &p->table->views[i]);
	for (size_t i = 0; i < p->found.count; i++) {
		const struct shape *old = p->found.entries[i].value;
		enum change_risk risk;

		if (is_superseded(p, old, &risk))
			add_change(p, PHASE_VIEWS, old->name, "the view has left the catalog",
				   drop(p, old->name))
				->risk = risk;
	}
}
