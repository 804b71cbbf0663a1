/* A table or view as a server describes it, read from its CREATE statement. */
#ifndef MIGRATE_SHAPE_H
#define MIGRATE_SHAPE_H

#include "catalog/definition.h"

/* Texts borrow from the statement, and are empty when absent.  Keys have no outer parentheses. */
struct shape {
	const char *name, *sql;
	struct str body; /* of a table: all that follows its name */

	struct map columns; /* of struct column_definition */
	struct map indexes; /* of struct index_definition */
	struct map settings; /* of struct str */
	struct str engine, engine_args; /* without "Replicated" and what that takes */
	bool replicated;
	struct str partition_by, primary_key, order_by, sample_by, ttl;

	/* Only a materialized view that writes into another table has these. */
	struct str target, select;
};

/* What it does not understand is left out.  NULL when memory runs out. */
struct shape *shape_parse(struct arena *arena, const char *name, const char *sql);

#endif
