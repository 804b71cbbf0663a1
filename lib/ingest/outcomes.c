/* Outcomes: what became of the events that were sent to Sentry, for quotas and billing. */
#include "ingest/put.h"

enum { CLIENT_DISCARD = 5 };

enum { OUTCOME = 1, REASON };

/* The older, narrow column gets 0 for a quantity that only the wide one can hold. */
static bool put_narrow_quantity(struct ingest *in, struct vector *to, struct value *v)
{
	(void)in;
	return vector_put_uint(to, v->digits <= UINT32_MAX ? v->digits : 0);
}

static const struct field fields[] = {
	{ "", IS_OBJECT },
	[OUTCOME] = { "outcome", IS_UINT, "outcome" },
	[REASON] = { "reason", MAYBE_STRING, "reason" },
	{ "timestamp", IS_STRING | IS_ABSENT, "timestamp" },
	{ "org_id", IS_UINT | IS_ABSENT, "org_id" },
	{ "project_id", MAYBE_UINT, "project_id" },
	{ "key_id", MAYBE_UINT, "key_id" },
	{ "event_id", MAYBE_STRING, "event_id" },
	{ "category", MAYBE_UINT, "category", .fallback = "1" }, /* errors */
	{ "quantity", MAYBE_UINT, "quantity64", .fallback = "1" },
	{ "quantity", MAYBE_UINT, "quantity", put_narrow_quantity, "1" },
};

static const struct shape shapes[] = { SHAPE(fields) };

/* A client can send any reason, so only those of Sentry's SDKs are kept. */
static bool is_known_discard(struct str reason)
{
	static const char *const known[] = {
		"backpressure",	     "before_send",   "buffer_overflow",   "cache_overflow",
		"event_processor",   "ignored",	      "insufficient_data", "internal_sdk_error",
		"invalid",	     "network_error", "no_parent_span",	   "queue_overflow",
		"ratelimit_backoff", "sample_rate",   "send_error",
	};

#pragma GCC unroll 16
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (str_is(reason, known[i]))
			return true;
	return false;
}

static enum ingest_kind run(struct ingest *in, struct value *m)
{
	if (m[OUTCOME].digits == CLIENT_DISCARD && m[REASON].type == VALUE_STRING &&
	    !is_known_discard(m[REASON].text))
		m[REASON].type = VALUE_NULL;
	put_fields(in, 0, 0, m);
	end_row(in);
	return INGEST_ROWS;
}

const struct processor outcomes_processor = {
	"OutcomesProcessor",
	&rust_dialect,
	WITH_SHAPES(shapes),
	.run = run,
};
