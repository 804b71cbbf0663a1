/* What the web UI asks in order to run a query: POST /ui/range and POST /ui/query. */
#include "api/query.h"
#include "api/reply.h"
#include "api/routes.h"
#include "base/json_read.h"
#include "base/json_write.h"
#include "base/number.h"
#include "base/time.h"
#include "lang/people.h"

static int read_range(struct exchange *x, int64_t *since, int64_t *until, struct error *err)
{
	struct str key, start = { 0 }, end = { 0 };
	int64_t now = time_now();
	struct json j;

	json_init(&j, buf_str(&x->body), &x->arena);
	for (json_object(&j); json_key(&j, &key);)
		if (str_is(key, "since"))
			start = json_string(&j);
		else if (str_is(key, "until"))
			end = json_string(&j);
		else
			json_fail(&j, "unknown field");
	if (json_finish(&j, err) < 0)
		return -1;
	if (!people_time(start, now, since))
		return error_set(err, ST_REJECTED, "the start must be %s, not \"%.*s\"",
				 PEOPLE_TIME_FORMS, STR_ARG(start));
	if (!people_until(end, now, until))
		return error_set(err, ST_REJECTED, "the end must be %s, not \"%.*s\"",
				 PEOPLE_TIME_FORMS, STR_ARG(end));
	return *since < *until ? 0
			       : error_set(err, ST_REJECTED, "the start must be before the end");
}

/* From the words of --since and --until to Unix times, so that a page's queries share one range. */
void serve_web_range(struct exchange *x)
{
	struct error err = ERROR_INIT;
	int64_t since = 0, until = 0;

	if (read_range(x, &since, &until, &err) < 0) {
		reply_error(x, &err);
		return;
	}
	json_put_open(&x->tail, '{');
	json_put_key(&x->tail, "since");
	json_put_i64(&x->tail, since);
	json_put_key(&x->tail, "until");
	json_put_i64(&x->tail, until);
	reply_end(x);
}

/* They come as strings, since JavaScript's numbers do not hold 64 bits. */
static struct ids read_ids(struct json *j)
{
	struct ids ids = { 0 };

	for (json_array(j); json_item(j);) {
		uint64_t *id = ARENA_PUSH(j->arena, ids.items, ids.len);

		if (!id || !parse_u64(json_string(j), id))
			json_fail(j,
				  id ? "a project or an organization is a number" : json_no_memory);
	}
	return ids;
}

static int64_t read_count(struct json *j)
{
	uint64_t count = json_u64(j);

	if (count > UINT32_MAX)
		json_fail(j, "a time or a count must be from 0 to 4294967295");
	return (int64_t)count;
}

static void read_output(struct json *j, struct question *q)
{
	struct str output = json_string(j);

	q->explain = str_is(output, "explain");
	q->format = str_is(output, "csv") ? FORMAT_CSV : FORMAT_JSON;
	if (!q->explain && !str_is(output, format_names[q->format]))
		json_fail(j, "the output is json, csv or explain");
}

static void read_member(struct json *j, struct str key, struct question *q)
{
	struct scope *scope = &q->request.scope;

	scope->has_time |= str_is(key, "since");
	if (str_is(key, "query"))
		q->request.source.text = json_string(j);
	else if (str_is(key, "mql"))
		q->request.language = json_bool(j) ? LANGUAGE_MQL : LANGUAGE_SNQL;
	else if (str_is(key, "since"))
		scope->since = read_count(j);
	else if (str_is(key, "until"))
		scope->until = read_count(j);
	else if (str_is(key, "interval"))
		scope->interval = read_count(j);
	else if (str_is(key, "projects"))
		scope->projects = read_ids(j);
	else if (str_is(key, "orgs"))
		scope->orgs = read_ids(j);
	else if (str_is(key, "limit"))
		q->max_rows = read_count(j);
	else if (str_is(key, "output"))
		read_output(j, q);
	else
		json_fail(j, "unknown field");
}

void serve_web_query(struct exchange *x)
{
	struct question q = { { .source = { "query", STR("") }, .referrer = STR("web") },
			      FORMAT_JSON };
	struct error err = ERROR_INIT;
	struct str key;
	struct json j;

	json_init(&j, buf_str(&x->body), &x->arena);
	for (json_object(&j); json_key(&j, &key);)
		read_member(&j, key, &q);
	if (json_finish(&j, &err) < 0)
		reply_error(x, &err);
	else
		answer_question(x, &q);
}
