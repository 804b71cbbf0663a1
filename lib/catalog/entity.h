/*
 * What queries name: an entity is a view of one or more storages, with its own columns, rules and
 * required conditions, and a dataset is a list of entities.  The planner gives the rules meaning.
 */
#ifndef CATALOG_ENTITY_H
#define CATALOG_ENTITY_H

#include "catalog/storage.h"

/* A query reads the first storage whose conditions it meets.  Those that are 0 are always met. */
struct entity_storage {
	const char *name;
	int64_t older_than; /* seconds: the query's range starts longer ago */
	int64_t finer_than; /* seconds: its GRANULARITY is no multiple of this */
	const char *referrer; /* its referrer starts with this */
	const struct node *rewrite; /* rules that come before the entity's own */
};

struct join_key {
	const char *left, *right;
};

struct relationship {
	const char *name;
	const char *entity;
	bool left_join;
	struct join_key *keys;
	size_t nkeys;
};

/* An entity that has one kind of its parent's rows, and the names that only that kind has. */
struct variant {
	const char *entity;
	const char *value; /* of variant_column; NULL for every value that no other variant has */
	struct words columns, functions;
};

/* A rollup's rows of one granularity, and the value that marks them in the column `granularity`. */
struct granularity {
	int64_t seconds, stored;
};

struct entity {
	const char *name;
	struct entity_storage *storages; /* at least one */
	size_t nstorages;

	/* It has the table's columns, or else those of schema; less hide; and those of types. */
	const struct node *schema, *types;
	struct words hide;
	bool unchecked; /* an unknown column is left to the storage to refuse */

	const char *time_column; /* may be NULL */
	bool time_required;
	const struct node *time_buckets; /* a map from new columns to those that they round down */
	struct words required; /* columns that a query must confine to a list of values */
	bool check_tags, check_times; /* refuse to compare them with literals of another type */

	struct granularity *granularities;
	size_t ngranularities;
	int64_t default_granularity, granularity_multiple;

	const struct node *rewrite; /* a list of rules, or NULL */

	struct relationship *relationships;
	size_t nrelationships;

	const char *variant_column, *variant_of;
	struct variant *variants;
	size_t nvariants;

	const struct node *node;
};

struct dataset {
	const char *name;
	struct words entities;
};

/* These fail as the look-ups of catalog.h do. */
const struct entity *catalog_entity(struct catalog *catalog, const char *name, struct error *err);
const struct dataset *catalog_dataset(struct catalog *catalog, const char *name, struct error *err);

#endif
