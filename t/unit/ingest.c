#include "ingest_laws.h"

#include <arpa/inet.h>
#include <math.h>
#include <stdio.h>

#include "base/number.h"
#include "base/source.h"
#include "ingest/accepted.h"
#include "ingest/event.h"
#include "ingest/scalar.h"
#include "ingest/text.h"
#include "stream/envelope.h"
#include "unit.h"

static struct arena arena;
static struct error err;

/* This program runs in the build directory, as the compiler did. */
static const char *in_source(const char *name)
{
	return arena_printf(&arena, "%.*s/../ingest/%s", (int)(strrchr(__FILE__, '/') - __FILE__),
			    __FILE__, name);
}

static struct str read_sample(struct subject *s, struct str text)
{
	if (ingest_is_binary(s->ingest))
		assert_int_equal(base64_decode(text, &arena, &text, &err), 0);
	return text;
}

/* Put a token in place of a value, or of a few bytes anywhere. */
static void mutate(struct buf *out, struct str text, uint64_t *seed)
{
	static const char *const tokens[] = {
		"null",	       "true",
		"0",	       "-1",
		"1.5",	       "0.12345678901234",
		"1e400",       "18446744073709551616",
		"NaN",	       "\"\"",
		"\"\\ud800\"", "\"\\u00e9\\n\"",
		"\"\xff\"",    "[]",
		"[null]",      "[[1,2]]",
		"{}",	       "{\"a\":{\"a\":1,\"a\":[]}}",
		",",	       ":",
		" ",	       "",
	};
	size_t at = dice(seed) % text.len, len = dice(seed) % 3;
	const char *colon = memchr(text.p + at, ':', text.len - at);
	struct json j;

	if (colon && dice(seed) % 4) {
		at = (size_t)(colon + 1 - text.p);
		json_init(&j, str_after(text, at), &arena);
		json_skip(&j);
		len = j.fault ? 0 : json_offset(&j);
	}
	buf_reset(out);
	buf_add(out, text.p, at);
	buf_adds(out, tokens[dice(seed) % ARRAY_SIZE(tokens)]);
	buf_add_str(out, str_after(text, at + len < text.len ? at + len : text.len));
}

static void try_sample(struct catalog *catalog, const char *storage, struct str text,
		       uint64_t *seed)
{
	struct buf changed = BUF_INIT;
	struct ingest_result result;
	const char *broken;
	struct subject s;

	if (!subject_open(&s, catalog, storage, &err)) {
		fail_msg("%s", err.message);
		return;
	}
	text = read_sample(&s, text);
	assert_in_set(subject_add(&s, text, &result, &err),
		      ((LargestIntegralType[]){ INGEST_ROWS, INGEST_REPLACEMENT }), 2);
	for (int i = 0; i < 250; i++) {
		mutate(&changed, text, seed);
		if ((broken = broken_law(&s, buf_str(&changed))))
			fail_msg("%s: %s: %s", storage, broken, buf_cstr(&changed));
		if (s.block->rows > 3)
			block_rollback(s.block, 1);
	}
	for (size_t len = 0; len < text.len && !ingest_is_binary(s.ingest); len += 1 + len / 64)
		assert_int_not_equal(subject_add(&s, (struct str){ text.p, len }, &result, &err),
				     INGEST_ROWS);
	subject_close(&s);
	buf_release(&changed);
}

static void any_change_to_a_message_keeps_the_laws(void **state)
{
	FILE *samples = fopen(in_source("samples.txt"), "r");
	char *line = NULL, *tab;
	uint64_t seed = 1;
	size_t room = 0;
	int count = 0;

	assert_non_null(samples);
	for (; getline(&line, &room, samples) > 0 && (tab = strchr(line, '\t')); count++) {
		*tab = '\0';
		try_sample(*state, line, str_trim(str_from(tab + 1)), &seed);
	}
	assert_true(count > 15);
	free(line);
	fclose(samples);
}

