/* The one pass over a JSON message, which fills the records of shape.h. */
#ifndef INGEST_READ_H
#define INGEST_READ_H

#include "base/json_read.h"
#include "ingest/shape.h"

/* No message may make the reader keep more values than this.  What it skips does not count. */
enum { READ_MAX_VALUES = 1000000 };

/* How the consumer that we replace reads a topic's JSON, and turns values into text. */
struct dialect {
	bool strict; /* a key that is wanted may not be repeated; otherwise the last one counts */
	unsigned options; /* of enum json_option */
};

/* Faults are recorded in `json`, also those found when a value is opened later. */
struct reader {
	struct json json;
	const struct dialect *dialect;
	struct arena arena; /* for one message */
	size_t arena_room; /* when nothing is taken from it */
	struct value *pool, *free, *limit; /* the pool serves first, and then the arena */
	size_t taken;
};

int reader_init(struct reader *r, const struct dialect *dialect, struct error *err);
void reader_release(struct reader *r);

/* Forget the last message. */
void reader_reset(struct reader *r);

/* Read a message into a new record.  NULL on a fault. */
struct value *read_message(struct reader *r, const struct layout *layout, struct str text);

/* Read one field of a record afresh, from other text. */
void read_again(struct reader *r, const struct place *place, struct value *record, struct str text);

/* Read an array's elements or an object's members, if that is still to do. */
void read_open(struct reader *r, struct value *v);

/* The first of them, or NULL, as for any other value. */
static inline struct value *read_first(struct reader *r, struct value *v)
{
	if (!value_is(v, IS_ARRAY | IS_OBJECT))
		return NULL;
	if (!v->open)
		read_open(r, v);
	return v->first;
}

/* Read a JSON value whole, into an arena of the caller's.  It borrows from the text. */
struct value *read_constant(struct arena *arena, struct str text, struct error *err);

#endif
