#include "subscribe/evaluation.h"

#include "base/json_read.h"
#include "base/json_write.h"
#include "clickhouse/codes.h"
#include "lang/lang.h"
#include "lang/snql.h"
#include "query/walk.h"
#include "render/render.h"

/* ClickHouse tests the condition, in a last column that is then taken out of the result. */
#define WHEN_COLUMN "__when"

enum { PING_MS = 5000 };

/* Not every column of the result has an alias by which the condition could name it. */
static struct expr *resolve_name(void *query, struct expr *e)
{
	const struct query *q = query;

	for (uint32_t i = 0; e->kind == EXPR_COLUMN && i < q->nselect; i++)
		if (str_eq(q->select[i].name, e->name))
			return q->select[i].expr->alias.len ? e : q->select[i].expr;
	return e;
}

static int add_condition(struct arena *arena, struct query *q, struct str when, struct error *err)
{
	struct expr *e = snql_parse_expr(arena, when, err);

	if (!e)
		return -1;
	e = expr_call3(arena, "if", expr_rewrite(arena, e, resolve_name, q), expr_int(arena, 1),
		       expr_int(arena, 0));
	if (!e || query_add_select(arena, q, STR(WHEN_COLUMN),
				   expr_with_alias(arena, e, STR(WHEN_COLUMN))) < 0)
		return error_oom(err);
	return 0;
}

static int plan_window(struct evaluation *e, const struct services *services,
		       const struct subject *subject)
{
	struct subscription *sub = &e->sub;
	struct request *req = ARENA_NEW(&e->arena, struct request);

	if (e->arena.failed)
		return error_oom(&e->err);
	*req = (struct request){
		.strict = subject->sentrys,
		.source = { "query", sub->query },
		.scope = { .has_time = subject->time_column,
			   .since = e->end > sub->window ? e->end - sub->window : 0,
			   .until = e->end,
			   .projects = { &sub->project, sub->has_project },
			   .orgs = { &sub->organization,
				     sub->has_organization &&
					     (subject->organization || !subject->sentrys) } },
		.referrer = STR(EVALUATION_REFERRER),
		.consistent = true,
	};
	if (lang_parse(&e->arena, req, &e->err) < 0 ||
	    (sub->when.len && add_condition(&e->arena, req->query, sub->when, &e->err) < 0))
		return -1;
	e->plan = plan_request(services->planner, &e->arena, req, NULL, &e->err);
	return e->plan ? 0 : -1;
}

int evaluation_plan(struct evaluation *e, const struct services *services,
		    const struct subject *subject, const struct subscription *sub, int64_t end)
{
	arena_reset(&e->arena);
	buf_reset(&e->result);
	buf_reset(&e->holding);
	e->sub = *sub;
	e->sub.entity = subject->entity;
	e->sub.query = arena_str(&e->arena, sub->query);
	e->sub.when = arena_str(&e->arena, sub->when);
	e->sub.tenant_ids = arena_str(&e->arena, sub->tenant_ids);
	e->end = end;
	e->plan = NULL;
	e->rows = 0;
	if (plan_window(e, services, subject) == 0)
		return 0;
	e->verdict = e->err.status == ST_REJECTED ? VERDICT_REFUSED : VERDICT_FAILED;
	return -1;
}

/* Stands between the statement and the renderer. */
struct sieve {
	struct result_sink sink;
	struct result_sink *json;
	struct evaluation *e;
	struct result_header header; /* less the condition's column */
};

static struct str without_last_item(struct arena *arena, struct str array)
{
	size_t kept = 0, end = 1;
	struct json j;

	json_init(&j, array, arena);
	for (json_array(&j); json_item(&j); end = json_offset(&j)) {
		kept = end;
		json_skip(&j);
	}
	return str_from(arena_printf(arena, "%.*s]", (int)kept, array.p));
}

static int on_header(struct result_sink *sink, const struct result_header *header,
		     struct error *err)
{
	struct sieve *s = (struct sieve *)sink;

	s->header = *header;
	if (s->e->sub.when.len) {
		s->header.count--;
		s->header.meta = without_last_item(&s->e->arena, header->meta);
	}
	return s->json->header(s->json, &s->header, err);
}

