/* SnQL, as Sentry's routes and as the tools take it.  Its tree must survive printing. */
#include "lang/snql.h"

#include "lang/lang.h"
#include "query_laws.h"

void fuzz_setup(void)
{
	open_planner();
}

static void try_snql(struct str text, bool strict)
{
	struct request req = { .strict = strict, .source = { "input", text } };
	unsigned flags = strict ? SNQL_STRICT : 0;
	struct buf *out = scratch();
	struct query *q, *back;

	if (!strict)
		req.scope = usual_scope();
	if (lang_parse(&arena, &req, &err) < 0) {
		require_refusal(text);
		return;
	}
	if (req.language != LANGUAGE_SNQL)
		return;
	q = snql_parse(&arena, text, flags, &err); /* without the LIMIT that Sentry's routes add */
	snql_print(out, q, flags | SNQL_AS_WRITTEN | (text.len & 1 ? SNQL_LINES : 0));
	back = snql_parse(&arena, keep(out), flags, &err);
	REQUIRE(back && query_same(q, back));
	try_request(&req);
}

void fuzz_one(struct str input)
{
	try_snql(input, true);
	try_snql(input, false);
	try_split(input, LANGUAGE_SNQL);
}
