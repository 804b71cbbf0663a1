#include <inttypes.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "backend.h"
#include "base/number.h"
#include "base/settings.h"
#include "base/time.h"
#include "catalog/catalog.h"
#include "plan/scuba.h"
#include "prompt.h"
#include "queries.h"
#include "render/render.h"
#include "render/response.h"
#include "run/command.h"
#include "run/tables.h"

static struct cli_list files;
static struct run_options options;
static int format = FORMAT_TABLE;
static bool timing;

static const struct cli_tool tool = {
	.name = "snuba-query",
	.usage = "[options] QUERY\n[options] [-f FILE]...",
	.summary = "Run queries, given as text, query records or plan records, and print their "
		   "results.\nWith no query it reads standard input, or prompts on a terminal.",
	.example = "snuba-query --since 1d --project 1 'MATCH (events) SELECT count() BY platform'",
	.options =
		(const struct cli_option[]){
			{ "file", 'f', "FILE", "read queries from a file", .list = &files },
			{ "output", 'o', "FORMAT",
			  "table (the default), csv, tsv, json, jsonl or chart", .choice = &format,
			  .choices = format_names },
			{ .more = queries_options },
			{ "final", 0, NULL, "merge replaced and repeated rows before reading them",
			  .flag = &options.final },
			{ "consistent", 0, NULL, "always read the first replica, with one thread",
			  .flag = &options.consistent },
			{ "partial", 0, NULL,
			  "answer from the shards that are up, and say how many",
			  .flag = &options.partial },
			{ "timeout", 0, "TIME", "give up on a query after this long",
			  .duration_ms = &options.timeout_ms },
			{ "timing", 0, NULL, "say on standard error what each query took",
			  .flag = &timing },
			{ 0 },
		},
};

struct session {
	struct catalog *catalog;
	struct planner *planner;
	struct runner runner; /* opened by the first query that has a plan */
	bool has_printed;
};

static int open_runner(struct session *s, struct error *err)
{
	if (!s->runner.db)
		s->runner.db = backend_open(s->catalog, false, err);
	if (s->runner.db && !s->runner.state)
		s->runner.state = state_open(s->runner.db, err);
	return s->runner.state ? 0 : -1;
}

static int list_tables(void *arg, struct arena *arena, struct words *names, struct error *err)
{
	struct session *s = arg;

	return open_runner(s, err) < 0 ? -1 : tables_list(s->runner.db, arena, names, err);
}

static int write_output(void *arg, struct str bytes, struct error *err)
{
	bool *wants_gap = arg;

	if (*wants_gap && cli_write(STR("\n"), err) < 0)
		return -1;
	*wants_gap = false;
	return cli_write(bytes, err);
}

static void describe_terminal(struct render_options *how)
{
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) < 0)
		return;
	how->width = size.ws_col ? size.ws_col : 80;
	how->color = !setting("NO_COLOR", NULL) && strcmp(setting("TERM", "dumb"), "dumb") != 0;
}

static int print_rows(struct session *s, struct arena *arena, struct query_report *report,
		      struct error *err)
{
	bool wants_gap = s->has_printed && (format == FORMAT_TABLE || format == FORMAT_CHART);
	struct render_options how = { format, .write = write_output, .arg = &wants_gap };
	struct result_sink *sink;
	int result = -1;

	describe_terminal(&how);
	sink = render_open(arena, &how, err);
	if (sink && run_statement(report->statement, &options, arena, sink, &report->answer.stats,
				  err) == 0)
		result = render_finish(sink, err);
	render_release(sink);
	s->has_printed |= result == 0;
	return result;
}

/* What follows the rows, or for a dry run stands in their place. */
static int print_report(const struct query_report *report, struct error *err)
{
	struct buf out = BUF_INIT;
	int result;

	if (format == FORMAT_JSON && report->request->dry_run)
		response_add_dry_run(&out, report);
	else if (format == FORMAT_JSON)
		response_add_report(&out, report);
	else if (report->request->dry_run)
		buf_printf(&out, "%s\n", report->statement->sql.p);
	result = cli_write_buf(&out, err);
	buf_release(&out);
	return result;
}

