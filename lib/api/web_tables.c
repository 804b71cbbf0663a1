/* What the web UI can explore: GET /ui/tables, and GET /ui/tables/NAME. */
#include "api/reply.h"
#include "api/routes.h"
#include "base/json_write.h"
#include "plan/model.h"
#include "plan/scuba.h"
#include "run/tables.h"

static void put_words(struct buf *out, const char *key, struct words words)
{
	json_put_key(out, key);
	json_put_open(out, '[');
	for (size_t i = 0; i < words.count; i++)
		json_put_cstr(out, words.items[i]);
	buf_addc(out, ']');
}

static void put_entities(struct exchange *x, const char *key, struct words names, bool builtin)
{
	json_put_key(&x->tail, key);
	json_put_open(&x->tail, '[');
	for (size_t i = 0; i < names.count; i++)
		if (catalog_is_builtin(x->api->catalog, CATALOG_ENTITY, names.items[i]) == builtin)
			json_put_cstr(&x->tail, names.items[i]);
	buf_addc(&x->tail, ']');
}

void serve_web_tables(struct exchange *x)
{
	struct words entities = { 0 }, tables;
	struct error err = ERROR_INIT;

	if (planner_entities(x->api->planner, &x->arena, &entities, &err) < 0 ||
	    tables_list(x->api->runner.db, &x->arena, &tables, &err) < 0) {
		reply_error(x, &err);
		return;
	}
	json_put_open(&x->tail, '{');
	put_entities(x, "builtin", entities, true);
	put_entities(x, "own", entities, false);
	put_words(&x->tail, "schemaless", tables);
	reply_end(x);
}

/* What the UI can do with a column; see Kind in etc/web/server.js. */
static const char *kind_of(const struct type *type)
{
	switch (type_base(type)->kind) {
	case TYPE_UINT:
	case TYPE_INT:
	case TYPE_FLOAT:
		return "number";
	case TYPE_DATE:
	case TYPE_DATETIME:
	case TYPE_DATETIME64:
		return "time";
	case TYPE_ARRAY:
		return "array";
	case TYPE_MAP:
	case TYPE_NESTED:
		return "map";
	case TYPE_AGGREGATE:
		return "state";
	case TYPE_BOOL:
	case TYPE_JSON:
	case TYPE_TUPLE:
	case TYPE_OTHER:
		return "any";
	default:
		return "text";
	}
}

static void put_column(struct buf *out, struct str name, const char *type, const char *kind,
		       bool in_samples)
{
	json_put_open(out, '{');
	json_put_key(out, "name");
	json_put_str(out, name);
	json_put_key(out, "type");
	json_put_cstr(out, type);
	json_put_key(out, "kind");
	json_put_cstr(out, kind);
	json_put_key(out, "sample");
	json_put_bool(out, in_samples);
	buf_addc(out, '}');
}

/* A sample shows what was stored, and not what a rule or ClickHouse derives from that. */
static bool is_in_samples(const struct view *view, struct str name)
{
	const struct table *table = view->store->storage->table;

	for (const struct column *c = table->columns; c < table->columns + table->ncolumns; c++)
		if (str_is(name, c->name))
			return c->default_kind <= COLUMN_DEFAULT && c->type->kind != TYPE_AGGREGATE;
	return false;
}

/* Those that a query may read, where the UI looks for the values of the required columns. */
static void put_storages(struct buf *out, const struct model *model)
{
	json_put_key(out, "storages");
	json_put_open(out, '[');
	for (size_t i = 0; i < model->entity->nstorages && model->views[i]; i++) {
		json_put_open(out, '{');
		json_put_key(out, "name");
		json_put_cstr(out, model->views[i]->store->storage->name);
		json_put_key(out, "time");
		json_put_cstr(out, model->views[i]->store->time_column);
		buf_addc(out, '}');
	}
	buf_addc(out, ']');
}

/* The view that every query may read is the last that the planner has loaded. */
static const struct view *usual_view(const struct model *model)
{
	size_t last = model->entity->nstorages - 1;

	while (!model->views[last])
		last--;
	return model->views[last];
}

static int put_entity(struct exchange *x, struct str entity, struct error *err)
{
	const struct model *model = planner_model(x->api->planner, entity, err);
	const struct view *view = model ? usual_view(model) : NULL;
	struct buf *out = &x->tail;

	if (!model)
		return -1;
	json_put_key(out, "time");
	json_put_cstr(out, model->entity->time_column);
	put_words(out, "required", model->entity->required);
	put_storages(out, model);
	json_put_raw(out, STR("\"columns\":["));
	for (size_t i = 0; i < view->columns.count; i++) {
		struct str name = view->columns.entries[i].key;
		const struct type *type = view->columns.entries[i].value;

		put_column(out, name, type->name, kind_of(type), is_in_samples(view, name));
	}
	buf_addc(out, ']');
	return 0;
}

/* A key of strings is not "text", since a query also reads the numbers in them. */
static const char *kind_of_key(unsigned types)
{
	if (!(types & KEY_SCALARS))
		return "array";
	return types & ~(unsigned)KEY_NUMBERS ? "any" : "number";
}

static int put_schemaless(struct exchange *x, const struct scuba *table, struct error *err)
{
	struct buf *out = &x->tail, types = BUF_INIT;
	struct scuba_keys keys;

	if (tables_keys(x->api->runner.db, table, false, &x->arena, &keys, err) < 0)
		return -1;
	buf_adds(out, "\"time\":\"" SCUBA_ROW_TIME "\",\"required\":[],\"storages\":[],"
		      "\"columns\":[");
	for (const struct scuba_key *key = keys.items; key < keys.items + keys.count; key++) {
		types.len = 0;
		key_types_describe(&types, key->types);
		put_column(out, key->name, buf_cstr(&types), kind_of_key(key->types), true);
	}
	buf_addc(out, ']');
	out->failed |= types.failed;
	buf_release(&types);
	return 0;
}

void serve_web_table(struct exchange *x)
{
	struct str name = str_from(x->parameters[0]);
	struct error err = ERROR_INIT;
	const struct scuba *table;
	int found = planner_find_table(x->api->planner, &x->arena, name, &table, &err);

	json_put_open(&x->tail, '{');
	if (found < 0 || (found ? put_schemaless(x, table, &err) : put_entity(x, name, &err)) < 0)
		reply_error(x, &err);
	else
		reply_end(x);
}