static void any_change_to_a_line_of_a_log_keeps_the_laws(void **state)
{
	static const char *const programs[] = { "caddy", "docker", "github", "journal", "pino" };
	uint64_t seed = 1;

	for (size_t i = 0; i < ARRAY_SIZE(programs); i++) {
		struct source *log = source_read(
			&arena, in_source(arena_printf(&arena, "../scuba/%s.jsonl", programs[i])),
			&err);
		struct str line = STR("");

		if (log && str_split(&log->text, '\n', &line) && line.len)
			try_sample(*state, SCUBA_PREFIX "t", line, &seed);
		else
			fail_msg("%s has no first line", programs[i]);
	}
}

static void a_rejected_line_leaves_no_trace_among_many_keys(void **state)
{
	static const char *const endings[] = { "}", "}", "", "} x", ",\"k0\":1,\"k0\":2}" };
	struct ingest_result result;
	struct subject mixed, clean;
	struct buf line = BUF_INIT, a = BUF_INIT, b = BUF_INIT;
	uint64_t seed = 4;

	assert_true(subject_open(&mixed, *state, SCUBA_PREFIX "t", &err));
	assert_true(subject_open(&clean, *state, SCUBA_PREFIX "t", &err));
	for (int i = 0; i < 2000; i++) {
		bool listed = dice(&seed) % 4 == 0;

		line.len = 0;
		buf_printf(&line, "%s{\"n\":%d", listed ? "[{\"k1\":\"first\"}," : "", i);
		for (uint64_t left = dice(&seed) % 6; left--;)
			buf_printf(&line, dice(&seed) % 2 ? ",\"k%d\":%d" : ",\"k%d\":\"%d\"",
				   (int)(dice(&seed) % 300), i % 20);
		buf_printf(&line, "%s%s", endings[dice(&seed) % ARRAY_SIZE(endings)],
			   listed ? "]" : "");
		if (subject_add(&mixed, buf_str(&line), &result, &err) == INGEST_ROWS)
			subject_add(&clean, buf_str(&line), &result, &err);
	}
	assert_in_range(mixed.block->rows, 500, 1500);
	assert_int_equal(block_bytes(mixed.block), block_bytes(clean.block));
	block_write_native(mixed.block, &a, &err);
	block_write_native(clean.block, &b, &err);
	assert_true(str_eq(buf_str(&a), buf_str(&b)));
	buf_release(&line);
	buf_release(&a);
	buf_release(&b);
	subject_close(&mixed);
	subject_close(&clean);
}

static void the_result_names_the_place_the_key_and_the_receipt(void **state)
{
	struct ingest_result result;
	struct subject s;

	assert_true(subject_open(&s, *state, "errors", &err));
	assert_int_equal(subject_add(&s,
				     STR("[2,\"end_merge\",{\"project_id\":18446744073709551615}]"),
				     &result, &err),
			 INGEST_REPLACEMENT);
	assert_string_equal(result.key, "18446744073709551615");
	assert_int_equal(
		subject_add(&s, STR("[2,\"end_merge\",{\"project_id\":-12}]"), &result, &err),
		INGEST_INVALID);
	assert_int_equal(err.at.start, 29);
	assert_int_equal(err.at.len, 3);
	assert_int_equal(
		subject_add(
			&s,
			STR("[2,\"insert\",{\"data\":{\"received\":77.5},\"group_id\":1,\"project_id\":1,"
			    "\"message\":\"\",\"primary_hash\":\"\","
			    "\"event_id\":\"00000000000000000000000000000000\"},{}]"),
			&result, &err),
		INGEST_ROWS);
	assert_int_equal(result.received, 77);
	assert_int_equal(result.rows_past_ttl, 1);
	subject_close(&s);
}

