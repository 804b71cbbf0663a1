#include "plan/model.h"

#include <stdio.h>
#include <stdlib.h>

#include "lang/snql.h"
#include "plan/passes.h"

static const struct type nested = { TYPE_NESTED, "Nested" };

bool add_column(struct map *columns, struct arena *arena, struct str name, const struct type *type)
{
	const char *dot = name.len ? memchr(name.p, '.', name.len) : NULL;
	void **slot = map_slot(columns, arena, name);

	if (slot && !*slot)
		*slot = (void *)type;
	if (slot && dot)
		return add_column(columns, arena, (struct str){ name.p, (size_t)(dot - name.p) },
				  &nested);
	return slot;
}

void add_words(struct map *map, struct arena *arena, struct words words, const void *value)
{
	for (size_t i = 0; i < words.count; i++)
		map_put(map, arena, str_from(words.items[i]), value);
}

static const char *guess_time_column(const struct store *store)
{
	const struct table *table = store->storage->table;

	if (column_kind(&store->columns, STR("timestamp")) == TYPE_DATETIME)
		return "timestamp";
	for (size_t i = 0; i < table->ncolumns; i++) {
		enum type_kind kind = type_base(table->columns[i].type)->kind;

		if (kind == TYPE_DATETIME || kind == TYPE_DATETIME64)
			return table->columns[i].name;
	}
	return NULL;
}

static enum walk drop_span(void *ctx, struct expr *e)
{
	(void)ctx;
	e->at = (struct span){ 0 };
	return WALK_ON;
}

static int load_store(struct planner *planner, struct store *store, struct error *err)
{
	const struct storage *storage = store->storage;
	const struct table *table = storage->table;
	struct arena *arena = &planner->arena;

	for (size_t i = 0; i < table->ncolumns; i++)
		if (!add_column(&store->columns, arena, str_from(table->columns[i].name),
				table->columns[i].type))
			return error_oom(err);
	store->builtin = catalog_is_builtin(planner->catalog, CATALOG_STORAGE, storage->name) &&
			 !storage->is_private;
	store->time_column = storage->required_time_column ? storage->required_time_column
							   : guess_time_column(store);
	if (storage->where) {
		store->where = snql_parse_expr(arena, str_from(storage->where->text), err);
		if (!store->where)
			return node_blame(storage->where, err);
		expr_walk(store->where, drop_span, NULL);
	}
	return passes_load(planner, store, err);
}

/* A name from a query, as the catalog takes one.  No document's name is as long as the buffer. */
static const char *terminate(struct str name, char (*text)[256])
{
	snprintf(*text, sizeof(*text), "%.*s", STR_ARG(name));
	return strlen(*text) == name.len ? *text : "?";
}

const struct store *planner_store(struct planner *planner, struct str name, struct error *err)
{
	struct store *store = map_get(&planner->stores, name);
	const struct storage *storage;
	char text[256];

	if (store)
		return store;
	storage = catalog_storage(planner->catalog, terminate(name, &text), err);
	if (!storage)
		return NULL;
	store = ARENA_NEW(&planner->arena, struct store);
	if (store) {
		store->storage = storage;
		if (load_store(planner, store, err) < 0 && !planner->arena.failed)
			return NULL;
	}
	if (!planner->arena.failed &&
	    map_put(&planner->stores, &planner->arena, str_from(storage->name), store))
		return store;
	error_oom(err);
	return NULL;
}

/* What a storage is by itself: an entity with all its columns, and "time" if it can have that. */
static const struct entity *bare_entity(struct planner *planner, struct str name, struct error *err)
{
	const struct store *store = planner_store(planner, name, err);
	struct entity *entity = ARENA_NEW(&planner->arena, struct entity);
	struct entity_storage *via = ARENA_NEW(&planner->arena, struct entity_storage);
	struct node *buckets = ARENA_ARRAY(&planner->arena, struct node, 2);

	if (store && planner->arena.failed)
		error_oom(err);
	if (!store || !entity || !via || !buckets)
		return NULL;
	via->name = store->storage->name;
	*entity = (struct entity){
		.name = via->name,
		.storages = via,
		.nstorages = 1,
		.time_column = store->time_column,
		.time_required = store->storage->required_time_column,
		.node = store->storage->node,
	};
	buckets[0] = (struct node){ NODE_MAP, .items = &buckets[1], .count = 1 };
	buckets[1] = (struct node){ NODE_SCALAR, .key = "time", .text = store->time_column };
	if (store->time_column && !map_get(&store->columns, STR("time")))
		entity->time_buckets = buckets;
	return entity;
}

static bool is_bare_storage(const struct catalog *catalog, const char *name)
{
	return catalog_has(catalog, CATALOG_STORAGE, name) &&
	       !catalog_is_builtin(catalog, CATALOG_STORAGE, name) &&
	       !catalog_has(catalog, CATALOG_ENTITY, name);
}

int planner_entities(const struct planner *planner, struct arena *arena, struct words *names,
		     struct error *err)
{
	for (enum catalog_kind kind = CATALOG_ENTITY; kind >= CATALOG_STORAGE; kind--) {
		struct words all = catalog_names(planner->catalog, kind);

		for (size_t i = 0; i < all.count; i++) {
			const char **slot;

			if (kind != CATALOG_ENTITY &&
			    !is_bare_storage(planner->catalog, all.items[i]))
				continue;
			if (!(slot = ARENA_PUSH(arena, names->items, names->count)))
				return error_oom(err);
			*slot = all.items[i];
		}
	}
	return 0;
}

