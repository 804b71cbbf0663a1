/* The client, against a real engine. */
#include <pthread.h>

#include "base/sql.h"
#include "base/time.h"
#include "base/utf8.h"
#include "clickhouse/clickhouse.h"
#include "clickhouse/rows.h"
#include "engine.h"

static struct clickhouse *db;
static struct ch *reader, *writer;

static uint64_t number(struct ch *ch, const char *sql)
{
	uint64_t value = 0;

	assert_ok(ch_query_u64(ch, sql, &value, &err));
	return value;
}

static struct ch_reply failing(struct ch *ch, struct ch_request request)
{
	struct error err = ERROR_INIT;
	struct ch_reply reply;

	assert_int_equal(ch_run(ch, &request, &reply, &err), -1);
	assert_int_equal(err.status, reply.failure == CH_REFUSED ? ST_REJECTED : ST_SERVICE);
	assert_int_equal(err.code, reply.code);
	assert_true(reply.message[0]);
	return reply;
}

static void any_bytes_survive_quoting(void **unused)
{
	static const char alphabet[] = "\0\\'`\"\n\r\t%x0; a\x7f\xc3\xa9\xff{}";
	struct buf sql = BUF_INIT, expected = BUF_INIT, got = BUF_INIT;
	uint64_t seed = 1;

	(void)unused;
	buf_adds(&sql, "SELECT lower(hex(arrayJoin([");
	for (int i = 0; i < 2000; i++) {
		char text[8];
		size_t len = dice(&seed) % sizeof(text);

		for (size_t j = 0; j < len; j++)
			text[j] = alphabet[dice(&seed) % (sizeof(alphabet) - 1)];
		buf_adds(&sql, i ? ", " : "");
		sql_add_bytes(&sql, text, len);
		buf_add_hex(&expected, text, len);
		buf_addc(&expected, '\n');
	}
	buf_adds(&sql, "])))");
	assert_true(utf8_is_valid(buf_str(&sql)));
	assert_ok(ch_query(reader, buf_cstr(&sql), NULL, &got, &err));
	assert_string_equal(buf_cstr(&got), buf_cstr(&expected));
	buf_release(&sql);
	buf_release(&expected);
	buf_release(&got);
}

static void keywords_and_odd_names_stay_names(void **unused)
{
	static const char *const odd[] = { "a`b", "a\\", "a.b", "1a", "a b", "inf", "NaN", "true" };
	struct arena arena = ARENA_INIT;
	struct buf sql = BUF_INIT;
	struct ch_rows words;

	(void)unused;
	assert_ok(ch_query_rows(writer,
				"SELECT lower(keyword) FROM system.keywords WHERE match(keyword, "
				"'^\\\\w+$')",
				&arena, &words, &err));
	assert_true(words.count > 100);
	for (size_t i = 0; i < words.count + ARRAY_SIZE(odd); i++) {
		const char *name = i < words.count ? ch_cell(&words, i, 0) : odd[i - words.count];
		static const char *const around[] = { "SELECT ", " FROM (SELECT 7 AS ", ") WHERE ",
						      " = 7 GROUP BY ", " ORDER BY " };

		buf_reset(&sql);
		for (size_t j = 0; j < ARRAY_SIZE(around); j++) {
			buf_adds(&sql, around[j]);
			sql_add_tidy_name(&sql, name, strlen(name));
		}
		if (number(reader, buf_cstr(&sql)) != 7)
			fail_msg("%s", sql.data);
	}
	buf_release(&sql);
	arena_release(&arena);
}

static void rows_come_unescaped(void **unused)
{
	struct arena arena = ARENA_INIT;
	struct ch_rows rows;

	(void)unused;
	assert_ok(ch_query_rows(
		reader, "SELECT 'a\\tb\\n\\\\\\'', NULL, '\\\\N', '', number FROM numbers(3)",
		&arena, &rows, &err));
	assert_int_equal(rows.count, 3);
	assert_int_equal(rows.width, 5);
	assert_string_equal(ch_cell(&rows, 1, 0), "a\tb\n\\'");
	assert_null(ch_cell(&rows, 1, 1));
	assert_string_equal(ch_cell(&rows, 1, 2), "\\N");
	assert_string_equal(ch_cell(&rows, 1, 3), "");
	assert_int_equal(ch_cell_u64(&rows, 2, 4), 2);
	arena_release(&arena);
}

