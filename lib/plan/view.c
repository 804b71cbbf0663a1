/* The columns and rules that an entity has over one of its storages. */
#include "plan/model.h"

static const struct type computed = { TYPE_OTHER, "unknown" };
static const struct type datetime = { TYPE_DATETIME, "DateTime" };

/* Add the columns of a list in Snuba's form, or of a map from names to types. */
static int add_declared(struct view *view, struct arena *arena, const struct node *declared,
			struct error *err)
{
	NODE_EACH (item, declared) {
		const char *name = item->key ? item->key : node_get_text(item, "name");
		const struct type *type = name ? type_load(arena, item, err) : NULL;

		if (!type)
			return name ? -1 : node_error(item, err, "a column needs a \"name\"");
		add_column(&view->columns, arena, str_from(name), type);
		for (size_t i = 0; type->kind == TYPE_NESTED && i < type->nargs; i++) {
			struct str member =
				str_from(arena_printf(arena, "%s.%s", name, type->args[i]->member));
			const struct type *stored = map_get(&view->store->columns, member);

			if (member.p)
				add_column(&view->columns, arena, member,
					   stored ? stored : &computed);
		}
	}
	return 0;
}

/* A variant, and the entity that has variants, lack what only the others have. */
static int add_absent(struct planner *planner, struct view *view, struct error *err)
{
	const struct entity *entity = view->entity, *parent = entity;
	struct arena *arena = &planner->arena;

	if (entity->variant_of &&
	    !(parent = catalog_entity(planner->catalog, entity->variant_of, err)))
		return -1;
	for (size_t i = 0; i < parent->nvariants; i++) {
		const struct variant *variant = &parent->variants[i];

		if (!strcmp(variant->entity, entity->name))
			continue;
		add_words(&view->absent_columns, arena, variant->columns, variant);
		add_words(&view->absent_functions, arena, variant->functions, variant);
		for (size_t j = 0; j < variant->columns.count; j++)
			add_column(&view->columns, arena, str_from(variant->columns.items[j]),
				   &computed);
	}
	return 0;
}

/* Of two columns with one name, the first stays.  The caller checks the arena. */
static int add_columns(struct planner *planner, struct view *view, struct error *err)
{
	const struct entity *entity = view->entity;
	const struct table *table = view->store->storage->table;
	struct arena *arena = &planner->arena;

	if (add_declared(view, arena, entity->types, err) < 0 ||
	    add_declared(view, arena, entity->schema, err) < 0)
		return -1;
	for (size_t i = 0; !entity->schema && i < table->ncolumns; i++)
		if (!words_have(entity->hide, table->columns[i].name))
			add_column(&view->columns, arena, str_from(table->columns[i].name),
				   table->columns[i].type);
	NODE_EACH (bucket, entity->time_buckets) {
		if (!bucket->text)
			return node_expect(bucket, NODE_SCALAR, err);
		add_column(&view->columns, arena, str_from(bucket->key), &datetime);
	}
	for (size_t i = 0; i < view->rules.by_name.count; i++) {
		const struct map_entry *entry = &view->rules.by_name.entries[i];

		for (const struct rule *rule = entry->value; rule; rule = rule->next)
			if (rule->pattern->kind == EXPR_COLUMN ||
			    rule->pattern->kind == EXPR_SUBSCRIPT)
				add_column(&view->columns, arena, entry->key, &computed);
	}
	return add_absent(planner, view, err);
}

static int need_column(const struct view *view, const char *name, struct error *err)
{
	if (!name || map_get(&view->columns, str_from(name)))
		return 0;
	return node_error(view->entity->node, err, "entity \"%s\" has no column \"%s\"",
			  view->entity->name, name);
}

static int load_view(struct planner *planner, struct view *view, const struct entity_storage *via,
		     struct error *err)
{
	const struct entity *entity = view->entity;
	struct arena *arena = &planner->arena;

	view->store = planner_store(planner, str_from(via->name), err);
	if (!view->store ||
	    rules_add(&view->rules, planner->catalog, arena, via->rewrite, err) < 0 ||
	    rules_add(&view->rules, planner->catalog, arena, entity->rewrite, err) < 0 ||
	    add_columns(planner, view, err) < 0)
		return node_blame(entity->node, err);
	if (arena->failed)
		return error_oom(err);
	for (size_t i = 0; i < entity->required.count; i++)
		if (need_column(view, entity->required.items[i], err) < 0)
			return -1;
	return need_column(view, entity->time_column, err);
}

const struct view *planner_view(struct planner *planner, const struct model *model, size_t storage,
				struct error *err)
{
	struct view *view;

	if (model->views[storage])
		return model->views[storage];
	view = ARENA_NEW(&planner->arena, struct view);
	if (view) {
		view->entity = model->entity;
		if (load_view(planner, view, &model->entity->storages[storage], err) == 0)
			return model->views[storage] = view;
	}
	if (planner->arena.failed)
		error_oom(err);
	return NULL;
}
