/* A table's document: its names, engine and keys.  table_reader.h lists the rest. */
#include "base/buf.h"
#include "base/suggest.h"
#include "catalog/sqltext.h"
#include "catalog/table_reader.h"
#include "catalog/template.h"

/* YAML cuts [a Map(String, String)] in two at the comma.  Put such items together again. */
static const struct node *rejoin(struct table_reader *r, const struct node *list)
{
	struct node *joined = ARENA_NEW(r->arena, struct node), *last = NULL;

	if (!joined || !list || list->kind != NODE_LIST)
		return list;
	*joined = *list;
	joined->items = NULL;
	joined->count = 0;
	NODE_EACH (item, list) {
		if (last && last->line == item->line && last->text && item->text &&
		    !sql_is_whole(str_from(last->text)))
			last->text = arena_printf(r->arena, "%s, %s", last->text, item->text);
		else if ((last = ARENA_PUSH(r->arena, joined->items, joined->count)))
			*last = *item;
	}
	return joined;
}

int table_read_sql(struct table_reader *r, const struct node *node, const char **sql)
{
	const struct node *list = node && node->kind == NODE_LIST ? rejoin(r, node) : NULL;
	struct buf text = BUF_INIT;
	const char *part = "";

	for (size_t i = 0; node && part && i < (list ? list->count : 1); i++) {
		part = template_expand(r->arena, list ? &list->items[i] : node, r->let, r->err);
		buf_adds(&text, i ? ", " : "");
		buf_adds(&text, cstr_or(part, ""));
	}
	if (text.len)
		*sql = table_keep(r, buf_str(&text));
	r->arena->failed |= text.failed;
	buf_release(&text);
	return part ? 0 : -1;
}

/* A table that is `like:` another has that one's keys, but for its names and its steps. */
static const struct node *inherit(struct table_reader *r, const struct node *document)
{
	static const char *own[] = { "name", "local_table_name", "dist_table_name", "steps" };
	const char *like = node_get_text(document, "like");
	const struct table *base;
	struct node shared;

	if (!like)
		return document;
	base = catalog_table(r->catalog, like, r->err);
	if (!base) {
		node_blame(document, r->err);
		return NULL;
	}
	shared = (struct node){ NODE_MAP,
				.items = ARENA_ARRAY(r->arena, struct node, base->node->count) };
	NODE_EACH (item, base->node) {
		if (shared.items && !words_have((struct words){ own, ARRAY_SIZE(own) }, item->key))
			shared.items[shared.count++] = *item;
	}
	document = node_merge(r->arena, &shared, document);
	if (!document)
		error_oom(r->err);
	return document;
}

/* "errors_local" gives "errors_dist", and "search_issues_local_v2" "search_issues_dist_v2". */
static const char *dist_name_for(struct arena *arena, const char *local)
{
	const char *last = NULL;

	for (const char *p = local; (p = strstr(p, "_local")); p++)
		last = p;
	if (!last)
		return arena_printf(arena, "%s_dist", local);
	return arena_printf(arena, "%.*s_dist%s", (int)(last - local), local,
			    last + strlen("_local"));
}

static int choose_names(struct table_reader *r, bool read_only_replicas)
{
	struct table *t = r->table;

	if (!t->name || !*t->name)
		return node_error(t->node, r->err, "a table needs a \"name\"");
	if (!t->storage_set)
		t->storage_set = t->name;
	if (!t->local_name && !(t->local_name = arena_printf(r->arena, "%s_local", t->name)))
		return error_oom(r->err);
	if (!t->dist_name && !(t->dist_name = dist_name_for(r->arena, t->local_name)))
		return error_oom(r->err);
	if (read_only_replicas)
		t->dist_ro_name = arena_printf(r->arena, "%s_ro", t->dist_name);
	return 0;
}

static int read_engine(struct table_reader *r, const struct node *node)
{
	static const char *const engines[] = { "MergeTree",
					       "ReplacingMergeTree",
					       "SummingMergeTree",
					       "AggregatingMergeTree",
					       "CollapsingMergeTree",
					       "VersionedCollapsingMergeTree",
					       NULL };
	struct str rest, name = { 0 }, args = { 0 };
	const char *text = NULL;

	if (table_read_sql(r, node, &text) < 0)
		return -1;
	rest = str_from(text);
	if (!sql_token(&rest, &name))
		return 0;
	sql_group(&rest, &args);
	r->table->engine_args = table_keep(r, args);
	for (const char *const *engine = engines; *engine && !rest.len; engine++)
		if (str_is_nocase(name, *engine))
			r->table->engine = *engine;
	if (r->table->engine)
		return 0;
	node_error(node, r->err, "unknown engine \"%s\"", text);
	if (str_starts(name, "Replicated"))
		return error_hint(r->err,
				  "Leave out \"Replicated\": the clusters file decides that.");
	return suggest_among(name, engines, r->err);
}

