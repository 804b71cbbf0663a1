/* Values into columns.  Each of these is a put_fn, unless its arguments say otherwise. */
#ifndef INGEST_PUT_H
#define INGEST_PUT_H

#include "ingest/processor.h"

enum { MAX_RETENTION_DAYS = 3650 };

/* Whether VECTOR_SHORT bytes can be read here, as they can in most of the payload. */
ALWAYS_INLINE bool is_roomy(const struct ingest *in, const char *p)
{
	return (uintptr_t)p - in->roomy < in->roomy_len;
}

/* As vector_put_string(), but quicker for most strings of the payload. */
ALWAYS_INLINE bool put_string(struct ingest *in, struct vector *to, struct str s)
{
	if (likely(s.len < VECTOR_SHORT) && likely(is_roomy(in, s.p)) && likely(!to->width))
		return vector_put_short(to, s);
	return vector_put_string(to, s);
}

/*
 * Convert by the column's type, wherever the meaning is plain: "5" and 5.0 are integers, true is
 * 1, a time is ISO 8601 or Unix seconds, and a String takes anything as the JSON it was.
 * Nothing, or null, is the column's default.
 */
put_fn put_converted;

/* The same, with the commonest cases inline. */
ALWAYS_INLINE bool put_value(struct ingest *in, struct vector *to, struct value *v)
{
	if (v->type == VALUE_UINT && v->digits < to->limit)
		return vector_put_word(to, v->digits);
	if (v->type == VALUE_STRING && to->kind == TYPE_STRING)
		return put_string(in, to, v->text);
	if (to->kind == TYPE_FLOAT && to->width == sizeof(double) && value_is(v, IS_NUMBER))
		return vector_put_double(to, value_double(v));
	if (v->type == VALUE_BOOL && to->width == 1 && to->limit)
		return vector_put_word(to, v->digits);
	return put_converted(in, to, v);
}

/* The column's default, whatever the value. */
put_fn put_nothing;

/* For a string and a UUID column, what put_value() would do. */
put_fn put_uuid_text;

/* An object's keys, or its values, as an array. */
put_fn put_keys, put_values;

/* No more than the first few elements of an array.  Any other value has none. */
bool put_first(struct ingest *in, struct vector *to, struct value *v, size_t most);

/* As value_text() writes it. */
put_fn put_text;

/* 1 if the value is truthy, and else 0.  Give its field `always`. */
put_fn put_flag;

/* A time, as a number of these units since 1970. */
put_fn put_milliseconds, put_microseconds, put_nanoseconds;

/* Unix seconds, held between 1970 and, for a DateTime, its last second in 2106. */
put_fn put_clamped_time;

/* The message's own place, whatever the value. */
put_fn put_partition, put_offset, put_broker_time, put_topic, put_message_key;

#define PARTITION_COLUMN .column = "partition", .put = put_partition, .always = true
#define OFFSET_COLUMN .column = "offset", .put = put_offset, .always = true
#define BROKER_TIME_COLUMN .column = "message_timestamp", .put = put_broker_time, .always = true

/* Days of retention as they were sent if they are from 1 to 3,650, and else their tier. */
uint64_t retention_days(const struct ingest *in, uint64_t sent);

/* What upstream makes of them: 30, 60 or the default. */
uint64_t retention_tier(const struct ingest *in, uint64_t sent);

/* retention_days() of the value, or the default.  Give its field `always`. */
put_fn put_retention;

/* Put an IP address in the column of its kind.  False, and no rejection, if it is none. */
bool put_address(struct vector *v4, struct vector *v6, const struct value *v);

/* Note when Sentry received the message, if the value is a number of Unix seconds. */
void note_received(struct ingest *in, const struct value *v);

#endif
