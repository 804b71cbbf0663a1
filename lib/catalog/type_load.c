/* Snuba's documented way to write a column's type, turned into ClickHouse's. */
#include <inttypes.h>

#include "base/buf.h"
#include "base/sql.h"
#include "catalog/type.h"

struct type_args {
	const char *size, *length, *precision, *timezone, *func, *paths;
	const struct node *inner, *key, *value, *inners, *values;
	struct words modifiers;
};

static int spell(struct arena *arena, const struct node *column, struct buf *out,
		 struct error *err);

static int read_args(struct arena *arena, const struct node *node, struct type_args *a,
		     struct error *err)
{
	const struct node_field fields[] = {
		{ "size", .text = &a->size },
		{ "length", .text = &a->length },
		{ "precision", .text = &a->precision },
		{ "timezone", .text = &a->timezone },
		{ "func", .text = &a->func },
		{ "max_dynamic_paths", .text = &a->paths },
		{ "inner_type", .any = &a->inner },
		{ "key", .any = &a->key },
		{ "value", .any = &a->value },
		{ "inner_types", .list = &a->inners },
		{ "arg_types", .list = &a->inners },
		{ "subcolumns", .list = &a->inners },
		{ "values", .list = &a->values },
		{ "schema_modifiers", .words = &a->modifiers },
		{ 0 },
	};

	return node ? node_read(arena, node, fields, err) : 0;
}

/* Start an argument of the type whose name ends at `start`. */
static struct buf *next_argument(struct buf *out, size_t start)
{
	buf_adds(out, out->len == start ? "(" : ", ");
	return out;
}

static int spell_arguments(struct arena *arena, const struct type_args *a, struct buf *out,
			   struct error *err)
{
	const char *texts[] = { a->length, a->precision, a->func };
	const struct node *types[] = { a->inner, a->key, a->value };
	size_t start = out->len;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		if (texts[i])
			buf_adds(next_argument(out, start), texts[i]);
	if (a->timezone)
		sql_add_string(next_argument(out, start), a->timezone);
	if (a->paths)
		buf_printf(next_argument(out, start), "max_dynamic_paths=%s", a->paths);
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (types[i] && spell(arena, types[i], next_argument(out, start), err) < 0)
			return -1;
	NODE_EACH (inner, a->inners) {
		next_argument(out, start);
		if (node_get_text(inner, "name"))
			buf_printf(out, "%s ", node_get_text(inner, "name"));
		if (spell(arena, inner, out, err) < 0)
			return -1;
	}
	NODE_EACH (pair, a->values) {
		if (pair->count != 2 || !pair->items[0].text || !pair->items[1].text)
			return node_error(pair, err, "an Enum's value must be [label, number]");
		sql_add_string(next_argument(out, start), pair->items[0].text);
		buf_printf(out, " = %s", pair->items[1].text);
	}
	buf_adds(out, out->len > start ? ")" : "");
	return 0;
}

static int spell(struct arena *arena, const struct node *column, struct buf *out, struct error *err)
{
	const char *name = column->text ? column->text : node_get_text(column, "type");
	struct type_args a = { 0 };
	bool nullable, low_cardinality;

	if (!name)
		return node_error(column, err, "a column needs a \"type\"");
	if (read_args(arena, node_get(column, "args"), &a, err) < 0)
		return -1;
	if (!strcmp(name, "Enum"))
		a.size = "8";
	if (!strcmp(name, "DateTime64") && !a.precision)
		a.precision = "3";
	low_cardinality = words_have(a.modifiers, "low_cardinality");
	nullable = words_have(a.modifiers, "nullable") && !a.inner; /* an array never is */
	buf_printf(out, "%s%s%s%s", low_cardinality ? "LowCardinality(" : "",
		   nullable ? "Nullable(" : "", name, a.size ? a.size : "");
	if (spell_arguments(arena, &a, out, err) < 0)
		return -1;
	buf_fill(out, ')', (size_t)nullable + low_cardinality);
	return buf_check(out, err);
}

const struct type *type_load(struct arena *arena, const struct node *column, struct error *err)
{
	const struct type *type = NULL;
	struct buf name = BUF_INIT;

	if (spell(arena, column, &name, err) == 0)
		type = type_parse(arena, buf_str(&name), err);
	if (!type)
		node_blame(column, err);
	buf_release(&name);
	return type;
}
