/* The fields of an error, and the columns that they fill with no more ado. */
#include <math.h>

#include "ingest/errors.h"
#include "ingest/put.h"
#include "ingest/scalar.h"

/* These put NULL for what they cannot use. */

static bool put_span_id(struct ingest *in, struct vector *to, struct value *v)
{
	uint64_t id;

	return parse_hex(v->text, &id) ? vector_put_uint(to, id) : put_nothing(in, to, v);
}

static bool put_line_number(struct ingest *in, struct vector *to, struct value *v)
{
	return v->type == VALUE_UINT && v->digits <= UINT32_MAX ? vector_put_uint(to, v->digits)
								: put_nothing(in, to, v);
}

static bool put_boolean(struct ingest *in, struct vector *to, struct value *v)
{
	return v->type == VALUE_BOOL ? vector_put_uint(to, v->digits) : put_nothing(in, to, v);
}

static bool put_weight(struct ingest *in, struct vector *to, struct value *v)
{
	double rate = value_double(v);

	return rate != 0 && isfinite(1 / rate) ? vector_put_double(to, 1 / rate)
					       : put_nothing(in, to, v);
}

static bool put_hash(struct ingest *in, struct vector *to, struct value *v)
{
	struct uuid id;

	(void)in;
	return vector_put_uuid(to, parse_uuid(v->text, &id) ? id : uuid_of_md5(v->text));
}

static bool put_length(struct ingest *in, struct vector *to, struct value *v)
{
	return vector_put_uint(to, read_first(&in->reader, v) ? v->count : 0);
}

static bool put_texts(struct ingest *in, struct vector *to, struct value *v)
{
	EACH (item, in, v)
		if (item->type != VALUE_NULL)
			put_text(in, to->items, item);
	return true;
}

#define EVENT(path, ...) \
	{ \
		"[2]." path, __VA_ARGS__, .when = INSERT \
	}
#define DATA(path, ...) EVENT("data." path, __VA_ARGS__)
#define TRACE(path, ...) DATA("contexts.trace." path, __VA_ARGS__)

static const struct field message[] = {
	{ "", IS_ARRAY },
	[FORMAT] = { "[0]", IS_UINT },
	[ACTION] = { "[1]", IS_STRING },
	[STATE] = { "[3]" },
	[SURPLUS] = { "[4]" },
	[PROJECT_ID] = { "[2].project_id", IS_UINT, .when = REPLACEMENT },
	[TYPE] = DATA("type", IS_ANYTHING, "type", put_text),
	[RECEIVED] = DATA("received", MAYBE_NUMBER, "received", put_clamped_time),
	[TAGS] = DATA("tags", MAYBE_ARRAY, .open = 2),
	[HEADERS] = DATA("request.headers", MAYBE_ARRAY, .open = 2),
	[MODULES] = DATA("modules", MAYBE_OBJECT, .items = MAYBE_STRING, .open = 1),
	[ADDRESS] = DATA("user.ip_address", MAYBE_STRING),
	[GEO] = DATA("user.geo", MAYBE_OBJECT, .open = 1),
	[CONTEXTS] = DATA("contexts", MAYBE_OBJECT, .open = 2),
	[FLAGS] = DATA("contexts.flags.values", MAYBE_ARRAY, .each = FLAG),
	[CONTEXT_REPLAY_ID] = DATA("contexts.replay.replay_id", MAYBE_STRING),
	[TRACE_SAMPLE_RATE] = TRACE("client_sample_rate", IS_ANYTHING),
	[TRACE_OP] = TRACE("op", IS_ANYTHING),
	[TRACE_SPAN_ID] = TRACE("span_id", MAYBE_STRING, "span_id", put_span_id),
	[TRACE_STATUS] = TRACE("status", IS_ANYTHING),
	[TRACE_ID] = TRACE("trace_id", MAYBE_STRING, "trace_id"),
	[TRACE_PARENT_ID] = TRACE("parent_span_id", MAYBE_STRING),
	[EXCEPTIONS] = DATA("exception.values", MAYBE_ARRAY, .each = EXCEPTION),
	[THREADS] = DATA("threads.values", MAYBE_ARRAY, .each = THREAD),

	{ "[2]", IS_OBJECT },
	EVENT("data", IS_OBJECT),
	EVENT("project_id", IS_UINT, "project_id"),
	EVENT("event_id", IS_STRING, "event_id"),
	EVENT("group_id", IS_UINT, "group_id"),
	EVENT("datetime", IS_STRING | IS_ABSENT, "timestamp"),
	EVENT("datetime", IS_STRING | IS_ABSENT, "timestamp_ms", .fallback = "0"),
	EVENT("group_first_seen", IS_STRING | IS_ABSENT, "group_first_seen", .fallback = "0"),
	EVENT("message", IS_STRING, "message"),
	EVENT("primary_hash", IS_STRING, "primary_hash", put_hash),
	EVENT("platform", MAYBE_STRING, "platform"),
	EVENT("retention_days", MAYBE_UINT, "retention_days", put_retention, .always = true),

	DATA("title", IS_ANYTHING, "title", put_text),
	DATA("culprit", IS_ANYTHING, "culprit", put_text),
	DATA("location", MAYBE_STRING, "location"),
	DATA("version", MAYBE_STRING, "version"),
	DATA("errors", MAYBE_ARRAY, "num_processing_errors", put_length, .always = true, .open = 1),
	DATA("symbolicated_in_app", MAYBE_BOOL, "symbolicated_in_app"),
	DATA("sample_rate", MAYBE_NUMBER, "sample_weight", put_weight),
	DATA("sdk", MAYBE_OBJECT),
	DATA("sdk.name", IS_ANYTHING, "sdk_name", put_text, "\"\""),
	DATA("sdk.version", IS_ANYTHING, "sdk_version", put_text, "\"\""),
	DATA("sdk.integrations", MAYBE_ARRAY, "sdk_integrations", put_texts, .open = 1),
	DATA("request", MAYBE_OBJECT),
	DATA("request.method", IS_ANYTHING, "http_method", put_text),
	DATA("user", MAYBE_OBJECT, .alias = "sentry.interfaces.User"),
	DATA("user.id", IS_ANYTHING, "user_id", put_text),
	DATA("user.username", IS_ANYTHING, "user_name", put_text),
	DATA("user.email", IS_ANYTHING, "user_email", put_text),
	DATA("exception", MAYBE_OBJECT, .alias = "sentry.interfaces.Exception"),
	DATA("threads", MAYBE_OBJECT, .alias = "sentry.interfaces.Threads"),
	DATA("contexts.flags", MAYBE_OBJECT),
	DATA("contexts.replay", MAYBE_OBJECT),
	DATA("contexts.trace", MAYBE_OBJECT, .open = 1),
	TRACE("sampled", MAYBE_BOOL, "trace_sampled"),

	{ PARTITION_COLUMN, .when = INSERT },
	{ OFFSET_COLUMN, .when = INSERT },
	{ BROKER_TIME_COLUMN, .when = INSERT },
};

