/* Sentry's transactions.  Whatever else is on their topic, errors too, is skipped. */
#include "base/number.h"
#include "ingest/event.h"
#include "ingest/put.h"
#include "ingest/scalar.h"
#include "ingest/text.h"

enum { MAX_SPANS = 2000, MAX_GROUP_IDS = 10, UNKNOWN_STATUS = 2 };

enum {
	START_MS = EVENT_COLUMNS,
	FINISH_MS,
	DURATION,
	REPLAY_ID,
	MEASUREMENTS_KEY,
	MEASUREMENTS_VALUE,
	BREAKDOWNS_KEY,
	BREAKDOWNS_VALUE,
	SPANS_OP,
	SPANS_GROUP,
	SPANS_TIME,
	SPANS_OLD_TIME,
};

static const char *const columns[] = {
	EVENT_COLUMN_NAMES,
	[START_MS] = "start_ms",
	[FINISH_MS] = "finish_ms",
	[DURATION] = "duration",
	[REPLAY_ID] = "replay_id",
	[MEASUREMENTS_KEY] = "measurements.key",
	[MEASUREMENTS_VALUE] = "measurements.value",
	[BREAKDOWNS_KEY] = "span_op_breakdowns.key",
	[BREAKDOWNS_VALUE] = "span_op_breakdowns.value",
	[SPANS_OP] = "spans.op",
	[SPANS_GROUP] = "spans.group",
	[SPANS_TIME] = "spans.exclusive_time_32",
	[SPANS_OLD_TIME] = "spans.exclusive_time",
};

static bool put_truthy_text(struct ingest *in, struct vector *to, struct value *v)
{
	return value_is_truthy(v) ? put_text(in, to, v) : put_nothing(in, to, v);
}

static bool read_hex(struct ingest *in, const struct value *v, const char *field, uint64_t *n)
{
	struct str text = v->text;

	if (v->type == VALUE_STRING &&
	    (parse_hex(text, n) || ((str_starts(text, "0x") || str_starts(text, "0X")) &&
				    parse_hex(str_after(text, 2), n))))
		return true;
	return reject_value(in, v, field, "at most 16 hexadecimal digits");
}

static bool put_span_id(struct ingest *in, struct vector *to, struct value *v)
{
	uint64_t id = 0;

	return read_hex(in, v, "[2].data.contexts.trace.span_id", &id) && vector_put_uint(to, id);
}

/* The codes are gRPC's. */
static bool put_status(struct ingest *in, struct vector *to, struct value *v)
{
	static const char *const names[] = {
		"ok",
		"cancelled",
		"unknown",
		"invalid_argument",
		"deadline_exceeded",
		"not_found",
		"already_exists",
		"permission_denied",
		"resource_exhausted",
		"failed_precondition",
		"aborted",
		"out_of_range",
		"unimplemented",
		"internal_error",
		"unavailable",
		"data_loss",
		"unauthenticated",
	};

	(void)in;
	for (size_t code = 0; code < ARRAY_SIZE(names); code++)
		if (value_says(v, names[code]))
			return vector_put_uint(to, code);
	return vector_put_uint(to, UNKNOWN_STATUS);
}

static bool put_group_ids(struct ingest *in, struct vector *to, struct value *v)
{
	return put_first(in, to, v, MAX_GROUP_IDS);
}

enum { MESSAGE, SPAN };

enum {
	TYPE = EVENT_SLOTS,
	TRACE,
	START,
	FINISH,
	RECEIVED,
	EVENT_RELEASE,
	GEO,
	CONTEXT_REPLAY_ID,
	THREAD_ID,
	MEASUREMENTS,
	BREAKDOWNS,
	SPANS,
	ROOT_OP,
	ROOT_HASH,
	ROOT_TIME,
};

enum { SPAN_OP = 1, SPAN_HASH, SPAN_TIME };

#define CONTEXT_FIELD(path, ...) DATA_FIELD("contexts." path, __VA_ARGS__)

