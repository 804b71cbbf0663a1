/*
 * A libFuzzer target for the JSON reader.  Skipping a text and pulling every value from it must
 * agree on whether it is JSON, and cJSON must take whatever both take.  See t/fuzz/run.
 */
#include <cjson/cJSON.h>
#include <stdlib.h>

#include "base/json_read.h"
#include "base/utf8.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds)
{
	if (!holds)
		abort();
}

static void pull(struct json *j)
{
	struct str key;

	switch (json_peek(j)) {
	case JSON_OBJECT:
		for (json_object(j); json_key(j, &key); pull(j))
			require(utf8_is_valid(key));
		break;
	case JSON_ARRAY:
		for (json_array(j); json_item(j);)
			pull(j);
		break;
	case JSON_STRING:
		require(utf8_is_valid(json_string(j)));
		break;
	case JSON_NUMBER:
		json_number(j);
		break;
	default:
		if (!json_null(j))
			json_bool(j);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct str text = { (const char *)data, size };
	struct arena arena = ARENA_INIT;
	struct json pulled, skipped;
	struct error err;
	cJSON *tree;
	bool valid;

	json_init(&pulled, text, &arena);
	json_init(&skipped, text, &arena);
	pulled.max_depth = skipped.max_depth = CJSON_NESTING_LIMIT;
	pull(&pulled);
	json_skip(&skipped);
	valid = json_finish(&pulled, &err) == 0;
	require(valid == (json_finish(&skipped, &err) == 0));
	if (valid && size < 60) { /* cJSON takes no longer number */
		require((tree = cJSON_ParseWithLength(text.p, size)));
		cJSON_Delete(tree);
	}
	arena_release(&arena);
	return 0;
}
