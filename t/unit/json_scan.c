#include "base/json_scan.h"

#include <stdlib.h>

#include "base/json_write.h"
#include "base/utf8.h"
#include "unit.h"

static bool is_marked(char c)
{
	return c == '"' || c == '\\' || (signed char)c < ' ';
}

/* Texts of many lengths take the wide way, the narrow way and the way of the tail. */
static void every_way_of_marking_agrees(void **state)
{
	uint64_t seed = 1;
	struct json j;

	(void)state;
	for (size_t len = 0; len < 9000; len += 1 + len / 16) {
		char *text = malloc(len + 1);
		const char *next = text + len;
		uint64_t sparse = 1 + dice(&seed) % 200;

		assert_non_null(text);
		for (size_t i = 0; i < len; i++)
			text[i] = dice(&seed) % sparse ? 'a' : (char)dice(&seed);
		json_init(&j, (struct str){ text, len }, NULL);
		for (const char *p = text; p <= text + len; p++) {
			if (p == text || p > next)
				for (next = p; next < text + len && !is_marked(*next);)
					next++;
			assert_ptr_equal(json_next_mark(&j, p), next);
		}
		free(text);
	}
	for (int i = 0; i < 64 * 256; i++) {
		char block[64];

		memset(block, i % 3 ? '!' : '\x7f', sizeof(block));
		block[i / 256] = (char)i;
		assert_true(json_marks_portable(block) == (uint64_t)is_marked((char)i) << i / 256);
	}
}

static void strings_of_any_length_come_back(void **state)
{
	static const uint32_t codes[] = { '"', '\\', '\n', 1, 0xe9, 0x6771, 0x1f600 };
	struct buf text = BUF_INIT, json = BUF_INIT;
	struct arena arena = ARENA_INIT;
	uint64_t seed = 2;
	struct error err;
	struct json j;
	char bytes[4];

	(void)state;
	for (size_t len = 0; len < 20000; len += 1 + len / 8) {
		buf_reset(&text);
		buf_reset(&json);
		while (text.len < len) {
			buf_fill(&text, 'a', dice(&seed) % (len < 100 ? 4 : 100));
			buf_add(&text, bytes,
				utf8_encode(bytes, codes[dice(&seed) % ARRAY_SIZE(codes)]));
		}
		json_quote(&json, buf_str(&text));
		json_init(&j, buf_str(&json), &arena);
		assert_true(str_eq(json_string(&j), buf_str(&text)));
		assert_int_equal(json_finish(&j, &err), 0);
	}
	buf_release(&text);
	buf_release(&json);
	arena_release(&arena);
}

static bool passes(const char *text, unsigned options)
{
	struct error err;
	struct json j;

	json_init(&j, str_from(text), NULL);
	j.options = options;
	json_skip(&j);
	return json_finish(&j, &err) == 0;
}

static void each_option_changes_one_thing(void **state)
{
	static const char *const texts[] = { "[\"\xff\"]", "{\"\\udc00\":1}",
					     "[NaN,Infinity,-Infinity]" };
	static const char *const never[] = { "-",	  "-NaN", "1.",	     "1e",
					     "01",	  "tru",  "falsy",   "[nul]",
					     "\"\\u12\"", "[1,]", "{\"a\"}", "\"\t\"" };

	(void)state;
	for (unsigned i = 0; i < ARRAY_SIZE(texts); i++) {
		assert_true(passes(texts[i], 1 << i));
		assert_false(passes(texts[i], ~(1U << i)));
	}
	assert_true(passes("1e400", 0));
	assert_false(passes("1e400", JSON_CHECK_RANGE));
	for (size_t i = 0; i < ARRAY_SIZE(never); i++)
		assert_false(passes(never[i], ~0U));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_way_of_marking_agrees),
		cmocka_unit_test(strings_of_any_length_come_back),
		cmocka_unit_test(each_option_changes_one_thing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
