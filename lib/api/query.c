/* Answering queries: those of Sentry's routes, and people's. */
#include "api/query.h"

#include "api/query_log.h"
#include "api/reply.h"
#include "api/routes.h"
#include "base/json_write.h"
#include "base/time.h"
#include "lang/lang.h"
#include "lang/people.h"
#include "render/response.h"
#include "run/command.h"

enum { LARGE_QUERY = 8 << 10 }; /* bytes of body */

struct job {
	struct exchange *x;
	struct question question;
	struct buf passes; /* what each changed, if the question is to be explained */
	struct run_options options;
	struct statement statement;
	struct ticket ticket;
	struct query_report report;
	struct ids projects, orgs;
	bool is_private; /* it may tell of more than --no-auth opens */
};

static int read_request(struct job *job, enum language language, const char *dataset,
			struct error *err)
{
	struct exchange *x = job->x;
	struct request *req = &job->question.request;

	if (request_read(&x->arena, buf_str(&x->body), language, req, err) < 0)
		return -1;
	if (dataset || !req->dataset.len)
		req->dataset = str_from(dataset ? dataset : "events");
	if (!req->referrer.len)
		req->referrer = str_from(exchange_header(x, "Referer"));
	return 0;
}

static enum standing standing_of_sources(struct exchange *x, struct query *q)
{
	enum standing worst = NAME_BUILTIN;

	for (uint32_t i = 0; i <= q->njoins; i++) {
		const struct from *from = query_source(q, i);
		enum standing standing;

		if (from->kind == FROM_QUERY)
			standing = standing_of_sources(x, from->query);
		else if (from->kind == FROM_STORAGE)
			standing = trust_standing(x, CATALOG_STORAGE, from->name);
		else
			standing = trust_standing(x, CATALOG_ENTITY, from->name);
		worst = standing > worst ? standing : worst;
	}
	return worst;
}

/* Whether the query keeps to what --no-auth opens, even if it could not be planned. */
static enum standing standing_of(struct exchange *x, const struct request *req,
				 const struct plan *plan)
{
	enum standing dataset = trust_standing(x, CATALOG_DATASET, req->dataset);
	enum standing sources = plan	     ? (plan->builtin ? NAME_BUILTIN : NAME_PRIVATE)
				: req->query ? standing_of_sources(x, req->query)
					     : NAME_BUILTIN;

	return dataset > sources ? dataset : sources;
}

static int blame_place(const struct source *source, struct error *err)
{
	struct line_column place;

	if (!err->at.start && !err->at.len)
		return -1;
	place = source_place(source, err->at.start);
	return error_prefix(err, "line %zu, column %zu", place.line, place.column);
}

static struct ids copy_ids(struct arena *arena, struct ids ids)
{
	struct str bytes = { (const char *)ids.items, ids.len * sizeof(*ids.items) };
	uint64_t *items = (uint64_t *)arena_cstr(arena, bytes);

	return (struct ids){ items, items ? ids.len : 0 };
}

static int parse(struct arena *arena, struct request *req, int64_t max_rows, struct error *err)
{
	struct map mappings = { 0 };
	struct source *file;

	if (req->language != LANGUAGE_MQL || req->mql_context.len) {
		if (lang_parse(arena, req, err) < 0)
			return -1;
	} else if (people_mappings(arena, NULL, &mappings, &file, err) < 0) {
		err->at = (struct span){ 0 };
		return file ? error_prefix(err, "%s", file->name) : -1;
	} else if (people_parse_mql(arena, req, &mappings, err) < 0) {
		if (err->status == ST_USAGE) /* the scope falls short, and that is the client's */
			err->status = ST_REJECTED;
		return -1;
	}
	if (max_rows && (req->query->limit == QUERY_UNSET || req->query->limit > max_rows))
		req->query->limit = max_rows;
	return 0;
}

/* Only people can ask for these.  A page runs whatever its URL holds, so none may change data. */
static int prepare_command(struct job *job, const struct request *req, struct error *err)
{
	struct api *api = job->x->api;

	if (req->command != COMMAND_SHOW_TABLES && req->command != COMMAND_DESCRIBE) {
		error_set(err, ST_REJECTED, "the web UI drops no tables");
		return error_hint(err, "Run this statement with snuba-query.");
	}
	if (run_command(&api->runner, api->planner, req, &job->options, &job->x->arena,
			&job->statement, err) < 0)
		return blame_place(&req->source, err);
	return 0;
}

