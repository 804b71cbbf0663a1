/* A local table as a whole, and the Distributed tables over it. */
#include "catalog/sqltext.h"
#include "catalog/type.h"
#include "migrate/planner.h"

static const char *differs(struct planner *p, const char *part, struct str found,
			   const char *wanted)
{
	return text(p, "the %s is %.*s, not %s", part, STR_ARG(found.len ? found : STR("none")),
		    wanted ? wanted : "none");
}

/* Whether the sorting key only gains new columns at its end, which ALTER can do. */
static bool order_grows(struct planner *p, const struct shape *found)
{
	struct str wanted = str_from(p->table->order_by), old = found->order_by, a, b;
	bool grows = false;

	while (sql_item(&old, &b))
		if (!sql_item(&wanted, &a) || !same_expr(p, text(p, "%.*s", STR_ARG(a)), b))
			return false;
	while (sql_item(&wanted, &a)) {
		const char *name = sql_name(p->arena, &a);

		if (!name || a.len || !table_column(p->table, name) ||
		    map_get(&found->columns, str_from(name)))
			return false;
		grows = true;
	}
	return grows;
}

/* What differs among the things that no ALTER can change, or NULL. */
static const char *fixed_difference(struct planner *p, const struct shape *found, bool grows)
{
	const struct table *t = p->table;
	const struct str *granularity = map_get(&found->settings, STR("index_granularity"));
	struct str primary_key = found->primary_key.len ? found->primary_key : found->order_by;

	if (table_stores_rows(t) && p->site->cluster->replicated && !found->replicated)
		return differs(p, "engine", found->engine, text(p, "Replicated%s", t->engine));
	if (t->any_keys && str_ends(found->engine, "MergeTree"))
		return NULL;
	if (!str_is(found->engine, t->engine))
		return differs(p, "engine", found->engine, t->engine);
	if (!same_expr(p, ddl_engine_args(p), found->engine_args))
		return differs(p, "engine's argument", found->engine_args, ddl_engine_args(p));
	if (t->partition_by && !same_expr(p, t->partition_by, found->partition_by))
		return differs(p, "partition key", found->partition_by, t->partition_by);
	if (!grows && !same_expr(p, t->order_by, found->order_by))
		return differs(p, "sorting key", found->order_by, t->order_by);
	if (t->primary_key && !same_expr(p, t->primary_key, primary_key))
		return differs(p, "primary key", primary_key, t->primary_key);
	for (size_t i = 0; granularity && i < t->nsettings; i++)
		if (!strcmp(t->settings[i].name, "index_granularity") &&
		    !str_is(*granularity, t->settings[i].value))
			return differs(p, "index granularity", *granularity, t->settings[i].value);
	return NULL;
}

static bool holds_nothing(const struct shape *found)
{
	return str_is(found->engine, "Merge") || str_is(found->engine, "Distributed");
}

static void replace_table(struct planner *p, const struct shape *found, const char *what)
{
	const char *name = p->table->local_name;
	bool replicated = found->replicated || p->site->cluster->replicated;

	if (holds_nothing(found))
		add_change(p, PHASE_TABLES, name, what, ddl_create_table(p, true));
	else if (str_ends(found->engine, "MergeTree") && !replicated && !has_rows(p, found))
		add_change(p, PHASE_TABLES, name,
			   text(p, "%s, so the empty table must be made anew", what),
			   ddl_create_table(p, true))
			->risk = RISK_DESTROYS;
	else
		add_obstacle(
			p, name,
			text(p,
			     "%s; give the table a new local_table_name, and copy its rows with a step",
			     what));
}

/* A setting's value as the catalog holds it: numbers bare, and booleans as numbers. */
static struct str plain_value(struct str value)
{
	if (value.len > 2 && *value.p == '\'')
		value = (struct str){ value.p + 1, value.len - 2 };
	return str_is(value, "true") ? STR("1") : str_is(value, "false") ? STR("0") : value;
}

static void diff_settings(struct planner *p, const struct shape *found)
{
	const char *table = p->table->local_name;
	size_t count;
	const struct table_setting *settings = ddl_settings(p, found->replicated, &count);

	for (const struct table_setting *s = settings; count && s < settings + count; s++) {
		const struct str *value = map_get(&found->settings, str_from(s->name));

		if (value && str_eq(plain_value(*value), plain_value(str_from(s->value))))
			continue;
		if (is_paused(found) && !strcmp(s->name, PAUSE_SETTING))
			continue;
		if (strcmp(s->name, DIMENSIONS_SETTING) != 0) /* only CREATE needs that one */
			add_change(p, PHASE_TABLES, table,
				   differs(p, text(p, "setting %s", s->name),
					   value ? *value : STR("unset"), s->value),
				   ddl_alter(p, "MODIFY SETTING %s = %s", s->name, s->value));
	}
	for (size_t i = 0; i < found->settings.count; i++) {
		const char *name = text(p, "%.*s", STR_ARG(found->settings.entries[i].key));

		if (ledger_is_retired(&p->all->ledger, "setting", table, name))
			add_change(p, PHASE_TABLES, table,
				   text(p, "the setting %s has left the catalog", name),
				   ddl_alter(p, "RESET SETTING %s", name));
	}
}

