/* EAP items, which are protobuf messages. */
#include "../unit/ingest_laws.h"
#include "fuzz.h"

static struct subject items;

void fuzz_setup(void)
{
	REQUIRE(subject_open(&items, catalog, "eap_items", &err));
}

void fuzz_one(struct str input)
{
	const char *law = broken_law(&items, input);

	if (law)
		broken(law, __FILE__, __LINE__);
	block_rollback(items.block, items.block->rows && input.len % 8);
}
