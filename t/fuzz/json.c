/*
 * JSON.  An input is the name of a storage or of a Scuba table, a tab and a message.  With no such
 * name it is all for the reader alone: skipping the text and pulling every value from it must agree
 * on whether it is JSON, and cJSON must take whatever both take.
 */
#include <cjson/cJSON.h>

#include "../unit/ingest_laws.h"
#include "base/map.h"
#include "base/utf8.h"
#include "catalog/scuba.h"
#include "fuzz.h"

static struct arena lasting;
static struct map subjects;

static void add_subject(const char *name, const struct storage *storage)
{
	struct subject *s = ARENA_NEW(&lasting, struct subject);
	const struct stream *stream = storage_stream(catalog, storage, &err);

	s->ingest = stream ? ingest_open(stream, storage->table, &err) : NULL;
	s->block = s->ingest ? ingest_new_block(s->ingest, &err) : NULL;
	REQUIRE(s->block && map_put(&subjects, &lasting, str_from(name), s));
}

void fuzz_setup(void)
{
	static const struct scuba_fields named = { "at", "weight" };
	struct words names = catalog_names(catalog, CATALOG_STORAGE);

	for (size_t i = 0; i < names.count; i++) {
		const struct storage *storage = catalog_storage(catalog, names.items[i], &err);

		if (storage_is_writable(storage))
			add_subject(names.items[i], storage);
	}
	add_subject("table", &scuba_new(catalog, &lasting, STR("t"), NULL, &err)->storage);
	add_subject("weighted", &scuba_new(catalog, &lasting, STR("t"), &named, &err)->storage);
}

static void pull(struct json *j)
{
	struct str key;

	switch (json_peek(j)) {
	case JSON_OBJECT:
		for (json_object(j); json_key(j, &key); pull(j))
			REQUIRE(utf8_is_valid(key));
		break;
	case JSON_ARRAY:
		for (json_array(j); json_item(j);)
			pull(j);
		break;
	case JSON_STRING:
		REQUIRE(utf8_is_valid(json_string(j)));
		break;
	case JSON_NUMBER:
		json_number(j);
		break;
	default:
		if (!json_null(j))
			json_bool(j);
	}
}

static void try_reader(struct str text)
{
	struct json pulled, skipped;
	cJSON *tree;
	bool valid;

	json_init(&pulled, text, &arena);
	json_init(&skipped, text, &arena);
	pulled.max_depth = skipped.max_depth = CJSON_NESTING_LIMIT;
	pull(&pulled);
	json_skip(&skipped);
	valid = json_finish(&pulled, &err) == 0;
	REQUIRE(valid == (json_finish(&skipped, &err) == 0));
	if (valid && text.len < 60) { /* cJSON takes no longer number */
		tree = cJSON_ParseWithLength(text.p, text.len);
		REQUIRE(tree);
		cJSON_Delete(tree);
	}
}

void fuzz_one(struct str input)
{
	struct str payload = input, name;
	struct subject *s;
	const char *law;

	if (!str_split(&payload, '\t', &name) || !payload.p || !(s = map_get(&subjects, name))) {
		try_reader(input);
		return;
	}
	if ((law = broken_law(s, payload)))
		broken(law, __FILE__, __LINE__);
	block_rollback(s->block, s->block->rows && input.len % 8);
}
