/*
 * What our tools write for each other, or keep in Kafka and the state store.  Every reader gets
 * every input.  What is read must be written, and read again, without a change.
 */
#include "consume/intent.h"
#include "lang/snql.h"
#include "query/record.h"
#include "query_laws.h"
#include "replace/replacement.h"
#include "stream/envelope.h"
#include "stream/marks.h"
#include "subscribe/commit_log.h"
#include "subscribe/progress.h"
#include "subscribe/subscription.h"

void fuzz_setup(void)
{
	open_planner();
}

static void try_query(struct str text)
{
	struct buf *out = scratch();
	struct request req;

	if (record_read_request(&arena, text, &req, &err) < 0) {
		require_refusal(text);
	} else if (req.query) {
		record_write_request(out, &req); /* which drops what has no meaning */
		REQUIRE(record_read_request(&arena, keep(out), &req, &err) == 0);
		snql_print(out, req.query, 0);
		try_request(&req);
	}
}

static void try_plan_record(struct str text)
{
	const struct plan *plan = plan_read(planner, &arena, text, &err);

	if (plan)
		try_plan(plan);
	else
		REQUIRE(err.status == ST_REJECTED);
}

/* Each of these reads text, and appends what it read.  False if the text is refused. */
typedef bool copier(struct str text, struct buf *out);

static bool copy_envelope(struct str text, struct buf *out)
{
	struct message message = { .topic = "t" };
	struct str storage = { 0 };

	if (envelope_read(text, &arena, &message, &storage, &err) < 0)
		return false;
	buf_addc(out, '{');
	envelope_put_fields(out, &message);
	buf_addc(out, '}');
	return true;
}

static bool copy_subscription(struct str text, struct buf *out)
{
	struct subscription sub = { 0 };

	if (subscription_read(&arena, text, &sub, &err) < 0 || sub.rpc)
		return false;
	subscription_write(out, &sub);
	return true;
}

static bool copy_progress(struct str text, struct buf *out)
{
	struct progress progress;

	if (progress_read(&arena, arena_cstr(&arena, text), &progress, &err) < 0)
		return false;
	progress_write(out, &progress);
	return true;
}

static bool copy_schedule(struct str text, struct buf *out)
{
	struct schedule schedule;

	if (schedule_read(&arena, arena_cstr(&arena, text), &schedule, &err) < 0)
		return false;
	schedule_write(out, &schedule);
	return true;
}

static bool copy_intent(struct str text, struct buf *out)
{
	char line[INTENT_SIZE];
	struct intent intent;

	if (intent_parse(arena_cstr(&arena, text), &intent, &err) <= 0)
		return false;
	intent_format(&intent, line);
	buf_adds(out, line);
	return true;
}

static void try_copy(copier *copy, struct str text)
{
	struct buf *out = scratch();

	if (!copy(text, out))
		return;
	text = keep(out);
	REQUIRE(copy(text, out));
	REQUIRE(str_eq(text, keep(out)));
}

static void try_replacement(struct str text)
{
	struct replacement r;

	if (replacement_parse(text, &arena, &r, &err) < 0)
		require_refusal(text);
	else
		require_one_statement(str_from(r.filter));
}

/* The key, a header and the payload are parted by tabs. */
static void try_commit(struct str text)
{
	struct message_header header = { STR("orig_message_ts") };
	struct message message = { .headers = &header, .nheaders = 1 };
	struct commit_record record;

	if (str_split(&text, '\t', &message.key) && str_split(&text, '\t', &header.value) &&
	    str_split(&text, '\t', &message.payload))
		commit_record_read(&message, &arena, &record, &err);
}

static void try_mark(struct str text)
{
	const char *name = "1", *value = arena_cstr(&arena, text);
	struct marks marks = { 0 };

	marks_load(&marks, &(struct bookmarks){ &name, &value, 1 }, &err);
	arena_release(&marks.arena);
}

void fuzz_one(struct str input)
{
	static copier *const copiers[] = { copy_envelope, copy_subscription, copy_progress,
					   copy_schedule, copy_intent };

	try_query(input);
	try_plan_record(input);
	for (size_t i = 0; i < ARRAY_SIZE(copiers); i++)
		try_copy(copiers[i], input);
	try_replacement(input);
	try_commit(input);
	try_mark(input);
}
