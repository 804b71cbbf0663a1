/*
 * MQL.  An input is a query, which is tried as the tools take it, and then perhaps a tab and a
 * context, with which it is tried as Sentry's route does.  Printing it must reach a fixed point.
 */
#include "lang/mql.h"

#include "lang/lang.h"
#include "lang/people.h"
#include "query_laws.h"

static struct map mappings;

void fuzz_setup(void)
{
	static struct arena kept;
	struct str ids = STR("{\"c:sessions/session@none\":1,\"d:sessions/duration@second\":2,"
			     "\"s:sessions/user@none\":3,\"c:a/b@c\":4,\"d:a/b@c\":5,"
			     "\"a\":6,\"b\":7,\"c\":8,\"d\":9,\"e\":10,\"a.b\":\"c:a/b@c\"}");

	open_planner();
	REQUIRE(mql_mappings_read(&kept, ids, &mappings, &err) == 0);
}

static struct str printed(const struct mql *mql)
{
	struct buf *out = scratch();

	mql_print(out, mql);
	return keep(out);
}

static bool parses(struct str text, bool strict)
{
	struct mql *mql = mql_parse(&arena, text, strict, &err);

	if (!mql) {
		require_refusal(text);
		return false;
	}
	text = printed(mql);
	mql = mql_parse(&arena, text, strict, &err);
	REQUIRE(mql && str_eq(text, printed(mql)));
	return true;
}

void fuzz_one(struct str input)
{
	struct request req = { LANGUAGE_MQL, .source.name = "input", .scope = usual_scope() };
	struct str context = input, text = input;

	str_split(&context, '\t', &text);
	try_split(text, LANGUAGE_MQL);
	req.source.text = text;
	req.scope.interval = text.len & 1 ? 3600 : 0;
	if (parses(text, false) && people_parse_mql(&arena, &req, &mappings, &err) == 0)
		try_request(&req);
	if (!parses(text, true) || !is_one_value(context))
		return;
	req = (struct request){ LANGUAGE_MQL, .strict = true, .source = req.source,
				.mql_context = context };
	req.dataset =
		memmem(text.p, text.len, "sessions", 8) ? STR("metrics") : STR("generic_metrics");
	if (lang_parse(&arena, &req, &err) == 0)
		try_request(&req);
	else
		REQUIRE(err.status == ST_REJECTED);
}
