/* snuba-trim: enforce retention and disk budgets, merge away replaced rows, and report disk use. */
#include <inttypes.h>
#include <stdio.h>

#include "backend.h"
#include "base/number.h"
#include "base/time.h"
#include "base/utf8.h"
#include "cli.h"
#include "trim/trim.h"

static struct cli_list budgets;
static bool dry_run, quiet, no_policy;
static const char *table_name;
static struct cli_list tiers;
static int64_t max_age_ms = -1;
static uint64_t max_size = UINT64_MAX;

static const struct cli_option options[] = {
	{ "budget", .arg = "[TABLE=]SIZE", .list = &budgets,
	  .help = "remove the oldest rows until all, or that table, fit; may be repeated" },
	{ "table", 't', "NAME", "trim only this Scuba table; the next four set its policy",
	  .text = &table_name },
	{ "max-age", 0, "TIME", "remove its rows once they are this old",
	  .duration_ms = &max_age_ms },
	{ "max-size", 0, "SIZE", "remove its oldest rows until it fits", .size = &max_size },
	{ "subsample", 0, "AGE:N", "keep 1 in N of its rows older than AGE; may be repeated",
	  .list = &tiers },
	{ "no-policy", .help = "keep all its rows from now on", .flag = &no_policy },
	{ "dry-run", 'n', .flag = &dry_run, .help = "list what would be done, and do nothing" },
	{ "quiet", 'q', .flag = &quiet, .help = "print only errors" },
	{ 0 },
};

static const struct cli_tool tool = {
	.name = "snuba-trim",
	.usage = "[options]",
	.summary =
		"Remove rows that are past their retention or over a budget, merge away replaced\n"
		"rows, and report each table's use of the disk.",
	.example = "snuba-trim --dry-run --budget 50G --budget transactions=10G\n"
		   "snuba-trim --table requests --subsample 7d:100 --max-age 90d",
	.options = options,
};

static struct budget *parse_budgets(struct arena *arena, struct error *err)
{
	struct budget *list = ARENA_ARRAY(arena, struct budget, budgets.count + 1);

	for (size_t i = 0; list && i < budgets.count; i++) {
		struct str size = str_from(budgets.items[i]), table;

		if (memchr(size.p, '=', size.len) && str_split(&size, '=', &table))
			list[i].table = arena_cstr(arena, str_trim(table));
		if (!parse_size(size, &list[i].bytes))
			cli_usage("\"%s\" is not a budget such as 50G or errors=10G",
				  budgets.items[i]);
	}
	if (!arena->failed)
		return list;
	error_oom(err);
	return NULL;
}

/* NULL if the options give none. */
static const struct policy *parse_policy(void)
{
	static struct policy policy;
	struct error err = ERROR_INIT;

	if ((max_age_ms >= 0 && max_age_ms < 1000) || !max_size)
		cli_usage("a policy must keep something; \"DROP TABLE\" removes all rows");
	policy.max_age = max_age_ms < 0 ? 0 : (uint64_t)max_age_ms / 1000;
	policy.max_bytes = max_size == UINT64_MAX ? 0 : max_size;
	for (size_t i = 0; i < tiers.count; i++)
		if (policy_add_tier(&policy, str_from(tiers.items[i]), &err) < 0)
			cli_usage("--subsample: %s.  %s", err.message, err.hint);
	if (!no_policy && policy_is_empty(&policy))
		return NULL;
	if (!table_name)
		cli_usage("a policy needs --table");
	if (no_policy && !policy_is_empty(&policy))
		cli_usage("--no-policy does not go with a policy");
	return &policy;
}

/* Print a step as soon as it is done, and free the line.  *any says that there has been one. */
static void show_line(struct buf *line, bool *any)
{
	struct error err = ERROR_INIT;

	buf_addc(line, '\n');
	if (!quiet && cli_write_buf(line, &err) < 0)
		cli_report(NULL, &err);
	fflush(stdout);
	buf_release(line);
	*any = true;
}

static void show_policy(void *arg, const char *table, const struct policy *policy)
{
	struct buf line = BUF_INIT;

	buf_printf(&line, "policy %s: ", table);
	policy_describe(&line, policy);
	show_line(&line, arg);
}

static void show_step(void *arg, const struct trim_step *step)
{
	static const char *const verbs[] = { "expire", "evict", "merge", "thin" };
	struct buf line = BUF_INIT;

	buf_printf(&line, "%-6s %s ", verbs[step->kind], step->table);
	utf8_add_printable(&line, str_from(step->partition));
	if (step->nshards > 1)
		buf_printf(&line, " on shard %zu", step->shard + 1);
	buf_printf(&line, ": %" PRIu64 " row%s", step->rows, step->rows == 1 ? "" : "s");
	if (step->kind == TRIM_EVICT) {
		buf_adds(&line, " before ");
		time_add(&line, step->before, ' ');
	}
	show_line(&line, arg);
}

static void show_failure(void *arg, const struct error *err)
{
	(void)arg;
	cli_report(NULL, err);
}

static void show_row(const struct usage *usage, int width)
{
	struct buf size = BUF_INIT;

	buf_add_size(&size, usage->bytes);
	printf("%-*s %14" PRIu64 " %16" PRIu64 " %11s\n", width, usage->table, usage->rows,
	       usage->bytes, buf_cstr(&size));
	buf_release(&size);
}

static void show_usage(struct clickhouse *db, struct arena *arena, bool gap, struct error *err)
{
	struct usage *usage, total = { "total" };
	size_t count, width = strlen(total.table);

	if (trim_usage(db, arena, &usage, &count, err) < 0)
		return;
	for (size_t i = 0; i < count; i++)
		width = strlen(usage[i].table) > width ? strlen(usage[i].table) : width;
	printf("%s%-*s %14s %16s %11s\n", gap ? "\n" : "", (int)width, "TABLE", "ROWS", "BYTES",
	       "SIZE");
	for (size_t i = 0; i < count; i++) {
		show_row(&usage[i], (int)width);
		total.rows += usage[i].rows;
		total.bytes += usage[i].bytes;
	}
	show_row(&total, (int)width);
}

int main(int argc, char **argv)
{
	struct cli_list words = cli_parse(&tool, argc, argv);
	struct arena arena = ARENA_INIT;
	struct error err = ERROR_INIT;
	bool any = false;
	struct trim_options how = { NULL,      budgets.count, dry_run, time_now(),
				    show_step, show_failure,  &any };
	struct catalog *catalog = NULL;
	struct clickhouse *db = NULL;
	struct state *state = NULL;

	if (words.count)
		cli_usage("unexpected argument \"%s\"", words.items[0]);
	how.table = table_name;
	how.policy = parse_policy();
	how.governed = show_policy;
	if ((how.budgets = parse_budgets(&arena, &err)) && (catalog = catalog_open(&err)) &&
	    (db = backend_open(catalog, false, &err)) && (state = state_open(db, &err)) &&
	    trim_run(catalog, db, state, &how, &err) == 0 && !quiet)
		show_usage(db, &arena, any, &err);
	state_close(state);
	clickhouse_close(db);
	catalog_close(catalog);
	arena_release(&arena);
	return cli_finish(&err);
}