static void no_entity(const struct catalog *catalog, const char *name, struct error *err)
{
	struct suggest near = { .word = str_from(name) };

	for (enum catalog_kind kind = CATALOG_STORAGE; kind <= CATALOG_ENTITY; kind++) {
		struct words names = catalog_names(catalog, kind);

		for (size_t i = 0; i < names.count; i++)
			if (kind == CATALOG_ENTITY || is_bare_storage(catalog, names.items[i]))
				suggest_offer(&near, str_from(names.items[i]));
	}
	error_set(err, ST_REJECTED, "there is no entity \"%s\"", name);
	if (catalog_has(catalog, CATALOG_STORAGE, name))
		error_hint(err, "That is a storage.  Name its entity, or write MATCH STORAGE(%s).",
			   name);
	else
		suggest_hint(&near, err);
}

/* The dataset that lists the entity, or else the entity's own name. */
static const char *find_dataset(struct catalog *catalog, const char *entity, struct error *err)
{
	struct words names = catalog_names(catalog, CATALOG_DATASET);

	for (size_t i = 0; !catalog_has(catalog, CATALOG_DATASET, entity) && i < names.count; i++) {
		const struct dataset *dataset = catalog_dataset(catalog, names.items[i], err);

		if (!dataset || words_have(dataset->entities, entity))
			return dataset ? dataset->name : NULL;
	}
	return entity;
}

static const struct model *new_model(struct planner *planner, const struct entity *entity,
				     struct error *err)
{
	struct arena *arena = &planner->arena;
	struct model *model = ARENA_NEW(arena, struct model);
	const char *dataset = find_dataset(planner->catalog, entity->name, err);

	if (!dataset)
		return NULL;
	if (model)
		*model = (struct model){
			entity, dataset, ARENA_ARRAY(arena, const struct view *, entity->nstorages)
		};
	for (size_t i = 0; model && i < entity->nvariants; i++) {
		const struct variant *variant = &entity->variants[i];

		add_words(&model->column_variants, arena, variant->columns, variant);
		add_words(&model->function_variants, arena, variant->functions, variant);
	}
	if (!arena->failed && map_put(&planner->models, arena, str_from(entity->name), model))
		return model;
	error_oom(err);
	return NULL;
}

const struct model *planner_model(struct planner *planner, struct str name, struct error *err)
{
	const struct model *model = map_get(&planner->models, name);
	const struct entity *entity = NULL;
	char buffer[256];
	const char *text = model ? NULL : terminate(name, &buffer);

	if (model)
		return model;
	if (catalog_has(planner->catalog, CATALOG_ENTITY, text))
		entity = catalog_entity(planner->catalog, text, err);
	else if (is_bare_storage(planner->catalog, text))
		entity = bare_entity(planner, name, err);
	else
		no_entity(planner->catalog, text, err);
	return entity ? new_model(planner, entity, err) : NULL;
}

/* Load the entity's views as far as the one that every query may read, and what it refers to. */
static int load_model(struct planner *planner, const char *name, struct error *err)
{
	const struct model *model = planner_model(planner, str_from(name), err);
	const struct entity *entity = model ? model->entity : NULL;
	bool reached = true;

	for (size_t i = 0; entity && i < entity->nstorages; i++) {
		const struct entity_storage *via = &entity->storages[i];

		if (reached && !planner_view(planner, model, i, err))
			return -1;
		if (!planner_store(planner, str_from(via->name), err))
			return node_blame(entity->node, err);
		reached &= via->older_than || via->finer_than || via->referrer;
	}
	for (size_t i = 0; entity && i < entity->nrelationships; i++)
		if (!planner_model(planner, str_from(entity->relationships[i].entity), err))
			return node_blame(entity->node, err);
	for (size_t i = 0; entity && i < entity->nvariants; i++)
		if (!planner_model(planner, str_from(entity->variants[i].entity), err))
			return node_blame(entity->node, err);
	return entity ? 0 : -1;
}

int planner_load(struct planner *planner, struct error *err)
{
	struct catalog *catalog = planner->catalog;
	struct words names = catalog_names(catalog, CATALOG_STORAGE);

	for (size_t i = 0; i < names.count; i++)
		if (!planner_store(planner, str_from(names.items[i]), err) ||
		    (is_bare_storage(catalog, names.items[i]) &&
		     load_model(planner, names.items[i], err) < 0))
			return -1;
	names = catalog_names(catalog, CATALOG_ENTITY);
	for (size_t i = 0; i < names.count; i++)
		if (load_model(planner, names.items[i], err) < 0)
			return -1;
	names = catalog_names(catalog, CATALOG_DATASET);
	for (size_t i = 0; i < names.count; i++) {
		const struct dataset *dataset = catalog_dataset(catalog, names.items[i], err);

		if (!dataset)
			return -1;
		for (size_t j = 0; j < dataset->entities.count; j++)
			if (!planner_model(planner, str_from(dataset->entities.items[j]), err))
				return error_prefix(err, "dataset \"%s\"", dataset->name);
	}
	return 0;
}

struct planner *planner_new(struct catalog *catalog, struct error *err)
{
	struct planner *planner = calloc(1, sizeof(*planner));

	if (!planner) {
		error_oom(err);
		return NULL;
	}
	planner->catalog = catalog;
	if (functions_load(&planner->functions, catalog, &planner->arena, err) == 0)
		return planner;
	planner_free(planner);
	return NULL;
}

void planner_free(struct planner *planner)
{
	if (planner)
		arena_release(&planner->arena);
	free(planner);
}
