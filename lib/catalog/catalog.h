/*
 * The catalog: YAML documents, each with a kind and a name.  Those of etc/catalog are compiled in,
 * and parsed on first use, so that a tool pays only for what it touches.  Users' documents, from
 * SNUBA_HOME/catalog and SNUBA_CATALOG, add to them or take their place.
 *
 * Any thread may look things up.  What is returned never changes, and lasts until catalog_close().
 */
#ifndef CATALOG_CATALOG_H
#define CATALOG_CATALOG_H

#include "catalog/node.h"

enum catalog_kind {
	CATALOG_TABLE,
	CATALOG_STREAM,
	CATALOG_STORAGE,
	CATALOG_ENTITY,
	CATALOG_DATASET,
	CATALOG_RULES, /* lists that the planner shares among entities and storages */
	CATALOG_KINDS
};

struct catalog;
struct clusters;

/* Read users' files and the clusters file.  A fault in one gives its file and line. */
struct catalog *catalog_open(struct error *err);
void catalog_close(struct catalog *catalog);

/* The names of one kind: the built-in ones in alphabetical order, then the users'. */
struct words catalog_names(const struct catalog *catalog, enum catalog_kind kind);

/* Whether it has only letters, digits, "_" and "-", and at least one. */
bool catalog_name_is_valid(struct str name);

bool catalog_has(const struct catalog *catalog, enum catalog_kind kind, const char *name);

/* Whether there is a built-in document of this name, even if a user's has taken its place. */
bool catalog_is_builtin(const struct catalog *catalog, enum catalog_kind kind, const char *name);

const struct clusters *catalog_clusters(const struct catalog *catalog);

/* A number that changes whenever a document does.  It parses nothing. */
uint64_t catalog_fingerprint(const struct catalog *catalog);

/*
 * Each look-up fails with ST_REJECTED and a "did you mean" for an unknown name, and with ST_USAGE,
 * the file and the line for a faulty document.
 */
const struct table *catalog_table(struct catalog *catalog, const char *name, struct error *err);
const struct stream *catalog_stream(struct catalog *catalog, const char *name, struct error *err);
const struct storage *catalog_storage(struct catalog *catalog, const char *name, struct error *err);

/* A document as it was written. */
const struct node *catalog_document(struct catalog *catalog, enum catalog_kind kind,
				    const char *name, struct error *err);

struct tables {
	const struct table **items;
	size_t count;
};

/* Every table, those that storages declare inline too.  The list is made in the caller's arena. */
int catalog_tables(struct catalog *catalog, struct arena *arena, struct tables *tables,
		   struct error *err);

/*
 * For the code that loads a kind.  A document is turned into its object once, by load(), under the
 * catalog's lock.  A loader may look up other documents; a circle among them is an error.
 */
typedef const void *catalog_loader(struct catalog *catalog, const struct node *document,
				   struct error *err);
const void *catalog_get(struct catalog *catalog, enum catalog_kind kind, const char *name,
			catalog_loader *load, struct error *err);

/* Where a loader, and only a loader, allocates. */
struct arena *catalog_arena(struct catalog *catalog);

#endif
