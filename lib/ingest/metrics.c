/* Buckets of metrics: those of release health, and the counters among the generic ones. */
#include "base/number.h"
#include "ingest/pairs.h"
#include "ingest/put.h"

/* The slots and columns that both kinds have come first. */
enum {
	ORG_ID = 1,
	PROJECT_ID,
	METRIC_ID,
	TYPE,
	VALUE,
	TAGS = VALUE + 2,
	DAYS,
	USE_CASE,
	AGGREGATION
};

enum { METRIC_TYPE, TIMESERIES_ID, TAGS_KEY, TAGS_VALUE, COUNT_VALUE, BUCKET_COLUMNS };

static const struct field bucket_fields[TAGS] = {
	{ "", IS_OBJECT },
	[ORG_ID] = { "org_id", IS_UINT, "org_id" },
	[PROJECT_ID] = { "project_id", IS_UINT, "project_id" },
	[METRIC_ID] = { "metric_id", IS_UINT, "metric_id" },
	[TYPE] = { "type", IS_STRING },
	[VALUE] = { "value", IS_PRESENT },
	{ "timestamp", IS_NUMBER, "timestamp", put_clamped_time },
};

static const struct shape bucket_shape = SHAPE(bucket_fields);

/* Adler-32.  The sums are reduced only when they might soon overflow. */
struct adler {
	uint64_t a, b;
};

enum { ADLER_MODULUS = 65521 };

/* Up to eight bytes.  Each multiplication sums four of them, weighted or not, in its top part. */
ALWAYS_INLINE void adler_add_word(struct adler *sum, uint64_t word, size_t len)
{
	uint64_t bytes = word << 8 * (8 - len);
	uint64_t even = bytes & 0x00ff00ff00ff00ff, odd = bytes >> 8 & 0x00ff00ff00ff00ff;

	sum->b += len * sum->a + ((even * 0x0008000600040002 + odd * 0x0007000500030001) >> 48);
	sum->a += (even + odd) * 0x0001000100010001 >> 48;
}

ALWAYS_INLINE void adler_add(struct adler *sum, struct str s)
{
	for (; s.len >= 8; s = str_after(s, 8))
		adler_add_word(sum, word_load(s.p), 8);
	if (s.len)
		adler_add_word(sum, word_head(s), s.len);
	if (unlikely(sum->b >> 40))
		*sum = (struct adler){ sum->a % ADLER_MODULUS, sum->b % ADLER_MODULUS };
}

/* A key is the decimal index of its name, mostly of 19 digits. */
static bool parse_key(struct str key, uint64_t *index)
{
	uint64_t head, middle, tail;

	if (key.len != 19)
		return parse_u64(str_after(key, str_starts(key, "+")), index);
	head = word_load(key.p);
	middle = word_load(key.p + 3);
	tail = word_load(key.p + 11);
	*index = (word_digits(head, 3) * 100000000 + word_digits(middle, 8)) * 100000000 +
		 word_digits(tail, 8);
	return word_count_digits(head) + word_count_digits(middle) + word_count_digits(tail) ==
		       24 ||
	       (*key.p == '+' && parse_u64(str_after(key, 1), index));
}

/* Tags are stored in the order of their keys' text.  They and the ids name the time series. */
static void put_tags(struct ingest *in, struct value *m)
{
	struct pairs tags = pairs_sorted(in, &m[TAGS]);
	struct adler sum = { 1, 0 };

	for (size_t slot = ORG_ID; slot <= METRIC_ID; slot++)
		adler_add_word(&sum, m[slot].digits, 8);
	for (size_t i = 0; i < tags.count; i++) {
		struct str key = tags.items[i].key;
		struct value *v = tags.items[i].value;
		uint64_t index;

		if (parse_key(key, &index))
			vector_put_uint(in->out[TAGS_KEY].items, index);
		else
			reject_misfit(
				in, &in->out[TAGS_KEY],
				&(struct value){ key, .quote = key.p - 1, .type = VALUE_STRING });
		put_value(in, in->out[TAGS_VALUE].items, v);
		adler_add(&sum, key);
		if (v->type == VALUE_STRING)
			adler_add(&sum, v->text);
		else
			adler_add_word(&sum, v->digits, 8);
	}
	vector_put_uint(&in->out[TIMESERIES_ID],
			sum.b % ADLER_MODULUS << 16 | sum.a % ADLER_MODULUS);
}

static void put_count(struct ingest *in, struct value *v)
{
	vector_put_string(&in->out[METRIC_TYPE], STR("counter"));
	if (expect(in, v, IS_NUMBER, "value"))
		vector_put_double(&in->out[COUNT_VALUE], value_double(v));
}

enum { SET_VALUES = BUCKET_COLUMNS, DISTRIBUTION_VALUES };

static const char *const health_columns[] = {
	[METRIC_TYPE] = "metric_type",
	[TIMESERIES_ID] = "timeseries_id",
	[TAGS_KEY] = "tags.key",
	[TAGS_VALUE] = "tags.value",
	[COUNT_VALUE] = "count_value",
	[SET_VALUES] = "set_values",
	[DISTRIBUTION_VALUES] = "distribution_values",
};

/* Release health is kept for the shortest tier at least, as upstream keeps it. */
static bool put_health_retention(struct ingest *in, struct vector *to, struct value *v)
{
	uint64_t least = retention_tier(in, 0);

	return v->digits < least ? vector_put_uint(to, least) : put_retention(in, to, v);
}

