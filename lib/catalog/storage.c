#include "catalog/storage.h"

#include "catalog/dialect.h"
#include "catalog/stream.h"
#include "catalog/table.h"

/* A storage that is `like:` another has that one's keys, where it gives none of its own. */
static const struct node *inherit(struct catalog *catalog, const struct node *document,
				  struct error *err)
{
	const char *like = node_get_text(document, "like");
	const struct storage *base = like ? catalog_storage(catalog, like, err) : NULL;

	if (!base)
		return like ? NULL : document;
	document = node_merge(catalog_arena(catalog), base->node, document);
	if (!document)
		error_oom(err);
	return document;
}

static int read_storage(struct catalog *catalog, struct storage *s, struct error *err)
{
	struct arena *arena = catalog_arena(catalog);
	const struct node *keys = NULL, *schema = NULL, *loader = NULL;
	const struct node_field key_fields[] = { { "key" }, { "set_key", .text = &s->set }, { 0 } };
	const struct node_field fields[] = {
		{ "version" },
		{ "kind" },
		{ "name", true, .text = &s->name },
		{ "like" },
		{ "readiness_state" },
		{ "storage", .map = &keys },
		{ "schema", true, .any = &schema },
		{ "stream_loader", .any = &loader },
		{ "passes", .list = &s->passes },
		{ "where", .any = &s->where },
		{ "final", .flag = &s->final },
		{ "private", .flag = &s->is_private },
		{ "replacements", .text = &s->replacements },
		{ "read_replica", .text = &s->read_replica },
		{ "required_time_column", .text = &s->required_time_column },
		{ "api_settings", .map = &s->api_settings },
		{ "promoted_tags" }, /* these two are for lib/replace */
		{ "deletion_settings" },
		{ "query_processors" }, /* from here on, Snuba's; see dialect.h */
		{ "mandatory_condition_checkers" },
		{ "allocation_policies" },
		{ "delete_allocation_policies" },
		{ "deletion_processors" },
		{ "replacer_processor" },
		{ "writer_options" },
		{ "default_control_topic" },
		{ "postgres_table" },
		{ "row_processor" },
		{ 0 },
	};

	if (node_read(arena, s->node, fields, err) < 0 ||
	    (keys && node_read(arena, keys, key_fields, err) < 0))
		return -1;
	s->table = schema->text
			   ? catalog_table(catalog, schema->text, err)
			   : table_load(catalog, schema, s->name, s->set ? s->set : s->name, err);
	if (!s->table)
		return node_blame(schema, err);
	if (!s->set)
		s->set = s->table->storage_set;
	if (!loader)
		return 0;
	s->stream_name = loader->text;
	s->inline_stream = loader->text ? NULL : stream_load(catalog, loader, err);
	return storage_is_writable(s) ? 0 : -1;
}

static const void *load(struct catalog *catalog, const struct node *document, struct error *err)
{
	struct storage *storage = ARENA_NEW(catalog_arena(catalog), struct storage);

	if (!storage) {
		error_oom(err);
		return NULL;
	}
	document = dialect_translate(catalog, document, err);
	storage->node = document ? inherit(catalog, document, err) : NULL;
	return storage->node && read_storage(catalog, storage, err) == 0 ? storage : NULL;
}

const struct storage *catalog_storage(struct catalog *catalog, const char *name, struct error *err)
{
	return catalog_get(catalog, CATALOG_STORAGE, name, load, err);
}

const struct stream *storage_stream(struct catalog *catalog, const struct storage *storage,
				    struct error *err)
{
	const struct stream *stream = storage->inline_stream;

	if (!storage_is_writable(storage))
		error_set(err, ST_USAGE, "storage \"%s\" cannot be written to", storage->name);
	else if (!stream && !(stream = catalog_stream(catalog, storage->stream_name, err)))
		node_blame(node_get(storage->node, "stream_loader"), err);
	return stream;
}