static int read_merges(struct table_reader *r, struct words names)
{
	struct table *t = r->table;

	for (size_t i = 0; i < names.count; i++) {
		const struct table **slot = ARENA_PUSH(r->arena, t->merges, t->nmerges);

		if (!slot)
			return error_oom(r->err);
		*slot = catalog_table(r->catalog, names.items[i], r->err);
		if (!*slot)
			return node_blame(node_get(t->node, "merge"), r->err);
		t->engine = "Merge";
	}
	return 0;
}

static int read_keys(struct table_reader *r)
{
	struct table *t = r->table;
	const struct {
		const char *key, **sql;
	} keys[] = {
		{ "partition_by", &t->partition_by }, { "primary_key", &t->primary_key },
		{ "order_by", &t->order_by },	      { "sample_by", &t->sample_by },
		{ "shard_by", &t->shard_by },	      { "ttl", &t->ttl },
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (table_read_sql(r, node_get(t->node, keys[i].key), keys[i].sql) < 0)
			return -1;
		*keys[i].sql = table_keep(r, sql_unwrap(str_from(*keys[i].sql)));
	}
	return 0;
}

static int read_each(struct table_reader *r, const struct node *parent,
		     int (*read)(struct table_reader *, const struct node *))
{
	NODE_EACH (item, parent) {
		if (read(r, item) < 0)
			return -1;
	}
	return 0;
}

static int read_table(struct table_reader *r)
{
	struct table *t = r->table;
	const struct node *columns = NULL, *engine = NULL, *indexes = NULL, *settings = NULL;
	const struct node *views = NULL, *steps = NULL;
	struct words merges = { 0 };
	bool read_only_replicas = false;
	const struct node_field fields[] = {
		{ "version" },
		{ "kind" },
		{ "name", .text = &t->name },
		{ "like" },
		{ "let", .map = &r->let },
		{ "local_table_name", .text = &t->local_name },
		{ "dist_table_name", .text = &t->dist_name },
		{ "storage_set", .text = &t->storage_set },
		{ "read_only_replicas", .flag = &read_only_replicas },
		{ "columns", true, .any = &columns },
		{ "indexes", .list = &indexes },
		{ "engine", .any = &engine },
		{ "merge", .words = &merges },
		{ "partition_by" },
		{ "primary_key" },
		{ "order_by" },
		{ "sample_by" },
		{ "shard_by" },
		{ "ttl" },
		{ "unsharded", .flag = &t->unsharded },
		{ "deduplicate", .flag = &t->deduplicate },
		{ "settings", .map = &settings },
		{ "views", .list = &views },
		{ "steps", .list = &steps },
		{ "partition_format" }, /* Snuba's own; they say nothing of what is stored */
		{ "not_deleted_mandatory_condition" },
		{ 0 },
	};

	if (node_read(r->arena, t->node, fields, r->err) < 0 ||
	    choose_names(r, read_only_replicas) < 0 || read_engine(r, engine) < 0 ||
	    read_merges(r, merges) < 0 || table_read_columns(r, rejoin(r, columns)) < 0 ||
	    read_keys(r) < 0 || read_each(r, rejoin(r, indexes), table_read_index) < 0 ||
	    read_each(r, settings, table_read_setting) < 0 ||
	    read_each(r, views, table_read_view) < 0 || read_each(r, steps, table_read_step) < 0)
		return -1;
	return table_choose_layout(r);
}

const struct table *table_load(struct catalog *catalog, const struct node *node, const char *name,
			       const char *storage_set, struct error *err)
{
	struct table_reader r = { catalog, catalog_arena(catalog), .err = err };

	node = inherit(&r, node);
	if (!node)
		return NULL;
	r.table = ARENA_NEW(r.arena, struct table);
	if (r.table) {
		*r.table = (struct table){
			.name = name, .storage_set = storage_set, .deduplicate = true, .node = node
		};
		if (read_table(&r) < 0)
			return NULL;
	}
	if (r.arena->failed) {
		error_oom(err);
		return NULL;
	}
	return r.table;
}
