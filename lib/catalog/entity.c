#include "catalog/entity.h"

#include "base/number.h"
#include "base/time.h"
#include "catalog/dialect.h"

static int read_seconds(const struct node *node, int64_t *seconds, struct error *err)
{
	int64_t ms;

	if (!node)
		return 0;
	if (!parse_duration(str_from(node->text), &ms) || ms < 1000)
		return node_error(node, err, "\"%s\" must be a length of time, such as 90d",
				  node->key);
	*seconds = ms / 1000;
	return 0;
}

static int read_storage(struct arena *arena, const struct node *node, void *item, struct error *err)
{
	struct entity_storage *s = item;
	const struct node *older = NULL, *finer = NULL;
	const struct node_field fields[] = {
		{ "storage", true, .text = &s->name },
		{ "older_than", .any = &older },
		{ "finer_than", .any = &finer },
		{ "referrer", .text = &s->referrer },
		{ "rewrite", .list = &s->rewrite },
		{ "is_writable" },
		{ "translation_mappers" },
		{ 0 },
	};

	s->name = node->text;
	if (!s->name && node_read(arena, node, fields, err) < 0)
		return -1;
	if (read_seconds(older, &s->older_than, err) < 0)
		return -1;
	return read_seconds(finer, &s->finer_than, err);
}

/* A key is a pair of columns, or one that both sides have. */
static int read_key(struct arena *arena, const struct node *node, void *item, struct error *err)
{
	struct words sides = { 0 };

	if (node_read_value(arena, node, &(struct node_field){ .words = &sides }, err) < 0)
		return -1;
	if (sides.count < 1 || sides.count > 2)
		return node_error(node, err, "a join's key is a column, or a pair of them");
	*(struct join_key *)item =
		(struct join_key){ sides.items[0], sides.items[sides.count - 1] };
	return 0;
}

typedef int item_reader(struct arena *arena, const struct node *node, void *item,
			struct error *err);

/* Read the items of a list or a map into a new array. */
static void *read_items(struct arena *arena, const struct node *parent, size_t size,
			item_reader *read, size_t *count, struct error *err)
{
	char *items = arena_alloc(arena, parent->count + 1, size);

	if (!items)
		error_oom(err);
	for (*count = 0; items && *count < parent->count; ++*count)
		if (read(arena, &parent->items[*count], items + *count * size, err) < 0)
			return NULL;
	return items;
}

/* Replace array and count by the items of parent, if that is not NULL.  False on failure. */
#define READ_ITEMS(parent, read, array, count) \
	(!(parent) || ((array) = read_items(arena, parent, sizeof(*(array)), read, &(count), err)))

static int read_relationship(struct arena *arena, const struct node *node, void *item,
			     struct error *err)
{
	static const char *const types[] = { "inner", "left", NULL };
	struct relationship *r = item;
	const struct node *keys = NULL;
	int type = 0;
	const struct node_field fields[] = {
		{ "rhs_entity", true, .text = &r->entity },
		{ "join_type", .choice = &type, .choices = types },
		{ "columns", true, .list = &keys },
		{ "equivalences" },
		{ 0 },
	};

	if (node_read(arena, node, fields, err) < 0 ||
	    !READ_ITEMS(keys, read_key, r->keys, r->nkeys))
		return -1;
	r->name = node->key;
	r->left_join = type;
	return r->nkeys ? 0 : node_error(node, err, "a join needs at least one column");
}

static int read_variant(struct arena *arena, const struct node *node, void *item, struct error *err)
{
	struct variant *v = item;
	const struct node_field fields[] = {
		{ "entity", true, .text = &v->entity },
		{ "value", .text = &v->value },
		{ "columns", .words = &v->columns },
		{ "functions", .words = &v->functions },
		{ 0 },
	};

	return node_read(arena, node, fields, err);
}

static int read_stored(struct arena *arena, const struct node *node, void *item, struct error *err)
{
	struct granularity *g = item;

	if (!parse_i64(str_from(node->key), &g->seconds) || g->seconds < 1)
		return node_error(node, err, "\"%s\" is not a number of seconds", node->key);
	return node_read_value(arena, node, &(struct node_field){ .integer = &g->stored }, err);
}

static int read_granularity(struct arena *arena, const struct node *node, struct entity *e,
			    struct error *err)
{
	const struct node *stored = NULL;
	const struct node_field fields[] = {
		{ "stored", .map = &stored },
		{ "default", .integer = &e->default_granularity },
		{ "multiple_of", .integer = &e->granularity_multiple },
		{ 0 },
	};

	if (node && node_read(arena, node, fields, err) < 0)
		return -1;
	return READ_ITEMS(stored, read_stored, e->granularities, e->ngranularities) ? 0 : -1;
}

static int read_checks(const struct node *list, struct entity *e, struct error *err)
{
	if (list)
		e->check_tags = e->check_times = false;
	NODE_EACH (check, list) {
		if (str_is(str_from(check->text), "tags"))
			e->check_tags = true;
		else if (str_is(str_from(check->text), "times"))
			e->check_times = true;
		else
			return node_error(check, err, "a check is \"tags\" or \"times\"");
	}
	return 0;
}

