/* The log of queries: one row for a request, with arrays for the statements that it ran. */
#include "ingest/put.h"
#include "ingest/text.h"

enum { MESSAGE, QUERY };

enum { QUERIES = 1 };

static const struct field message[] = {
	{ "", IS_OBJECT },
	[QUERIES] = { "query_list", IS_ARRAY, .each = QUERY },
	{ "request", IS_OBJECT },
	{ "request.id", IS_STRING, "request_id" },
	{ "request.body", IS_PRESENT, "request_body", .raw = true },
	{ "request.referrer", IS_STRING, "referrer" },
	{ "dataset", IS_STRING, "dataset" },
	{ "projects", IS_ARRAY, "projects", .items = IS_UINT },
	{ "organization", MAYBE_UINT, "organization" },
	{ "status", IS_STRING, "status" },
	{ "timing", IS_OBJECT },
	{ "timing.timestamp", IS_UINT, "timestamp" },
	{ "timing.duration_ms", IS_UINT, "duration_ms" },
	{ PARTITION_COLUMN },
	{ OFFSET_COLUMN },
};

static bool put_trace_id(struct ingest *in, struct vector *to, struct value *v)
{
	return value_is_truthy(v) ? put_value(in, to, v) : vector_put_uuid(to, (struct uuid){ 0 });
}

static bool put_sample(struct ingest *in, struct vector *to, struct value *v)
{
	return value_is(v, IS_NUMBER) ? put_value(in, to, v) : put_nothing(in, to, v);
}

static bool put_elapsed(struct ingest *in, struct vector *to, struct value *v)
{
	double ms = value_double(v) * 1000;

	return (ms < 0x1p63 && vector_put_uint(to, ms > 0 ? (uint64_t)ms : 0)) ||
	       reject_misfit(in, to, v);
}

static bool is_left_out_when_null(struct str key)
{
	return str_is(key, "consistent") || str_is(key, "cache_hit") ||
	       str_is(key, "max_threads") || str_is(key, "is_duplicate");
}

/* The slots of a query that put_stats() looks at. */
enum { STATS = 1, TABLE, QUERY_ID, FINAL, SAMPLE };

/* As JSON with its keys in order, four of which are always there. */
static bool put_stats(struct ingest *in, struct vector *to, struct value *v)
{
	static struct value empty = { { "" }, .type = VALUE_STRING };
	static struct value no = { { "false", 5 }, .type = VALUE_BOOL };
	static struct value null = { { "null", 4 }, .type = VALUE_NULL };
	const struct value *record = v - STATS;
	struct pairs stats = pairs_new(in, v->count + 4);

	EACH (member, in, v)
		if (member->type != VALUE_NULL || !is_left_out_when_null(value_key(member)))
			pairs_add(&stats, value_key(member), member);
	if (!record[TABLE].type)
		pairs_add(&stats, STR("clickhouse_table"), &empty);
	if (!record[QUERY_ID].type)
		pairs_add(&stats, STR("query_id"), &empty);
	if (!record[FINAL].type)
		pairs_add(&stats, STR("final"), &no);
	if (!record[SAMPLE].type)
		pairs_add(&stats, STR("sample"), &null);
	in->text.len = 0;
	text_add_object(in, pairs_sort(in, stats));
	return vector_put_string(to, buf_str(&in->text));
}

#define FIELD(path, types, column, ...) \
	{ \
		path, types, "clickhouse_queries." column, __VA_ARGS__ \
	}
#define NAMES(path, column) FIELD("profile." path, IS_ARRAY, column, .items = IS_STRING)

static const struct field query[] = {
	{ "", IS_OBJECT },
	[STATS] = FIELD("stats", IS_OBJECT, "stats", put_stats, .open = 1),
	[TABLE] = FIELD("stats.clickhouse_table", IS_STRING | IS_ABSENT, "clickhouse_table"),
	[QUERY_ID] = FIELD("stats.query_id", IS_STRING | IS_ABSENT, "query_id"),
	[FINAL] = FIELD("stats.final", IS_BOOL | IS_ABSENT, "final"),
	[SAMPLE] = FIELD("stats.sample", IS_ANYTHING, "sample", put_sample),
	FIELD("sql", IS_STRING, "sql"),
	FIELD("status", IS_STRING, "status"),
	FIELD("trace_id", MAYBE_STRING, "trace_id", put_trace_id, .always = true),
	FIELD("stats.consistent", MAYBE_BOOL, "consistent"),
	FIELD("stats.cache_hit", MAYBE_UINT, "cache_hit"),
	FIELD("stats.is_duplicate", MAYBE_UINT, "is_duplicate"),
	FIELD("stats.max_threads", MAYBE_UINT, "max_threads"),
	{ "profile", IS_OBJECT },
	FIELD("profile.time_range", MAYBE_UINT, "num_days"),
	FIELD("profile.multi_level_condition", IS_BOOL, "or_conditions"),
	NAMES("all_columns", "all_columns"),
	NAMES("where_profile.columns", "where_columns"),
	NAMES("where_profile.mapping_cols", "where_mapping_columns"),
	NAMES("groupby_cols", "groupby_columns"),
	NAMES("array_join_cols", "array_join_columns"),
	{ "result_profile", MAYBE_OBJECT },
	{ "result_profile.bytes", IS_UINT | IS_ABSENT },
	FIELD("result_profile.progress_bytes", IS_UINT | IS_ABSENT, "bytes_scanned"),
	FIELD("result_profile.elapsed", IS_NUMBER | IS_ABSENT, "duration_ms", put_elapsed),
};

static const struct shape shapes[] = {
	[MESSAGE] = SHAPE(message), [QUERY] = SHAPE(query, .nested = true)
};

static enum ingest_kind run(struct ingest *in, struct value *m)
{
	if (!put_fields(in, MESSAGE, 0, m))
		return INGEST_INVALID;
	EACH (item, in, &m[QUERIES])
		put_fields(in, QUERY, 0, item);
	end_row(in);
	return INGEST_ROWS;
}

const struct processor querylog_processor = {
	"QuerylogProcessor",
	&rust_dialect,
	WITH_SHAPES(shapes),
	.run = run,
};
