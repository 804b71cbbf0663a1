/* Lines, envelopes and intents survive the trip out and back, whatever they hold. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/io.h"
#include "base/json_write.h"
#include "consume/intent.h"
#include "stream/envelope.h"
#include "stream/reader.h"
#include "unit.h"

static struct str random_text(uint64_t *seed, struct arena *arena, size_t most, bool binary)
{
	size_t len = dice(seed) % most;
	char *text = arena_bytes(arena, len + 1);

	for (size_t i = 0; i < len; i++)
		text[i] = (char)(dice(seed) % (binary ? 256 : 128));
	return (struct str){ text, len };
}

static void envelopes_keep_every_message(void **state)
{
	struct arena arena = ARENA_INIT;
	struct error err = ERROR_INIT;
	struct buf line = BUF_INIT;
	uint64_t seed = 1;

	(void)state;
	for (int round = 0; round < 2000; round++) {
		struct message_header headers[2] = {
			{ random_text(&seed, &arena, 9, round % 5 == 0),
			  random_text(&seed, &arena, 9, round % 7 == 0) },
			{ STR("none") },
		};
		struct message back = { 0 }, sent = { random_text(&seed, &arena, 40, round % 2) };
		struct str storage = { 0 };

		sent.key = round % 3 ? random_text(&seed, &arena, 9, round % 3 == 1)
				     : (struct str){ 0 };
		sent.headers = headers;
		sent.nheaders = dice(&seed) % 3;
		sent.offset = (int64_t)(dice(&seed) >> 1);
		buf_reset(&line);
		json_put_open(&line, '{');
		envelope_put_fields(&line, &sent);
		buf_addc(&line, '}');
		assert_null(memchr(line.data, '\n', line.len));
		assert_int_equal(envelope_read(buf_str(&line), &arena, &back, &storage, &err), 0);
		assert_true(str_eq(back.payload, sent.payload));
		assert_true(str_eq(back.key, sent.key) && !back.key.p == !sent.key.p);
		assert_int_equal(back.offset, sent.offset);
		assert_int_equal(back.nheaders, sent.nheaders);
		for (size_t i = 0; i < sent.nheaders; i++) {
			assert_true(str_eq(back.headers[i].name, headers[i].name));
			assert_true(str_eq(back.headers[i].value, headers[i].value));
			assert_int_equal(!back.headers[i].value.p, !headers[i].value.p);
		}
	}
	buf_release(&line);
	arena_release(&arena);
}

static void base64_is_checked(void **state)
{
	static const char *const bad[] = { "a", "a===", "YQ=a", "Y Q=", "YW!j", "    YWJj", "{}" };
	struct arena arena = ARENA_INIT;
	struct error err = ERROR_INIT;
	struct str bytes;

	(void)state;
	assert_int_equal(base64_decode(STR("YWJjZA"), &arena, &bytes, &err), 0);
	assert_str(bytes, "abcd");
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_int_equal(base64_decode(str_from(bad[i]), &arena, &bytes, &err), -1);
	arena_release(&arena);
}

/* Some are longer than one read, and the ends of others fall on its edges. */
static size_t line_length(uint64_t *seed)
{
	return dice(seed) % (dice(seed) % 50 ? 300 : 400000);
}

static void lines_come_whole_and_numbered(void **state)
{
	enum { LINES = 3000 };
	struct error err = ERROR_INIT;
	int fd = memfd_create("lines", 0);
	struct buf text = BUF_INIT;
	char path[32];
	const struct file_options options = { (const char *[]){ path }, 1 };
	struct reader *reader;
	struct reading got;
	uint64_t seed = 2;

	(void)state;
	for (int n = 1; n <= LINES; n++) {
		buf_fill(&text, (char)('a' + n % 26), line_length(&seed));
		buf_adds(&text, n % 2 ? "\r\n" : "\n");
	}
	assert_int_equal(io_write(fd, "lines", buf_str(&text), &err), 0);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	reader = reader_open_files(&options, &err);
	seed = 2;
	for (int n = 1; n <= LINES; n++) {
		buf_reset(&text);
		buf_fill(&text, (char)('a' + n % 26), line_length(&seed));
		if (!text.len)
			continue;
		assert_int_equal(reader_next(reader, 0, &got, &err), READ_MESSAGE);
		assert_true(str_eq(got.message.payload, buf_str(&text)));
		assert_int_equal(got.message.offset, n);
	}
	assert_int_equal(reader_next(reader, 0, &got, &err), READ_END);
	reader_close(reader);
	buf_release(&text);
	close(fd);
}

static void intents_keep_their_form(void **state)
{
	static const char text[] =
		"snuba1 42 1700000000 000102030405060708090a0b0c0d0eff 18446744073709551615";
	struct error err = ERROR_INIT;
	char again[INTENT_SIZE];
	struct intent intent;

	(void)state;
	assert_int_equal(intent_parse(text, &intent, &err), 1);
	assert_int_equal(intent.end, 42);
	assert_int_equal(intent.token[15], 0xff);
	intent_format(&intent, again);
	assert_string_equal(again, text);
	assert_int_equal(intent_parse("", &intent, &err), 0);
	assert_int_equal(intent_parse("snuba was here", &intent, &err), 0);
	assert_int_equal(intent_parse("snuba1 42", &intent, &err), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(envelopes_keep_every_message),
		cmocka_unit_test(base64_is_checked),
		cmocka_unit_test(lines_come_whole_and_numbered),
		cmocka_unit_test(intents_keep_their_form),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