/* Short and long, well and badly spelled: the reader's shortcuts must agree with the C library. */
static void numbers_are_read_and_respelled_exactly(void **state)
{
	struct message message = { .payload = STR("") };
	struct ingest in = { .message = &message, .dialect = &python_dialect };
	struct buf expected = BUF_INIT;
	uint64_t seed = 2;
	char text[64];

	(void)state;
	for (int i = 0; i < 30000; i++) {
		double x = ldexp((double)(dice(&seed) >> 11), -(int)(dice(&seed) % 70));
		struct value *v;

		if (i % 2)
			snprintf(text, sizeof(text), "%.*f", 1 + (int)(dice(&seed) % 18),
				 i % 4 == 1 ? x : -x);
		else
			snprintf(text, sizeof(text), "%#.*g", 16 + i / 2 % 2, fmod(x, 1e14));
		v = read_constant(&in.reader.arena, str_from(text), &err);
		assert_non_null(v);
		if (value_double(v) != strtod(text, NULL))
			fail_msg("%s was read as %.17g", text, value_double(v));
		buf_reset(&expected);
		buf_add_double(&expected, strtod(text, NULL));
		assert_str(value_text(&in, v), buf_cstr(&expected));
		arena_reset(&in.reader.arena);
	}
	buf_release(&expected);
	buf_release(&in.text);
	reader_release(&in.reader);
}

/* To the first text as it is, and to the second with a space. */
static void add_token(struct buf texts[2], const char *token)
{
	buf_adds(&texts[0], token);
	buf_printf(&texts[1], "%s ", token);
}

static void add_random_value(struct buf texts[2], int levels, uint64_t *seed)
{
	static const char *const scalars[] = { "\"\"",
					       "\"a\"",
					       "\"b\"",
					       "\",\"",
					       "\":\"",
					       "\"\\\"\"",
					       "\"\xc3\xa9\"",
					       "\"0123456789012345678901234\"",
					       "\"0123456789012345678901234567\"",
					       "7",
					       "null",
					       "1.50" };
	size_t strings = ARRAY_SIZE(scalars) - 3, count = dice(seed) % 3 ? 2 : dice(seed) % 30;
	bool is_object = dice(seed) % 2;

	if (!levels || dice(seed) % 5 == 0) {
		add_token(texts, scalars[dice(seed) % ARRAY_SIZE(scalars)]);
		return;
	}
	add_token(texts, is_object ? "{" : "[");
	while (count--) {
		if (is_object) {
			add_token(texts, scalars[dice(seed) % strings]);
			add_token(texts, ":");
		}
		add_random_value(texts, levels - 1, seed);
		add_token(texts, count ? "," : "");
	}
	add_token(texts, is_object ? "}" : "]");
}

static struct str respell(struct str json, const struct dialect *dialect)
{
	struct message message = { json };
	struct ingest in = { &message, (uintptr_t)json.p,
			     json.len > VECTOR_SHORT ? json.len - VECTOR_SHORT : 0,
			     .dialect = dialect };
	struct value *v = read_constant(&in.reader.arena, json, &err);
	struct str text;

	assert_non_null(v);
	text = arena_str(&arena, value_text(&in, v));
	buf_release(&in.text);
	reader_release(&in.reader);
	return text;
}

/* The shortcuts of the reader and of the writer are all for JSON with no white space. */
static void white_space_changes_no_value(void **state)
{
	struct buf texts[2] = { 0 };
	uint64_t seed = 3;

	(void)state;
	for (int i = 0; i < 1000; i++) {
		const struct dialect *dialect = i % 2 ? &rust_dialect : &python_dialect;

		texts[0].len = texts[1].len = 0;
		add_random_value(texts, 3, &seed);
		assert_str(respell(buf_str(&texts[0]), dialect),
			   respell(buf_str(&texts[1]), dialect).p);
	}
	buf_release(&texts[0]);
	buf_release(&texts[1]);
}

static void a_repeated_key_has_its_first_place_and_its_last_value(void **state)
{
	(void)state;
	assert_str(respell(STR("{\"b\":1,\"a\":[2],\"b\":{\"\":3,\"\":4},\"c\":5,\"\\u0061\":6}"),
			   &python_dialect),
		   "{\"b\": {\"\": 4}, \"a\": 6, \"c\": 5}");
}

