#include "api/query_log.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/io.h"
#include "base/json_write.h"
#include "base/sql.h"
#include "base/time.h"
#include "base/wait.h"
#include "catalog/cluster.h"
#include "catalog/storage.h"

enum {
	INTERVAL_MS = 2000,
	INSERT_MS = 5000,
	REPORT_MS = 60000,
	MOST_PENDING = 2 << 20, /* bytes */
	LONGEST_TEXT = 16 << 10,
	MOST_PROJECTS = 1000,
};

/* In the order in which add_row() writes them. */
static const char columns[] =
	"request_id, request_body, referrer, dataset, projects, organization, timestamp, "
	"duration_ms, status, clickhouse_queries.sql, clickhouse_queries.status, "
	"clickhouse_queries.stats, clickhouse_queries.clickhouse_table, "
	"clickhouse_queries.duration_ms, clickhouse_queries.bytes_scanned, "
	"clickhouse_queries.final, clickhouse_queries.consistent, clickhouse_queries.cache_hit, "
	"clickhouse_queries.is_duplicate";

struct query_log {
	struct ch *client;
	const struct reporter *to;
	struct buf insert; /* the statement */
	pthread_t thread;
	struct buf batch, token; /* rows that are not stored yet */
	bool failing; /* and that has been reported */
	int64_t reported_ms; /* that rows were dropped */

	pthread_mutex_t lock; /* guards the rest */
	pthread_cond_t wake;
	bool closing;
	struct buf pending, stats;
	uint64_t dropped;
	uint64_t id[2]; /* random at first, then counted up */
};

static const char *status_of(const struct error *failure)
{
	if (!failure)
		return "success";
	if (failure->kind && !strcmp(failure->kind, "rate-limited"))
		return "rate-limited";
	if (failure->code == RUN_TIMED_OUT)
		return "timeout";
	return failure->status == ST_REJECTED && !failure->code ? "invalid-request" : "error";
}

static void put_text(struct buf *out, struct str text)
{
	json_put_str(out,
		     (struct str){ text.p, text.len < LONGEST_TEXT ? text.len : LONGEST_TEXT });
}

/* A request has one query, or none if it was not valid; each of these columns is a list. */
static void add_queries(struct query_log *log, const struct logged_query *q)
{
	const struct statement *statement = q->report->statement;
	const struct answer *answer = &q->report->answer;
	bool fresh = answer->origin == ANSWER_FRESH;
	const uint64_t numbers[] = {
		fresh && answer->stats.elapsed_ms > 0 ? (uint64_t)answer->stats.elapsed_ms : 0,
		fresh ? answer->stats.read_bytes : 0,
		statement->final,
		statement->consistent,
		answer->origin == ANSWER_CACHED,
		answer->origin == ANSWER_SHARED,
	};
	struct str texts[] = { statement->sql, str_from(status_of(q->failure)), STR(""),
			       str_from(statement->table) };

	buf_reset(&log->stats);
	response_add_stats(&log->stats, q->report);
	texts[2] = buf_str(&log->stats);
	for (size_t i = 0; i < ARRAY_SIZE(texts) + ARRAY_SIZE(numbers); i++) {
		json_put_open(&log->pending, '[');
		if (statement->sql.len && i < ARRAY_SIZE(texts))
			put_text(&log->pending, texts[i]);
		else if (statement->sql.len)
			json_put_u64(&log->pending, numbers[i - ARRAY_SIZE(texts)]);
		buf_addc(&log->pending, ']');
	}
}

static void add_row(struct query_log *log, const struct logged_query *q)
{
	const struct query_report *report = q->report;
	int64_t duration = report->finished_ms - report->started_ms;
	struct buf *out = &log->pending;

	log->id[1]++;
	buf_adds(out, "[\"");
	buf_add_hex(out, log->id, sizeof(log->id));
	buf_addc(out, '"');
	put_text(out, q->body);
	put_text(out, report->request->referrer);
	put_text(out, report->request->dataset);
	json_put_open(out, '[');
	for (size_t i = 0; i < q->projects.len && i < MOST_PROJECTS; i++)
		json_put_u64(out, q->projects.items[i]);
	buf_addc(out, ']');
	if (q->orgs.len == 1)
		json_put_u64(out, q->orgs.items[0]);
	else
		json_put_cstr(out, NULL);
	json_put_i64(out, report->started_ms / 1000);
	json_put_i64(out, duration > 0 ? duration : 0);
	json_put_cstr(out, status_of(q->failure));
	add_queries(log, q);
	buf_adds(out, "]\n");
}

