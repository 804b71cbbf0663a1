#include "base/json_write.h"
#include "base/suggest.h"
#include "ingest/mapping.h"
#include "ingest/put.h"

enum {
	INTEGERS = 1 << TYPE_UINT | 1 << TYPE_INT,
	CLOCKS = 1 << TYPE_DATETIME | 1 << TYPE_DATETIME64,
	TIMES = CLOCKS | 1 << TYPE_DATE,
};

/* What `as:` may name, and what a strict stream then wants of the field. */
static const struct conversion {
	const char *name;
	put_fn *put;
	unsigned types;
	unsigned kinds; /* of the columns that it can fill, a bit for each */
	bool always;
} conversions[] = {
	{ "milliseconds", put_milliseconds, IS_NUMBER, TIMES },
	{ "microseconds", put_microseconds, IS_NUMBER, TIMES },
	{ "nanoseconds", put_nanoseconds, IS_NUMBER, TIMES },
	{ "clamped_seconds", put_clamped_time, IS_NUMBER, CLOCKS },
	{ "retention", put_retention, IS_UINT, INTEGERS, true },
	{ "flag", put_flag, IS_BOOL, INTEGERS | 1 << TYPE_BOOL, true },
	{ "keys", put_keys, IS_OBJECT, 1 << TYPE_ARRAY },
	{ "values", put_values, IS_OBJECT, 1 << TYPE_ARRAY },
};

/* What `from:` may name besides a field.  With $default, the field is always absent. */
static const struct conversion sources[] = {
	{ "$topic", put_topic, 0, ~0U, true },
	{ "$key", put_message_key, 0, ~0U, true },
	{ "$partition", put_partition, 0, INTEGERS, true },
	{ "$offset", put_offset, 0, INTEGERS, true },
	{ "$timestamp", put_broker_time, 0, TIMES, true },
	{ "$default", NULL, 0, ~0U },
};

static const char *const type_names[] = {
	"string", "boolean", "unsigned", "integer", "number", NULL
};
static const unsigned type_sets[] = { IS_STRING, IS_BOOL, IS_UINT, IS_INT, IS_NUMBER };

/* One column's entry under `fields:`. */
struct entry {
	const char *from, *as;
	const struct node *fallback;
	int type; /* an index into type_sets, or -1 */
	bool required, nullable;
};

struct loader {
	struct ingest *in;
	struct mapping *mapping;
	struct error *err;
};

static const struct conversion *find_conversion(const struct conversion *list, size_t count,
						const char *name, const char *what,
						struct error *err)
{
	struct suggest near = { .word = str_from(name) };

	for (size_t i = 0; i < count; i++) {
		if (!strcmp(list[i].name, name))
			return &list[i];
		suggest_offer(&near, str_from(list[i].name));
	}
	error_set(err, ST_USAGE, "there is no %s \"%s\"", what, name);
	suggest_hint(&near, err);
	return NULL;
}

static int add_field(struct loader *l, size_t index, struct field field)
{
	struct shape *shape = &l->mapping->shapes[index];
	struct field *fields = (struct field *)shape->fields;
	struct field *slot = ARENA_PUSH(&l->in->arena, fields, shape->count);

	if (!slot)
		return error_oom(l->err);
	*slot = field;
	shape->fields = fields;
	return field.path ? path_check(field.path, l->err) : 0;
}

/* Find or add the shape of a list's elements, and return its index, or -1.  NULL is the message. */
static int add_shape(struct loader *l, const char *path)
{
	struct mapping *m = l->mapping;
	size_t index = m->count, count = m->count;
	bool strict = l->in->stream->strict;

	for (size_t i = 1; path && i < m->count; i++)
		if (!strcmp(m->lists[i].path, path))
			return (int)i;
	if (!ARENA_PUSH(&l->in->arena, m->shapes, count) ||
	    !ARENA_PUSH(&l->in->arena, m->lists, m->count))
		return error_oom(l->err);
	m->lists[index] = (struct mapped_list){ path, m->shapes->count };
	m->shapes[index].nested = path;
	if (add_field(l, index, (struct field){ "" }) < 0 ||
	    (path && add_field(l, 0,
			       (struct field){ path, strict ? IS_ARRAY : MAYBE_ARRAY,
					       .each = (unsigned)index }) < 0))
		return -1;
	return (int)index;
}