static void add_group(struct buf *out, const struct result_header *header, const struct str *cells)
{
	buf_addc(out, '{');
	for (size_t i = 0; i < header->count; i++) {
		if (header->columns[i].grouped) {
			json_put_key_str(out, header->columns[i].name);
			buf_add_str(out, cells[i]);
		}
	}
	buf_adds(out, "}\n");
}

static int on_row(struct result_sink *sink, const struct str *cells, struct error *err)
{
	struct sieve *s = (struct sieve *)sink;
	struct evaluation *e = s->e;

	/* Rows that have no keys are all of one group. */
	if (e->sub.when.len && str_is(cells[s->header.count], "1") &&
	    !str_is(buf_str(&e->holding), "{}\n"))
		add_group(&e->holding, &s->header, cells);
	e->rows++;
	return s->json->row(s->json, cells, err);
}

/* Upstream's results have none. */
static int on_totals(struct result_sink *sink, const struct str *cells, struct error *err)
{
	(void)sink, (void)cells, (void)err;
	return 0;
}

static int keep_output(void *result, struct str bytes, struct error *err)
{
	struct buf *out = result;

	if (out->len + bytes.len > EVALUATION_MAX_BYTES) {
		error_set(err, ST_REJECTED, "the result is larger than the limit of %d MiB",
			  EVALUATION_MAX_BYTES >> 20);
		return error_hint(err, "Aggregate its rows, or add a LIMIT.");
	}
	buf_add_str(out, bytes);
	return 0;
}

static int collect(struct evaluation *e, const struct statement *statement,
		   const struct run_options *options)
{
	const size_t before = strlen("{\"data\":"), between = strlen(",\"meta\":");
	struct render_options how = { FORMAT_JSON, .write = keep_output, .arg = &e->result };
	struct sieve s = { { on_header, on_row, on_totals },
			   render_open(&e->arena, &how, &e->err),
			   e };
	struct result_stats stats;
	int result = -1;

	if (s.json && run_statement(statement, options, &e->arena, &s.sink, &stats, &e->err) == 0)
		result = render_finish(s.json, &e->err);
	render_release(s.json);
	buf_addc(&e->result, '}');
	if (result < 0 || buf_check(&e->result, &e->err) < 0 || buf_check(&e->holding, &e->err) < 0)
		return -1;
	e->data = (struct str){ e->result.data + before,
				e->result.len - before - between - s.header.meta.len - 1 };
	return 0;
}

static bool is_set(void *flag)
{
	return atomic_load((atomic_bool *)flag);
}

static enum verdict judge(const struct error *failure, struct ch *client, atomic_bool *cancel)
{
	struct ch_request ping = { .sql = "SELECT 1",
				   .consistent = true,
				   .timeout_ms = PING_MS,
				   .cancelled = cancel ? is_set : NULL,
				   .arg = cancel };
	struct error ignored;
	bool answers;

	if (failure->status == ST_REJECTED)
		return VERDICT_REFUSED;
	answers = client && failure->code != RUN_UNREACHABLE &&
		  ch_run(client, &ping, NULL, &ignored) == 0;
	if (cancel && is_set(cancel))
		return VERDICT_CANCELLED;
	if (!answers)
		return VERDICT_OUTAGE;
	return failure->code == RUN_TIMED_OUT || failure->code == CH_TOO_SLOW ||
			       failure->code == CH_MEMORY_LIMIT_EXCEEDED
		       ? VERDICT_HEAVY
		       : VERDICT_FAILED;
}

void evaluation_run(struct evaluation *e, const struct runner *runner, atomic_bool *cancel)
{
	struct run_options options = { .timeout_ms = EVALUATION_TIMEOUT_MS,
				       .cancelled = cancel ? is_set : NULL,
				       .arg = cancel };
	struct statement statement = { 0 };

	if (!e->plan)
		return;
	if (cancel && is_set(cancel))
		e->verdict = VERDICT_CANCELLED;
	else if (run_prepare(runner, e->plan, &options, &e->arena, &e->arena, &statement, &e->err) <
			 0 ||
		 collect(e, &statement, &options) < 0)
		e->verdict = judge(&e->err, statement.client, cancel);
	else
		e->verdict = VERDICT_DONE;
}

void evaluation_release(struct evaluation *e)
{
	arena_release(&e->arena);
	buf_release(&e->result);
	buf_release(&e->holding);
}
