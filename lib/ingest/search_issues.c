/* Occurrences of Sentry's issue platform: an event, and what a detector found in it. */
#include "ingest/event.h"
#include "ingest/put.h"
#include "ingest/scalar.h"

enum { MAX_FINGERPRINTS = 99 };

enum { CLIENT_TIMESTAMP = EVENT_COLUMNS, TIMESTAMP_MS, DURATION };

static const char *const columns[] = {
	EVENT_COLUMN_NAMES,
	[CLIENT_TIMESTAMP] = "client_timestamp",
	[TIMESTAMP_MS] = "timestamp_ms",
	[DURATION] = "transaction_duration",
};

static bool put_fingerprints(struct ingest *in, struct vector *to, struct value *v)
{
	return put_first(in, to, v, MAX_FINGERPRINTS);
}

/* A date that the column cannot hold counts as unknown. */
static bool put_first_seen(struct ingest *in, struct vector *to, struct value *v)
{
	struct instant t;

	if (!parse_time(v->text, &t))
		return reject_misfit(in, to, v);
	return (uint64_t)t.sec <= UINT32_MAX ? vector_put_time(to, t) : put_nothing(in, to, v);
}

enum {
	DETECTED = EVENT_SLOTS,
	CLIENT_TIME,
	DATETIME,
	START,
	FINISH,
	DATA_RELEASE,
	DATA_ENVIRONMENT
};

#define OCCURRENCE_FIELD(path, ...) EVENT_FIELD("occurrence_data." path, __VA_ARGS__)

static const struct field fields[] = {
	[DETECTED] = OCCURRENCE_FIELD("detection_time", IS_NUMBER, "detection_timestamp",
				      put_event_time),
	[CLIENT_TIME] = DATA_FIELD("client_timestamp", IS_NUMBER | OR_FALSY),
	[DATETIME] = { "[2].datetime" },
	[START] = { "[2].data.start_timestamp" },
	[FINISH] = { "[2].data.timestamp" },
	[DATA_RELEASE] = { "[2].data.release" },
	[DATA_ENVIRONMENT] = { "[2].data.environment" },

	/* Needed even if the occurrence is too old to store. */
	{ "[2].occurrence_data", IS_OBJECT },
	{ "[2].occurrence_data.detection_time", IS_NUMBER },
	{ "[2].data.received", IS_NUMBER },

	EVENT_FIELD("organization_id", IS_PRESENT, "organization_id"),
	EVENT_FIELD("group_id", IS_PRESENT, "group_id"),
	EVENT_FIELD("group_first_seen", IS_STRING | IS_ABSENT, "group_first_seen", put_first_seen),
	EVENT_FIELD("primary_hash", IS_STRING, "primary_hash"),
	EVENT_FIELD("platform", IS_PRESENT, "platform"),
	EVENT_FIELD("message", IS_PRESENT, "message", put_text),
	OCCURRENCE_FIELD("id", IS_STRING, "occurrence_id"),
	OCCURRENCE_FIELD("type", IS_PRESENT, "occurrence_type_id"),
	OCCURRENCE_FIELD("issue_title", IS_PRESENT, "search_title"),
	OCCURRENCE_FIELD("subtitle", IS_ANYTHING, "subtitle"),
	OCCURRENCE_FIELD("culprit", IS_ANYTHING, "culprit"),
	OCCURRENCE_FIELD("level", IS_ANYTHING, "level"),
	OCCURRENCE_FIELD("resource_id", IS_ANYTHING, "resource_id"),
	OCCURRENCE_FIELD("fingerprint", IS_ARRAY, "fingerprint", put_fingerprints, .open = 1),
	DATA_FIELD("received", IS_NUMBER, "receive_timestamp", put_event_time),
	DATA_FIELD("user", IS_OBJECT | IS_ABSENT),
	DATA_FIELD("request", IS_OBJECT | OR_FALSY),
	DATA_FIELD("sdk.name", IS_ANYTHING, "sdk_name", put_text),
	DATA_FIELD("sdk.version", IS_ANYTHING, "sdk_version", put_text),
	DATA_FIELD("contexts.trace", IS_OBJECT | OR_FALSY),
	DATA_FIELD("contexts.trace.trace_id", MAYBE_STRING, "trace_id"),
	DATA_FIELD("contexts.profile", IS_OBJECT | OR_FALSY),
	DATA_FIELD("contexts.profile.profile_id", MAYBE_STRING, "profile_id"),
	DATA_FIELD("contexts.replay", IS_OBJECT | OR_FALSY),
	DATA_FIELD("contexts.replay.replay_id", MAYBE_STRING, "replay_id"),
	{ BROKER_TIME_COLUMN, .when = STORED },
};

static const struct shape shapes[] = { SHAPE(fields, .base = &event_shape) };

static void put_client_time(struct ingest *in, struct value *m)
{
	struct value *v = value_is_truthy(&m[CLIENT_TIME]) ? &m[CLIENT_TIME] : &m[DATETIME];
	struct instant t;
	int64_t us, ms;

	if (v == &m[CLIENT_TIME]) {
		us = event_microseconds(in, v);
	} else if (v->type == VALUE_STRING && parse_time(v->text, &t)) {
		us = t.sec * 1000000 + t.nsec / 1000;
	} else {
		reject_value(in, v, "[2].datetime", "a time");
		return;
	}
	if (us < 0 ||
	    !vector_put_time(&in->out[CLIENT_TIMESTAMP], (struct instant){ us / 1000000 }))
		reject_misfit(in, &in->out[CLIENT_TIMESTAMP], v);
	ms = event_milliseconds(us);
	vector_put_time(&in->out[TIMESTAMP_MS],
			(struct instant){ ms / 1000, (uint32_t)(ms % 1000) * 1000000 });
}

/* In milliseconds, but between whole seconds. */
static void put_duration(struct ingest *in, struct value *start, struct value *finish)
{
	double from = value_double(start), to = value_double(finish);

	if (!value_is(start, IS_NUMBER) || !value_is(finish, IS_NUMBER))
		return;
	if (!(from > -1 && from < 0x1p32 && to > -1 && to < 0x1p32))
		reject(in, NULL,
		       "the event's start or end is out of range: it must be in seconds since 1970");
	else if (to > from)
		vector_put_uint(&in->out[DURATION], 1000 * (uint64_t)((int64_t)to - (int64_t)from));
}

static enum ingest_kind run(struct ingest *in, struct value *m)
{
	if (expect(in, m, IS_ARRAY, "") && value_double(&m[FORMAT]) != 2)
		reject_value(in, &m[FORMAT], "[0]", "the version 2");
	if (!value_says(&m[ACTION], "insert"))
		reject_value(in, &m[ACTION], "[1]", "\"insert\"");
	if (!put_fields(in, 0, 0, m))
		return INGEST_INVALID;
	if (!put_event_retention(in, &in->out[RETENTION_DAYS], &m[RETENTION], &m[DETECTED]))
		return INGEST_EXPIRED;
	if (!put_fields(in, 0, STORED, m))
		return INGEST_INVALID;
	put_event(in, m, &m[DATA_RELEASE], &m[DATA_ENVIRONMENT]);
	put_client_time(in, m);
	put_duration(in, &m[START], &m[FINISH]);
	EACH_MEMBER (context, in, &m[CONTEXTS])
		put_event_context(in, value_key(context), context);
	end_row(in);
	return INGEST_ROWS;
}

const struct processor search_issues_processor = {
	"SearchIssuesMessageProcessor", &python_dialect, WITH_SHAPES(shapes),
	WITH_COLUMNS(columns),		.run = run,
};
