#include "query_laws.h"

#include "lang/split.h"
#include "plan/scuba.h"
#include "query/record.h"

struct planner *planner;

static int list_tables(void *arg, struct arena *memory, struct words *names, struct error *error)
{
	(void)arg;
	if (!ARENA_PUSH(memory, names->items, names->count))
		return error_oom(error);
	names->items[names->count - 1] = "t";
	return 0;
}

void open_planner(void)
{
	planner = planner_new(catalog, &err);
	REQUIRE(planner && planner_load(planner, &err) == 0);
	planner_offer_tables(planner, list_tables, NULL);
}

struct scope usual_scope(void)
{
	static uint64_t ids[] = { 1, 2 };

	return (struct scope){ true, FUZZ_NOW - 86400, FUZZ_NOW, { ids, 2 }, { ids, 1 } };
}

void try_split(struct str text, enum language language)
{
	bool undecided;

	while ((text = str_after(text, split_gap(text, true, &undecided))).len) {
		size_t len = split_item(&(struct splitter){ language }, text, true);

		REQUIRE(len && len <= text.len);
		text = str_after(text, len);
	}
}

static const struct plan *settled(const struct plan *plan)
{
	static struct scuba_key items[] = {
		{ { "a", 1 }, 1 << KEY_INT },
		{ { "a.b", 3 }, 1 << KEY_UINT | 1 << KEY_INT },
		{ { "b", 1 }, 1 << KEY_STRING },
		{ { "c", 1 }, 1 << KEY_FLOAT | 1 << KEY_STRING | 1 << KEY_BOOL },
		{ { "d", 1 }, 1 << KEY_INTS | 1 << KEY_STRINGS | 1 << KEY_EMPTY },
		{ { "e", 1 }, (1 << KEY_TYPES) - 1 },
		{ { "f", 1 }, 1 << KEY_BOOL },
		{ { "it's `odd`", 10 }, 1 << KEY_JSONS },
		{ { "ts", 2 }, 1 << KEY_STRING, true },
	};
	size_t choice = plan->request.source.text.len % 4;
	struct scuba_keys keys = { items, ARRAY_SIZE(items), choice & 1 };

	return plan_table(plan) ? plan_settle(&arena, plan, choice ? &keys : NULL, &err) : plan;
}

/* Empty if the plan is refused. */
static struct str sql_of(const struct plan *plan)
{
	static uint64_t groups[] = { 9, 7 };
	struct replaced replaced = { plan->request.source.text.len & 1, { groups, 2 } };
	struct buf *out = scratch();

	plan = settled(plan);
	if (plan &&
	    plan_sql(&arena, plan, &(struct sql_options){ .replaced = &replaced }, out, &err) >= 0)
		return keep(out);
	REQUIRE(err.status == ST_REJECTED);
	return STR("");
}

void try_plan(const struct plan *plan)
{
	struct str sql = sql_of(plan);
	struct buf *out = scratch();
	const struct plan *back;

	require_one_statement(sql);
	plan_write(out, plan);
	back = plan_read(planner, &arena, keep(out), &err);
	REQUIRE(back);
	REQUIRE(str_eq(sql, sql_of(back)));
}

void try_request(const struct request *req)
{
	struct buf *out = scratch();
	const struct plan *plan;
	struct request back;

	record_write_request(out, req);
	REQUIRE(record_read_request(&arena, keep(out), &back, &err) == 0);
	REQUIRE(query_same(req->query, back.query));
	if (req->command != COMMAND_QUERY)
		return;
	plan = plan_request(planner, &arena, req, NULL, &err);
	if (plan)
		try_plan(plan);
	else
		require_shown(req->source.text);
}
