/* A table's indexes, settings, views and steps. */
#include "base/buf.h"
#include "base/number.h"
#include "base/sql.h"
#include "catalog/definition.h"
#include "catalog/sqltext.h"
#include "catalog/table_reader.h"

int table_read_index(struct table_reader *r, const struct node *node)
{
	struct table_index *index = ARENA_PUSH(r->arena, r->table->indexes, r->table->nindexes);
	struct index_definition def;
	const char *sql = NULL;

	if (!index)
		return error_oom(r->err);
	if (table_read_sql(r, node, &sql) < 0)
		return -1;
	if (!index_definition_parse(r->arena, str_from(sql), &def))
		return node_error(node, r->err, "an index is NAME EXPR TYPE TYPE [GRANULARITY N]");
	*index = (struct table_index){ def.name, table_keep(r, def.expr), table_keep(r, def.type),
				       table_keep(r, def.granularity) };
	return 0;
}

int table_read_setting(struct table_reader *r, const struct node *node)
{
	struct table_setting *setting =
		ARENA_PUSH(r->arena, r->table->settings, r->table->nsettings);
	struct str value = str_from(node->text), key = str_from(node->key), word;
	struct buf quoted = BUF_INIT;
	double number;
	int status;

	if (!setting)
		return error_oom(r->err);
	if (node_expect(node, NODE_SCALAR, r->err) < 0)
		return -1;
	if (!sql_token(&key, &word) || !sql_is_word(word) || key.len)
		return node_error(node, r->err, "\"%s\" is no name of a setting", node->key);
	if (str_is_nocase(value, "true") || str_is_nocase(value, "false"))
		buf_adds(&quoted, str_is_nocase(value, "true") ? "1" : "0");
	else if (parse_double(value, &number))
		buf_add_str(&quoted, value);
	else
		sql_add_string(&quoted, node->text);
	*setting = (struct table_setting){ node->key, table_keep(r, buf_str(&quoted)) };
	status = buf_check(&quoted, r->err);
	buf_release(&quoted);
	return status;
}

/* The table after the first FROM, looking into a subquery if one stands there. */
static const char *source_of(struct arena *arena, struct str select)
{
	struct str subquery;

	sql_until(&select, (const char *[]){ "FROM", NULL });
	while (sql_accept(&select, "FROM")) {
		if (!sql_group(&select, &subquery))
			return sql_name(arena, &select);
		select = subquery;
		sql_until(&select, (const char *[]){ "FROM", NULL });
	}
	return NULL;
}

int table_read_view(struct table_reader *r, const struct node *node)
{
	struct table_view *view = ARENA_PUSH(r->arena, r->table->views, r->table->nviews);
	const struct node *name = NULL, *select = NULL;
	const struct node_field fields[] = {
		{ "name", .any = &name },
		{ "select", true, .any = &select },
		{ 0 },
	};

	if (!view)
		return error_oom(r->err);
	view->name = arena_printf(r->arena, "%s_mv", r->table->name);
	if (node_read(r->arena, node, fields, r->err) < 0 ||
	    table_read_sql(r, name, &view->name) < 0 ||
	    table_read_sql(r, select, &view->select) < 0)
		return -1;
	view->source = source_of(r->arena, str_from(view->select));
	if (!view->source)
		return node_error(select, r->err, "a view is a SELECT that reads FROM a table");
	return 0;
}

static int read_step_action(struct table_reader *r, const struct node *node,
			    struct table_step *step)
{
	const struct node *sql = NULL, *rename = NULL;
	const struct node_field fields[] = {
		{ "name", true, .text = &step->name },
		{ "rename_table", .text = &step->from },
		{ "rename_column", .map = &rename },
		{ "sql", .any = &sql },
		{ "if_table", .text = &step->if_table },
		{ "if_column", .text = &step->if_column },
		{ "first", .flag = &step->first },
		{ "destroys", .flag = &step->destroys },
		{ 0 },
	};
	const struct node_field rename_fields[] = {
		{ "from", true, .text = &step->from },
		{ "to", true, .text = &step->to },
		{ 0 },
	};

	if (node_read(r->arena, node, fields, r->err) < 0 || table_read_sql(r, sql, &step->sql) < 0)
		return -1;
	if (!!step->from + !!rename + !!step->sql != 1)
		return node_error(node, r->err,
				  "a step needs one of rename_table, rename_column and sql");
	step->kind = sql ? STEP_SQL : rename ? STEP_RENAME_COLUMN : STEP_RENAME_TABLE;
	step->first |= !sql;
	if (rename && node_read(r->arena, rename, rename_fields, r->err) < 0)
		return -1;
	return 0;
}

int table_read_step(struct table_reader *r, const struct node *node)
{
	struct table_step *step = ARENA_PUSH(r->arena, r->table->steps, r->table->nsteps);

	if (!step)
		return error_oom(r->err);
	if (read_step_action(r, node, step) < 0)
		return -1;
	for (const struct table_step *other = r->table->steps; other < step; other++)
		if (!strcmp(other->name, step->name))
			return node_error(node, r->err, "there are two steps named \"%s\"",
					  step->name);
	return 0;
}