static const struct field message[] = {
	[TYPE] = { "[2].data.type" },
	[TRACE] = DATA_FIELD("contexts.trace", IS_OBJECT),
	[START] = DATA_FIELD("start_timestamp", IS_NUMBER, "start_ts", put_event_time),
	[FINISH] = DATA_FIELD("timestamp", IS_NUMBER, "finish_ts", put_event_time),
	[RECEIVED] = DATA_FIELD("received", IS_NUMBER | IS_BOOL | IS_STRING | IS_ABSENT),
	[EVENT_RELEASE] = { "[2].release" },
	[GEO] = DATA_FIELD("user.geo", IS_ANYTHING, .open = 1),
	[CONTEXT_REPLAY_ID] = CONTEXT_FIELD("replay.replay_id", MAYBE_STRING),
	[THREAD_ID] = CONTEXT_FIELD("trace.data.\"thread.id\"", IS_ANYTHING),
	[MEASUREMENTS] = DATA_FIELD("measurements", IS_ANYTHING, .open = 2),
	[BREAKDOWNS] = DATA_FIELD("breakdowns.span_ops", IS_ANYTHING, .open = 2),
	[SPANS] = DATA_FIELD("spans", IS_ARRAY | IS_ABSENT, .each = SPAN),
	[ROOT_OP] = CONTEXT_FIELD("trace.op", IS_ANYTHING, "transaction_op", put_truthy_text),
	[ROOT_HASH] = CONTEXT_FIELD("trace.hash", IS_ANYTHING),
	[ROOT_TIME] = CONTEXT_FIELD("trace.exclusive_time", IS_ANYTHING),

	EVENT_FIELD("platform", IS_PRESENT, "platform", put_text),
	EVENT_FIELD("group_ids", IS_ARRAY | OR_FALSY, "group_ids", put_group_ids, .open = 1),
	DATA_FIELD("transaction", IS_ANYTHING, "transaction_name", put_truthy_text),
	DATA_FIELD("transaction_info", IS_OBJECT | OR_FALSY),
	DATA_FIELD("transaction_info.source", IS_ANYTHING, "transaction_source", put_truthy_text),
	DATA_FIELD("user", IS_OBJECT | OR_FALSY, .alias = "sentry.interfaces.User"),
	DATA_FIELD("request", IS_OBJECT | OR_FALSY, .alias = "sentry.interfaces.Http"),
	DATA_FIELD("sdk.name", IS_ANYTHING, "sdk_name", put_truthy_text),
	DATA_FIELD("sdk.version", IS_ANYTHING, "sdk_version", put_truthy_text),
	DATA_FIELD("breakdowns", MAYBE_OBJECT),
	CONTEXT_FIELD("trace.trace_id", IS_STRING, "trace_id"),
	CONTEXT_FIELD("trace.span_id", IS_STRING, "span_id", put_span_id),
	CONTEXT_FIELD("trace.status", IS_STRING | IS_NUMBER | IS_BOOL | OR_FALSY,
		      "transaction_status", put_status, .always = true),
	CONTEXT_FIELD("app", MAYBE_OBJECT),
	CONTEXT_FIELD("app.start_type", IS_ANYTHING, "app_start_type"),
	CONTEXT_FIELD("profile", MAYBE_OBJECT),
	CONTEXT_FIELD("profile.profile_id", MAYBE_STRING, "profile_id"),
	CONTEXT_FIELD("profile.profiler_id", MAYBE_STRING, "profiler_id"),
	CONTEXT_FIELD("replay", MAYBE_OBJECT),
};

static const struct field span[] = {
	{ "" },
	[SPAN_OP] = { "op" },
	[SPAN_HASH] = { "hash" },
	[SPAN_TIME] = { "exclusive_time" },
};

static const struct shape shapes[] = {
	[MESSAGE] = SHAPE(message, .base = &event_shape),
	[SPAN] = SHAPE(span),
};

static void put_times(struct ingest *in, struct value *m)
{
	int64_t start = event_microseconds(in, &m[START]),
		finish = event_microseconds(in, &m[FINISH]);

	vector_put_uint(&in->out[START_MS], (uint64_t)start % 1000000 / 1000);
	vector_put_uint(&in->out[FINISH_MS], (uint64_t)finish % 1000000 / 1000);
	vector_put_uint(&in->out[DURATION],
			finish > start ? (uint64_t)event_milliseconds(finish - start) : 0);
}