static void the_quick_way_to_a_time_agrees_with_the_general_one(void **state)
{
	static const char *const endings[] = { "Z", ".123456Z", "+00", ".000001+00" };
	struct buf text = BUF_INIT;
	uint64_t seed = 3;

	(void)state;
	for (int i = 0; i < 50000; i++) {
		struct instant quick = { 0 }, general = { 0 };

		buf_reset(&text);
		time_add(&text, (int64_t)(dice(&seed) % 5000000000) - 100000000, i % 2 ? 'T' : ' ');
		buf_adds(&text, endings[dice(&seed) % ARRAY_SIZE(endings)]);
		if (i % 3 == 0) {
			char *c = &text.data[dice(&seed) % text.len];

			*c = ascii_is_digit(*c) ? (char)('0' + dice(&seed) % 10) : 'x';
		}
		assert_int_equal(parse_time(buf_str(&text), &quick),
				 time_parse(buf_str(&text), &general));
		assert_int_equal(quick.sec, general.sec);
		assert_int_equal(quick.nsec, general.nsec);
	}
	buf_release(&text);
}

static void both_ways_to_read_hexadecimal_agree_on_every_byte(void **state)
{
	uint64_t wide, portable;

	(void)state;
	for (int i = 0; i < 16 * 256; i++) {
		char digits[] = "0123456789abcDEF";
		bool valid = ascii_hex(i % 256) >= 0;

		digits[i / 256] = (char)i;
		if (*digits == '+')
			continue;
		assert_int_equal(parse_hex((struct str){ digits, 16 }, &wide), valid);
		assert_int_equal(parse_hex_portable(digits, &portable), valid);
		if (valid)
			assert_true(wide == portable && wide == strtoull(digits, NULL, 16));
	}
}

static void an_ipv4_address_is_read_as_by_the_c_library(void **state)
{
	static const char *const parts[] = { "0",  "7",	 "10",	 "199", "255", "256",
					     "00", "01", "1000", "",	"1.",  "x" };
	uint64_t seed = 1;

	(void)state;
	for (int i = 0; i < 20000; i++) {
		const char *part[4];
		unsigned char bytes[4];
		struct address a;
		char text[32];
		bool valid;

		for (int k = 0; k < 4; k++)
			part[k] = parts[dice(&seed) % ARRAY_SIZE(parts)];
		snprintf(text, sizeof(text), "%s.%s.%s%s%s", part[0], part[1], part[2],
			 i % 8 ? "." : "", part[3]);
		valid = inet_pton(AF_INET, text, bytes) == 1;
		assert_int_equal(parse_address(str_from(text), &a), valid);
		if (valid)
			assert_true(a.is_v4 && !memcmp(a.bytes + 12, bytes, sizeof(bytes)));
	}
}

static void microseconds_are_those_of_the_nearest_double(void **state)
{
	uint64_t seed = 1;

	(void)state;
	for (int i = 0; i < 20000; i++) {
		uint64_t whole = dice(&seed) % (UINT64_C(1) << 34);
		int scale = 1 + i % 8;
		const char *text =
			arena_printf(&arena, "%ju.%0*ju", (uintmax_t)whole, scale,
				     (uintmax_t)(dice(&seed) % word_powers_of_ten[scale]));
		double fraction = strtod(text, NULL) - (double)whole;

		assert_int_equal(
			event_microseconds(NULL, read_constant(&arena, str_from(text), &err)),
			(int64_t)whole * 1000000 + llrint(fraction * 1e6));
	}
}

static void a_ttl_is_followed_only_where_it_is_plain(void **state)
{
	const struct column at = { "at", type_parse(&arena, STR("DateTime64(3)"), &err) };
	const struct column days = { "days", type_parse(&arena, STR("UInt16"), &err) };
	const struct column *columns[] = { &days, &at };

	(void)state;
	assert_int_equal(ttl_parse("at + INTERVAL 2 hour DELETE", columns, 2).seconds, 7200);
	assert_true(ttl_parse("toDateTime(at)+toIntervalDay(days)", columns, 2).has_count);
	assert_int_equal(ttl_parse("at + INTERVAL 1 DAY TO VOLUME 'cold'", columns, 2).seconds, 0);
	assert_int_equal(ttl_parse("at + INTERVAL 1 DAY DELETE WHERE days = 1", columns, 2).seconds,
			 0);
	assert_int_equal(ttl_parse("other + toIntervalDay(1)", columns, 2).seconds, 0);
}