/* Add a field where its path leads: to the message, or after "[]" to the elements of a list. */
static int place_field(struct loader *l, struct field field, const struct type *type)
{
	const char *each = field.path ? strstr(field.path, "[]") : NULL, *list;
	int index = 0;

	if (each) {
		list = arena_cstr(&l->in->arena,
				  (struct str){ field.path, (size_t)(each - field.path) });
		if ((index = list ? add_shape(l, list) : error_oom(l->err)) < 0)
			return -1;
		if (l->mapping->shapes[index].nested && type->kind != TYPE_ARRAY) {
			error_set(l->err, ST_USAGE,
				  "\"%s\" is many values, but column \"%s\" is no array",
				  field.path, field.column);
			return error_hint(l->err, "For a row from each element, add \"rows: %s\".",
					  list);
		}
		field.path = each + 2 + (each[2] == '.');
	}
	/* A record must be an object, unless it is used whole or by index. */
	if (field.path && *field.path && *field.path != '[')
		((struct field *)l->mapping->shapes[index].fields)->types = IS_OBJECT;
	return add_field(l, (size_t)index, field);
}

/* The JSON that a strict stream wants for a column of this type. */
static unsigned usual_types(const struct type *type)
{
	switch (type_base(type)->kind) {
	case TYPE_UINT:
		return IS_UINT;
	case TYPE_INT:
		return IS_INT;
	case TYPE_FLOAT:
	case TYPE_OTHER:
		return IS_NUMBER;
	case TYPE_BOOL:
		return IS_BOOL;
	case TYPE_ARRAY:
		return IS_ARRAY;
	case TYPE_MAP:
	case TYPE_JSON:
		return IS_OBJECT;
	default:
		return IS_STRING;
	}
}

/* Set what the field may hold.  The type is that of one of its values in the column. */
static void set_types(struct field *field, const struct entry *e, const struct type *type,
		      bool strict)
{
	const struct type *base = type_base(type);
	bool is_array = base->kind == TYPE_ARRAY && !field->put;
	unsigned named = e->type < 0 ? 0 : type_sets[e->type];

	if (is_array && (named || strict)) {
		field->types = IS_ARRAY;
		field->items = named ? named
				     : usual_types(base->args[0]) |
					       (type_is_nullable(base->args[0]) ? IS_NULL : 0);
	} else if (named || !strict || !field->types) {
		field->types = named ? named : strict ? usual_types(type) : IS_PRESENT & ~IS_NULL;
	}
	if (!e->required)
		field->types |= IS_ABSENT;
	if (e->nullable || type_is_nullable(type) || (!strict && !e->required))
		field->types |= IS_NULL;
	field->open = base->kind == TYPE_ARRAY || base->kind == TYPE_MAP;
}

static int read_entry(struct loader *l, const struct node *node, struct entry *e)
{
	const struct node_field keys[] = {
		{ "from", .text = &e->from },
		{ "as", .text = &e->as },
		{ "default", .any = &e->fallback },
		{ "type", .choice = &e->type, .choices = type_names },
		{ "required", .flag = &e->required },
		{ "nullable", .flag = &e->nullable },
		{ 0 },
	};

	*e = (struct entry){ .from = node ? node->text : NULL, .type = -1 };
	if (node && !node->text && node_read(&l->in->arena, node, keys, l->err) < 0)
		return -1;
	return e->fallback ? node_expect(e->fallback, NODE_SCALAR, l->err) : 0;
}

/* A default is JSON if it reads as such and has no quotes, and else a string. */
static const char *default_json(struct arena *arena, const struct node *node)
{
	struct error ignored = ERROR_INIT;
	struct buf json = BUF_INIT;
	const char *text;

	if (!node->quoted && read_constant(arena, str_from(node->text), &ignored))
		return node->text;
	json_quote(&json, str_from(node->text));
	arena->failed |= json.failed;
	text = arena_cstr(arena, buf_str(&json));
	buf_release(&json);
	return text;
}

/* The field of the column's name; for the Nested column a.b, the b of each element of a. */
static const char *own_path(struct arena *arena, const struct column *column)
{
	const char *name = column->name, *dot = strchr(name, '.');
	struct error ignored = ERROR_INIT;

	if (*name == '$' || strchr(name, '[') || path_check(name, &ignored) < 0)
		return arena_printf(arena, "\"%s\"", name);
	if (dot && type_base(column->type)->kind == TYPE_ARRAY)
		return arena_printf(arena, "%.*s[]%s", (int)(dot - name), name, dot);
	return name;
}

/* Whether a path runs through a list whose elements become those of an array column. */
static bool is_nested(const struct loader *l, const char *path)
{
	const char *each = strstr(path, "[]"), *rows = l->in->stream->rows;

	return each && !(rows && str_is((struct str){ path, (size_t)(each - path) }, rows));
}

