/*
 * A user's catalog file or, if it has "clusters:", a clusters file.  Each document is loaded, and
 * then put to use: it is queried, and given a message.
 */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../unit/ingest_laws.h"
#include "catalog/entity.h"
#include "lang/lang.h"
#include "query_laws.h"

static int file;
static char path[32];

void fuzz_setup(void)
{
	file = memfd_create("input", 0);
	REQUIRE(file >= 0);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
}

static void require_blame(bool loaded)
{
	REQUIRE(loaded || (err.status != ST_OK && err.status != ST_SERVICE && *err.message));
}

static void try_query(struct catalog *users, const char *name)
{
	const char *text = arena_printf(&arena, "MATCH (%s) SELECT *, tags[a]", name);
	struct request req = { .source = { "query", str_from(text) }, .scope = usual_scope() };
	struct planner *own = planner_new(users, &err);

	require_blame(own);
	for (int pass = 0; own && pass < 2; pass++) {
		const struct plan *plan = NULL;

		if (lang_parse(&arena, &req, &err) == 0)
			plan = plan_request(own, &arena, &req, NULL, &err);
		require_blame(plan && plan_sql(&arena, plan, &(struct sql_options){ 0 }, scratch(),
					       &err) >= 0);
		req.source.text.len -= strlen(", tags[a]");
	}
	planner_free(own);
}

static void try_messages(struct catalog *users, const char *name)
{
	static const char *const samples[] = {
		"{}",
		"{\"time\":1798761000,\"id\":7,\"a\":1,\"b\":\"x\",\"c\":[1,2],\"d\":{\"a\":null},"
		"\"customer\":{\"country\":\"NL\"},\"items\":[{\"sku\":\"s\",\"qty\":2},{}]}",
	};
	struct subject s;
	const char *law;

	require_blame(subject_open(&s, users, name, &err));
	for (size_t i = 0; s.block && i < ARRAY_SIZE(samples); i++)
		if ((law = broken_law(&s, str_from(samples[i]))))
			broken(law, __FILE__, __LINE__);
	subject_close(&s);
}

static void try_document(struct catalog *users, const char *kind, const char *name)
{
	if (!strcmp(kind, "table"))
		require_blame(catalog_table(users, name, &err));
	else if (!strcmp(kind, "stream"))
		require_blame(catalog_stream(users, name, &err));
	else if (!strcmp(kind, "dataset"))
		require_blame(catalog_dataset(users, name, &err));
	else if (strcmp(kind, "rules") != 0)
		try_query(users, name);
	if (catalog_has(users, CATALOG_STORAGE, name))
		try_messages(users, name);
}

void fuzz_one(struct str input)
{
	bool of_clusters = memmem(input.p, input.len, "clusters:", 9);
	struct catalog *users;

	REQUIRE(!ftruncate(file, 0) && pwrite(file, input.p, input.len, 0) == (ssize_t)input.len);
	setenv("SNUBA_CATALOG", of_clusters ? "" : path, 1);
	setenv("SNUBA_CLUSTERS", of_clusters ? path : "", 1);
	users = catalog_open(&err);
	require_blame(users);
	if (users && of_clusters) {
		require_blame(clusters_place_query(catalog_clusters(users), "events", &err));
	} else if (users) {
		const struct node *documents = node_parse_file(&arena, path, &err);

		catalog_fingerprint(users);
		NODE_EACH (document, documents)
			try_document(users, node_get_text(document, "kind"),
				     node_get_text(document, "name"));
	}
	catalog_close(users);
}