static const struct field health_fields[] = {
	[TAGS] = { "tags", IS_OBJECT, .items = IS_UINT, .open = 1 },
	[DAYS] = { "retention_days", IS_UINT, "retention_days", put_health_retention },
	[USE_CASE] = { "use_case_id", IS_STRING | IS_ABSENT, "use_case_id",
		       .fallback = "\"sessions\"" },
	{ "value", .open = 1 },
	{ "sentry_received_timestamp", MAYBE_NUMBER },
	{ .column = "materialization_version", .fallback = "4" },
	{ PARTITION_COLUMN },
	{ OFFSET_COLUMN },
};

static const struct shape health_shapes[] = { SHAPE(health_fields, .base = &bucket_shape) };

static void put_list(struct ingest *in, struct str type, size_t column, struct value *list,
		     unsigned types)
{
	vector_put_string(&in->out[METRIC_TYPE], type);
	expect(in, list, IS_ARRAY, "value");
	EACH (item, in, list)
		if (expect(in, item, types, "value[]"))
			put_value(in, in->out[column].items, item);
}

static enum ingest_kind run_health(struct ingest *in, struct value *m)
{
	if (!put_fields(in, 0, 0, m))
		return INGEST_INVALID;
	if (value_says(&m[TYPE], "c"))
		put_count(in, &m[VALUE]);
	else if (value_says(&m[TYPE], "s"))
		put_list(in, STR("set"), SET_VALUES, &m[VALUE], IS_UINT);
	else if (value_says(&m[TYPE], "d"))
		put_list(in, STR("distribution"), DISTRIBUTION_VALUES, &m[VALUE], IS_NUMBER);
	else
		reject_value(in, &m[TYPE], "type", "\"c\", \"s\" or \"d\"");
	put_tags(in, m);
	end_row(in);
	return INGEST_ROWS;
}

const struct processor metrics_processor = {
	"PolymorphicMetricsProcessor", &rust_checked_dialect, WITH_SHAPES(health_shapes),
	WITH_COLUMNS(health_columns),  .run = run_health,
};

enum { TAGS_INDEX = BUCKET_COLUMNS, GRANULARITIES, RECORD_META, MINUTE_DAYS, HOUR_DAYS, DAY_DAYS };

static const char *const counter_columns[] = {
	[METRIC_TYPE] = "metric_type",
	[TIMESERIES_ID] = "timeseries_id",
	[TAGS_KEY] = "tags.key",
	[TAGS_VALUE] = "tags.raw_value",
	[COUNT_VALUE] = "count_value",
	[TAGS_INDEX] = "tags.indexed_value",
	[GRANULARITIES] = "granularities",
	[RECORD_META] = "record_meta",
	[MINUTE_DAYS] = "min_retention_days",
	[HOUR_DAYS] = "hr_retention_days",
	[DAY_DAYS] = "day_retention_days",
};

static bool put_weight(struct ingest *in, struct vector *to, struct value *v)
{
	double weight = value_double(v);

	return weight < 0x1p64 ? vector_put_uint(to, weight > 0 ? (uint64_t)weight : 0)
			       : reject_misfit(in, to, v);
}

static const struct field counter_fields[] = {
	[TAGS] = { "tags", IS_OBJECT, .items = IS_STRING, .open = 1 },
	[DAYS] = { "retention_days", IS_UINT, "retention_days", put_retention },
	[USE_CASE] = { "use_case_id", IS_STRING, "use_case_id" },
	[AGGREGATION] = { "aggregation_option", MAYBE_STRING },
	{ "sentry_received_timestamp", IS_NUMBER },
	{ "sampling_weight", MAYBE_NUMBER, "sampling_weight", put_weight, "1" },
	{ .column = "materialization_version", .fallback = "3" },
};

static const struct shape counter_shapes[] = { SHAPE(counter_fields, .base = &bucket_shape) };

/*
 * Which rollups a counter feeds, and for how long.  Each keeps a row for the lesser of its own
 * days, a single byte, and the row's.
 */
static void put_rollups(struct ingest *in, struct value *m)
{
	enum { TEN_SECONDS, MINUTE, HOUR, DAY };
	uint64_t days = retention_tier(in, m[DAYS].digits);

	for (unsigned granularity = MINUTE; granularity <= DAY; granularity++) {
		vector_put_uint(in->out[GRANULARITIES].items, granularity);
		vector_put_uint(&in->out[MINUTE_DAYS + granularity - MINUTE],
				days < UINT8_MAX ? days : UINT8_MAX);
	}
	if (value_says(&m[AGGREGATION], "ten_second"))
		vector_put_uint(in->out[GRANULARITIES].items, TEN_SECONDS);
	vector_put_uint(&in->out[RECORD_META], !value_says(&m[USE_CASE], "escalating_issues"));
}

static enum ingest_kind run_counters(struct ingest *in, struct value *m)
{
	struct vector *indexes = in->out[TAGS_INDEX].items;

	if (value_says(&m[USE_CASE], "") || !put_fields(in, 0, 0, m) || !value_says(&m[TYPE], "c"))
		return INGEST_SKIP;
	put_count(in, &m[VALUE]);
	put_tags(in, m);
	while (indexes->count < in->out[TAGS_KEY].items->count && vector_put_uint(indexes, 0))
		continue;
	put_rollups(in, m);
	end_row(in);
	return INGEST_ROWS;
}

static const struct dialect counter_dialect = { true, JSON_SKIP_LONE_SURROGATES };

const struct processor counters_processor = {
	"GenericCountersMetricsProcessor", &counter_dialect,	WITH_SHAPES(counter_shapes),
	WITH_COLUMNS(counter_columns),	   .run = run_counters,
};
