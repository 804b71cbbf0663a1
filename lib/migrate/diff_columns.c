/* The columns and indexes of a table that exists. */
#include "catalog/sqltext.h"
#include "catalog/type.h"
#include "migrate/planner.h"

/* All in one statement, since they may refer to each other, and only then can a key grow. */
static void add_columns(struct planner *p, const struct shape *found, const char *new_order)
{
	const struct table *t = p->table;
	struct buf names = BUF_INIT, clauses = BUF_INIT;
	const char *what, *sql;
	size_t count = 0;

	for (size_t i = 0; i < t->ncolumns; i++) {
		if (map_get(&found->columns, str_from(t->columns[i].name)))
			continue;
		buf_printf(&names, "%s%s", count ? ", " : "", t->columns[i].name);
		buf_printf(&clauses, "%sADD COLUMN IF NOT EXISTS %s %s%s", count ? ",\n    " : "",
			   ddl_column(p, &t->columns[i]), i ? "AFTER " : "FIRST",
			   i ? quoted_name(p, t->columns[i - 1].name) : "");
		count++;
	}
	if (new_order)
		buf_printf(&clauses, ",\n    MODIFY ORDER BY (%s)", new_order);
	what = text(p, count > 1 ? "columns %s are missing" : "column %s is missing",
		    text_from(p, &names));
	sql = ddl_alter(p, "%s", text_from(p, &clauses));
	if (count)
		add_alter(p, what, sql);
}

static const char *modify(struct planner *p, const struct column *column, const char *how)
{
	return ddl_alter(p, "MODIFY COLUMN %s %s", quoted_name(p, column->name), how);
}

static const char *differs(struct planner *p, const struct column *column, const char *part,
			   struct str found, const char *wanted)
{
	return text(p, "column %s has the %s %.*s, not %s", column->name, part,
		    STR_ARG(found.len ? found : STR("none")), wanted ? wanted : "none");
}

static const char *default_clause(struct planner *p, enum column_default kind, struct str expr)
{
	return kind ? text(p, "%s %.*s", column_default_keyword(kind), STR_ARG(expr)) : NULL;
}

static bool is_indexed(struct planner *p, const struct index_definition *index, const char *column)
{
	return index && sql_mentions(p->arena, index->expr, column);
}

/* Follow the index before it in the catalog; with `among`, the nearest one that is there. */
static const char *add_index(struct planner *p, const struct table_index *index,
			     const struct shape *among)
{
	const struct table_index *after = index;

	while (after > p->table->indexes && among &&
	       !map_get(&among->indexes, str_from(after[-1].name)))
		after--;
	return text(p, "ADD INDEX IF NOT EXISTS %s %s", ddl_index(p, index),
		    after > p->table->indexes ? text(p, "AFTER %s", quoted_name(p, after[-1].name))
					      : "FIRST");
}

/* ClickHouse retypes no column that an index reads, so those go, and come back, around it. */
static const char *around_indexes(struct planner *p, const struct shape *found,
				  const struct column *column, bool drop)
{
	struct buf clauses = BUF_INIT;

	for (size_t i = 0; i < p->table->nindexes; i++) {
		const struct table_index *index = &p->table->indexes[i];

		if (is_indexed(p, map_get(&found->indexes, str_from(index->name)), column->name))
			buf_printf(&clauses, "%s%s%s", clauses.len ? ", " : "",
				   drop ? "DROP INDEX IF EXISTS " : "",
				   drop ? quoted_name(p, index->name) : add_index(p, index, found));
	}
	return clauses.len ? ddl_alter(p, "%s", text_from(p, &clauses)) : NULL;
}

/* Returns the risk of the change, if one is needed. */
static enum change_risk diff_type(struct planner *p, const struct shape *found,
				  const struct column *column, const struct column_definition *old)
{
	const char *how = ddl_type(p, column), *sql[4];
	bool loses_null = !type_is_nullable(column->type) &&
			  (str_starts(old->type, "Nullable") ||
			   str_starts(old->type, "LowCardinality(Nullable"));
	struct change *change;
	size_t count = 0;

	if (same_type(p, column->type->name, old->type))
		return RISK_NONE;

	/* ClickHouse wants a default for what was NULL. */
	if (column->default_kind && column->default_kind != COLUMN_ALIAS)
		how = text(p, "%s %s", how,
			   default_clause(p, column->default_kind, str_from(column->default_expr)));
	else if (loses_null)
		how = text(p, "%s DEFAULT defaultValueOfTypeName(%s)", how,
			   quoted_string(p, str_from(how)));
	sql[0] = around_indexes(p, found, column, true);
	sql[1] = modify(p, column, how);
	sql[2] = loses_null && !column->default_kind && !old->default_kind
			 ? modify(p, column, "REMOVE DEFAULT")
			 : NULL;
	sql[3] = around_indexes(p, found, column, false);

	change = add_alter(p, differs(p, column, "type", old->type, column->type->name), NULL);
	change->risk = risk_of_type(p, found, old, column);
	if (change->risk == RISK_BLOCKED)
		change->what =
			text(p, "%s, and holds values that cannot be converted", change->what);
	for (size_t i = 0; i < ARRAY_SIZE(sql) && change->risk != RISK_BLOCKED; i++)
		if (sql[i])
			change->sql[count++] = sql[i];
	return change->risk;
}

