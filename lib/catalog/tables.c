/* Tables by name, and all of them. */
#include "catalog/storage.h"
#include "catalog/table.h"

static const void *load(struct catalog *catalog, const struct node *document, struct error *err)
{
	return table_load(catalog, document, NULL, NULL, err);
}

const struct table *catalog_table(struct catalog *catalog, const char *name, struct error *err)
{
	return catalog_get(catalog, CATALOG_TABLE, name, load, err);
}

static int add(struct arena *arena, struct tables *tables, const struct table *table,
	       struct error *err)
{
	const struct table **slot;

	for (size_t i = 0; i < tables->count; i++) {
		const struct table *other = tables->items[i];

		if (strcmp(other->local_name, table->local_name) != 0)
			continue;
		if (other->node->items ==
		    table->node->items) /* shared through `like:` or an alias */
			return 0;
		if (table->any_keys && !table->nviews) /* Snuba's way to read a table that exists */
			return 0;
		node_error(table->node, err, "the table %s is also declared at %s:%u",
			   table->local_name, other->node->file, other->node->line);
		return error_hint(err,
				  "To share a table, declare it once with \"kind: table\", and "
				  "give its name as each storage's \"schema\".");
	}
	slot = ARENA_PUSH(arena, tables->items, tables->count);
	if (!slot)
		return error_oom(err);
	*slot = table;
	return 0;
}

int catalog_tables(struct catalog *catalog, struct arena *arena, struct tables *tables,
		   struct error *err)
{
	struct words names = catalog_names(catalog, CATALOG_TABLE);

	*tables = (struct tables){ 0 };
	for (size_t i = 0; i < names.count; i++) {
		const struct table *table = catalog_table(catalog, names.items[i], err);

		if (!table || add(arena, tables, table, err) < 0)
			return -1;
	}
	names = catalog_names(catalog, CATALOG_STORAGE);
	for (size_t i = 0; i < names.count; i++) {
		const struct storage *storage = catalog_storage(catalog, names.items[i], err);

		if (!storage || add(arena, tables, storage->table, err) < 0)
			return -1;
	}
	return 0;
}
