/*
 * A column or an index as CREATE TABLE defines it.  The catalog is written this way, and ClickHouse
 * describes its tables this way.  Parts borrow from the text, and are empty when absent.
 */
#ifndef CATALOG_DEFINITION_H
#define CATALOG_DEFINITION_H

#include "catalog/table.h"

/* NAME TYPE [DEFAULT|MATERIALIZED|ALIAS EXPR] [CODEC(...)] [TTL EXPR] */
struct column_definition {
	const char *name;
	struct str type;
	enum column_default default_kind;
	struct str default_expr, codec, ttl;
};

/* NAME EXPR TYPE TYPE [GRANULARITY N] */
struct index_definition {
	const char *name;
	struct str expr, type, granularity;
};

/* False if the text is no such definition.  Comments, statistics and settings are passed over. */
bool column_definition_parse(struct arena *arena, struct str text, struct column_definition *def);
bool index_definition_parse(struct arena *arena, struct str text, struct index_definition *def);

/* "DEFAULT", "MATERIALIZED" or "ALIAS"; "" for a plain column. */
const char *column_default_keyword(enum column_default kind);

#endif
