/* What the web UI can explore: GET /ui/tables, and GET /ui/tables/NAME. */
#include "api/reply.h"
#include "api/routes.h"
#include "base/json_write.h"
#include "plan/model.h"

static void put_words(struct buf *out, const char *key, struct words words)
{
	json_put_key(out, key);
	json_put_open(out, '[');
	for (size_t i = 0; i < words.count; i++)
		json_put_cstr(out, words.items[i]);
	buf_addc(out, ']');
}

/* The API's planner has loaded every entity, and every storage that serves as one. */
static void put_entities(struct exchange *x, const char *key, bool builtin)
{
	const struct map *models = &x->api->planner->models;

	json_put_key(&x->tail, key);
	json_put_open(&x->tail, '[');
	for (size_t i = 0; i < models->count; i++) {
		const char *name = ((const struct model *)models->entries[i].value)->entity->name;

		if (catalog_is_builtin(x->api->catalog, CATALOG_ENTITY, name) == builtin)
			json_put_cstr(&x->tail, name);
	}
	buf_addc(&x->tail, ']');
}

void serve_web_tables(struct exchange *x)
{
	json_put_open(&x->tail, '{');
	put_entities(x, "builtin", true);
	put_entities(x, "own", false);
	put_words(&x->tail, "schemaless", (struct words){ 0 });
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

static void put_entity(struct buf *out, const struct model *model)
{
	const struct view *view = model->views[0];

	json_put_key(out, "time");
	json_put_cstr(out, model->entity->time_column);
	put_words(out, "required", model->entity->required);
	put_storages(out, model);
	json_put_key(out, "columns");
	json_put_open(out, '[');
	for (size_t i = 0; i < view->columns.count; i++) {
		struct str name = view->columns.entries[i].key;
		const struct type *type = view->columns.entries[i].value;

		put_column(out, name, type->name, kind_of(type), is_in_samples(view, name));
	}
	buf_addc(out, ']');
}

void serve_web_table(struct exchange *x)
{
	struct error err = ERROR_INIT;
	const struct model *model =
		planner_model(x->api->planner, str_from(x->parameters[0]), &err);

	if (!model) {
		reply_error(x, &err);
		return;
	}
	json_put_open(&x->tail, '{');
	put_entity(&x->tail, model);
	reply_end(x);
}
