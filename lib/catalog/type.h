/* ClickHouse's column types. */
#ifndef CATALOG_TYPE_H
#define CATALOG_TYPE_H

#include "catalog/node.h"

enum type_kind {
	TYPE_UINT,
	TYPE_INT,
	TYPE_FLOAT,
	TYPE_BOOL,
	TYPE_STRING,
	TYPE_FIXED_STRING,
	TYPE_UUID,
	TYPE_IPV4,
	TYPE_IPV6,
	TYPE_DATE, /* Date and Date32 */
	TYPE_DATETIME,
	TYPE_DATETIME64,
	TYPE_ENUM,
	TYPE_JSON,
	TYPE_NULLABLE,
	TYPE_LOW_CARDINALITY,
	TYPE_ARRAY,
	TYPE_MAP,
	TYPE_TUPLE,
	TYPE_NESTED, /* a table flattens it into arrays */
	TYPE_AGGREGATE,
	TYPE_SIMPLE_AGGREGATE,
	TYPE_OTHER, /* ClickHouse has it, and we only pass its name along: Decimal, Dynamic, ... */
};

struct type_label {
	const char *name;
	int value;
};

struct type {
	enum type_kind kind;
	const char *name; /* as ClickHouse spells it: "Map(String, Array(UInt8))" */
	size_t size; /* of one value in bytes, or 0 if that varies */
	unsigned precision; /* of a DateTime64: digits after the point */

	/* What it holds: one type; a Map's key and value; the members; an aggregate's arguments. */
	const struct type **args;
	size_t nargs;
	const char *member; /* this type's name inside a Nested or a named Tuple, or NULL */

	const char *function; /* of an aggregate: "quantiles(0.5, 0.9)" */
	struct type_label *labels; /* of an Enum */
	size_t nlabels;
};

/* Read a type's name, with any spacing and letter case.  A fault is ST_REJECTED, with no place. */
const struct type *type_parse(struct arena *arena, struct str text, struct error *err);

/*
 * Read the `type` and `args` of a column's mapping, in either form: {type: Nullable(UInt64)}, or
 * Snuba's {type: UInt, args: {size: 64, schema_modifiers: [nullable]}}.  A scalar node is a
 * type's name.  A fault gives the file and line.
 */
const struct type *type_load(struct arena *arena, const struct node *column, struct error *err);

/* What values are, less the wrappers Nullable, LowCardinality and SimpleAggregateFunction. */
const struct type *type_base(const struct type *type);

/* Whether Nullable is among those wrappers. */
bool type_is_nullable(const struct type *type);

#endif
