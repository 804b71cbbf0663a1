/* What the files that load a table share. */
#ifndef CATALOG_TABLE_READER_H
#define CATALOG_TABLE_READER_H

#include "catalog/catalog.h"
#include "catalog/table.h"

enum { TABLE_MAX_COLUMNS = 10000 };

/* Allocations need no check of their own unless they are used: table_load() asks the arena. */
struct table_reader {
	struct catalog *catalog;
	struct arena *arena;
	struct table *table;
	const struct node *let;
	struct error *err;
};

/* A copy of some text, or NULL if it is empty. */
static inline const char *table_keep(struct table_reader *r, struct str text)
{
	return text.len ? arena_cstr(r->arena, text) : NULL;
}

/* Set *sql to the expanded text of a scalar, or of a list joined by commas.  node may be NULL. */
int table_read_sql(struct table_reader *r, const struct node *node, const char **sql);

int table_read_columns(struct table_reader *r, const struct node *columns);

/* Each takes one item of the list, or one value of the map, of that name. */
int table_read_index(struct table_reader *r, const struct node *node);
int table_read_setting(struct table_reader *r, const struct node *node);
int table_read_view(struct table_reader *r, const struct node *node);
int table_read_step(struct table_reader *r, const struct node *node);

/* Choose the engine and the keys that the document leaves out. */
int table_choose_layout(struct table_reader *r);

#endif