static const struct field exception[] = {
	{ "", IS_OBJECT },
	[FRAMES] = { "stacktrace.frames", MAYBE_ARRAY, .each = FRAME },
	[EXCEPTION_THREAD] = { "thread_id", MAYBE_UINT | IS_STRING },
	{ "type", IS_ANYTHING, "exception_stacks.type", put_text },
	{ "value", IS_ANYTHING, "exception_stacks.value", put_text },
	{ "stacktrace", MAYBE_OBJECT },
	{ "mechanism", MAYBE_OBJECT },
	{ "mechanism.type", IS_ANYTHING, "exception_stacks.mechanism_type", put_text },
	{ "mechanism.handled", IS_ANYTHING, "exception_stacks.mechanism_handled", put_boolean },
};

static const struct field frame[] = {
	{ "", IS_OBJECT },
	{ "abs_path", IS_ANYTHING, "exception_frames.abs_path", put_text },
	{ "filename", IS_ANYTHING, "exception_frames.filename", put_text },
	{ "package", IS_ANYTHING, "exception_frames.package", put_text },
	{ "module", IS_ANYTHING, "exception_frames.module", put_text },
	{ "function", IS_ANYTHING, "exception_frames.function", put_text },
	{ "in_app", MAYBE_BOOL, "exception_frames.in_app" },
	{ "colno", MAYBE_UINT, "exception_frames.colno" },
	{ "lineno", IS_ANYTHING, "exception_frames.lineno", put_line_number },
};

static const struct field thread[] = {
	{ "", MAYBE_OBJECT },
	[THREAD_ID] = { "id", MAYBE_UINT | IS_STRING },
	[THREAD_IS_MAIN] = { "main", MAYBE_BOOL },
};

static const struct field flag[] = {
	{ "", MAYBE_OBJECT },
	[FLAG_NAME] = { "flag" },
	[FLAG_RESULT] = { "result" },
};

const struct shape error_shapes[ERROR_SHAPES] = {
	[MESSAGE] = SHAPE(message),
	[EXCEPTION] = SHAPE(exception, .nested = true),
	[FRAME] = SHAPE(frame, .nested = true),
	[THREAD] = SHAPE(thread),
	[FLAG] = SHAPE(flag),
};
