/* YAML as a tree in which every node knows its file and line. */
#ifndef CATALOG_NODE_H
#define CATALOG_NODE_H

#include "base/arena.h"
#include "base/error.h"

enum node_kind { NODE_NULL, NODE_SCALAR, NODE_LIST, NODE_MAP };

struct node {
	enum node_kind kind;
	bool quoted; /* a scalar that can only be text */
	const char *key; /* under which its map holds it, or NULL */
	const char *text; /* of a scalar; otherwise NULL */
	struct node *items; /* of a list or a map, in the file's order */
	size_t count;
	const char *file;
	unsigned line;
	unsigned room; /* unused items after the last, in a node that dialect.c is building */
};

/* Visit the items of a list or the values of a map.  parent may be NULL. */
#define NODE_EACH(item, parent) \
	for (const struct node *item = node_first(parent); item; item = node_next(parent, item))

static inline const struct node *node_first(const struct node *parent)
{
	return parent && parent->count ? parent->items : NULL;
}

static inline const struct node *node_next(const struct node *parent, const struct node *item)
{
	return item + 1 < parent->items + parent->count ? item + 1 : NULL;
}

/*
 * Parse YAML into a list of its documents, less the empty ones.  Anchors and aliases work; a key
 * that is repeated is an error.  The nodes live in the arena, and borrow only the file's name.
 */
const struct node *node_parse(struct arena *arena, const char *file, struct str text,
			      struct error *err);
const struct node *node_parse_file(struct arena *arena, const char *path, struct error *err);

/* A map's value, or NULL if it is absent or null, or if map is NULL or no map. */
const struct node *node_get(const struct node *map, const char *key);

/* The same for a scalar's text. */
const char *node_get_text(const struct node *map, const char *key);

/* A map with base's keys, replaced or followed by over's.  NULL when memory runs out. */
const struct node *node_merge(struct arena *arena, const struct node *base,
			      const struct node *over);

/* Set err to "FILE:LINE: MESSAGE", as ST_USAGE, and return -1. */
int node_error(const struct node *at, struct error *err, const char *format, ...) PRINTF_LIKE(3, 4);

/* Give an error that is set the node's place, unless it has a place in a catalog file already. */
int node_blame(const struct node *at, struct error *err);

/* Fail unless the node is of this kind. */
int node_expect(const struct node *node, enum node_kind kind, struct error *err);

struct words {
	const char **items;
	size_t count;
};

bool words_have(struct words words, const char *word);

/* A key of a map.  Set one pointer, or none for a key that is allowed and not read here. */
struct node_field {
	const char *key;
	bool required;
	const char **text;
	bool *flag;
	int64_t *integer;
	int *choice; /* an index into choices, which ends in NULL */
	const char *const *choices;
	struct words *words; /* a list of scalars, or one scalar */
	const struct node **list, **map, **any;
};

/*
 * Read a map into the fields, which end in { 0 }.  What is absent or null is left alone.
 * An unknown key, a missing one or a value of the wrong kind is an error at its line.
 */
int node_read(struct arena *arena, const struct node *map, const struct node_field *fields,
	      struct error *err);

/* Read one value as node_read() would. */
int node_read_value(struct arena *arena, const struct node *value, const struct node_field *field,
		    struct error *err);

#endif