/* Fill in the statement and the ticket.  A failure has set either err or the reply. */
static int plan_statement(struct job *job, struct arena *scratch, struct error *err)
{
	struct exchange *x = job->x;
	struct request req = job->question.request;
	struct plan_options how = { .explain = job->question.explain ? &job->passes : NULL };
	const struct plan *plan = NULL;
	enum standing standing;

	if (parse(scratch, &req, job->question.max_rows, err) == 0) {
		if (req.command != COMMAND_QUERY)
			return prepare_command(job, &req, err);
		plan = plan_request(x->api->planner, scratch, &req, &how, err);
	}
	standing = standing_of(x, &req, plan);
	job->is_private = x->has_token && !(plan && standing == NAME_BUILTIN);
	if (!x->has_token && standing == NAME_PRIVATE) {
		trust_want_token(x);
		return -1;
	}
	if (!x->has_token && standing == NAME_UNKNOWN)
		err->hint[0] = '\0'; /* it could suggest a private name */
	if (!plan)
		return blame_place(&req.source, err);
	job->projects = copy_ids(&x->arena, plan->projects);
	job->orgs = copy_ids(&x->arena, plan->orgs);
	job->ticket.referrer = req.referrer;
	job->ticket.project = plan->projects.len ? plan->projects.items[0] : 0;
	if (run_prepare(&x->api->runner, plan, &job->options, &x->arena, scratch, &job->statement,
			err) < 0)
		return blame_place(&req.source, err);
	return 0;
}

/*
 * A query's tree is some twenty times its text, and is kept while ClickHouse is asked what has been
 * replaced.  So only a few are prepared at once, and fewer of the large.
 */
static int prepare(struct job *job, struct error *err)
{
	sem_t *turns = &job->x->api->preparing[job->x->body.len > LARGE_QUERY];
	struct arena scratch = ARENA_INIT;
	int result;

	while (sem_wait(turns) < 0)
		continue;
	result = plan_statement(job, &scratch, err);
	arena_release(&scratch);
	sem_post(turns);
	return result;
}

static int run_into(struct job *job, const struct run_options *options, struct spool *text,
		    struct result_stats *stats, struct error *err)
{
	struct render_options how = { job->question.format, .write = spool_write, .arg = text };
	struct arena *arena = &job->x->arena;
	struct result_sink *sink = render_open(arena, &how, err);
	int result = sink ? run_statement(&job->statement, options, arena, sink, stats, err) : -1;

	if (result == 0)
		result = render_finish(sink, err);
	render_release(sink);
	return result;
}

/* The whole result is kept before any is sent, since only its end settles the status. */
static int make_answer(void *arg, const struct run_options *options, struct answer *answer,
		       struct error *err)
{
	struct job *job = arg;
	struct gate *gate = &job->x->api->gate;
	struct spool *text;

	if (gate_enter(gate, &job->ticket, options, err) < 0)
		return -1;
	text = spool_new(err);
	if (text && run_into(job, options, text, &answer->stats, err) == 0)
		answer->text = spool_ref(text);
	spool_unref(text);
	gate_leave(gate, &job->ticket);
	return answer->text ? 0 : -1;
}

/* The same SQL can go to another slice, and give its columns other names. */
static void add_cache_key(struct buf *key, const struct statement *statement)
{
	buf_add_u64(key, (uintptr_t)statement->client);
	for (size_t i = 0; i < statement->noutputs; i++)
		json_put_str(key, statement->outputs[i].name);
	buf_addc(key, '\n');
	buf_add_str(key, statement->sql);
}

static int answer(struct job *job, struct error *err)
{
	struct buf key = BUF_INIT;
	int result;

	if (job->statement.consistent)
		return make_answer(job, &job->options, &job->report.answer, err);
	buf_adds(&key, format_names[job->question.format]);
	add_cache_key(&key, &job->statement);
	result = buf_check(&key, err);
	if (result == 0)
		result = cache_answer(job->x->api->cache, buf_str(&key), &job->options, make_answer,
				      job, &job->report.answer, err);
	buf_release(&key);
	return result;
}

