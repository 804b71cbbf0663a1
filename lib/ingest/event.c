#include "ingest/event.h"

#include <math.h>

#include "ingest/put.h"
#include "ingest/text.h"

static const struct field fields[EVENT_SLOTS] = {
	{ "" },
	[FORMAT] = { "[0]" },
	[ACTION] = { "[1]" },
	[EVENT] = { "[2]", IS_OBJECT },
	[DATA] = { "[2].data", IS_OBJECT },
	[RETENTION] = { "[2].retention_days" },
	[TAGS] = DATA_FIELD("tags", IS_ARRAY | MAYBE_OBJECT, .open = 2),
	[DATA_DIST] = { "[2].data.dist" },
	[HEADERS] = DATA_FIELD("request.headers", IS_ARRAY | MAYBE_OBJECT, .open = 2),
	[ADDRESS] = { "[2].data.user.ip_address" },
	[CONTEXTS] = DATA_FIELD("contexts", IS_OBJECT | OR_FALSY, .open = 2),
	EVENT_FIELD("project_id", IS_PRESENT, "project_id"),
	EVENT_FIELD("event_id", IS_STRING, "event_id"),
	DATA_FIELD("user.id", IS_ANYTHING, "user_id", put_text),
	DATA_FIELD("user.username", IS_ANYTHING, "user_name", put_text),
	DATA_FIELD("user.email", IS_ANYTHING, "user_email", put_text),
	DATA_FIELD("request.method", IS_ANYTHING, "http_method", put_text),
	DATA_FIELD("sdk", IS_OBJECT | OR_FALSY),
	{ PARTITION_COLUMN, .when = STORED },
	{ OFFSET_COLUMN, .when = STORED },
};

const struct shape event_shape = SHAPE(fields);

/*
 * An object's members, or the pairs of a list, less those that are null or have a null key.
 * Add the types of the keys to *key_types.
 */
static struct pairs read_pairs(struct ingest *in, struct value *v, const char *field,
			       unsigned *key_types)
{
	struct pairs pairs;

	if (v->type != VALUE_ARRAY)
		return pairs_of(in, v, 0);
	pairs = pairs_new(in, v->count);
	EACH (pair, in, v) {
		struct value *key =
			pair->type == VALUE_ARRAY ? read_first(&in->reader, pair) : NULL;

		if (pair->type == VALUE_NULL || (key && key->type == VALUE_NULL))
			continue;
		if (!key || !key->next || value_is(key, IS_ARRAY | IS_OBJECT)) {
			reject_value(in, pair, field, "a key and a value");
			break;
		}
		*key_types |= 1U << key->type;
		pairs_add(&pairs, value_text(in, key), key->next);
	}
	return pairs;
}

bool tag_is_stored(const struct value *v)
{
	return v && v->type != VALUE_NULL && v->text.len;
}

static struct pairs put_tags(struct ingest *in, struct value *list)
{
	unsigned key_types = 0;
	struct pairs tags = read_pairs(in, list, "[2].data.tags[]", &key_types);

	if (key_types & IS_STRING && key_types != IS_STRING)
		reject(in, list, "some keys of the tags are strings, and some are not");
	tags = pairs_sort(in, tags);
	for (size_t i = 0; i < tags.count; i++) {
		if (!tag_is_stored(tags.items[i].value))
			continue;
		put_string(in, in->out[TAGS_KEY].items, tags.items[i].key);
		put_string(in, in->out[TAGS_VALUE].items, value_text(in, tags.items[i].value));
	}
	return tags;
}

ALWAYS_INLINE void put_either(struct ingest *in, size_t column, put_fn *put, struct value *v,
			      struct value *other)
{
	if (v || other)
		put(in, &in->out[column], v ? v : other);
}

struct pairs put_event(struct ingest *in, struct value *m, struct value *release,
		       struct value *environment)
{
	unsigned unused = 0;
	struct pairs tags = put_tags(in, &m[TAGS]);
	struct pairs headers = read_pairs(in, &m[HEADERS], "[2].data.request.headers[]", &unused);

	put_either(in, RELEASE, put_value, pairs_get(tags, "sentry:release"), release);
	put_either(in, ENVIRONMENT, put_value, pairs_get(tags, "environment"), environment);
	put_either(in, USER, put_value, pairs_get(tags, "sentry:user"), NULL);
	put_either(in, DIST, put_text, pairs_get(tags, "sentry:dist"), &m[DATA_DIST]);
	put_either(in, HTTP_REFERER, put_text, pairs_get(headers, "Referer"), NULL);
	put_address(&in->out[IP_V4], &in->out[IP_V6], &m[ADDRESS]);
	return tags;
}

void put_event_context(struct ingest *in, struct str name, struct value *object)
{
	EACH_MEMBER (member, in, object)
		put_context_member(in, name, value_key(member), member);
}

int64_t event_microseconds(struct ingest *in, const struct value *v)
{
	double seconds;
	int64_t whole;

	/* Until 2106 a double is within a quarter of a microsecond, so it rounds to these digits.
	 */
	if (likely(value_is(v, IS_NUMBER) && v->scale <= 6 && *v->text.p != '-' &&
		   v->digits >> 32 < word_powers_of_ten[v->scale]))
		return (int64_t)(v->digits * word_powers_of_ten[6 - v->scale]);
	seconds = value_double(v);
	if (!(fabs(seconds) < 253402300800.0)) { /* the year 10000 */
		reject(in, v, "a time is out of range: it must be in seconds since 1970");
		return 0;
	}
	whole = (int64_t)seconds;
	return whole * 1000000 + llrint((seconds - (double)whole) * 1e6);
}

int64_t event_milliseconds(int64_t microseconds)
{
	return (int64_t)((double)microseconds / 1e6 * 1000);
}

bool put_event_time(struct ingest *in, struct vector *to, struct value *v)
{
	int64_t us = event_microseconds(in, v);

	return (us >= 0 && vector_put_time(to, (struct instant){ us / 1000000 })) ||
	       reject_misfit(in, to, v);
}

bool put_event_retention(struct ingest *in, struct vector *to, struct value *days,
			 const struct value *time)
{
	bool sent = value_is(days, IS_INT | IS_BOOL);
	double seconds = (double)event_microseconds(in, time) / 1e6;
	double kept = SECONDS_A_DAY * (sent ? value_double(days) : (double)in->default_retention);

	if (seconds >= 0 && seconds < (double)in->now - kept)
		return false;
	if (sent)
		put_value(in, to, days);
	else
		vector_put_uint(to, (uint64_t)in->default_retention);
	return true;
}
