/*
 * A libFuzzer target for every processor and mapping.  An input is a storage's name, a tab and a
 * message, in base64 or not if it is binary.  See t/fuzz/run.
 */
#include <stdio.h>

#include "../unit/ingest_laws.h"
#include "base/map.h"
#include "stream/envelope.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct arena arena;
static struct map subjects;
static struct error err;

static void open_subjects(void)
{
	static struct catalog *catalog;
	struct words names;

	setenv("SNUBA_HOME", "/nonexistent", 1);
	setenv("SNUBA_CATALOG", "../../t/ingest/every_type.yaml", 1);
	catalog = catalog_open(&err);
	if (!catalog)
		abort();
	names = catalog_names(catalog, CATALOG_STORAGE);
	for (size_t i = 0; i < names.count; i++) {
		struct subject *s = ARENA_NEW(&arena, struct subject);

		if (subject_open(s, catalog, names.items[i], &err))
			map_put(&subjects, &arena, str_from(names.items[i]), s);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct str payload = { (const char *)data, size }, name, decoded;
	struct arena scratch = ARENA_INIT;
	const char *broken;
	struct subject *s;

	if (!subjects.count)
		open_subjects();
	if (!str_split(&payload, '\t', &name) || !payload.p || !(s = map_get(&subjects, name)))
		return 0;
	if (ingest_is_binary(s->ingest) &&
	    base64_decode(str_trim(payload), &scratch, &decoded, &err) == 0)
		payload = decoded;
	if ((broken = broken_law(s, payload))) {
		fprintf(stderr, "%s\n", broken);
		abort();
	}
	block_rollback(s->block, s->block->rows && size % 8);
	arena_release(&scratch);
	return 0;
}
