#include "render/response.h"

#include "base/json_write.h"

static void put_count(struct buf *out, const char *key, uint64_t value)
{
	json_put_key(out, key);
	buf_add_u64(out, value);
}

/* The wall clock may have been set back. */
static void put_duration(struct buf *out, const char *key, int64_t from, int64_t to)
{
	put_count(out, key, to > from ? (uint64_t)(to - from) : 0);
}

static void add_profile(struct buf *out, const struct result_stats *stats)
{
	json_put_open(out, '{');
	put_count(out, "bytes", stats->read_bytes);
	put_count(out, "progress_bytes", stats->read_bytes);
	put_count(out, "blocks", 0);
	put_count(out, "rows", stats->read_rows);
	json_put_key(out, "elapsed");
	json_put_double(out, (double)stats->elapsed_ms / 1000);
	buf_addc(out, '}');
}

void response_add_timing(struct buf *out, const struct query_report *report)
{
	json_put_raw(out, STR("\"timing\":{"));
	put_count(out, "timestamp", (uint64_t)report->started_ms / 1000);
	put_duration(out, "duration_ms", report->started_ms, report->finished_ms);
	json_put_raw(out, STR("\"marks_ms\":{"));
	put_duration(out, "prepare_query", report->started_ms, report->prepared_ms);
	put_duration(out, "execute", report->prepared_ms, report->finished_ms);
	buf_adds(out, "},\"tags\":{}}");
}

void response_add_stats(struct buf *out, const struct query_report *report)
{
	const struct answer *answer = &report->answer;

	json_put_open(out, '{');
	json_put_key(out, "clickhouse_table");
	json_put_cstr(out, report->statement->table ? report->statement->table : "");
	json_put_key(out, "final");
	json_put_bool(out, report->statement->final);
	json_put_key(out, "consistent");
	json_put_bool(out, report->statement->consistent);
	json_put_key(out, "referrer");
	json_put_str(out, report->request->referrer);
	put_count(out, "result_rows", answer->stats.rows);
	put_count(out, "result_cols", answer->stats.columns);
	if (answer->origin != ANSWER_FRESH)
		put_count(out, answer->origin == ANSWER_CACHED ? "cache_hit" : "is_duplicate", 1);
	buf_addc(out, '}');
}

void response_add_debug(struct buf *out, const struct query_report *report)
{
	json_put_key(out, "sql");
	json_put_str(out, report->statement->sql);
	json_put_key(out, "stats");
	response_add_stats(out, report);
	json_put_raw(out, STR("\"experiments\":{}"));
}

void response_add_allowance(struct buf *out, struct str rejected_by)
{
	json_put_raw(out, STR("\"quota_allowance\":{\"details\":{},\"summary\":{\"threads_used\":0,"
			      "\"is_throttled\":false,\"throttle_storage_key\":null,"
			      "\"throttled_by\":{},\"rejection_storage_key\":null,"));
	buf_adds(out, rejected_by.len ? "\"is_successful\":false,\"is_rejected\":true,"
				      : "\"is_successful\":true,\"is_rejected\":false,");
	buf_adds(out, "\"rejected_by\":");
	buf_add_str(out, rejected_by.len ? rejected_by : STR("{}"));
	buf_adds(out, "}}");
}

void response_add_report(struct buf *out, const struct query_report *report)
{
	buf_adds(out, ",\"profile\":");
	add_profile(out, &report->answer.stats);
	json_put_raw(out, STR("\"trace_output\":\"\""));
	if (report->statement->shards) {
		put_count(out, "shards", report->statement->shards);
		put_count(out, "shards_covered",
			  report->statement->shards - report->statement->shards_missing);
	}
	response_add_timing(out, report);
	response_add_allowance(out, STR(""));
	if (report->request->debug || report->request->dry_run)
		response_add_debug(out, report);
	buf_adds(out, "}\n");
}

void response_add_dry_run(struct buf *out, const struct query_report *report)
{
	buf_adds(out, "{\"data\":[],\"meta\":[]");
	response_add_report(out, report);
}
