/*
 * What transactions and issue occurrences share.  Both arrive as [VERSION, "insert", EVENT, ...],
 * and upstream reads them loosely, in Python.
 */
#ifndef INGEST_EVENT_H
#define INGEST_EVENT_H

#include "ingest/text.h"

/* The first slots of such a message, which event_shape declares. */
enum event_slot {
	FORMAT = 1,
	ACTION,
	EVENT,
	DATA,
	RETENTION,
	TAGS,
	DATA_DIST,
	HEADERS,
	ADDRESS,
	CONTEXTS,
	EVENT_SLOTS = 20,
};

extern const struct shape event_shape;

/* The variant of a message that is to be stored. */
enum { STORED = 1 };

#define EVENT_FIELD(path, ...) \
	{ \
		"[2]." path, __VA_ARGS__, .when = STORED \
	}
#define DATA_FIELD(path, ...) EVENT_FIELD("data." path, __VA_ARGS__)

/* The first columns of such a processor. */
enum event_column {
	RETENTION_DAYS,
	TAGS_KEY,
	TAGS_VALUE,
	CONTEXTS_KEY,
	CONTEXTS_VALUE,
	ENVIRONMENT,
	RELEASE,
	DIST,
	USER,
	IP_V4,
	IP_V6,
	HTTP_REFERER,
	EVENT_COLUMNS
};

#define EVENT_COLUMN_NAMES \
	"retention_days", "tags.key", "tags.value", "contexts.key", "contexts.value", \
		"environment", "release", "dist", "user", "ip_address_v4", "ip_address_v6", \
		"http_referer"

/*
 * Put the tags, those with columns of their own, the referer and the user's address, and return
 * the tags, sorted.  The two values stand in for tags that are absent, and may be NULL.
 */
struct pairs put_event(struct ingest *in, struct value *m, struct value *release,
		       struct value *environment);

/* Whether an event has a tag's value: it is neither null nor empty. */
bool tag_is_stored(const struct value *v);

/* Put a member of a context if it is a string, a number or a boolean, not empty and not its type.
 */
ALWAYS_INLINE void put_context_member(struct ingest *in, struct str context, struct str key,
				      struct value *v)
{
	if (value_is(v, IS_STRING | IS_NUMBER | IS_BOOL) && v->text.len && !str_is(key, "type"))
		put_context(in, &in->out[CONTEXTS_KEY], context, key, v);
}

/* The same for each member. */
void put_event_context(struct ingest *in, struct str name, struct value *object);

/* Unix seconds as microseconds, rounded to even.  Rejects the message if that is no date. */
int64_t event_microseconds(struct ingest *in, const struct value *v);

/* The whole milliseconds in some microseconds, with the error of upstream's floating point. */
int64_t event_milliseconds(int64_t microseconds);

/* Put those microseconds in a column of times. */
put_fn put_event_time;

/*
 * Put the days of retention, which are the default unless sent as an integer.  But if the event's
 * time is longer ago than that, return false.
 */
bool put_event_retention(struct ingest *in, struct vector *to, struct value *days,
			 const struct value *time);

#endif