static void diff_sample_and_ttl(struct planner *p, const struct shape *found)
{
	const struct table *t = p->table;

	if (!same_expr(p, t->sample_by, found->sample_by))
		add_alter(p, differs(p, "sampling key", found->sample_by, t->sample_by),
			  t->sample_by ? ddl_alter(p, "MODIFY SAMPLE BY %s", t->sample_by)
				       : ddl_alter(p, "REMOVE SAMPLE BY"));
	if (!same_ttl(p, t->ttl, found->ttl)) {
		enum change_risk risk = risk_of_ttl(p, found, found->ttl, t->ttl);

		add_alter(p, differs(p, "TTL", found->ttl, t->ttl),
			  t->ttl ? ddl_alter(p, "MODIFY TTL %s", t->ttl)
				 : ddl_alter(p, "REMOVE TTL"))
			->risk = risk;
	}
}

/*
 * Keeper admits a new replica only with exactly the columns and keys of the others, which may have
 * more or fewer than the catalog.  So it starts as a copy, and the next round compares that.
 */
static const char *create_missing(struct planner *p)
{
	const char *name = p->table->local_name;

	for (size_t i = 0; i < p->all->migration->nsites; i++) {
		const struct planner *other = &p->all->planners[i];
		const struct shape *twin = found_shape(other, name);

		if (twin && twin->replicated && are_replicas(p->site, other->site, p->table))
			return text(p, "CREATE TABLE IF NOT EXISTS %s%.*s", quoted_name(p, name),
				    STR_ARG(twin->body));
	}
	return ddl_create_table(p, false);
}

void diff_table(struct planner *p)
{
	const struct table *t = p->table;
	const struct shape *found = found_shape(p, t->local_name);
	const char *what;
	bool grows;

	p->site->nobjects++;
	if (!found) {
		add_change(p, PHASE_TABLES, t->local_name, "the table is missing",
			   create_missing(p));
		return;
	}
	if (is_paused(found))
		pause_inserts(p, t->local_name);
	grows = !t->any_keys && !same_expr(p, t->order_by, found->order_by) &&
		order_grows(p, found);
	what = fixed_difference(p, found, grows);
	if (what) {
		replace_table(p, found, what);
		return;
	}
	diff_settings(p, found);
	diff_columns(p, found, grows ? t->order_by : NULL);
	diff_sample_and_ttl(p, found);
}

static const char *distributed_difference(struct planner *p, const struct shape *found)
{
	const struct table *t = p->table;
	const struct shape *local = found_shape(p, t->local_name);
	const char *args = ddl_distributed_args(p);

	if (!str_is(found->engine, "Distributed"))
		return differs(p, "engine", found->engine, "Distributed");
	if (!same_expr(p, args, found->engine_args))
		return differs(p, "engine's argument", found->engine_args, args);
	for (const struct column *c = t->columns; c < t->columns + t->ncolumns; c++) {
		const struct column_definition *old = map_get(&found->columns, str_from(c->name));

		if (!old)
			return text(p, "column %s is missing", c->name);
		if (!same_type(p, c->type->name, old->type) ||
		    c->default_kind != old->default_kind ||
		    !same_expr(p, c->default_expr, old->default_expr))
			return text(p, "column %s differs", c->name);
	}
	for (size_t i = 0; local && i < found->columns.count; i++) {
		struct str name = found->columns.entries[i].key;

		if (!map_get(&local->columns, name) && !table_column(t, name.p))
			return text(p, "column %s is not in %s", name.p, t->local_name);
	}
	return NULL;
}

void diff_distributed(struct planner *p, const char *name)
{
	const struct shape *found = found_shape(p, name);
	const char *what = found ? distributed_difference(p, found) : "the table is missing";

	p->site->nobjects++;
	if (found && !holds_nothing(found))
		add_obstacle(p, name, what);
	else if (what)
		add_change(p, PHASE_DISTRIBUTED, name, what,
			   text(p, "CREATE %s %s AS %s\nENGINE = Distributed(%s)",
				found ? "OR REPLACE TABLE" : "TABLE IF NOT EXISTS",
				quoted_name(p, name), quoted_name(p, p->table->local_name),
				ddl_distributed_args(p)));
}