static void output_is_pinned_unless_overridden(void **unused)
{
	const struct ch_setting simple = { "date_time_output_format", "simple" };
	struct buf out = BUF_INIT;
	struct ch_request request = { "SELECT toDateTime(7), 18446744073709551615, nan, '/'",
				      "JSONCompactEachRow", .into = &out };
	struct ch_reply reply;

	(void)unused;
	assert_ok(ch_run(reader, &request, &reply, &err));
	assert_int_equal(reply.read_rows, 1);
	assert_str(buf_str(&out),
		   "[\"1970-01-01T00:00:07Z\", 18446744073709551615, \"nan\", \"/\"]\n");
	request.settings = &simple;
	request.nsettings = 1;
	buf_reset(&out);
	assert_ok(ch_run(reader, &request, NULL, &err));
	assert_true(str_starts(buf_str(&out), "[\"1970-01-01 00:00:07\""));
	buf_release(&out);
}

static void the_totals_of_a_join_count_every_row(void **unused)
{
	struct buf out = BUF_INIT;
	const struct ch_request request = {
		"SELECT n FROM (SELECT number % 3 AS k, count() AS n FROM numbers(9) GROUP BY k"
		" WITH TOTALS) AS a JOIN (SELECT number % 1 AS k FROM numbers(2) GROUP BY k WITH"
		" TOTALS) AS b ON a.k = b.k SETTINGS max_threads = 1",
		.joins_totals = true, .into = &out
	};

	(void)unused;
	assert_ok(ch_run(reader, &request, NULL, &err));
	assert_str(buf_str(&out), "3\n\n9\n");
	buf_release(&out);
}

static void a_long_statement_is_taken(void **unused)
{
	struct buf sql = BUF_INIT;

	(void)unused;
	buf_adds(&sql, "SELECT length('");
	buf_fill(&sql, 'x', 1 << 20);
	buf_adds(&sql, "')");
	assert_int_equal(number(reader, buf_cstr(&sql)), 1 << 20);
	buf_release(&sql);
}

static void failures_are_classified_by_code(void **unused)
{
	static const struct {
		const char *sql;
		int code;
		enum ch_failure failure;
	} cases[] = {
		{ "SELECT FROM WHERE", 62, CH_REFUSED },
		{ "1", 62, CH_REFUSED },
		{ "SELECT * FROM nowhere", 60, CH_MISSING },
		{ "SELECT * FROM system.parts", 497, CH_DENIED },
		{ "SELECT 1 SETTINGS readonly = 0", 164, CH_DENIED },
		{ "SELECT groupArray(number) FROM numbers(1e8) SETTINGS max_memory_usage = 1e6",
		  241, CH_TRANSIENT },
	};

	(void)unused;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct ch_reply reply = failing(reader, (struct ch_request){ cases[i].sql });

		assert_int_equal(reply.code, cases[i].code);
		assert_int_equal(reply.failure, cases[i].failure);
	}
}

static int collect(void *arg, const char *data, size_t len, struct error *err)
{
	buf_add(arg, data, len);
	return buf_check(arg, err);
}

static void an_error_after_output_is_seen_and_not_delivered(void **unused)
{
	struct buf out = BUF_INIT;
	struct ch_request request = {
		"SELECT number + throwIf(number = 2000000, 'late') FROM numbers(3e6)",
		.write = collect, .arg = &out
	};
	struct ch_reply reply = failing(reader, request);

	(void)unused;
	assert_int_equal(reply.code, 395);
	assert_true(str_starts(str_from(reply.message), "Code: 395. DB::Exception: late"));
	assert_true(str_ends(str_from(reply.message), ")"));
	assert_true(out.len > 1000000);
	assert_int_equal(strspn(buf_cstr(&out), "0123456789\n"), out.len);

	out.len = 2;
	request = (struct ch_request){ request.sql, .into = &out };
	assert_int_equal(failing(reader, request).code, 395);
	assert_str(buf_str(&out), "0\n");
	buf_release(&out);
}

static void data_that_looks_like_an_error_is_data(void **unused)
{
	struct buf out = BUF_INIT;
	struct ch_request request = { "SELECT '\\r\\n__exception__\\r\\nCode: 1. x'", "RawBLOB",
				      .write = collect, .arg = &out };

	(void)unused;
	assert_ok(ch_run(reader, &request, NULL, &err));
	assert_str(buf_str(&out), "\r\n__exception__\r\nCode: 1. x");
	buf_release(&out);
}

#define ENDLESS \
	"SELECT count() FROM numbers(1e15) WHERE sleepEachRow(0.01) = 0 SETTINGS max_block_size = 1"
#define RUNNING "SELECT count() FROM system.processes WHERE user = 'reader'"

static bool has_started(void *arg)
{
	(void)arg;
	return number(writer, RUNNING) > 0;
}

static int refuse_output(void *arg, const char *data, size_t len, struct error *err)
{
	(void)arg, (void)data, (void)len;
	return error_set(err, ST_SERVICE, "the pipe is closed");
}

