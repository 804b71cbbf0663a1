/* From ClickHouse's output to text: lib/run's decoder and lib/render. */
#include "unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/json_write.h"
#include "base/time.h"
#include "base/utf8.h"
#include "render/screen.h"
#include "run/decode.h"

static struct buf wire, text;
static struct output outputs[8];
static size_t noutputs;
static struct error err;

/* Start a result.  A column is "NAME TYPE", after a star if the rows are grouped by it. */
#define COLUMNS(...) columns((const char *const[]){ __VA_ARGS__, NULL })

static void columns(const char *const *list)
{
	buf_reset(&wire);
	buf_adds(&wire, "{\"progress\":{\"read_rows\":\"7\"}}\n{\"meta\":[");
	for (noutputs = 0; list[noutputs]; noutputs++) {
		bool grouped = *list[noutputs] == '*';
		const char *name = list[noutputs] + grouped;

		outputs[noutputs] = (struct output){ { name, strcspn(name, " ") }, grouped };
		json_put_raw(&wire, STR("{\"name\":\"_\",\"type\":"));
		json_put_cstr(&wire, strchr(name, ' ') + 1);
		buf_addc(&wire, '}');
	}
	buf_adds(&wire, "]}\n");
}

static void row(const char *cells)
{
	buf_printf(&wire, "{\"row\":[%s]}\n", cells);
}

static int collect(void *arg, struct str bytes, struct error *unused)
{
	(void)unused;
	buf_add_str(arg, bytes);
	return 0;
}

/* The result as text, fed in pieces of this size; NULL if that fails. */
static const char *show_in_pieces(struct render_options options, size_t piece)
{
	struct arena arena = ARENA_INIT;
	struct decoder decoder = { &arena, outputs, noutputs };
	int result = 0;

	buf_reset(&text);
	options.write = collect;
	options.arg = &text;
	decoder.sink = render_open(&arena, &options, &err);
	for (size_t at = 0; at < wire.len && !result; at += piece) {
		size_t len = wire.len - at < piece ? wire.len - at : piece;

		result = decoder_feed(&decoder, (struct str){ wire.data + at, len }, &err);
	}
	result = result || decoder_finish(&decoder, &err) || render_finish(decoder.sink, &err);
	decoder_release(&decoder);
	render_release(decoder.sink);
	arena_release(&arena);
	return result ? NULL : buf_cstr(&text);
}

static const char *show(enum format format, unsigned width)
{
	const char *shown = show_in_pieces((struct render_options){ format, width }, 7);

	return shown ? shown : err.message;
}

static const char *spelled(const char *type, const char *value)
{
	static char column[256];

	snprintf(column, sizeof(column), "v %s", type);
	COLUMNS(column);
	row(value);
	assert_non_null(show_in_pieces((struct render_options){ FORMAT_JSONL }, 3));
	text.data[text.len - 2] = '\0';
	return text.data + strlen("{\"v\":");
}

