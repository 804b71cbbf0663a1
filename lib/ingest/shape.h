/*
 * What a processor wants from a message, as a table of fields.
 *
 * The reader makes one pass over the message.  It checks all of it, but keeps only the fields
 * named, in a record: an array of values with the same indexes as the table.  Each element of an
 * array whose field has `each` becomes a record of its own.  Later, put_fields() checks a
 * record's types, and copies the fields that name a column.
 */
#ifndef INGEST_SHAPE_H
#define INGEST_SHAPE_H

#include "base/arena.h"
#include "base/error.h"
#include "ingest/guess.h"
#include "ingest/value.h"

struct ingest;
struct vector;

/* Convert a value and append it.  If it does not fit, reject the message and return false. */
typedef bool put_fn(struct ingest *in, struct vector *to, struct value *v);

/* Besides a set of types, a field may allow whatever is not truthy, which is then not looked into.
 */
enum { OR_FALSY = 1 << VALUE_TYPES | IS_NOTHING };

struct field {
	/*
	 * Keys joined by dots, in double quotes if they hold one, and [N] for an element:
	 * [2].data."a.b".  The first field is the record itself, with the path "".
	 * With no path, the value is always absent.
	 */
	const char *path;
	unsigned types; /* that the value may have; 0 allows anything */
	const char *column;
	put_fn *put; /* if not put_value() */
	const char *fallback; /* JSON that stands in when the value is absent or null */
	bool always; /* put is called even then */
	unsigned items; /* if not 0, the types that an array's elements may have */
	unsigned when; /* the variants of the message that it belongs to, one bit each */

	const char *alias; /* another spelling of the last key */
	unsigned each; /* the index of the shape of an array's elements; never 0 */
	unsigned open; /* how many levels of an array or object to read whole */
	bool raw; /* keep the JSON text, whatever it is, as a string */
	bool checked; /* no leniency applies to what is skipped inside it */
};

struct shape {
	const struct field *fields;
	size_t count;
	bool nested; /* its columns are arrays, and each record adds one element to them */
	const struct shape
		*base; /* supplies the fields that this table leaves empty at its start */
};

#define SHAPE(table, ...) \
	{ \
		table, ARRAY_SIZE(table), __VA_ARGS__ \
	}

enum { MAX_VARIANTS = 8 };

/* The rest is the compiled form, for the reader and put_fields(). */

/* A key that an object may have.  Its first and last eight bytes settle most comparisons. */
struct key {
	uint64_t head, tail;
	struct str name;
	const struct place *place; /* NULL in a free entry of the hash table */
	size_t slot; /* the place's, and whether it is raw, kept at hand */
	bool raw, is_alias;
	struct guess *after;
};

/* A value that a path leads to or through. */
struct place {
	size_t slot; /* in the record */
	struct key *keys; /* a hash table, or NULL */
	size_t key_mask;
	struct guess
		*guesses; /* the first is for the first key; keys that are skipped share the rest */
	struct place *child, *sibling; /* all places directly inside this one */
	bool has_indexes;
	const struct layout *each;
	unsigned open;
	bool raw, checked;

	struct str name; /* how it is reached: by this key, or if that is NULL, by this index */
	size_t index;
	const char *alias;
};

/* What a rule does with a value of some type.  All but the first are shortcuts of it. */
enum action { APPLY_RULE, PASS, PUT_STRING, PUT_UINT, PUT_UUID, PUT_ITEMS, PUT_DEFAULT, CALL_PUT };

struct rule {
	size_t value_at, vector_at; /* in bytes, from the first of the record and of the block */
	unsigned types, items;
	uint8_t actions[VALUE_TYPES];
	put_fn *put;
	bool has_column, always;
	bool empty_array_ok; /* in place of an object, as PHP writes an empty one */
	struct value *fallback;
	const char *path; /* from the top of the message */
};

struct layout {
	const struct shape *shape;
	const char *path; /* of its records */
	struct place root;
	size_t nslots;
	struct value *nothing; /* a record in which every field is absent */
	const struct place **places; /* for each field that has a path */
	struct rule *rules[1 + MAX_VARIANTS]; /* for every message, then for each variant */
	size_t nrules[1 + MAX_VARIANTS];
};

static inline uint64_t key_tail(struct str name)
{
	return name.len > 8 ? word_load(name.p + name.len - 8) : 0;
}

static inline size_t key_hash(uint64_t head, uint64_t tail)
{
	return (head + (tail << 7 | tail >> 57)) * 0x9e3779b97f4a7c15 >> 48;
}

/* Fail unless the text is a path. */
int path_check(const char *path, struct error *err);

/* Compile shapes into in->layouts, and add the columns that they name.  The first is the message.
 */
int shapes_compile(struct ingest *in, const struct shape *shapes, size_t count, struct error *err);

#endif
