#include "plan/scuba.h"
#include "queries.h"

enum output { OUTPUT_PLAN, OUTPUT_SQL, OUTPUT_EXPLAIN };

static int output;
static bool check;
static struct cli_list without, tables;

static const struct cli_option options[] = {
	{ "output", 'o', "FORM", "plan (the default), sql, or explain: what each pass changed",
	  .choice = &output, .choices = (const char *const[]){ "plan", "sql", "explain", NULL } },
	{ "check", 'c', NULL, "only report the queries that are refused", .flag = &check },
	{ "without", 0, "PASS", "leave out an optimizer; may be repeated", .list = &without },
	{ "table", 0, "NAME", "take this for a Scuba table; may be repeated", .list = &tables },
	{ .more = queries_options },
	{ 0 },
};

static const struct cli_tool tool = {
	"snql-plan",
	"[options] [FILE...]",
	"Check queries against the catalog, and print their plans or SQL.  It needs no server.",
	"snql-plan -o sql --since 1h --project 1 top.snql\nsnql-plan --check --strict *.snql",
	options,
};

struct session {
	struct catalog *catalog;
	struct planner *planner;
	struct plan_options options;
	struct buf out;
};

static int list_tables(void *arg, struct arena *arena, struct words *names, struct error *err)
{
	(void)arg;
	for (size_t i = 0; i < tables.count; i++)
		if (ARENA_PUSH(arena, names->items, names->count))
			names->items[i] = tables.items[i];
	return scuba_noted(arena, names, err);
}

static int plan_one(void *ctx, struct arena *arena, struct query_input *in, struct error *err)
{
	struct session *s = ctx;
	struct sql_options sql = { .clusters = catalog_clusters(s->catalog) };
	const struct plan *plan;

	buf_reset(&s->out);
	plan = in->plan.len ? plan_read(s->planner, arena, in->plan, err)
			    : plan_request(s->planner, arena, &in->request, &s->options, err);
	if (!plan || check)
		return plan ? 0 : -1;
	if (output != OUTPUT_PLAN && plan_table(plan) &&
	    !(plan = plan_settle(arena, plan, NULL, err)))
		return -1;
	if (output == OUTPUT_EXPLAIN)
		buf_adds(&s->out, "== sql\n");
	if (output == OUTPUT_PLAN)
		plan_write(&s->out, plan);
	else if (plan_sql(arena, plan, &sql, &s->out, err) < 0)
		return -1;
	buf_adds(&s->out, output == OUTPUT_PLAN ? "\n" : ";\n");
	return cli_write_buf(&s->out, err);
}

int main(int argc, char **argv)
{
	struct cli_list files = cli_parse(&tool, argc, argv);
	struct error err = ERROR_INIT;
	struct session s = { 0 };

	for (size_t i = 0; i < without.count; i++)
		s.options.without |= 1U
				     << cli_choose("optimizer", without.items[i], plan_optimizers);
	if (output == OUTPUT_EXPLAIN && !check)
		s.options.explain = &s.out;
	s.catalog = catalog_open(&err);
	s.planner = s.catalog ? planner_new(s.catalog, &err) : NULL;
	if (s.planner) {
		planner_offer_tables(s.planner, list_tables, NULL);
		queries_read_files(files, plan_one, &s);
	}
	buf_release(&s.out);
	planner_free(s.planner);
	catalog_close(s.catalog);
	return cli_finish(&err);
}
