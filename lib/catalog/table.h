/*
 * What is stored: a ClickHouse table with its columns, keys and indexes, the
 * materialized views that feed it, and the named steps that change it.
 *
 * Everything here lives in the catalog's arena and never changes once loaded.
 * Keys, defaults and the like are SQL text, and NULL when absent.
 */
#ifndef CATALOG_TABLE_H
#define CATALOG_TABLE_H

#include "base/map.h"

struct catalog;
struct error;
struct node;
struct type;

enum column_default {
	COLUMN_PLAIN, /* the type's zero when an insert leaves it out */
	COLUMN_DEFAULT, /* the expression when an insert leaves it out */
	COLUMN_MATERIALIZED, /* always the expression; cannot be inserted */
	COLUMN_ALIAS, /* computed when read; cannot be inserted */
};

/* A Nested column appears as its arrays: "tags.key", "tags.value". */
struct column {
	const char *name;
	const struct type *type;
	enum column_default default_kind;
	const char *default_expr;
	const char *codec; /* what stands inside CODEC(...) */
	const char *ttl;
};

struct table_index {
	const char *name, *expr, *type, *granularity;
};

struct table_setting {
	const char *name, *value;
};

/* A materialized view that writes into the table that declares it. */
struct table_view {
	const char *name;
	const char *source; /* the local name of the table that it reads */
	const char *select;
};

enum step_kind {
	STEP_RENAME_TABLE, /* the local table `from` becomes this table */
	STEP_RENAME_COLUMN, /* the column `from` becomes `to` */
	STEP_SQL, /* `sql` runs once on each shard */
};

/* A change that comparing two schemas cannot reveal. */
struct table_step {
	const char *name;
	enum step_kind kind;
	const char *from, *to;
	const char *sql;
	const char *if_table, *if_column; /* the SQL has nothing to do where one is absent */
	bool first; /* it runs before the table is changed, not after; so do all renames */
	bool destroys;
};

struct table {
	const char *name; /* in the catalog: "errors" */
	const char *local_name; /* on each node: "errors_local" */
	const char *dist_name; /* over all shards: "errors_dist" */
	const char *dist_ro_name; /* over the read-only replicas, or NULL */
	const char *storage_set; /* decides the cluster; see cluster.h */

	struct column *columns; /* in the table's order */
	size_t ncolumns;
	struct map by_name; /* see table_column() */

	const char *engine; /* never the Replicated form: "ReplacingMergeTree" */
	const char *engine_args; /* "deleted" */
	const char *partition_by, *primary_key, *order_by, *sample_by; /* no outer parentheses */
	bool any_keys; /* engine and keys were left to us, so those of an existing table will do */
	const char *ttl;
	const char *shard_by; /* depends on the row alone, so a retry reaches the same shards */
	bool unsharded; /* every node of a replicated cluster holds all rows */
	bool deduplicate; /* remembers the tokens of inserts */

	const struct table **merges; /* what a table of the Merge engine reads */
	size_t nmerges;
	struct table_index *indexes;
	size_t nindexes;
	struct table_setting *settings;
	size_t nsettings;
	struct table_view *views;
	size_t nviews;
	struct table_step *steps;
	size_t nsteps;

	const struct node *node; /* where it is declared */
};

/*
 * Build a table from a document of kind "table", or from a storage's inline
 * `schema:` mapping. For the latter, `name` and `storage_set` are the
 * storage's and serve where the mapping gives none; otherwise they are NULL.
 * On failure, return NULL and set err, with the file and line.
 */
const struct table *table_load(struct catalog *catalog, const struct node *node, const char *name,
			       const char *storage_set, struct error *err);

/* The column of that name, or NULL. Its position is `column - table->columns`. */
const struct column *table_column(const struct table *table, const char *name);

/* The name of the column by which the table is sliced, if it has such a column. */
static inline const char *table_organization(const struct table *table)
{
	return table_column(table, "organization_id") ? "organization_id" : "org_id";
}

/* Whether the table keeps rows of its own, as all of the MergeTree family do. */
static inline bool table_stores_rows(const struct table *table)
{
	return str_ends(str_from(table->engine), "MergeTree");
}

/* Whether an insert may give this column a value. */
static inline bool column_is_insertable(const struct column *column)
{
	return column->default_kind == COLUMN_PLAIN || column->default_kind == COLUMN_DEFAULT;
}

#endif
