#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/json_read.h"
#include "base/json_write.h"
#include "base/map.h"
#include "base/number.h"
#include "base/source.h"
#include "base/suggest.h"
#include "base/time.h"
#include "base/utf8.h"
#include "unit.h"

static void arena_arrays_grow_and_a_limit_holds(void **state)
{
	struct arena arena = { .limit = 1 << 20 };
	size_t *items = NULL, count = 0, *slot;

	(void)state;
	while ((slot = ARENA_PUSH(&arena, items, count)))
		*slot = count;
	assert_true(arena.failed);
	assert_in_range(count, 1 << 15, 1 << 17);
	for (size_t i = 0; i < count; i++)
		assert_int_equal(items[i], i + 1);
	assert_null(arena_alloc(&arena, SIZE_MAX / 2, 4));
	arena_reset(&arena);
	assert_false(arena.failed);
	assert_int_equal(strlen(arena_printf(&arena, "%0999d", 1)), 999);
	arena_release(&arena);
}

static void a_map_keeps_its_keys_in_order(void **state)
{
	struct arena arena = ARENA_INIT;
	struct map map = { 0 };

	(void)state;
	for (int i = 0; i < 5000; i++) {
		char *key = arena_printf(&arena, "%d", i % 2500);

		assert_true(map_put(&map, &arena, str_from(key), key));
	}
	assert_int_equal(map.count, 2500);
	assert_str(map.entries[1234].key, "1234");
	assert_string_equal(map_get(&map, STR("77")), "77");
	assert_null(map_get(&map, STR("2500")));
	arena_release(&arena);
}

static void integers_never_wrap(void **state)
{
	uint64_t u;
	int64_t i;

	(void)state;
	assert_true(parse_u64(STR("18446744073709551615"), &u) && u == UINT64_MAX);
	assert_false(parse_u64(STR("18446744073709551616"), &u));
	assert_false(parse_u64(STR(""), &u));
	assert_true(parse_i64(STR("-9223372036854775808"), &i) && i == INT64_MIN);
	assert_false(parse_i64(STR("9223372036854775808"), &i));
	assert_true(parse_size(STR("1.5 GiB"), &u) && u == 3 << 29);
	assert_true(parse_size(STR("200mb"), &u) && u == 200 << 20);
	assert_false(parse_size(STR("5X"), &u));
	assert_true(parse_duration(STR("1h30m"), &i) && i == 5400000);
	assert_true(parse_duration(STR("7 days"), &i) && i == 604800000);
	assert_true(parse_duration(STR("90"), &i) && i == 90000);
	assert_false(parse_duration(STR("1h30"), &i) || parse_duration(STR("1M"), &i));
}

static void doubles_are_spelled_shortest(void **state)
{
	static const char *const spellings[] = {
		"0.0",	 "-0.0",  "1.5",    "100.0",  "0.0001",
		"1e-05", "1e+16", "5e-324", "1e+100", "0.30000000000000004"
	};
	struct buf out = BUF_INIT;
	uint64_t seed = 1;
	double back;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		buf_reset(&out);
		buf_add_double(&out, strtod(spellings[i], NULL));
		assert_string_equal(buf_cstr(&out), spellings[i]);
	}
	for (int i = 0; i < 20000; i++) {
		uint64_t bits = dice(&seed);
		double value = (double)(bits >> 24) / 1000;

		if (i & 1)
			memcpy(&value, &bits, sizeof(value));
		buf_reset(&out);
		buf_add_double(&out, value);
		assert_int_equal(parse_double(buf_str(&out), &back), isfinite(value));
		assert_true(!isfinite(value) ||
			    (back == value && strtod(buf_cstr(&out), NULL) == value));
	}
	buf_release(&out);
}

static void times_read_in_any_ordinary_spelling(void **state)
{
	static const char *const noon[] = {
		"2024-02-29T12:00:00",	   "2024-02-29 12:00:00.25Z", "2024-02-29t12:00z",
		"20240229T120000Z",	   "2024-02-29T14:30+02:30",  "2024-02-29 07:00:00,5 -0500",
		"2024-02-29 12:00:00 UTC", "2024-02-29T13+01",
	};
	static const char *const bad[] = {
		"2023-02-29",	  "2024-13-01",		  "2024-01-01T24:00",  "2024-0101",  "",
		"2024-01-01T12:", "2024-01-01T12:00:00.", "2024-01-01T12:00+", "01/02/2024",
	};
	struct buf out = BUF_INIT;
	uint64_t seed = 2;
	struct instant t;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(noon); i++)
		assert_true(time_parse(str_from(noon[i]), &t) && t.sec == 1709208000);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(time_parse(str_from(bad[i]), &t));
	for (int i = 0; i < 20000; i++) {
		int64_t sec = (int64_t)(dice(&seed) % 40000000000) - 20000000000;

		buf_reset(&out);
		time_add(&out, sec, 'T');
		assert_true(time_parse(buf_str(&out), &t));
		assert_int_equal(t.sec, sec);
	}
	buf_release(&out);
}

static void any_text_survives_being_written_as_json(void **state)
{
	struct buf text = BUF_INIT, out = BUF_INIT;
	struct arena arena = ARENA_INIT;
	struct error err = ERROR_INIT;
	uint64_t seed = 3;
	struct json j;

	(void)state;
	for (int i = 0; i < 2000; i++) {
		buf_reset(&text);
		buf_reset(&out);
		for (uint64_t n = dice(&seed) % 50; n; n--) {
			uint32_t code = dice(&seed) % (n % 7 ? 0x80 : 0x110000);
			char bytes[4];

			if (code < 0xd800 || code >= 0xe000)
				buf_add(&text, bytes, utf8_encode(bytes, code));
		}
		json_quote(&out, buf_str(&text));
		json_init(&j, buf_str(&out), &arena);
		assert_true(str_eq(json_string(&j), buf_str(&text)));
		assert_int_equal(json_finish(&j, &err), 0);
	}
	buf_reset(&out);
	json_quote(&out, STR("a\xff"));
	assert_string_equal(buf_cstr(&out), "\"a\\ufffd\"");
	buf_release(&text);
	buf_release(&out);
	arena_release(&arena);
}

static void an_error_is_shown_at_its_place(void **state)
{
	struct source src = { "q", STR("one\r\n\tSELECT é, projct_id \033[0m\r\nthree") };
	struct error err = ERROR_INIT;
	struct buf out = BUF_INIT;

	(void)state;
	error_at(&err, (struct span){ 17, 9 }, "no such column");
	suggest_among(STR("projct_id"), (const char *[]){ "group_id", "project_id", NULL }, &err);
	source_describe(&out, &src, &err);
	assert_string_equal(buf_cstr(&out), "q:2:12: no such column\n"
					    "   SELECT é, projct_id \\x1b[0m\n"
					    "             ^~~~~~~~~\n"
					    "hint: Did you mean \"project_id\"?\n");
	buf_release(&out);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(arena_arrays_grow_and_a_limit_holds),
		cmocka_unit_test(a_map_keeps_its_keys_in_order),
		cmocka_unit_test(integers_never_wrap),
		cmocka_unit_test(doubles_are_spelled_shortest),
		cmocka_unit_test(times_read_in_any_ordinary_spelling),
		cmocka_unit_test(any_text_survives_being_written_as_json),
		cmocka_unit_test(an_error_is_shown_at_its_place),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
