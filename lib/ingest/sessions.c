/* Updates of release-health sessions, and counts of sessions that a client has summed. */
#include "ingest/event.h"
#include "ingest/put.h"

enum { OK, EXITED, CRASHED, ABNORMAL, ERRORED };

static const char *const statuses[] = {
	[OK] = "ok",	       [EXITED] = "exited", [CRASHED] = "crashed", [ABNORMAL] = "abnormal",
	[ERRORED] = "errored",
};

enum { DAYS_COLUMN, STATUS_COLUMN };

static const char *const columns[] = {
	[DAYS_COLUMN] = "retention_days", [STATUS_COLUMN] = "status"
};

/* Milliseconds.  The largest number stands for none, and for a duration that makes no sense. */
static bool put_duration(struct ingest *in, struct vector *to, struct value *v)
{
	double ms = value_double(v) * 1000;

	(void)in;
	return vector_put_uint(to, value_is(v, IS_NUMBER) && ms > -1 && ms < UINT32_MAX
					   ? (uint64_t)ms
					   : UINT32_MAX);
}

enum { SESSION_RELEASE = 1, STATUS, RECEIVED, DAYS, ERRORS, QUANTITY, DISTINCT_ID };

static const struct field fields[] = {
	{ "", IS_OBJECT },
	[SESSION_RELEASE] = { "release", IS_PRESENT, "release" },
	[STATUS] = { "status", IS_STRING },
	[RECEIVED] = { "received", IS_NUMBER, "received", put_event_time },
	[DAYS] = { "retention_days" },
	[ERRORS] = { "errors", IS_ANYTHING, "errors" },
	[QUANTITY] = { "quantity", IS_ANYTHING, "quantity" },
	[DISTINCT_ID] = { "distinct_id", MAYBE_STRING, "distinct_id" },
	{ "session_id", IS_STRING, "session_id" },
	{ "seq", IS_PRESENT, "seq" },
	{ "org_id", IS_PRESENT, "org_id" },
	{ "project_id", IS_PRESENT, "project_id" },
	{ "started", IS_NUMBER, "started", put_event_time },
	{ "duration", MAYBE_NUMBER, "duration", put_duration, .always = true },
	{ "environment", IS_ANYTHING, "environment" },
};

static const struct shape shapes[] = { SHAPE(fields) };

static void make_at_least_one(struct value *v)
{
	if (!value_is_truthy(v))
		*v = (struct value){ STR("1"), .digits = 1, .type = VALUE_UINT };
}

static enum ingest_kind run(struct ingest *in, struct value *m)
{
	size_t status = 0;

	if (m[SESSION_RELEASE].type == VALUE_NULL) /* as some old relays send */
		return INGEST_SKIP;
	while (status < ARRAY_SIZE(statuses) && !value_says(&m[STATUS], statuses[status]))
		status++;
	if (status == CRASHED || status == ABNORMAL)
		make_at_least_one(&m[ERRORS]);
	make_at_least_one(&m[QUANTITY]);
	if (!m[DISTINCT_ID].text.len)
		m[DISTINCT_ID].type = VALUE_ABSENT;
	put_fields(in, 0, 0, m);
	if (status == ARRAY_SIZE(statuses))
		reject_value(in, &m[STATUS], "status", "ok, exited, crashed, abnormal or errored");
	vector_put_uint(&in->out[STATUS_COLUMN], status);
	if (!put_event_retention(in, &in->out[DAYS_COLUMN], &m[DAYS], &m[RECEIVED]))
		return INGEST_EXPIRED;
	end_row(in);
	return INGEST_ROWS;
}

const struct processor sessions_processor = {
	"SessionsProcessor",   &python_dialect, WITH_SHAPES(shapes),
	WITH_COLUMNS(columns), .run = run,
};