/* The context's id wins over the tag's, and becomes a tag if there is none. */
static void put_replay_id(struct ingest *in, struct value *id, struct value *tag)
{
	struct uuid uuid;
	char hex[32];

	if (tag && value_is_truthy(tag))
		expect(in, tag, IS_STRING, "[2].data.tags.replayId");
	if (id->type == VALUE_STRING) {
		put_value(in, &in->out[REPLAY_ID], id);
		if (!tag_is_stored(tag) && parse_uuid(id->text, &uuid)) {
			vector_put_string(in->out[TAGS_KEY].items, STR("replayId"));
			vector_put_string(in->out[TAGS_VALUE].items, uuid_hex(uuid, hex));
		}
	} else if (tag && parse_uuid(tag->text, &uuid)) {
		vector_put_uuid(&in->out[REPLAY_ID], uuid);
	}
}

/* {"NAME": {"value": NUMBER}, ...}.  If it has any other form, none of it is stored. */
static void put_measurements(struct ingest *in, struct vector *keys, struct value *object)
{
	struct pairs all = pairs_sorted(in, object);

	for (size_t i = 0; i < all.count; i++)
		if (!value_is(all.items[i].value, MAYBE_OBJECT))
			return;
	for (size_t i = 0; i < all.count; i++) {
		struct value *number = NULL;

		EACH (member, in, all.items[i].value)
			if (str_is(value_key(member), "value"))
				number = member;
		if (number && value_is(number, IS_NUMBER | IS_BOOL)) {
			put_string(in, keys[0].items, all.items[i].key);
			vector_put_double(keys[1].items, value_double(number));
		}
	}
}

struct stored_span {
	uint64_t prefix, group;
	double time;
	const struct value *op;
};

static inline bool span_before(const void *x, const void *y)
{
	const struct stored_span *a = x, *b = y;
	int order;

	if (a->prefix != b->prefix)
		return a->prefix < b->prefix;
	order = sort_after_prefix(a->op->text, b->op->text);
	return order ? order < 0 : a->group != b->group ? a->group < b->group : a->time < b->time;
}

/* From an op, a hash and a time that follow each other.  False if one is missing. */
static bool read_span(struct ingest *in, const struct value *op, struct stored_span *s)
{
	const struct value *hash = op + 1, *time = op + 2;

	if (value_is(op, IS_NOTHING) || value_is(hash, IS_NOTHING) || value_is(time, IS_NOTHING))
		return false;
	*s = (struct stored_span){ sort_prefix(op->text), .time = value_double(time), .op = op };
	if (time->type != VALUE_STRING || !parse_double(time->text, &s->time))
		expect(in, time, IS_NUMBER | IS_BOOL, "[2].data.spans[].exclusive_time");
	return read_hex(in, hash, "[2].data.spans[].hash", &s->group);
}

/* The transaction itself counts as a span.  They are stored by op, group and time. */
static void put_spans(struct ingest *in, struct value *m)
{
	size_t most = m[SPANS].count < MAX_SPANS ? m[SPANS].count + 1 : MAX_SPANS, count;
	struct stored_span *spans = scratch(in, most, sizeof(*spans));

	if (!spans)
		return;
	count = read_span(in, &m[ROOT_OP], spans);
	EACH (item, in, &m[SPANS])
		if (count < most && expect(in, item, IS_OBJECT, "[2].data.spans[]"))
			count += read_span(in, &item[SPAN_OP], &spans[count]);
	sort_items(in, spans, count, sizeof(*spans), span_before);
	for (size_t i = 0; i < count; i++) {
		if (count > 1)
			expect(in, spans[i].op, IS_STRING, "[2].data.spans[].op");
		put_string(in, in->out[SPANS_OP].items, spans[i].op->text);
		vector_put_uint(in->out[SPANS_GROUP].items, spans[i].group);
		vector_put_double(in->out[SPANS_TIME].items, spans[i].time);
		vector_put_default(in->out[SPANS_OLD_TIME].items);
	}
}

