/* SQL.  Its tree must survive printing as SnQL. */
#include "lang/sql.h"

#include "lang/snql.h"
#include "query_laws.h"

void fuzz_setup(void)
{
	open_planner();
}

void fuzz_one(struct str input)
{
	struct request req = { LANGUAGE_SQL, .source = { "input", input }, .scope = usual_scope() };
	struct buf *out = scratch();

	try_split(input, LANGUAGE_SNQL);
	if (!sql_starts(input))
		return;
	req.query = sql_parse(&arena, input, &req.command, &err);
	if (!req.query) {
		require_refusal(input);
		return;
	}
	if (req.command == COMMAND_QUERY) {
		snql_print(out, req.query, 0);
		REQUIRE(snql_parse(&arena, keep(out), 0, &err));
	}
	try_request(&req);
}
