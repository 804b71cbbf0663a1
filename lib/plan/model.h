/* The catalog as the planner uses it: columns by name, and rules and passes compiled. */
#ifndef PLAN_MODEL_H
#define PLAN_MODEL_H

#include "catalog/entity.h"
#include "catalog/table.h"
#include "catalog/type.h"
#include "plan/functions.h"
#include "plan/plan.h"
#include "plan/rules.h"
#include "plan/scuba.h"

/* One item of a storage's `passes:`.  Its pass takes either rules or columns. */
struct step {
	const struct pass *pass;
	struct rules rules;
	struct str *columns;
	size_t ncolumns;
	size_t buckets; /* of each map that it spreads */
};

/* A storage. */
struct store {
	const struct storage *storage;
	struct map columns; /* to their struct type; "tags", of tags.key, is a TYPE_NESTED */
	const char *time_column; /* or NULL */
	struct step *steps;
	size_t nsteps;
	struct expr *where; /* or NULL */
	bool builtin;
};

/* An entity, as it reads one of its storages. */
struct view {
	const struct entity *entity;
	const struct store *store;
	struct map columns; /* likewise; one that a rule computes is a TYPE_OTHER */
	struct rules rules;
	struct map absent_columns, absent_functions; /* which only other variants have */
};

/* An entity. */
struct model {
	const struct entity *entity;
	const char *dataset;
	const struct view **views; /* one for each storage, or NULL until it is needed */
	struct map column_variants,
		function_variants; /* to the struct variant that alone has one */
};

struct planner {
	struct catalog *catalog;
	struct arena arena;
	struct functions functions;
	struct map models, stores;
	table_lister *list_tables; /* or NULL */
	void *list_arg;
};

/*
 * Each fails as the catalog's look-ups do.  A user's storage serves as an entity too, unless there
 * is one of its name.
 */
const struct model *planner_model(struct planner *planner, struct str name, struct error *err);
const struct store *planner_store(struct planner *planner, struct str name, struct error *err);
const struct view *planner_view(struct planner *planner, const struct model *model, size_t storage,
				struct error *err);

/* Append the name of every entity, and of each storage that serves as one. */
int planner_entities(const struct planner *planner, struct arena *arena, struct words *names,
		     struct error *err);

/* Add a column, and the name of its group if it has one, unless they are there already. */
bool add_column(struct map *columns, struct arena *arena, struct str name, const struct type *type);

/* Map each word to the value.  The caller checks the arena. */
void add_words(struct map *map, struct arena *arena, struct words words, const void *value);

/* What a column's values are, less Nullable and the like.  TYPE_OTHER if there is none. */
static inline enum type_kind column_kind(const struct map *columns, struct str name)
{
	const struct type *type = map_get(columns, name);

	return type ? type_base(type)->kind : TYPE_OTHER;
}

#endif