static void cells_are_spelled_as_the_api_does(void **state)
{
	static const char *const cases[][3] = {
		{ "UInt64", "18446744073709551615", "18446744073709551615" },
		{ "Float64", "399", "399.0" },
		{ "Float64", "-0", "-0.0" },
		{ "Float32", "0.1", "0.1" },
		{ "Float64", "0.0001", "0.0001" },
		{ "Float64", "-0.000012", "-1.2e-05" },
		{ "Float64", "0.000009", "9e-06" },
		{ "Float64", "1e-7", "1e-07" },
		{ "Float64", "-2.5e-308", "-2.5e-308" },
		{ "Float64", "9007199254740992", "9007199254740992.0" },
		{ "Float64", "10000000000000000", "1e+16" },
		{ "Float64", "1.5e300", "1.5e+300" },
		{ "Nullable(Float64)", "null", "null" },
		{ "Array(Float64)", "[\"nan\",\"-nan\",\"inf\",\"-inf\",1]",
		  "[NaN,NaN,Infinity,-Infinity,1.0]" },
		{ "String", "\"nan\"", "\"nan\"" },
		{ "Decimal(9, 2)", "2", "2" },
		{ "Date", "\"2037-06-07\"", "\"2037-06-07T00:00:00+00:00\"" },
		{ "LowCardinality(Nullable(DateTime('Universal')))", "\"2037-06-07T01:02:03Z\"",
		  "\"2037-06-07T01:02:03+00:00\"" },
		{ "DateTime64(3)", "\"2037-06-07T01:02:03.000Z\"",
		  "\"2037-06-07T01:02:03+00:00\"" },
		{ "DateTime64(3)", "\"2037-06-07T01:02:03.710Z\"",
		  "\"2037-06-07T01:02:03.710000+00:00\"" },
		{ "DateTime64(9)", "\"2037-06-07T01:02:03.123456789Z\"",
		  "\"2037-06-07T01:02:03.123456+00:00\"" },
		{ "Tuple(Date, DateTime64(3), String)",
		  "[\"2037-06-07\",\"2037-06-07T01:02:03.710Z\",\"2037-06-07T01:02:03Z\"]",
		  "[\"2037-06-07\",\"2037-06-07 01:02:03.710\",\"2037-06-07T01:02:03Z\"]" },
		{ "Tuple(`a, (b` Float64, e Enum8('x\\', y)' = 1), k Float64)", "[1,\"x\",2]",
		  "[1.0,\"x\",2.0]" },
		{ "Map(Float64, Array(Float64))", "{\"1\":[2],\"3\":[]}",
		  "{\"1\":[2.0],\"3\":[]}" },
		{ "SimpleAggregateFunction(sum, Float64)", "3", "3.0" },
		{ "JSON(max_dynamic_paths=8)", "{\"a\":[1,{\"b\":\"]}\"}]}",
		  "{\"a\":[1,{\"b\":\"]}\"}]}" },
		{ "String", "\"a\\\\\\\"é€\\u001B\"", "\"a\\\\\\\"é€\\u001B\"" },
		{ "String", "\"\xc2\x9b\"", "\"\\u009b\"" },
		{ "Array(String)", "[\"\xff\\n\\u0000\"]", "[\"RAW_BYTESTRING__ff0a00\"]" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(spelled(cases[i][0], cases[i][1]), cases[i][2]);
}

static void json_has_data_meta_and_totals(void **state)
{
	(void)state;
	COLUMNS("t UInt8", "n Float64", "t UInt16");
	assert_string_equal(show(FORMAT_JSON, 0),
			    "{\"data\":[],\"meta\":[{\"name\":\"t\",\"type\":\"UInt8\"},"
			    "{\"name\":\"n\",\"type\":\"Float64\"},"
			    "{\"name\":\"t\",\"type\":\"UInt16\"}]");
	COLUMNS("a\"b UInt8");
	row("1");
	row("2");
	buf_adds(&wire, "{\"totals\":[3]}\n{\"rows_before_limit_at_least\":2}\n");
	assert_string_equal(show(FORMAT_JSON, 0),
			    "{\"data\":[{\"a\\\"b\":1},{\"a\\\"b\":2}],"
			    "\"meta\":[{\"name\":\"a\\\"b\",\"type\":\"UInt8\"}],"
			    "\"totals\":{\"a\\\"b\":3}");
}

static void a_pinned_zone_is_not_reported(void **state)
{
	(void)state;
	COLUMNS("t Tuple(DateTime('Zulu'), DateTime64(3, 'Zulu'), DateTime('Universal'))");
	assert_non_null(strstr(show(FORMAT_JSON, 0),
			       "\"Tuple(DateTime, DateTime64(3), DateTime('Universal'))\""));
}

static void totals_may_come_before_the_columns(void **state)
{
	(void)state;
	COLUMNS("n Float64");
	buf_reset(&wire);
	buf_adds(&wire, "{\"totals\":[0]}\n{\"meta\":[{\"type\":\"Float64\"}]}\n");
	assert_string_equal(show(FORMAT_CSV, 0), "n\n0.0\n");
}

static void csv_quotes_and_defuses(void **state)
{
	(void)state;
	COLUMNS("=a Nullable(String)", "n Int8");
	row("\"x,\\\"y\\\"\\nz\", -1");
	row("\"=cmd()\", 2");
	row("\" @SUM(A1)\", 3");
	row("\"-2.5\", 4");
	row("\"-2+3\", 5");
	row("\"a;=b\", 6");
	row("\"\", 7");
	row("null, 8");
	assert_string_equal(show(FORMAT_CSV, 0),
			    "'=a,n\n\"x,\"\"y\"\"\nz\",-1\n'=cmd(),2\n' @SUM(A1),3\n-2.5,4\n"
			    "'-2+3,5\n\"a;=b\",6\n\"\",7\n,8\n");
}

static void a_date_has_no_time_outside_json(void **state)
{
	(void)state;
	COLUMNS("day Nullable(Date)", "at DateTime");
	row("\"2037-06-07\", \"2037-06-07T00:00:00Z\"");
	assert_string_equal(show(FORMAT_CSV, 0), "day,at\n2037-06-07,2037-06-07T00:00:00+00:00\n");
	assert_string_equal(show(FORMAT_TSV, 0),
			    "day\tat\n2037-06-07\t2037-06-07T00:00:00+00:00\n");
}

static void tsv_escapes(void **state)
{
	(void)state;
	COLUMNS("a Nullable(String)", "b Array(String)");
	row("\"\\t\\n\\\\N é\\u001B\", [\"x\"]");
	row("null, []");
	assert_string_equal(show(FORMAT_TSV, 0), "a\tb\n\\t\\n\\\\N é\\x1b\t[\"x\"]\n\\N\t[]\n");
}

static void a_table_lines_up(void **state)
{
	(void)state;
	COLUMNS("*name String", "ms Nullable(Float64)", "day Date", "at DateTime");
	row("\"日本語\", 1234.5, \"2037-06-07\", \"2037-06-07T01:02:03Z\"");
	row("\"e\xcc\x81\\n\", 0.125, \"2037-06-08\", \"2037-06-07T01:02:03Z\"");
	buf_adds(&wire, "{\"totals\":[\"\", null, \"2037-06-08\", \"2037-06-07T01:02:03Z\"]}\n");
	assert_string_equal(show(FORMAT_TABLE, 0),
			    "name          ms  day         at\n"
			    "──────  ────────  ──────────  ───────────────────\n"
			    "日本語  1234.5    2037-06-07  2037-06-07 01:02:03\n"
			    "e\xcc\x81\\n        0.125  2037-06-08  2037-06-07 01:02:03\n"
			    "──────  ────────  ──────────  ───────────────────\n"
			    "total   NULL      2037-06-08  2037-06-07 01:02:03\n");
}

static size_t widest_line(const char *lines)
{
	struct str rest = str_from(lines), line;
	size_t widest = 0;

	while (str_split(&rest, '\n', &line))
		widest = screen_width(line) > widest ? screen_width(line) : widest;
	return widest;
}

static void only_a_terminal_cuts_a_table(void **state)
{
	(void)state;
	COLUMNS("text String", "n UInt8");
	buf_printf(&wire, "{\"row\":[\"%0150d\", 1]}\n", 0);
	assert_int_equal(widest_line(show(FORMAT_TABLE, 0)), 153);
	assert_int_equal(widest_line(show(FORMAT_TABLE, 60)), 60);
	assert_non_null(strstr(text.data, "00…  1\n"));
}

static void bars_are_to_scale(void **state)
{
	(void)state;
	COLUMNS("*project UInt64", "n Nullable(Int64)");
	row("1, 2400");
	row("2, 1250");
	row("3, 1");
	row("4, 0");
	row("5, -300");
	row("6, null");
	assert_string_equal(show(FORMAT_CHART, 41), "project      n\n"
						    "1        2,400 ██████████████████████████\n"
						    "2        1,250 █████████████▌\n"
						    "3            1 ▏\n"
						    "4            0\n"
						    "5         -300 ░░░░\n"
						    "6            -\n");
}

static void a_timeline_shows_gaps_and_sorts_its_rows(void **state)
{
	(void)state;
	COLUMNS("*time DateTime", "n UInt64");
	row("\"2037-06-07T02:00:00Z\", 5");
	row("\"2037-06-06T23:00:00Z\", 10");
	row("\"2037-06-07T00:00:00Z\", 1");
	assert_string_equal(show(FORMAT_CHART, 40), "    n  min 1  mean 5.333  max 10\n"
						    "10 ┤███████\n"
						    "   │███████\n"
						    "   │███████\n"
						    "   │███████\n"
						    "   │███████\n"
						    " 5 ┤███████                 ███████\n"
						    "   │███████                 ███████\n"
						    "   │███████                 ███████\n"
						    "   │███████                 ███████\n"
						    "   │███████ ███████         ███████\n"
						    "   └────────┬───────────────┬───────\n"
						    "            Jun 7           02:00\n"
						    "    from 2037-06-06 23:00:00 UTC\n"
						    "    in steps of 1h\n");
}

static void months_are_evenly_spaced(void **state)
{
	(void)state;
	COLUMNS("*month Date", "n UInt64");
	for (int i = 0; i < 14; i++)
		buf_printf(&wire, "{\"row\":[\"%d-%02d-01\", 1]}\n", 2037 + i / 12, i % 12 + 1);
	show(FORMAT_CHART, 80);
	assert_null(strstr(text.data, "█  "));
	assert_non_null(strstr(text.data, " 2037-10        2038-01\n"));
	assert_non_null(strstr(text.data, "in steps of 1 month\n"));
}

static void a_chart_needs_numbers(void **state)
{
	(void)state;
	COLUMNS("name String");
	assert_string_equal(show(FORMAT_CHART, 0), "the result has no column of numbers to chart");
	COLUMNS("n UInt8");
	assert_string_equal(show(FORMAT_CHART, 0), "no rows\n");
}

static void add_random_row(uint64_t *seed, int64_t step, double scale)
{
	static const char *const pieces[] = { "\\u001B[2J", "\xc2\x9b", "\xff", "\\r", "\x7f",
					      "日本",	    "a",	"\\\\", "\\\"" };
	struct buf time = BUF_INIT;

	time_add(&time, (int64_t)(dice(seed) % 300) * step, 'T');
	buf_printf(&wire, "{\"row\":[\"%sZ\", \"", buf_cstr(&time));
	for (uint64_t n = dice(seed) % 3; n; n--)
		buf_adds(&wire, pieces[dice(seed) % ARRAY_SIZE(pieces)]);
	if (dice(seed) % 9)
		buf_printf(&wire, "\", %.17g]}\n", ((double)(dice(seed) % 1000) - 200) * scale);
	else
		buf_adds(&wire, "\", \"-inf\"]}\n");
	buf_release(&time);
}

static void assert_printable(const char *lines)
{
	struct str rest = str_from(lines), line;
	struct buf printable = BUF_INIT;

	while (str_split(&rest, '\n', &line)) {
		buf_reset(&printable);
		utf8_add_printable(&printable, line);
		assert_true(str_eq(line, buf_str(&printable)));
	}
	buf_release(&printable);
}

static void any_result_is_safe_on_a_terminal(void **state)
{
	uint64_t seed = 1;

	(void)state;
	for (int round = 0; round < 300; round++) {
		unsigned width = 40 + (unsigned)(dice(&seed) % 100);
		int64_t step = INT64_C(1) << dice(&seed) % 26;
		double scale = pow(10, (double)(dice(&seed) % 620) - 315);

		COLUMNS(round % 2 ? "*t DateTime" : "*t String", "*\033 String", "v Float64");
		for (uint64_t n = dice(&seed) % 40; n; n--)
			add_random_row(&seed, step, round % 3 ? scale : 1);
		assert_printable(show(FORMAT_TABLE, width));
		assert_printable(show(FORMAT_CSV, width));
		assert_non_null(show_in_pieces((struct render_options){ FORMAT_CHART, width }, 99));
		assert_printable(text.data);
		assert_in_range(widest_line(text.data), 1, width);
	}
}

/* Under the sanitizers, this shows that no damage leads the decoder astray. */
static void damaged_output_is_refused_or_read(void **state)
{
	uint64_t seed = 2;
	int refused = 0;

	(void)state;
	for (int round = 0; round < 6000; round++) {
		static const char bytes[] = "\"'\\[]{}(),:\nn1 \xe2";

		COLUMNS("a Map(String, Array(Tuple(DateTime64(3), Float64)))", "b Date", "c JSON",
			"d Float64");
		row("{\"k\":[[\"2037-06-07T01:02:03.710Z\",\"nan\"]]}, \"2037-06-07\", [\"\\n\"], 1");
		if (round / 6 % 2)
			buf_adds(&wire, "[{'k':[('2037-06-07T01:02:03.710Z',nan)]},'2037-06-07',"
					"{1:'\\n'},1.5]\n");
		for (int n = 0; n < 2; n++)
			wire.data[wire.len - 1 - dice(&seed) % 85] =
				bytes[dice(&seed) % sizeof(bytes)];
		refused += !show_in_pieces((struct render_options){ round % 6 }, 64);
	}
	assert_in_range(refused, 3000, 5999);
}

static void a_cut_result_is_an_error(void **state)
{
	(void)state;
	COLUMNS("a UInt8");
	buf_adds(&wire, "{\"row\":[1");
	assert_null(show_in_pieces((struct render_options){ FORMAT_CSV }, 5));
	assert_int_equal(err.status, ST_SERVICE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cells_are_spelled_as_the_api_does),
		cmocka_unit_test(json_has_data_meta_and_totals),
		cmocka_unit_test(totals_may_come_before_the_columns),
		cmocka_unit_test(a_pinned_zone_is_not_reported),
		cmocka_unit_test(csv_quotes_and_defuses),
		cmocka_unit_test(a_date_has_no_time_outside_json),
		cmocka_unit_test(tsv_escapes),
		cmocka_unit_test(a_table_lines_up),
		cmocka_unit_test(only_a_terminal_cuts_a_table),
		cmocka_unit_test(bars_are_to_scale),
		cmocka_unit_test(a_timeline_shows_gaps_and_sorts_its_rows),
		cmocka_unit_test(months_are_evenly_spaced),
		cmocka_unit_test(a_chart_needs_numbers),
		cmocka_unit_test(any_result_is_safe_on_a_terminal),
		cmocka_unit_test(damaged_output_is_refused_or_read),
		cmocka_unit_test(a_cut_result_is_an_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