/* What has a column of its own is not stored again among the contexts. */
static bool has_column(struct str context, struct str key)
{
	if (str_is(context, "trace"))
		return str_is(key, "trace_id") || str_is(key, "span_id") || str_is(key, "hash") ||
		       str_is(key, "exclusive_time") || str_is(key, "data");
	if (str_is(context, "profile"))
		return str_is(key, "profile_id") || str_is(key, "profiler_id");
	return (str_is(context, "app") && str_is(key, "start_type")) ||
	       (str_is(context, "replay") && str_is(key, "replay_id"));
}

/* The thread in the trace's data is stored as one more member of the trace. */
static void put_one_context(struct ingest *in, struct str name, struct value *object,
			    struct value *thread)
{
	if (!thread->type || !str_is(name, "trace"))
		thread = NULL;
	else
		*thread = (struct value){ thread->type == VALUE_NULL ? STR("None")
								     : value_text(in, thread),
					  .type = VALUE_STRING };
	EACH_MEMBER (member, in, object) {
		struct str key = value_key(member);
		bool is_thread = thread && str_is(key, "thread_id");

		if (!has_column(name, key))
			put_context_member(in, name, key, is_thread ? thread : member);
		if (is_thread)
			thread = NULL;
	}
	if (thread)
		put_context_member(in, name, STR("thread_id"), thread);
}

static void put_contexts(struct ingest *in, struct value *m)
{
	bool has_geo = false;

	EACH_MEMBER (context, in, &m[CONTEXTS]) {
		put_one_context(in, value_key(context), context, &m[THREAD_ID]);
		has_geo |= str_is(value_key(context), "geo");
	}
	if (!has_geo)
		put_event_context(in, STR("geo"), &m[GEO]);
}

static bool is_transaction(struct ingest *in, struct value *m)
{
	double version = value_double(&m[FORMAT]);

	if (!m[ACTION].type || !value_is(&m[FORMAT], IS_NUMBER | IS_BOOL) ||
	    (version != 0 && version != 1 && version != 2))
		return false;
	return expect(in, &m[EVENT], IS_PRESENT, "[2]") && value_says(&m[ACTION], "insert") &&
	       put_fields(in, MESSAGE, 0, m) && value_says(&m[TYPE], "transaction") &&
	       expect(in, &m[CONTEXTS], IS_OBJECT | IS_ABSENT, "[2].data.contexts") &&
	       value_is_truthy(&m[TRACE]);
}

static enum ingest_kind run(struct ingest *in, struct value *m)
{
	struct pairs tags;
	int64_t unused;

	if (!is_transaction(in, m) || !expect(in, &m[FINISH], IS_NUMBER, "[2].data.timestamp"))
		return INGEST_SKIP;
	if (!put_event_retention(in, &in->out[RETENTION_DAYS], &m[RETENTION], &m[FINISH]))
		return INGEST_EXPIRED;
	if (m[RECEIVED].type == VALUE_STRING && !parse_i64(m[RECEIVED].text, &unused))
		reject_value(in, &m[RECEIVED], "[2].data.received", "a number");
	if (!put_fields(in, MESSAGE, STORED, m))
		return INGEST_INVALID;
	tags = put_event(in, m, &m[EVENT_RELEASE], NULL);
	put_replay_id(in, &m[CONTEXT_REPLAY_ID], pairs_get(tags, "replayId"));
	put_times(in, m);
	put_measurements(in, &in->out[MEASUREMENTS_KEY], &m[MEASUREMENTS]);
	put_measurements(in, &in->out[BREAKDOWNS_KEY], &m[BREAKDOWNS]);
	put_spans(in, m);
	put_contexts(in, m);
	note_received(in, &m[RECEIVED]);
	end_row(in);
	return INGEST_ROWS;
}

const struct processor transactions_processor = {
	"TransactionsMessageProcessor", &python_dialect, WITH_SHAPES(shapes),
	WITH_COLUMNS(columns),		.run = run,
};