/* Give the field the source or the conversion that its entry names, if any. */
static int set_conversion(struct loader *l, struct field *field, const struct entry *e,
			  const struct type *type)
{
	const struct conversion *c;

	if (*field->path == '$')
		c = find_conversion(sources, ARRAY_SIZE(sources), field->path, "source", l->err);
	else if (e->as)
		c = find_conversion(conversions, ARRAY_SIZE(conversions), e->as, "conversion",
				    l->err);
	else
		return 0;
	if (!c)
		return -1;
	if (!(c->kinds >> type_base(type)->kind & 1))
		return error_set(l->err, ST_USAGE, "column \"%s\", of type %s, cannot take \"%s\"",
				 field->column, type->name, c->name);
	if (*field->path == '$')
		field->path = NULL;
	field->put = c->put;
	field->types = c->types;
	field->always = c->always && !(field->path && e->fallback);
	return 0;
}

/* Put the default in a block of its own, so that one which does not fit is found now. */
static int try_default(struct loader *l, const struct field *field, const struct column *column,
		       bool nested)
{
	struct value *v = read_constant(&l->in->arena, str_from(field->fallback), l->err);
	struct message none = { .payload = STR("") };
	struct ingest trial = { .message = &none,
				.err = l->err,
				.default_retention = l->in->default_retention };

	if (!v || !(trial.block = block_new(&column, 1, l->err)))
		return -1;
	(field->put ? field->put : put_converted)(
		&trial, nested ? trial.block->vectors->items : trial.block->vectors, v);
	end_row(&trial);
	if (trial.block->failed)
		error_oom(l->err);
	block_free(trial.block);
	reader_release(&trial.reader);
	return trial.stopped ? -1 : 0;
}

static int add_column(struct loader *l, const struct column *column, const struct node *node)
{
	struct arena *arena = &l->in->arena;
	const struct type *base = type_base(column->type), *type;
	struct field field = { .column = column->name };
	struct entry e;

	if (read_entry(l, node, &e) < 0)
		return -1;
	field.path = e.from ? e.from : own_path(arena, column);
	field.fallback = e.fallback ? default_json(arena, e.fallback) : NULL;
	if (!field.path || arena->failed)
		return error_oom(l->err);
	type = is_nested(l, field.path) && base->kind == TYPE_ARRAY ? base->args[0] : column->type;
	if (set_conversion(l, &field, &e, type) < 0 ||
	    (field.fallback && try_default(l, &field, column, type != column->type) < 0))
		return -1;
	if (field.path)
		set_types(&field, &e, type, l->in->stream->strict);
	return place_field(l, field, base);
}

static int add_columns(struct loader *l)
{
	const struct stream *stream = l->in->stream;
	const struct table *table = l->in->table;
	size_t index;

	NODE_EACH (node, stream->fields)
		if (ingest_add_column(l->in, node->key, &index, l->err) < 0 ||
		    add_column(l, l->in->columns[index], node->kind == NODE_NULL ? NULL : node) < 0)
			return node_blame(node, l->err);
	for (size_t i = 0, listed = l->in->ncolumns; i < table->ncolumns && !stream->only_listed;
	     i++) {
		if (!column_is_insertable(&table->columns[i]))
			continue;
		if (ingest_add_column(l->in, table->columns[i].name, &index, l->err) < 0 ||
		    (index >= listed && add_column(l, &table->columns[i], NULL) < 0))
			return -1;
	}
	return l->in->ncolumns ? 0 : error_set(l->err, ST_USAGE, "no column is filled");
}

struct mapping *mapping_load(struct ingest *in, struct error *err)
{
	const struct stream *stream = in->stream;
	struct loader l = { in, ARENA_NEW(&in->arena, struct mapping), err };
	struct mapping *m = l.mapping;

	if (!m) {
		error_oom(err);
		return NULL;
	}
	if (add_shape(&l, NULL) < 0)
		return NULL;
	if (stream->rows) {
		if (add_shape(&l, stream->rows) < 0)
			return NULL;
		m->rows = m->count - 1;
		m->shapes[m->rows].nested = false;
	}
	m->received = stream->received ? m->shapes->count : 0;
	if (stream->received &&
	    add_field(&l, 0, (struct field){ stream->received, stream->strict ? IS_INT : 0 }) < 0)
		return NULL;
	return add_columns(&l) < 0 ? NULL : m;
}
