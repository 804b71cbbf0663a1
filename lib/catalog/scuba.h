/*
 * Scuba tables: made by their first row, with no declared columns; see snuba-tables(7).  The
 * catalog does not list them.  It holds the layout that they all share, in rules/scuba.yaml.
 */
#ifndef CATALOG_SCUBA_H
#define CATALOG_SCUBA_H

#include "base/buf.h"
#include "catalog/storage.h"
#include "catalog/stream.h"

#define SCUBA_SET "scuba"

/* The table "requests" is the storage "table:requests" in plans, batches and the quarantine. */
#define SCUBA_PREFIX "table:"

/* In ClickHouse, its rows are in "scuba_rows_requests_local". */
#define SCUBA_ROWS_PREFIX "scuba_rows_"
#define SCUBA_LOCAL_SUFFIX "_local"

/* The key in the state store that has a field for each table with a policy. */
#define SCUBA_POLICIES "snuba-c:policies"

struct scuba {
	struct storage storage; /* whose member scuba leads back here */
	struct catalog *catalog;
	const char *name;
	const struct table *keys; /* a row for each key and type that has been stored */
};

/* Fail with ST_REJECTED unless a Scuba table may have this name. */
int scuba_check_name(const struct catalog *catalog, struct str name, struct error *err);

/* The table of this name, whether or not it exists yet, in arena.  fields may be NULL. */
const struct scuba *scuba_new(struct catalog *catalog, struct arena *arena, struct str name,
			      const struct scuba_fields *fields, struct error *err);

/* As catalog_storage(), but a name that starts with SCUBA_PREFIX gives a Scuba table's. */
const struct storage *scuba_or_storage(struct catalog *catalog, struct arena *arena,
				       const char *name, struct error *err);

/*
 * For tools that ask no server: note under SNUBA_HOME that a table exists or is gone, as far as
 * that can be done; and append the names of those noted.
 */
void scuba_note(const struct scuba *table, bool exists);
int scuba_noted(struct arena *arena, struct words *names, struct error *err);

/* The types in which values are stored. */
enum key_type {
	KEY_INT,
	KEY_UINT, /* an integer above the range of KEY_INT */
	KEY_FLOAT,
	KEY_BOOL,
	KEY_STRING,
	KEY_INTS, /* from here on, arrays */
	KEY_FLOATS,
	KEY_BOOLS,
	KEY_STRINGS,
	KEY_JSONS, /* any other array: each element as JSON text */
	KEY_EMPTY, /* an array of nothing */
	KEY_TYPES
};

/* Sets of types. */
enum {
	KEY_NUMBERS = 1 << KEY_INT | 1 << KEY_UINT | 1 << KEY_FLOAT,
	KEY_SCALARS = (1 << KEY_INTS) - 1,
	KEY_ARRAYS = (1 << KEY_TYPES) - 1 - KEY_SCALARS,
};

extern const struct key_type_names {
	const char *stored; /* ClickHouse's */
	const char *word; /* for people */
} key_types[KEY_TYPES];

/* Append the words for a set of types, as "integer, string". */
void key_types_describe(struct buf *out, unsigned types);

/* Append the path under which ClickHouse stores a key.  The second goes back, in place. */
void key_add_path(struct buf *out, struct str key);
struct str key_from_path(char *path);

struct scuba_key {
	struct str name; /* ends in a NUL */
	unsigned types; /* bit i is set if some row has had a value of enum key_type i */
	bool is_time; /* some row took its time from it */
};

struct scuba_keys {
	struct scuba_key *items; /* sorted by name */
	size_t count;
	bool weighted; /* some row may weigh more than 1 */
};

#endif
