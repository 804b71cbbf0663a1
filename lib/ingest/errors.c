/*
 * Sentry's errors.  A message is [2, "insert", EVENT, STATE], or [2, TYPE, BODY] for a
 * replacement, which is forwarded.
 */
#include "ingest/errors.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/map.h"
#include "ingest/put.h"
#include "ingest/scalar.h"
#include "ingest/text.h"

enum {
	ENVIRONMENT,
	LEVEL,
	TRANSACTION_NAME,
	RELEASE,
	DIST,
	USER,
	REPLAY_ID,
	TAGS_KEY,
	TAGS_VALUE,
	CONTEXTS_KEY,
	CONTEXTS_VALUE,
	FLAGS_KEY,
	FLAGS_VALUE,
	MODULES_NAME,
	MODULES_VERSION,
	IP_V4,
	IP_V6,
	HTTP_REFERER,
	STACK_LEVEL,
	MAIN_THREAD,
};

static const char *const columns[] = {
	[ENVIRONMENT] = "environment",
	[LEVEL] = "level",
	[TRANSACTION_NAME] = "transaction_name",
	[RELEASE] = "release",
	[DIST] = "dist",
	[USER] = "user",
	[REPLAY_ID] = "replay_id",
	[TAGS_KEY] = "tags.key",
	[TAGS_VALUE] = "tags.value",
	[CONTEXTS_KEY] = "contexts.key",
	[CONTEXTS_VALUE] = "contexts.value",
	[FLAGS_KEY] = "flags.key",
	[FLAGS_VALUE] = "flags.value",
	[MODULES_NAME] = "modules.name",
	[MODULES_VERSION] = "modules.version",
	[IP_V4] = "ip_address_v4",
	[IP_V6] = "ip_address_v6",
	[HTTP_REFERER] = "http_referer",
	[STACK_LEVEL] = "exception_frames.stack_level",
	[MAIN_THREAD] = "exception_main_thread",
};

/* The tags that have columns of their own. */
static const char *const promoted[] = {
	[ENVIRONMENT] = "environment", [LEVEL] = "level",      [TRANSACTION_NAME] = "transaction",
	[RELEASE] = "sentry:release",  [DIST] = "sentry:dist", [USER] = "sentry:user",
};

/* The first of a list's two elements, or NULL if it is null or no pair. */
static struct value *pair_key(struct ingest *in, struct value *pair, const char *field)
{
	struct value *key = pair->type == VALUE_ARRAY ? read_first(&in->reader, pair) : NULL;

	if (key && pair->count == 2)
		return key;
	if (pair->type != VALUE_NULL)
		reject_value(in, pair, field, "a pair");
	return NULL;
}

static struct pairs sorted_tags(struct ingest *in, struct value *list)
{
	struct pairs tags = pairs_new(in, list->type == VALUE_ARRAY ? list->count : 0);

	EACH (pair, in, list) {
		struct value *key = pair_key(in, pair, "[2].data.tags[]"),
			     *v = key ? key->next : NULL;

		if (!key || key->type == VALUE_NULL || v->type == VALUE_NULL)
			continue;
		if (v->type != VALUE_STRING)
			*v = (struct value){ value_text(in, v), .type = VALUE_STRING };
		pairs_add(&tags, value_text(in, key), v);
	}
	pairs_sort_all(in, tags);
	return tags;
}

static void put_tags(struct ingest *in, struct value *m)
{
	struct pairs tags = sorted_tags(in, &m[TAGS]);
	struct value *v;
	struct uuid id;

	for (size_t i = 0; i < tags.count; i++) {
		put_string(in, in->out[TAGS_KEY].items, tags.items[i].key);
		put_string(in, in->out[TAGS_VALUE].items, tags.items[i].value->text);
	}
#pragma GCC unroll 8
	for (size_t i = 0; i < ARRAY_SIZE(promoted); i++)
		if ((v = pairs_get(tags, promoted[i])))
			put_value(in, &in->out[i], v);
	if (m[CONTEXT_REPLAY_ID].type == VALUE_STRING)
		put_value(in, &in->out[REPLAY_ID], &m[CONTEXT_REPLAY_ID]);
	else if ((v = pairs_get(tags, "replayId")) && parse_uuid(v->text, &id))
		vector_put_uuid(&in->out[REPLAY_ID], id);
}

static void put_referer(struct ingest *in, struct value *headers)
{
	struct value *referer = NULL;

	EACH (pair, in, headers) {
		struct value *name = pair_key(in, pair, "[2].data.request.headers[]");

		if (name && expect(in, name, IS_STRING, "[2].data.request.headers[][0]") &&
		    !referer && (value_says(name, "Referer") || value_says(name, "Referrer")))
			referer = name->next;
	}
	if (referer)
		put_text(in, &in->out[HTTP_REFERER], referer);
}

static void put_modules(struct ingest *in, struct value *object)
{
	struct pairs modules = pairs_sorted(in, object);

	for (size_t i = 0; i < modules.count; i++) {
		put_string(in, in->out[MODULES_NAME].items, modules.items[i].key);
		put_value(in, in->out[MODULES_VERSION].items, modules.items[i].value);
	}
}

static void put_scalar(struct ingest *in, struct str context, struct str key, struct value *v)
{
	if (value_is(v, IS_STRING | IS_NUMBER | IS_BOOL))
		put_context(in, &in->out[CONTEXTS_KEY], context, key, v);
}

