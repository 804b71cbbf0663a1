/* The engine and keys of a table whose document leaves them out. */
#include "base/buf.h"
#include "base/sql.h"
#include "catalog/table_reader.h"
#include "catalog/type.h"

static bool is_aggregate(const struct column *column)
{
	return column->type->kind == TYPE_AGGREGATE || column->type->kind == TYPE_SIMPLE_AGGREGATE;
}

static bool is_dimension(const struct column *column)
{
	return !is_aggregate(column) && column->default_kind != COLUMN_ALIAS;
}

static bool is_time(const struct column *column)
{
	enum type_kind kind = column->type->kind;

	return column_is_insertable(column) &&
	       (kind == TYPE_DATE || kind == TYPE_DATETIME || kind == TYPE_DATETIME64);
}

/* A value that the row alone decides, and that cityHash64() takes. */
static bool is_hashable(const struct column *column)
{
	enum type_kind kind = type_base(column->type)->kind;

	return !column->default_kind && !is_aggregate(column) && !type_is_nullable(column->type) &&
	       kind <= TYPE_ENUM;
}

/* The names of the first columns that pass the test, with commas; NULL if there are none. */
static const char *names(struct table_reader *r, bool (*test)(const struct column *), size_t most)
{
	struct buf list = BUF_INIT;
	const char *text;

	for (size_t i = 0; i < r->table->ncolumns && most; i++) {
		const struct column *column = &r->table->columns[i];

		if (!test(column))
			continue;
		buf_adds(&list, list.len ? ", " : "");
		sql_add_tidy_name(&list, column->name, strlen(column->name));
		most--;
	}
	text = table_keep(r, buf_str(&list));
	r->arena->failed |= list.failed;
	buf_release(&list);
	return text;
}

static int choose_order(struct table_reader *r)
{
	struct table *t = r->table;
	const char *time = names(r, is_time, 1);

	if (!strcmp(t->engine, "MergeTree")) {
		t->order_by = t->primary_key ? t->primary_key : time;
	} else if (!strcmp(t->engine, "AggregatingMergeTree")) {
		t->order_by = names(r, is_dimension, SIZE_MAX);
	} else {
		node_error(t->node, r->err, "a table of the engine %s needs \"order_by\"",
			   t->engine);
		return error_hint(r->err, "Rows that agree in those columns are merged into one.");
	}
	if (!t->order_by)
		t->order_by = "tuple()";
	if (!t->partition_by && time)
		t->partition_by = arena_printf(r->arena, "toYYYYMM(%s)", time);
	return 0;
}

/* Rows that the engine merges must meet on one shard; others only need spreading. */
static void choose_shards(struct table_reader *r)
{
	struct table *t = r->table;
	bool merged = strstr(t->engine, "Replacing") || strstr(t->engine, "Collapsing");
	const char *key = merged ? t->order_by : names(r, is_hashable, 8);

	t->shard_by = key ? arena_printf(r->arena, "cityHash64(%s)", key) : "0";
}

int table_choose_layout(struct table_reader *r)
{
	struct table *t = r->table;

	if (!t->engine) {
		t->engine = names(r, is_aggregate, 1) ? "AggregatingMergeTree" : "MergeTree";
		t->any_keys = !t->order_by && !t->partition_by && !strcmp(t->engine, "MergeTree");
	}
	if (!table_stores_rows(t))
		t->deduplicate = false;
	else if (!t->order_by && choose_order(r) < 0)
		return -1;
	if (!t->shard_by && !t->nviews && !t->nmerges)
		choose_shards(r);
	return 0;
}
