#include "catalog/scuba.h"

#include "catalog/table.h"

enum { NAME_MAX_BYTES = 64 };

const struct key_type_names key_types[KEY_TYPES] = {
	[KEY_INT] = { "Int64", "integer" },
	[KEY_UINT] = { "UInt64", "integer" },
	[KEY_FLOAT] = { "Float64", "float" },
	[KEY_BOOL] = { "Bool", "boolean" },
	[KEY_STRING] = { "LowCardinality(String)", "string" },
	[KEY_INTS] = { "Array(Int64)", "array of integers" },
	[KEY_FLOATS] = { "Array(Float64)", "array of floats" },
	[KEY_BOOLS] = { "Array(Bool)", "array of booleans" },
	[KEY_STRINGS] = { "Array(String)", "array of strings" },
	[KEY_JSONS] = { "Array(Nullable(String))", "array of JSON" },
	[KEY_EMPTY] = { "Array(UInt8)", "empty array" },
};

void key_types_describe(struct buf *out, unsigned types)
{
	const char *comma = "";

	if (types & 1 << KEY_INT)
		types &= ~(1U << KEY_UINT);
	if ((types & KEY_ARRAYS) != 1 << KEY_EMPTY)
		types &= ~(1U << KEY_EMPTY);
	for (int i = 0; i < KEY_TYPES; i++)
		if (types >> i & 1) {
			buf_printf(out, "%s%s", comma, key_types[i].word);
			comma = ", ";
		}
}

/* In the name of a subcolumn, a backtick starts a type. */
void key_add_path(struct buf *out, struct str key)
{
	for (size_t i = 0; i < key.len; i++)
		if (key.p[i] == '%' || key.p[i] == '`' || (unsigned char)key.p[i] < ' ')
			buf_printf(out, "%%%02x", (unsigned)key.p[i]);
		else
			buf_addc(out, key.p[i]);
}

struct str key_from_path(char *path)
{
	char *to = path;

	for (const char *p = path; *p; p++) {
		bool escaped = *p == '%' && ascii_hex(p[1]) >= 0 && ascii_hex(p[2]) >= 0;

		*to++ = (char)(escaped ? ascii_hex(p[1]) * 16 + ascii_hex(p[2]) : *p);
		p += escaped ? 2 : 0;
	}
	*to = 0;
	return (struct str){ path, (size_t)(to - path) };
}

int scuba_check_name(const struct catalog *catalog, struct str name, struct error *err)
{
	char text[NAME_MAX_BYTES + 1] = "";

	if (name.len > NAME_MAX_BYTES || !catalog_name_is_valid(name)) {
		error_set(err, ST_REJECTED, "a table cannot be named \"%.*s\"", STR_ARG(name));
		return error_hint(err, "Use up to %d letters, digits, \"_\" and \"-\".",
				  NAME_MAX_BYTES);
	}
	memcpy(text, name.p, name.len);
	if (!catalog_has(catalog, CATALOG_ENTITY, text) &&
	    (!catalog_has(catalog, CATALOG_STORAGE, text) ||
	     catalog_is_builtin(catalog, CATALOG_STORAGE, text)))
		return 0;
	error_set(err, ST_REJECTED, "\"%s\" is the name of an entity in the catalog", text);
	return error_hint(err, "A Scuba table needs another, such as \"my_%s\".", text);
}

struct layout {
	const struct table *rows, *keys;
	const char *keys_select;
};

static const void *load_layout(struct catalog *catalog, const struct node *document,
			       struct error *err)
{
	struct layout read = { 0 }, *layout = ARENA_NEW(catalog_arena(catalog), struct layout);
	const struct node *rows = NULL, *keys = NULL;
	const struct node_field fields[] = {
		{ "version" },
		{ "kind" },
		{ "name" },
		{ "rows", true, .map = &rows },
		{ "keys", true, .map = &keys },
		{ "keys_select", true, .text = &read.keys_select },
		{ 0 },
	};

	if (!layout)
		error_oom(err);
	if (!layout || node_read(catalog_arena(catalog), document, fields, err) < 0 ||
	    !(read.rows = table_load(catalog, rows, "scuba", SCUBA_SET, err)) ||
	    !(read.keys = table_load(catalog, keys, "scuba", SCUBA_SET, err)))
		return NULL;
	*layout = read;
	return layout;
}

static struct table named(struct arena *arena, const struct table *layout, const char *prefix,
			  const char *name)
{
	struct table table = *layout;

	table.name = name;
	table.local_name = arena_printf(arena, "%s%s" SCUBA_LOCAL_SUFFIX, prefix, name);
	table.dist_name = arena_printf(arena, "%s%s_dist", prefix, name);
	return table;
}

const struct scuba *scuba_new(struct catalog *catalog, struct arena *arena, struct str name,
			      const struct scuba_fields *fields, struct error *err)
{
	const struct layout *layout =
		catalog_get(catalog, CATALOG_RULES, "scuba", load_layout, err);
	struct whole {
		struct scuba scuba;
		struct table rows, keys;
		struct table_view view;
		struct stream stream;
	} *w = ARENA_NEW(arena, struct whole);
	const char *text = arena_cstr(arena, name), *source;

	if (!layout || scuba_check_name(catalog, name, err) < 0)
		return NULL;
	if (w && text) {
		w->rows = named(arena, layout->rows, SCUBA_ROWS_PREFIX, text);
		w->keys = named(arena, layout->keys, "scuba_keys_", text);
		w->keys.views = &w->view;
		w->keys.nviews = 1;
		source = strstr(layout->keys_select, "ROWS");
		w->view = (struct table_view){
			arena_printf(arena, "scuba_view_%s" SCUBA_LOCAL_SUFFIX, text),
			w->rows.local_name,
			arena_printf(arena, "%.*s`" SCUBA_ROWS_PREFIX "%s" SCUBA_LOCAL_SUFFIX "`%s",
				     source ? (int)(source - layout->keys_select) : 0,
				     layout->keys_select, text, source ? source + 4 : ""),
		};
		w->stream = (struct stream){ "scuba", .node = w->rows.node };
		if (fields)
			w->stream.scuba = *fields;
		w->scuba = (struct scuba){ .catalog = catalog, .name = text, .keys = &w->keys };
		w->scuba.storage = (struct storage){
			.name = arena_printf(arena, SCUBA_PREFIX "%s", text),
			.set = SCUBA_SET,
			.table = &w->rows,
			.inline_stream = &w->stream,
			.is_private = true,
			.scuba = &w->scuba,
			.node = w->rows.node,
		};
		if (!arena->failed)
			return &w->scuba;
	}
	error_oom(err);
	return NULL;
}

const struct storage *scuba_or_storage(struct catalog *catalog, struct arena *arena,
				       const char *name, struct error *err)
{
	const struct scuba *table;

	if (!str_starts(str_from(name), SCUBA_PREFIX))
		return catalog_storage(catalog, name, err);
	table = scuba_new(catalog, arena, str_from(name + strlen(SCUBA_PREFIX)), NULL, err);
	return table ? &table->storage : NULL;
}