/* Organization 1, project 2, an id, a type, a time of receipt, and one count under key 9. */
static enum ingest_kind add_item(struct accepted *a, char id, char type, char received,
				 const char *quantity)
{
	char len = (char)strlen(quantity);
	struct message message = { 0 };

	message.payload = str_from(arena_printf(
		&arena,
		"\x08\x01\x10\x02\x22\x10%16c\x28%c\xaa\x06\x02\x08%c\xf2\x06%c\x10\x09\x0a%c\x08\x05\x10%s",
		id, type, received, len + 7, len + 3, quantity));
	return accepted_add(a, &message, SAMPLES_NOW + 59, &err);
}

static void accepted_outcomes_are_summed_by_minute(void **state)
{
	struct accepted *a = accepted_new(&err);
	struct buf out = BUF_INIT;

	(void)state;
	assert_int_equal(add_item(a, 'a', 1, 61, "\x03"), INGEST_ROWS);
	assert_int_equal(add_item(a, 'a', 1, 61, "\x03"), INGEST_SKIP); /* the same span */
	assert_int_equal(add_item(a, 'a', 3, 119, "\x04"), INGEST_ROWS); /* a log */
	assert_int_equal(add_item(a, 'a', 3, 119, "\x04"), INGEST_ROWS);
	assert_int_equal(add_item(a, 'b', 1, 1, "\x01"), INGEST_ROWS);
	assert_int_equal(add_item(a, 'c', 1, 61, "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"),
			 INGEST_INVALID);
	assert_int_equal(add_item(a, 'd', 1, 61, "\xff"), INGEST_INVALID);
	assert_int_equal(accepted_count(a), 2);
	assert_int_equal(accepted_drain(a, &out, &err), 0);
	assert_string_equal(
		buf_cstr(&out),
		"{\"timestamp\":\"1970-01-01T00:01:00.000000Z\",\"org_id\":1,\"project_id\":2,\"key_id\":9,\"outcome\":0,\"category\":5,\"quantity\":11}\n"
		"{\"timestamp\":\"2027-01-01T00:00:00.000000Z\",\"org_id\":1,\"project_id\":2,\"key_id\":9,\"outcome\":0,\"category\":5,\"quantity\":1}\n");
	assert_int_equal(accepted_count(a), 0);
	assert_int_equal(add_item(a, 'a', 1, 61, "\x03"), INGEST_ROWS);
	accepted_free(a);
	buf_release(&out);
}

static int set_up(void **state)
{
	setenv("SNUBA_HOME", "/nonexistent", 1);
	setenv("SNUBA_CATALOG", in_source("every_type.yaml"), 1);
	unsetenv("SNUBA_CLUSTERS");
	*state = catalog_open(&err);
	return *state ? 0 : -1;
}

static int tear_down(void **state)
{
	catalog_close(*state);
	arena_release(&arena);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_change_to_a_message_keeps_the_laws),
		cmocka_unit_test(any_change_to_a_line_of_a_log_keeps_the_laws),
		cmocka_unit_test(a_rejected_line_leaves_no_trace_among_many_keys),
		cmocka_unit_test(the_result_names_the_place_the_key_and_the_receipt),
		cmocka_unit_test(numbers_are_read_and_respelled_exactly),
		cmocka_unit_test(white_space_changes_no_value),
		cmocka_unit_test(a_repeated_key_has_its_first_place_and_its_last_value),
		cmocka_unit_test(the_quick_way_to_a_time_agrees_with_the_general_one),
		cmocka_unit_test(both_ways_to_read_hexadecimal_agree_on_every_byte),
		cmocka_unit_test(an_ipv4_address_is_read_as_by_the_c_library),
		cmocka_unit_test(microseconds_are_those_of_the_nearest_double),
		cmocka_unit_test(a_ttl_is_followed_only_where_it_is_plain),
		cmocka_unit_test(accepted_outcomes_are_summed_by_minute),
	};

	return cmocka_run_group_tests(tests, set_up, tear_down);
}