static void diff_default(struct planner *p, const struct shape *found, const struct column *column,
			 const struct column_definition *old)
{
	const char *clause, *how;
	struct change *change;

	if (column->default_kind == old->default_kind &&
	    same_expr(p, column->default_expr, old->default_expr))
		return;
	clause = default_clause(p, column->default_kind, str_from(column->default_expr));
	how = clause ? clause : text(p, "REMOVE %s", column_default_keyword(old->default_kind));
	change = add_alter(
		p,
		differs(p, column, "default",
			str_from(default_clause(p, old->default_kind, old->default_expr)), clause),
		modify(p, column, how));
	if (column->default_kind == COLUMN_ALIAS && old->default_kind != COLUMN_ALIAS &&
	    has_rows(p, found))
		change->risk = RISK_DESTROYS;
}

static void diff_column(struct planner *p, const struct shape *found, const struct column *column,
			const struct column_definition *old)
{
	if (diff_type(p, found, column, old) == RISK_BLOCKED)
		return;
	diff_default(p, found, column, old);
	if (!same_codec(p, column->codec, old->codec))
		add_alter(p, differs(p, column, "codec", old->codec, column->codec),
			  modify(p, column,
				 column->codec ? text(p, "CODEC(%s)", column->codec)
					       : "REMOVE CODEC"));
	if (!same_ttl(p, column->ttl, old->ttl)) {
		enum change_risk risk = risk_of_ttl(p, found, old->ttl, column->ttl);

		add_alter(p, differs(p, column, "TTL", old->ttl, column->ttl),
			  modify(p, column,
				 column->ttl ? text(p, "TTL %s", column->ttl) : "REMOVE TTL"))
			->risk = risk;
	}
}

static const char *drop_index(struct planner *p, const char *name)
{
	return ddl_alter(p, "DROP INDEX IF EXISTS %s", quoted_name(p, name));
}

static void diff_index(struct planner *p, const struct shape *found,
		       const struct table_index *index)
{
	const struct index_definition *old = map_get(&found->indexes, str_from(index->name));
	const char *add;

	if (old && same_expr(p, index->expr, old->expr) && same_expr(p, index->type, old->type) &&
	    same_tokens(p, str_from(index->granularity), old->granularity))
		return;
	add = ddl_alter(p, "%s", add_index(p, index, NULL));
	if (old)
		add_alter(p, text(p, "index %s differs", index->name), drop_index(p, index->name))
			->sql[1] = add;
	else
		add_alter(p, text(p, "index %s is missing", index->name), add);
}

static void drop_retired(struct planner *p, const struct shape *found)
{
	const char *table = p->table->local_name;

	for (size_t i = 0; i < found->indexes.count; i++) {
		const char *name = found->indexes.entries[i].key.p;

		if (ledger_is_retired(&p->all->ledger, "index", table, name))
			add_alter(p, text(p, "index %s has left the catalog", name),
				  drop_index(p, name));
	}
	for (size_t i = 0; i < found->columns.count; i++) {
		const char *name = found->columns.entries[i].key.p;

		if (ledger_is_retired(&p->all->ledger, "column", table, name))
			add_change(p, PHASE_DROPS, table,
				   text(p, "column %s has left the catalog", name),
				   ddl_alter(p, "DROP COLUMN IF EXISTS %s", quoted_name(p, name)))
				->risk = RISK_LEFTOVER;
	}
}

void diff_columns(struct planner *p, const struct shape *found, const char *new_order)
{
	const struct table *t = p->table;

	drop_retired(p, found);
	add_columns(p, found, new_order);
	for (size_t i = 0; i < t->ncolumns; i++) {
		const struct column_definition *old =
			map_get(&found->columns, str_from(t->columns[i].name));

		if (old)
			diff_column(p, found, &t->columns[i], old);
	}
	for (size_t i = 0; i < t->nindexes; i++)
		diff_index(p, found, &t->indexes[i]);
}