void query_log_add(struct query_log *log, const struct logged_query *query)
{
	pthread_mutex_lock(&log->lock);
	if (log->pending.len < MOST_PENDING)
		add_row(log, query);
	else
		log->dropped++;
	pthread_mutex_unlock(&log->lock);
}

/* Rows whose trouble may pass, such as a pause by snuba-migrate, are kept for the next turn. */
static void insert(struct query_log *log)
{
	struct ch_request request = { log->insert.data, .data = log->batch.data,
				      .size = log->batch.len, .token = log->token.data,
				      .timeout_ms = INSERT_MS };
	struct ch_reply reply = { CH_OK };
	struct error err;
	bool failed = buf_check(&log->batch, &err) < 0 || buf_check(&log->token, &err) < 0 ||
		      ch_run(log->client, &request, &reply, &err) < 0;

	if (failed && !log->failing)
		report(log->to, "cannot log queries for now: %s", err.message);
	if (!failed && log->failing)
		report(log->to, "queries are logged again");
	log->failing = failed;
	if (reply.failure != CH_TRANSIENT)
		buf_release(&log->batch);
}

/* Make the pending rows the batch, and report those that found no room. */
static void take_rows(struct query_log *log, bool last)
{
	uint64_t dropped = 0;

	pthread_mutex_lock(&log->lock);
	log->batch = log->pending;
	log->pending = BUF_INIT;
	buf_reset(&log->token);
	buf_add_hex(&log->token, log->id, sizeof(log->id));
	buf_cstr(&log->token);
	if (log->dropped && (last || monotonic_ms() - log->reported_ms >= REPORT_MS)) {
		dropped = log->dropped;
		log->dropped = 0;
		log->reported_ms = monotonic_ms();
	}
	pthread_mutex_unlock(&log->lock);
	if (dropped)
		report(log->to, "%" PRIu64 " queries came faster than they could be logged",
		       dropped);
}

/* False if this turn is the last. */
static bool wait_for_turn(struct query_log *log)
{
	bool closing;

	pthread_mutex_lock(&log->lock);
	if (!log->closing)
		wait_for(&log->wake, &log->lock, INTERVAL_MS);
	closing = log->closing;
	pthread_mutex_unlock(&log->lock);
	return !closing;
}

static void *keep_inserting(void *arg)
{
	struct query_log *log = arg;

	for (bool more = true; more;) {
		more = wait_for_turn(log);
		if (log->batch.len)
			insert(log);
		if (log->batch.len)
			continue;
		take_rows(log, !more);
		if (log->batch.len)
			insert(log);
	}
	return NULL;
}

static int start(struct query_log *log, struct catalog *catalog, struct clickhouse *db,
		 struct error *err)
{
	const struct storage *storage = catalog_storage(catalog, "querylog", err);

	log->client = storage ? clickhouse_for_set(db, storage->set, CH_WRITER, err) : NULL;
	if (!log->client)
		return error_hint(err, "SNUBA_API_QUERY_LOG=off turns the query log off.");
	buf_adds(&log->insert, "INSERT INTO ");
	sql_add_identifier(&log->insert, clusters_table_name(clickhouse_clusters(db),
							     storage->table, storage->set));
	buf_printf(&log->insert, " (%s) FORMAT JSONCompactEachRow", columns);
	buf_cstr(&log->insert);
	if (buf_check(&log->insert, err) < 0 || io_random(log->id, sizeof(log->id), err) < 0)
		return -1;
	if (pthread_create(&log->thread, NULL, keep_inserting, log))
		return error_set(err, ST_SERVICE, "cannot start a thread for the query log");
	return 0;
}

static void release(struct query_log *log)
{
	buf_release(&log->insert);
	buf_release(&log->batch);
	buf_release(&log->token);
	buf_release(&log->stats);
	free(log);
}

struct query_log *query_log_open(struct catalog *catalog, struct clickhouse *db,
				 const struct reporter *to, struct error *err)
{
	struct query_log *log = malloc(sizeof(*log));

	if (!log) {
		error_oom(err);
		return NULL;
	}
	*log = (struct query_log){ .to = to,
				   .lock = PTHREAD_MUTEX_INITIALIZER,
				   .wake = PTHREAD_COND_INITIALIZER };
	if (start(log, catalog, db, err) == 0)
		return log;
	release(log);
	return NULL;
}

void query_log_close(struct query_log *log)
{
	if (!log)
		return;
	pthread_mutex_lock(&log->lock);
	log->closing = true;
	pthread_cond_signal(&log->wake);
	pthread_mutex_unlock(&log->lock);
	pthread_join(log->thread, NULL);
	release(log);
}