/* Sentry knows these names from upstream's allocation policies. */
static void add_rejection(struct buf *out, const struct job *job, const struct error *err)
{
	static const char *const policies[LIMITS] = {
		[LIMIT_OVERALL] = "ConcurrentRateLimitAllocationPolicy",
		[LIMIT_REFERRER] = "ReferrerGuardRailPolicy",
		[LIMIT_PROJECT] = "ConcurrentRateLimitAllocationPolicy",
	};
	int64_t limit = job->x->api->gate.limits.running[err->code];

	json_put_open(out, '{');
	json_put_key(out, "policy");
	json_put_cstr(out, policies[err->code]);
	json_put_key(out, "quota_used");
	json_put_i64(out, limit + 1);
	json_put_key(out, "rejection_threshold");
	json_put_i64(out, limit);
	json_put_key(out, "quota_unit");
	json_put_cstr(out, "concurrent_queries");
	json_put_key(out, "suggestion");
	json_put_cstr(out, "Send fewer queries at once.");
	json_put_key(out, "storage_key");
	json_put_cstr(out, job->statement.storage);
	buf_addc(out, '}');
}

static void reply_failure(struct job *job, const struct error *err)
{
	struct exchange *x = job->x;
	struct buf rejection = BUF_INIT;

	reply_begin_error(x, err);
	if (x->status == MHD_HTTP_TOO_MANY_REQUESTS)
		add_rejection(&rejection, job, err);
	if (job->statement.sql.len || err->code) {
		response_add_timing(&x->tail, &job->report);
		response_add_allowance(&x->tail, buf_str(&rejection));
		response_add_debug(&x->tail, &job->report);
	}
	buf_adds(&x->tail, "}\n");
	x->tail.failed |= rejection.failed;
	buf_release(&rejection);
}

static void add_explanation(struct buf *out, const struct job *job)
{
	json_put_open(out, '{');
	json_put_key(out, "passes");
	json_put_str(out, buf_str(&job->passes));
	json_put_key(out, "sql");
	json_put_str(out, job->statement.sql);
	buf_adds(out, "}\n");
	out->failed |= job->passes.failed;
}

static void reply_success(struct job *job)
{
	struct exchange *x = job->x;

	x->status = MHD_HTTP_OK;
	x->head = job->report.answer.text;
	if (job->question.explain)
		add_explanation(&x->tail, job);
	else if (job->question.format == FORMAT_CSV)
		x->content_type = "text/csv; charset=utf-8";
	else if (job->question.request.dry_run)
		response_add_dry_run(&x->tail, &job->report);
	else
		response_add_report(&x->tail, &job->report);
}

/* The log is a built-in dataset, which --no-auth opens, so it gets no private text. */
static void log_query(struct job *job, const struct error *failure)
{
	struct logged_query entry = { buf_str(&job->x->body), &job->report, failure, job->projects,
				      job->orgs };

	if (job->is_private) {
		entry.body = job->question.request.dataset = job->statement.sql = STR("");
		entry.projects = entry.orgs = (struct ids){ 0 };
	}
	query_log_add(job->x->api->query_log, &entry);
}

static void start(struct job *job, struct exchange *x)
{
	*job = (struct job){
		.x = x,
		.question.format = FORMAT_JSON,
		.is_private = x->has_token,
		.options = { .timeout_ms = x->api->timeout_ms, exchange_is_abandoned, x },
		.report = { &job->question.request, &job->statement, .started_ms = time_now_ms() },
	};
}

/* Run a job that could be prepared, or else fail with err.  Then reply, and log it. */
static void finish(struct job *job, bool ok, struct error *err)
{
	bool runs = !job->question.request.dry_run && !job->question.explain;

	if (job->x->status)
		return;
	job->report.prepared_ms = time_now_ms();
	ok = ok && (!runs || answer(job, err) == 0);
	job->report.finished_ms = time_now_ms();
	if (ok)
		reply_success(job);
	else
		reply_failure(job, err);
	if (job->x->api->query_log && !job->question.explain)
		log_query(job, ok ? NULL : err);
}

void answer_question(struct exchange *x, const struct question *question)
{
	struct error err = ERROR_INIT;
	struct job job;

	start(&job, x);
	job.question = *question;
	finish(&job, prepare(&job, &err) == 0, &err);
	buf_release(&job.passes);
}

static void serve(struct exchange *x, enum language language, const char *dataset)
{
	struct error err = ERROR_INIT;
	struct job job;

	start(&job, x);
	finish(&job, read_request(&job, language, dataset, &err) == 0 && prepare(&job, &err) == 0,
	       &err);
}

void serve_query(struct exchange *x)
{
	serve(x, LANGUAGE_SNQL, NULL);
}

void serve_snql(struct exchange *x)
{
	serve(x, LANGUAGE_SNQL, x->parameters[0]);
}

void serve_mql(struct exchange *x)
{
	serve(x, LANGUAGE_MQL, x->parameters[0]);
}