static void print_timing(const struct result_stats *stats, int64_t microseconds)
{
	struct buf size = BUF_INIT;

	buf_add_size(&size, stats->read_bytes);
	fflush(stdout);
	fprintf(stderr, "(%" PRIu64 " row%s in %.3f s; read %" PRIu64 " row%s, %s)\n", stats->rows,
		stats->rows == 1 ? "" : "s", (double)microseconds / 1e6, stats->read_rows,
		stats->read_rows == 1 ? "" : "s", buf_cstr(&size));
	buf_release(&size);
}

/* Returns 1 if there is a statement to run, and 0 if all is done. */
static int prepare(struct session *s, struct arena *arena, const struct query_input *in,
		   struct statement *statement, const struct request **request, struct error *err)
{
	const struct plan *plan;

	*request = &in->request;
	if (in->request.command != COMMAND_QUERY)
		return open_runner(s, err) < 0 ? -1
					       : run_command(&s->runner, s->planner, &in->request,
							     &options, arena, statement, err);
	plan = in->plan.len ? plan_read(s->planner, arena, in->plan, err)
			    : plan_request(s->planner, arena, &in->request, NULL, err);
	if (!plan || open_runner(s, err) < 0)
		return -1;
	*request = &plan->request;
	if (run_prepare(&s->runner, plan, &options, arena, arena, statement, err) == 0)
		return 1;
	if (in->plan.len) /* its place is in the query's text, not in the record */
		err->at = (struct span){ 0 };
	return -1;
}

static int run_query(void *arg, struct arena *arena, struct query_input *in, struct error *err)
{
	struct session *s = arg;
	struct statement statement;
	struct query_report report = { .statement = &statement, .started_ms = time_now_ms() };
	int ready = prepare(s, arena, in, &statement, &report.request, err);
	int64_t started = monotonic_us();

	if (ready <= 0)
		return ready;
	report.prepared_ms = time_now_ms();
	if (!report.request->dry_run && print_rows(s, arena, &report, err) < 0)
		return -1;
	report.finished_ms = time_now_ms();
	if (print_report(&report, err) < 0)
		return -1;
	if (statement.shards && fflush(stdout) == 0)
		cli_note("this answer covers %u of %u shards",
			 statement.shards - statement.shards_missing, statement.shards);
	if (timing)
		print_timing(&report.answer.stats, monotonic_us() - started);
	return 0;
}

/* At the prompt: a query, or "\FORMAT". */
static void run_entry(void *arg, struct str entry)
{
	struct session *s = arg;

	s->has_printed = false;
	if (!str_starts(entry, "\\")) {
		queries_read_text("query", entry, run_query, s);
		return;
	}
	for (int i = 0; format_names[i]; i++)
		if (str_is_nocase(str_after(entry, 1), format_names[i])) {
			format = i;
			return;
		}
	fputs("End a query with \";\" or an empty line.  Tab completes, and Ctrl-C cancels.\n"
	      "\\table, \\chart, \\csv, \\tsv, \\json and \\jsonl choose the format; \\q quits.\n"
	      "Start with \"snuba-query --since 1d --project 1\", and a query needs no WHERE:\n"
	      "  MATCH (events) SELECT count() BY platform;\n",
	      stderr);
}

static void close_session(struct session *s)
{
	if (s->runner.state)
		state_close(s->runner.state);
	clickhouse_close(s->runner.db);
	planner_free(s->planner);
	catalog_close(s->catalog);
}

int main(int argc, char **argv)
{
	struct cli_list operands = cli_parse(&tool, argc, argv);
	bool prompts = !operands.count && !files.count && isatty(STDIN_FILENO);
	struct error err = ERROR_INIT;
	struct session s = { 0 };
	int status;

	if (operands.count > 1)
		cli_usage("the query must be one argument, so put it in quotes");
	if (operands.count && files.count)
		cli_usage("give either a query or --file, not both");
	s.catalog = catalog_open(&err);
	s.planner = s.catalog ? planner_new(s.catalog, &err) : NULL;
	if (s.planner)
		planner_offer_tables(s.planner, list_tables, &s);
	if (s.planner && prompts) {
		timing = true;
		options.cancelled = prompt_interrupted;
		prompt_loop(s.planner, &s.runner, run_entry, &s, &err);
	} else if (s.planner && operands.count && strcmp(operands.items[0], "-") != 0) {
		queries_read_text("query", str_from(operands.items[0]), run_query, &s);
	} else if (s.planner) {
		queries_read_files(files, run_query, &s);
	}
	close_session(&s);
	status = cli_finish(&err);
	return prompts ? (int)err.status : status;
}
