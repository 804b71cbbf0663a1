#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/json_read.h"
#include "base/time.h"
#include "base/utf8.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct arena arena;
struct error err;
struct catalog *catalog;

static struct buf spare;
static struct str kept[2];

_Noreturn void broken(const char *law, const char *file, int line)
{
	fprintf(stderr, "%s:%d: broken: %s\nlast error: %s\n", file, line, law, err.message);
	for (int i = 0; i < 2; i++)
		if (kept[i].len)
			fprintf(stderr, "kept: %.*s\n", (int)kept[i].len, kept[i].p);
	abort();
}

struct buf *scratch(void)
{
	buf_reset(&spare);
	return &spare;
}

struct str keep(struct buf *buf)
{
	kept[0] = kept[1];
	kept[1] = arena_str(&arena, buf_str(buf));
	REQUIRE(kept[1].p && !buf->failed);
	buf_reset(buf);
	return kept[1];
}

__attribute__((no_sanitize("coverage"))) static bool has_controls(struct str text)
{
	for (size_t i = 0; i < text.len; i++)
		if ((unsigned char)text.p[i] < ' ' && text.p[i] != '\n' && text.p[i] != '\t')
			return true;
	return false;
}

void require_shown(struct str text)
{
	struct buf *shown = scratch();

	REQUIRE(err.status == ST_REJECTED && *err.message);
	source_describe(shown, &(struct source){ "input", text }, &err);
	REQUIRE(utf8_is_valid(buf_str(shown)) && !has_controls(buf_str(shown)));
}

void require_refusal(struct str text)
{
	REQUIRE(err.at.start <= text.len && err.at.len <= text.len - err.at.start + 1);
	require_shown(text);
}

bool is_one_value(struct str text)
{
	struct json j;

	json_init(&j, text, &arena);
	j.options = JSON_ALLOW_NONFINITE;
	j.max_depth = 4096;
	json_skip(&j);
	return json_finish(&j, &err) == 0;
}

__attribute__((no_sanitize("coverage"))) void require_one_statement(struct str sql)
{
	char quote = 0, last = 0;
	long depth = 0;

	for (size_t i = 0; i < sql.len; i++) {
		char c = sql.p[i];

		if (quote && c == '\\')
			i++;
		else if (quote ? c == quote : c == '\'' || c == '`' || c == '"')
			quote ^= c;
		else if (!quote) {
			depth += (c == '(' || c == '[') - (c == ')' || c == ']');
			REQUIRE(depth >= 0 && c && c != ';' && c != '#');
			REQUIRE(!(last == '-' && c == '-') && !(last == '/' && c == '*'));
		}
		last = c;
	}
	REQUIRE(!quote && !depth);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	(void)argc;
	(void)argv;
	time_pin(FUZZ_NOW);
	setenv("SNUBA_HOME", "/nonexistent", 1);
	unsetenv("SNUBA_CLUSTERS");
	catalog = catalog_open(&err);
	REQUIRE(catalog);
	fuzz_setup();
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	arena_reset(&arena);
	error_clear(&err);
	kept[0].len = kept[1].len = 0;
	fuzz_one((struct str){ (const char *)data, size });
	return 0;
}