/* Snuba's selector names the storage that is read, or leaves it the first. */
static int read_selector(const struct node *node, struct entity *e, struct error *err)
{
	struct str selector = str_from(node_get_text(node, "selector"));
	struct str name = str_from(node_get_text(node_get(node, "args"), "storage"));

	if (!node || str_is(selector, "DefaultQueryStorageSelector"))
		return 0;
	for (size_t i = 0; str_is(selector, "SimpleQueryStorageSelector") && i < e->nstorages;
	     i++) {
		struct entity_storage chosen = e->storages[i];

		if (str_is(name, chosen.name)) {
			e->storages[i] = e->storages[0];
			e->storages[0] = chosen;
			return 0;
		}
	}
	node_error(node, err, "the selector \"%.*s\" picks none of the storages",
		   STR_ARG(selector));
	return error_hint(err, "List the storages in order, each with its condition.");
}

/* What the document does not give stays as it is in e. */
static int read_entity(struct arena *arena, const struct node *document, struct entity *e,
		       struct error *err)
{
	static const char *const modes[] = { "error", "warn", "do_nothing", NULL };
	const struct node *storages = NULL, *checks = NULL, *granularity = NULL, *joins = NULL;
	const struct node *variants = NULL;
	int mode = e->unchecked;
	const struct node_field fields[] = {
		{ "version" },
		{ "kind" },
		{ "name", true, .text = &e->name },
		{ "like" },
		{ "storages", !e->nstorages, .list = &storages },
		{ "schema", .list = &e->schema },
		{ "types", .map = &e->types },
		{ "hide", .words = &e->hide },
		{ "validate_data_model", .choice = &mode, .choices = modes },
		{ "time_column", .text = &e->time_column },
		{ "required_time_column", .text = &e->time_column },
		{ "time_buckets", .map = &e->time_buckets },
		{ "required", .words = &e->required },
		{ "checks", .list = &checks },
		{ "granularity", .map = &granularity },
		{ "rewrite", .list = &e->rewrite },
		{ "join_relationships", .map = &joins },
		{ "variant_of", .text = &e->variant_of },
		{ "variant_column", .text = &e->variant_column },
		{ "variants", .list = &variants },
		{ "query_processors" }, /* from here on, Snuba's; see dialect.h */
		{ "validators" },
		{ "storage_selector" },
		{ "partition_key_column_name" },
		{ "subscription_processors" },
		{ "subscription_validators" },
		{ 0 },
	};

	if (node_read(arena, document, fields, err) < 0 || read_checks(checks, e, err) < 0 ||
	    read_granularity(arena, granularity, e, err) < 0 ||
	    !READ_ITEMS(storages, read_storage, e->storages, e->nstorages) ||
	    !READ_ITEMS(joins, read_relationship, e->relationships, e->nrelationships) ||
	    !READ_ITEMS(variants, read_variant, e->variants, e->nvariants))
		return -1;
	e->node = document;
	e->unchecked = mode;
	if (node_get(document, "time_column") || node_get(document, "required_time_column"))
		e->time_required = !node_get(document, "time_column");
	if (!e->nstorages)
		return node_error(document, err, "an entity needs a storage");
	return storages ? read_selector(node_get(document, "storage_selector"), e, err) : 0;
}

static const void *load_entity(struct catalog *catalog, const struct node *document,
			       struct error *err)
{
	struct entity *entity = ARENA_NEW(catalog_arena(catalog), struct entity);
	const char *like = node_get_text(document, "like");
	const struct entity *base = like ? catalog_entity(catalog, like, err) : NULL;

	if (!entity)
		error_oom(err);
	if (!entity || (like && !base))
		return NULL;
	if (base)
		*entity = *base;
	document = dialect_translate(catalog, document, err);
	return document && read_entity(catalog_arena(catalog), document, entity, err) == 0 ? entity
											   : NULL;
}

const struct entity *catalog_entity(struct catalog *catalog, const char *name, struct error *err)
{
	return catalog_get(catalog, CATALOG_ENTITY, name, load_entity, err);
}

static const void *load_dataset(struct catalog *catalog, const struct node *document,
				struct error *err)
{
	struct dataset read = { 0 }, *dataset = ARENA_NEW(catalog_arena(catalog), struct dataset);
	const struct node_field fields[] = {
		{ "version" },
		{ "kind" },
		{ "name", true, .text = &read.name },
		{ "entities", .words = &read.entities },
		{ 0 },
	};

	if (!dataset)
		error_oom(err);
	if (!dataset || node_read(catalog_arena(catalog), document, fields, err) < 0)
		return NULL;
	*dataset = read;
	return dataset;
}

const struct dataset *catalog_dataset(struct catalog *catalog, const char *name, struct error *err)
{
	return catalog_get(catalog, CATALOG_DATASET, name, load_dataset, err);
}
