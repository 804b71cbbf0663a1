/* The catalog's tables as SQL. */
#include "base/sql.h"
#include "catalog/sqltext.h"
#include "catalog/type.h"
#include "migrate/planner.h"

/* A repeated insert is dropped if it comes within this many parts and, with replicas, seconds. */
static const struct table_setting deduplication[][2] = {
	{ { "non_replicated_deduplication_window", "100000" } },
	{ { "replicated_deduplication_window", "100000" },
	  { "replicated_deduplication_window_seconds", "604800" } },
};

const char *ddl_type(struct planner *p, const struct column *column)
{
	struct str rest = str_from(column->type->name), token, args;
	struct buf out = BUF_INIT;

	if (!p->in_other_zone)
		return column->type->name;
	for (const char *start = rest.p; sql_token(&rest, &token); start = rest.p) {
		struct str after = rest;

		buf_add(&out, start, rest.p - start);
		if (str_is(token, "DateTime") && !str_starts(rest, "(")) {
			buf_adds(&out, "(" PINNED_ZONE ")");
		} else if (str_is(token, "DateTime64") && sql_group(&after, &args) &&
			   !str_ends(args, "'")) {
			buf_printf(&out, "(%.*s, " PINNED_ZONE ")", STR_ARG(args));
			rest = after;
		}
	}
	return text_from(p, &out);
}

const char *ddl_column(struct planner *p, const struct column *column)
{
	struct buf out = BUF_INIT;

	sql_add_identifier(&out, column->name);
	buf_printf(&out, " %s", ddl_type(p, column));
	if (column->default_kind)
		buf_printf(&out, " %s %s", column_default_keyword(column->default_kind),
			   column->default_expr);
	if (column->codec)
		buf_printf(&out, " CODEC(%s)", column->codec);
	if (column->ttl)
		buf_printf(&out, " TTL %s", column->ttl);
	return text_from(p, &out);
}

const char *ddl_index(struct planner *p, const struct table_index *index)
{
	return text(p, "%s %s TYPE %s GRANULARITY %s", quoted_name(p, index->name), index->expr,
		    index->type, index->granularity);
}

const char *ddl_engine_args(struct planner *p)
{
	const struct table *t = p->table;
	const char *pattern = "";

	if (!t->nmerges)
		return t->engine_args;
	for (size_t i = 0; i < t->nmerges; i++)
		pattern = text(p, "%s%s^%s$", pattern, i ? "|" : "", t->merges[i]->local_name);
	return text(p, "currentDatabase(), %s", quoted_string(p, str_from(pattern)));
}

const char *ddl_distributed_args(struct planner *p)
{
	const struct table *t = p->table;

	return text(p, "%s, currentDatabase(), %s%s%s",
		    quoted_string(p, str_from(p->site->cluster->name)),
		    quoted_string(p, str_from(t->local_name)), t->shard_by ? ", " : "",
		    t->shard_by ? t->shard_by : "");
}

static void add_setting(struct table_setting *list, size_t *count, struct table_setting setting)
{
	for (size_t i = 0; i < *count; i++)
		if (!strcmp(list[i].name, setting.name))
			return;
	list[(*count)++] = setting;
}

struct table_setting *ddl_settings(struct planner *p, bool replicated, size_t *count)
{
	const struct table *t = p->table;
	struct table_setting *list = ARENA_ARRAY(p->arena, struct table_setting, t->nsettings + 2);

	*count = 0;
	if (!list)
		return NULL;
	for (size_t i = 0; i < t->nsettings; i++)
		if (p->guards_dimensions || strcmp(t->settings[i].name, DIMENSIONS_SETTING) != 0)
			add_setting(list, count, t->settings[i]);
	for (size_t i = 0; t->deduplicate && i < 2 && deduplication[replicated][i].name; i++)
		add_setting(list, count, deduplication[replicated][i]);
	return list;
}

/* A renamed table keeps its path, so a new replica must look under the first name that it had. */
static const char *keeper_path(struct planner *p)
{
	const struct table *t = p->table;
	const char *name = t->local_name;

	for (size_t i = t->nsteps; i--;)
		if (t->steps[i].kind == STEP_RENAME_TABLE)
			name = t->steps[i].from;
	return text(p, "/clickhouse/tables/%s/%s/%s/%s", t->storage_set,
		    t->unsharded ? "all" : "{shard}", p->site->database, name);
}

static void add_engine(struct planner *p, struct buf *out, bool replicated)
{
	const char *args = ddl_engine_args(p);

	if (replicated)
		args = text(p, "%s, '{replica}'%s%s", quoted_string(p, str_from(keeper_path(p))),
			    args ? ", " : "", args ? args : "");
	buf_printf(out, "ENGINE = %s%s", replicated ? "Replicated" : "", p->table->engine);
	if (args)
		buf_printf(out, "(%s)", args);
}

static void add_key(struct buf *out, const char *clause, const char *key)
{
	struct str rest = str_from(key), first;

	if (sql_item(&rest, &first))
		buf_printf(out, rest.len ? "\n%s (%s)" : "\n%s %s", clause, key);
}

const char *ddl_create_table(struct planner *p, bool replace)
{
	const struct table *t = p->table;
	bool replicated = p->site->cluster->replicated && table_stores_rows(t);
	size_t nsettings;
	const struct table_setting *settings = ddl_settings(p, replicated, &nsettings);
	struct buf out = BUF_INIT;

	buf_printf(&out, "CREATE %s %s (", replace ? "OR REPLACE TABLE" : "TABLE IF NOT EXISTS",
		   quoted_name(p, t->local_name));
	for (size_t i = 0; i < t->ncolumns; i++)
		buf_printf(&out, "%s\n    %s", i ? "," : "", ddl_column(p, &t->columns[i]));
	for (size_t i = 0; i < t->nindexes; i++)
		buf_printf(&out, ",\n    INDEX %s", ddl_index(p, &t->indexes[i]));
	buf_adds(&out, "\n)\n");
	add_engine(p, &out, replicated);
	add_key(&out, "PARTITION BY", t->partition_by);
	add_key(&out, "PRIMARY KEY", t->primary_key);
	add_key(&out, "ORDER BY", t->order_by);
	add_key(&out, "SAMPLE BY", t->sample_by);
	if (t->ttl)
		buf_printf(&out, "\nTTL %s", t->ttl);
	for (size_t i = 0; i < nsettings; i++)
		buf_printf(&out, "%s %s = %s", i ? "," : "\nSETTINGS", settings[i].name,
			   settings[i].value);
	return text_from(p, &out);
}

const char *ddl_alter(struct planner *p, const char *format, ...)
{
	struct buf out = BUF_INIT;
	va_list args;

	buf_printf(&out, "ALTER TABLE %s ", quoted_name(p, p->table->local_name));
	va_start(args, format);
	buf_vprintf(&out, format, args);
	va_end(args);
	return text_from(p, &out);
}