static void put_trace(struct ingest *in, struct value *m)
{
	static const char *const keys[] = {
		"client_sample_rate", "op", "span_id", "status", "trace_id", "parent_span_id"
	};
	struct uuid id;
	char hex[32];

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		struct value v = m[TRACE_SAMPLE_RATE + i];

		if (TRACE_SAMPLE_RATE + i == TRACE_ID && v.type && parse_uuid(v.text, &id))
			v.text = uuid_hex(id, hex);
		put_scalar(in, STR("trace"), str_from(keys[i]), &v);
	}
}

/* Contexts are stored by name and key, the user's place among them, and the trace last. */
static void put_contexts(struct ingest *in, struct value *m)
{
	struct pairs contexts = pairs_of(in, &m[CONTEXTS], 1);

	if (value_is_truthy(&m[GEO]))
		pairs_add(&contexts, STR("geo"), &m[GEO]);
	for (size_t i = 0; i < contexts.count; i++)
		if (!str_is(contexts.items[i].key, "flags") &&
		    !str_is(contexts.items[i].key, "replay"))
			expect(in, contexts.items[i].value, IS_OBJECT | IS_NULL,
			       "[2].data.contexts.*");
	contexts = pairs_sort(in, contexts);
	for (size_t i = 0; i < contexts.count; i++) {
		struct str name = contexts.items[i].key;
		struct pairs members;

		if (str_is(name, "trace") || str_is(name, "flags") || str_is(name, "replay"))
			continue;
		members = pairs_sorted(in, contexts.items[i].value);
		for (size_t k = 0; k < members.count; k++)
			if (!str_is(members.items[k].key, "type"))
				put_scalar(in, name, members.items[k].key, members.items[k].value);
	}
	put_trace(in, m);
}

static void put_flags(struct ingest *in, struct value *list)
{
	EACH (flag, in, list) {
		if (!put_fields(in, FLAG, 0, flag) || value_is(&flag[FLAG_NAME], IS_NOTHING) ||
		    value_is(&flag[FLAG_RESULT], IS_NOTHING))
			continue;
		put_text(in, in->out[FLAGS_KEY].items, &flag[FLAG_NAME]);
		put_text(in, in->out[FLAGS_VALUE].items, &flag[FLAG_RESULT]);
	}
}

static void put_exceptions(struct ingest *in, struct value *list)
{
	uint64_t level = 0;

	EACH (exception, in, list) {
		if (exception->type == VALUE_NULL || !put_fields(in, EXCEPTION, 0, exception))
			continue;
		EACH (frame, in, &exception[FRAMES])
			if (frame->type != VALUE_NULL && put_fields(in, FRAME, 0, frame))
				vector_put_uint(in->out[STACK_LEVEL].items, level);
		level++;
	}
}

/* Whether any exception came from a main thread; unknown unless both sides name threads. */
static void put_main_thread(struct ingest *in, struct value *m)
{
	struct map mains[2] = { 0 }; /* the thread 1 is not the thread "1" */
	bool threads_named = false, exceptions_named = false, is_main = false;

	EACH (thread, in, &m[THREADS]) {
		struct value *id = &thread[THREAD_ID];

		if (!put_fields(in, THREAD, 0, thread) || value_is(id, IS_NOTHING) ||
		    value_is(&thread[THREAD_IS_MAIN], IS_NOTHING))
			continue;
		threads_named = true;
		if (thread[THREAD_IS_MAIN].digits)
			map_put(&mains[id->type == VALUE_STRING], &in->reader.arena, id->text, id);
	}
	EACH (exception, in, &m[EXCEPTIONS]) {
		struct value *id = &exception[EXCEPTION_THREAD];

		if (value_is(id, IS_NOTHING))
			continue;
		exceptions_named = true;
		is_main |= map_get(&mains[id->type == VALUE_STRING], id->text) != NULL;
	}
	if (threads_named && exceptions_named)
		vector_put_uint(&in->out[MAIN_THREAD], is_main);
}

static void put_event(struct ingest *in, struct value *m)
{
	in->result->misdirected = value_says(&m[TYPE], "transaction");
	if (in->result->misdirected)
		reject(in, &m[TYPE], "a transaction is not an error");
	if (!put_fields(in, MESSAGE, INSERT, m))
		return;
	put_tags(in, m);
	put_referer(in, &m[HEADERS]);
	put_modules(in, &m[MODULES]);
	put_address(&in->out[IP_V4], &in->out[IP_V6], &m[ADDRESS]);
	put_contexts(in, m);
	put_flags(in, &m[FLAGS]);
	put_exceptions(in, &m[EXCEPTIONS]);
	put_main_thread(in, m);
	note_received(in, &m[RECEIVED]);
	end_row(in);
}

static enum ingest_kind run(struct ingest *in, struct value *m)
{
	bool inserts = value_says(&m[ACTION], "insert");

	if (!put_fields(in, MESSAGE, 0, m))
		return INGEST_INVALID;
	if (m[FORMAT].digits != 2)
		reject_value(in, &m[FORMAT], "[0]", "the version 2");
	if (m[SURPLUS].type || inserts != (m[STATE].type != VALUE_ABSENT))
		reject(in, NULL,
		       inserts ? "an insert must have four elements"
			       : "a replacement must have three elements");
	if (inserts) {
		put_event(in, m);
		return INGEST_ROWS;
	}
	if (put_fields(in, MESSAGE, REPLACEMENT, m))
		snprintf(in->result->key, sizeof(in->result->key), "%" PRIu64,
			 m[PROJECT_ID].digits);
	return INGEST_REPLACEMENT;
}

const struct processor errors_processor = {
	"ErrorsProcessor", &rust_checked_dialect, WITH_SHAPES(error_shapes), WITH_COLUMNS(columns),
	.run = run,
};
