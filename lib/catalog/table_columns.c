/* A table's `columns`: definitions, Snuba's mappings, and copies from other tables. */
#include "base/suggest.h"
#include "catalog/definition.h"
#include "catalog/sqltext.h"
#include "catalog/table_reader.h"
#include "catalog/type.h"

static const struct column *column_named(const struct table *table, struct str name)
{
	uintptr_t number = (uintptr_t)map_get(&table->by_name, name);

	return number ? &table->columns[number - 1] : NULL;
}

const struct column *table_column(const struct table *table, const char *name)
{
	return column_named(table, str_from(name));
}

static int add_column(struct table_reader *r, const struct node *at, struct column column)
{
	struct table *t = r->table;
	void **number = map_slot(&t->by_name, r->arena, str_from(column.name));
	struct column *slot = ARENA_PUSH(r->arena, t->columns, t->ncolumns);

	if (!number || !slot || !column.name)
		return error_oom(r->err);
	if (*number)
		return node_error(at, r->err, "there are two columns named \"%s\"", column.name);
	if (t->ncolumns > TABLE_MAX_COLUMNS)
		return node_error(at, r->err, "a table has at most %d columns", TABLE_MAX_COLUMNS);
	*slot = column;
	*number = (void *)(uintptr_t)t->ncolumns;
	return 0;
}

static int add_flattened(struct table_reader *r, const struct node *at, struct column column)
{
	if (!column.type)
		return node_blame(at, r->err);
	if (column.type->kind != TYPE_NESTED)
		return add_column(r, at, column);
	for (size_t i = 0; i < column.type->nargs; i++) {
		const struct type *member = column.type->args[i];
		struct column array = column;

		array.name = arena_printf(r->arena, "%s.%s", column.name, member->member);
		array.type = type_parse(r->arena,
					str_from(arena_printf(r->arena, "Array(%s)", member->name)),
					r->err);
		if (add_flattened(r, at, array) < 0)
			return -1;
	}
	return 0;
}

static int add_definition(struct table_reader *r, const struct node *at, struct str text)
{
	struct column_definition def;

	if (!column_definition_parse(r->arena, text, &def)) {
		node_error(at, r->err, "\"%.*s\" is no definition of a column", STR_ARG(text));
		return error_hint(r->err,
				  "Write NAME TYPE [DEFAULT EXPR] [CODEC(...)] [TTL EXPR].");
	}
	return add_flattened(r, at,
			     (struct column){ .name = def.name,
					      .type = type_parse(r->arena, def.type, r->err),
					      .default_kind = def.default_kind,
					      .default_expr = table_keep(r, def.default_expr),
					      .codec = table_keep(r, def.codec),
					      .ttl = table_keep(r, def.ttl) });
}

/* "NAME TYPE ...", several of those with commas, or the pair "NAME: TYPE ...". */
static int read_definitions(struct table_reader *r, const struct node *node)
{
	const char *sql = NULL;
	struct str rest, item;

	if (table_read_sql(r, node, &sql) < 0)
		return -1;
	if (node->key)
		return add_definition(
			r, node,
			str_from(arena_printf(r->arena, "`%s` %s", node->key, sql ? sql : "")));
	for (rest = str_from(sql); sql_item(&rest, &item);)
		if (add_definition(r, node, item) < 0)
			return -1;
	return 0;
}

static int read_mapping(struct table_reader *r, const struct node *node)
{
	struct column column = { 0 };
	const struct node *exprs[COLUMN_ALIAS + 1] = { 0 }, *codec = NULL, *ttl = NULL;
	const struct node_field fields[] = {
		{ "name", true, .text = &column.name },
		{ "type", true },
		{ "args" },
		{ "default", .any = &exprs[COLUMN_DEFAULT] },
		{ "materialized", .any = &exprs[COLUMN_MATERIALIZED] },
		{ "alias", .any = &exprs[COLUMN_ALIAS] },
		{ "codec", .any = &codec },
		{ "ttl", .any = &ttl },
		{ 0 },
	};

	if (node_read(r->arena, node, fields, r->err) < 0 ||
	    table_read_sql(r, codec, &column.codec) < 0 || table_read_sql(r, ttl, &column.ttl) < 0)
		return -1;
	for (enum column_default kind = COLUMN_DEFAULT; kind <= COLUMN_ALIAS; kind++) {
		if (exprs[kind] && column.default_kind)
			return node_error(node, r->err,
					  "give only one of default, materialized and alias");
		if (table_read_sql(r, exprs[kind], &column.default_expr) < 0)
			return -1;
		if (exprs[kind] && column.default_expr)
			column.default_kind = kind;
	}
	column.type = type_load(r->arena, node, r->err);
	return add_flattened(r, node, column);
}

static const struct column *find_column(struct table_reader *r, const struct node *at,
					const struct table *table, struct str name)
{
	const struct column *column = column_named(table, name);
	struct suggest suggest = { .word = name };

	if (column)
		return column;
	for (size_t i = 0; i < table->ncolumns; i++)
		suggest_offer(&suggest, str_from(table->columns[i].name));
	node_error(at, r->err, "table \"%s\" has no column \"%.*s\"", table->name, STR_ARG(name));
	suggest_hint(&suggest, r->err);
	return NULL;
}

/* range is a column's name, or FIRST..LAST. */
static int copy_range(struct table_reader *r, const struct node *at, const struct table *from,
		      const char *range)
{
	const char *dots = strstr(range, "..");
	const struct column *first, *last;

	first = find_column(r, at, from,
			    dots ? (struct str){ range, dots - range } : str_from(range));
	last = first && dots ? find_column(r, at, from, str_from(dots + 2)) : first;
	if (!last)
		return -1;
	if (last < first)
		return node_error(at, r->err, "the range \"%s\" runs backwards", range);
	for (; first <= last; first++) {
		struct column bare = { first->name, first->type };

		if (add_column(r, at, r->table->nmerges ? bare : *first) < 0)
			return -1;
	}
	return 0;
}

static int read_copies(struct table_reader *r, const struct node *node)
{
	const char *like = NULL;
	struct words ranges = { 0 };
	const struct node_field fields[] = {
		{ "like", true, .text = &like },
		{ "columns", .words = &ranges },
		{ 0 },
	};
	const struct table *from;

	if (node_read(r->arena, node, fields, r->err) < 0)
		return -1;
	from = catalog_table(r->catalog, like, r->err);
	if (!from)
		return node_blame(node, r->err);
	for (size_t i = 0; i < (ranges.count ? ranges.count : from->ncolumns); i++)
		if (copy_range(r, node, from,
			       ranges.count ? ranges.items[i] : from->columns[i].name))
			return -1;
	return 0;
}

static int read_item(struct table_reader *r, const struct node *item)
{
	if (item->kind != NODE_MAP)
		return read_definitions(r, item);
	if (node_get(item, "like"))
		return read_copies(r, item);
	if (item->count == 1)
		return read_definitions(r, item->items);
	return read_mapping(r, item);
}

int table_read_columns(struct table_reader *r, const struct node *columns)
{
	if (columns->kind == NODE_SCALAR)
		return node_expect(columns, NODE_LIST, r->err);
	NODE_EACH (item, columns) {
		if (read_item(r, item) < 0)
			return -1;
	}
	return r->table->ncolumns ? 0 : node_error(columns, r->err, "a table needs a column");
}