static void a_query_ends_with_its_caller(void **unused)
{
	struct ch_request unread = { "SELECT * FROM numbers(1e15)", .write = refuse_output };
	int64_t deadline = monotonic_ms() + 60000;

	(void)unused;
	assert_int_equal(
		failing(reader, (struct ch_request){ ENDLESS, .cancelled = has_started }).failure,
		CH_CANCELLED);
	assert_int_equal(failing(reader, (struct ch_request){ ENDLESS, .timeout_ms = 50 }).failure,
			 CH_TIMEOUT);
	assert_string_equal(failing(reader, unread).message, "the pipe is closed");
	while (number(writer, RUNNING)) {
		assert_true(monotonic_ms() < deadline);
		sleep_ms(20);
	}
	assert_int_equal(number(reader, "SELECT 1"), 1);
}

static void insert(const char *token)
{
	const struct ch_request request = { "INSERT INTO raw FORMAT TSV", .data = "1\n2\n",
					    .size = 4, .token = token };

	assert_ok(ch_run(writer, &request, NULL, &err));
}

#define WINDOW " ORDER BY n SETTINGS non_replicated_deduplication_window = 100"

static void only_a_token_makes_an_insert_a_repeat(void **unused)
{
	(void)unused;
	assert_ok(ch_exec(writer, "CREATE TABLE raw (n UInt8) ENGINE MergeTree" WINDOW, &err));
	assert_ok(ch_exec(writer, "CREATE TABLE sums (n UInt8) ENGINE MergeTree" WINDOW, &err));
	assert_ok(ch_exec(
		writer, "CREATE MATERIALIZED VIEW v TO sums AS SELECT sum(n) AS n FROM raw", &err));
	insert("a & b");
	insert("a & b");
	assert_int_equal(number(reader, "SELECT sum(n) FROM sums"), 3);
	insert("a & c");
	insert(NULL);
	insert(NULL);
	assert_int_equal(number(reader, "SELECT sum(n) FROM sums"), 12);
	for (int i = 0; i < 2; i++)
		assert_ok(ch_exec(writer, "INSERT INTO raw SELECT 1 ORDER BY ALL", &err));
	assert_int_equal(number(reader, "SELECT sum(n) FROM raw"), 14);
	assert_int_equal(
		failing(reader, (struct ch_request){ "INSERT INTO raw VALUES (1)" }).failure,
		CH_DENIED);
}

#define CONNECTIONS \
	"SELECT sum(value) FROM system.events WHERE event = 'HTTPServerConnectionsCreated'"

static void *ask_often(void *arg)
{
	struct error err = ERROR_INIT;
	uint64_t value;

	for (int i = 0; i < 50; i++)
		if (ch_query_u64(reader, "SELECT 1", &value, &err) == 0)
			*(uint64_t *)arg += value;
	return NULL;
}

static void threads_share_kept_connections(void **unused)
{
	uint64_t before = number(writer, CONNECTIONS), answers[4] = { 0 };
	pthread_t threads[4];

	(void)unused;
	assert_true(before > 0);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_create(&threads[i], NULL, ask_often, &answers[i]);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		pthread_join(threads[i], NULL);
		assert_int_equal(answers[i], 50);
	}
	assert_in_range(number(writer, CONNECTIONS) - before, 0, ARRAY_SIZE(threads));
}

static void an_engine_that_has_gone_is_started_again(void **unused)
{
	(void)unused;
	assert_int_equal(stop_engine(), 1);
	assert_int_equal(number(reader, "SELECT 1"), 1);
}

static int set_up(void **unused)
{
	struct error err = ERROR_INIT;

	(void)unused;
	if (make_home() < 0 || !(db = clickhouse_open(NULL, &err)))
		return -1;
	reader = clickhouse_for_set(db, "events", CH_READER, &err);
	writer = clickhouse_for_set(db, "events", CH_WRITER, &err);
	return 0;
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
		cmocka_unit_test(any_bytes_survive_quoting),
		cmocka_unit_test(keywords_and_odd_names_stay_names),
		cmocka_unit_test(rows_come_unescaped),
		cmocka_unit_test(output_is_pinned_unless_overridden),
		cmocka_unit_test(the_totals_of_a_join_count_every_row),
		cmocka_unit_test(a_long_statement_is_taken),
		cmocka_unit_test(failures_are_classified_by_code),
		cmocka_unit_test(an_error_after_output_is_seen_and_not_delivered),
		cmocka_unit_test(data_that_looks_like_an_error_is_data),
		cmocka_unit_test(a_query_ends_with_its_caller),
		cmocka_unit_test(only_a_token_makes_an_insert_a_repeat),
		cmocka_unit_test(threads_share_kept_connections),
		cmocka_unit_test(an_engine_that_has_gone_is_started_again),
	};

	return cmocka_run_group_tests(tests, set_up, tear_down);
}
