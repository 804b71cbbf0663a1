/* Statements against a real engine, which must give the same result in both of its formats. */
#include "engine.h"
#include "render/render.h"
#include "run/run.h"

static struct clickhouse *db;

struct outcome {
	struct buf text;
	struct result_stats stats;
	struct error err;
};

static int collect(void *arg, struct str bytes, struct error *err)
{
	buf_add_str(arg, bytes);
	return buf_check(arg, err);
}

/* The statement must have one column. */
static int run(const char *sql, bool few_rows, struct outcome *o)
{
	static const struct output output = { { "v", 1 } };
	const struct render_options how = { FORMAT_JSON, .write = collect, .arg = &o->text };
	const struct statement statement = { str_from(sql),
					     clickhouse_for_set(db, "events", CH_READER, &o->err),
					     .outputs = &output, .noutputs = 1,
					     .few_rows = few_rows };
	struct arena arena = ARENA_INIT;
	struct result_sink *sink = render_open(&arena, &how, &o->err);
	int result = run_statement(&statement, &(struct run_options){ 0 }, &arena, sink, &o->stats,
				   &o->err);

	if (result == 0)
		result = render_finish(sink, &o->err);
	render_release(sink);
	arena_release(&arena);
	return result;
}

static struct result_stats assert_formats_agree(const char *sql)
{
	struct outcome json = { 0 }, literals = { 0 };

	if (run(sql, false, &json) < 0 || run(sql, true, &literals) < 0)
		fail_msg("%s: %s%s", sql, json.err.message, literals.err.message);
	assert_string_equal(buf_cstr(&literals.text), buf_cstr(&json.text));
	assert_int_equal(literals.stats.rows, json.stats.rows);
	buf_release(&json.text);
	buf_release(&literals.text);
	return literals.stats;
}

static void random_values_agree(void **unused)
{
	static const char *const types[] = {
		"UInt64",
		"Int8",
		"Int256",
		"Float32",
		"Float64",
		"Decimal(20, 4)",
		"Bool",
		"String",
		"FixedString(3)",
		"LowCardinality(Nullable(String))",
		"UUID",
		"IPv4",
		"IPv6",
		"Enum8(\\'a\"\\' = 1, \\'b,]\\' = 2)",
		"Date",
		"Date32",
		"DateTime",
		"Nullable(DateTime64(3))",
		"Array(Nullable(Float32))",
		"Array(Array(String))",
		"Tuple(a Date, b DateTime64(6), c Tuple(Int8))",
		"Map(String, Float64)",
		"Map(Int8, Array(UUID))",
		"Map(DateTime, Bool)",
		"Map(Date, String)",
	};
	struct buf sql = BUF_INIT;

	(void)unused;
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		buf_reset(&sql);
		buf_printf(&sql, "SELECT v FROM generateRandom('v %s', %zu, 20, 3) LIMIT 500",
			   types[i], i + 1);
		buf_adds(&sql, " SETTINGS max_threads = 1");
		assert_int_equal(assert_formats_agree(buf_cstr(&sql)).rows, 500);
	}
	buf_release(&sql);
}

static void odd_values_agree(void **unused)
{
	static const char *const statements[] = {
		"SELECT char(number % 256, intDiv(number, 256)) FROM numbers(65536)",
		"SELECT arrayJoin(['', 'NULL', 'nan', 'é€😀\\'é', '\\xe2\\x80\\xa8', '\\\\0'])",
		"SELECT arrayJoin([nan, -nan, inf, -inf, -0., 1e21, 1e16, 1e15, 1e-5, 0.0001, 5])",
		"SELECT (NULL, [], tuple(), map(), [nan], toIntervalDay(1), (1, 2)::Point)",
		"SELECT (map(nan, 1), map((1, 'a\"\\n'), 2), map(true, 3), map([1.5], 4))",
		"SELECT arrayJoin([1, '1', [2.], NULL]::Array(Variant(UInt8, String, Array(Float64))))",
		"SELECT sumState(number) FROM numbers(3)",
		"SELECT 1 WHERE false",
		"SELECT ['{\"a\": [{\"b\": \"c\"}]}'::JSON]",
		"SELECT ('{\"a\": [{\"b\": \"c\"}]}'::JSON).a",
	};

	(void)unused;
	for (size_t i = 0; i < ARRAY_SIZE(statements); i++)
		assert_formats_agree(statements[i]);
}

static void literals_tell_all_that_was_read(void **unused)
{
	struct result_stats stats = assert_formats_agree(
		"SELECT repeat('x', 200) FROM numbers(1e6) WHERE cityHash64(number) % 100 = 0");

	(void)unused;
	assert_int_equal(stats.read_rows, 1000000);
	assert_int_equal(stats.read_bytes, 8000000);
}

static void an_error_amid_literals_is_seen(void **unused)
{
	static const char *const statements[] = {
		"SELECT throwIf(number = 70000) FROM numbers(1e5)", /* within ClickHouse's buffer */
		"SELECT repeat('x', 80 + throwIf(number = 140000)) FROM numbers(2e5)",
	};

	(void)unused;
	for (size_t i = 0; i < ARRAY_SIZE(statements); i++) {
		struct outcome o = { 0 };

		assert_int_equal(run(statements[i], true, &o), -1);
		assert_int_equal(o.err.code, 395);
		assert_true(str_starts(str_from(o.err.message), "ClickHouse error 395: Value"));
		assert_int_equal(o.stats.rows > 0, i);
		buf_release(&o.text);
	}
}

static int set_up(void **unused)
{
	struct error err = ERROR_INIT;

	(void)unused;
	return make_home() < 0 || !(db = clickhouse_open(NULL, &err)) ? -1 : 0;
}

static int tear_down(void **unused)
{
	(void)unused;
	clickhouse_close(db);
	return remove_home();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_values_agree),
		cmocka_unit_test(odd_values_agree),
		cmocka_unit_test(literals_tell_all_that_was_read),
		cmocka_unit_test(an_error_amid_literals_is_seen),
	};

	return cmocka_run_group_tests(tests, set_up, tear_down);
}
