/* snuba-subscribe add, rm and backtest. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/settings.h"
#include "base/time.h"
#include "query-options.h"
#include "subscribe.h"
#include "subscribe/backtest.h"
#include "subscribe/create.h"
#include "subscribe/registry.h"

enum { DEFAULT_SECONDS = 60, BACKTEST_THREADS = 4 };

static const char *entity, *when, *since = "1d", *until = "now";
static int64_t project = -1, organization = -1, window_ms = -1, resolution_ms = -1;
static int form = ANNOUNCE_TEXT;
static bool every_result;

static const struct cli_option definition[] = {
	{ "window", .arg = "TIME", .duration_ms = &window_ms,
	  .help = "how far back each run looks (as --resolution)" },
	{ "time-window", .arg = "TIME", .duration_ms = &window_ms },
	{ "resolution", .arg = "TIME", .duration_ms = &resolution_ms,
	  .help = "how often it runs (1m)" },
	{ "every", .arg = "TIME", .duration_ms = &resolution_ms },
	{ "when", .arg = "CONDITION", .text = &when,
	  .help = "report only when this starts or stops holding" },
	{ "project", .arg = "ID", .count = &project, .help = "read only this project" },
	{ "project-id", .arg = "ID", .count = &project },
	{ "org", .arg = "ID", .count = &organization, .help = "and this organization" },
	{ "organization", .arg = "ID", .count = &organization },
	{ "entity", .arg = "NAME", .text = &entity, .help = "if not the one that the query reads" },
	{ "dataset", .arg = "NAME", .text = &(const char *){ NULL } },
	{ 0 },
};

static void apply_options(struct subscription *sub)
{
	if (entity)
		sub->entity = entity;
	if (when)
		sub->when = str_trim(str_from(when));
	if (project >= 0) {
		sub->project = (uint64_t)project;
		sub->has_project = true;
	}
	if (organization >= 0) {
		sub->organization = (uint64_t)organization;
		sub->has_organization = true;
	}
	if (resolution_ms >= 0)
		sub->resolution = whole_seconds("resolution", resolution_ms);
	if (window_ms >= 0)
		sub->window = whole_seconds("window", window_ms);
	if (sub->window < 0)
		sub->window = sub->resolution;
}

/* The operand, or else standard input, holds a query or the JSON that Sentry would post. */
static int read_definition(struct cli_list operands, struct arena *arena, struct subscription *sub,
			   struct error *err)
{
	struct source *src = &(struct source){ "query" };
	struct str text;

	if (operands.count > 1)
		cli_usage("give one query, in quotes");
	if (!operands.count && isatty(STDIN_FILENO))
		cli_usage("give a query");
	if (operands.count && strcmp(operands.items[0], "-") != 0)
		src->text = str_from(operands.items[0]);
	else if (!(src = source_read(arena, NULL, err)))
		return cli_report(NULL, err);
	text = str_trim(src->text);
	if (str_ends(text, ";"))
		text.len--;
	*sub = (struct subscription){ .query = text, .resolution = DEFAULT_SECONDS, .window = -1 };
	if (!str_starts(text, "{"))
		return 0;
	sub->query = (struct str){ 0 };
	return subscription_read(arena, src->text, sub, err) < 0 ? cli_report(src, err) : 0;
}

/* Apply the options, and check the result.  Errors are reported. */
static int prepare(const struct services *services, struct arena *arena, struct subscription *sub,
		   struct subject *subject)
{
	struct source source = { "query", sub->query };
	struct error err = ERROR_INIT;

	apply_options(sub);
	if (subscription_adapt(services, arena, sub, subject, &err) < 0)
		return cli_report(err.at.len || err.at.start ? &source : NULL, &err);
	if (organization >= 0 && subject->sentrys && !subject->organization)
		cli_usage("--org does not apply to \"%s\"; put the condition in the query",
			  subject->entity);
	if (subscription_check(services, subject, sub, false, &source, &err) < 0)
		return cli_report(err.at.len || err.at.start ? &source : NULL, &err);
	return 0;
}

static void add(struct cli_list operands, struct arena *arena, struct error *err)
{
	const struct services *services;
	struct subscription sub;
	struct subject subject;
	struct error reported;

	if (read_definition(operands, arena, &sub, &reported) < 0 ||
	    !(services = subscribe_services(false, err)) ||
	    prepare(services, arena, &sub, &subject) < 0 ||
	    (setting("DEFAULT_BROKERS", NULL) && subscribe_use_kafka(NULL, err) < 0) ||
	    subscription_store(services, &subject, &sub, err) < 0)
		return;
	if (!subject.time_column)
		cli_note("\"%s\" has no time column, so each run reads all of its rows",
			 sub.entity);
	puts(sub.id);
}

const struct subscribe_command add_command = {
	"add",
	{ .name = "snuba-subscribe",
	  .usage = "add [options] [QUERY]",
	  .summary = "Check a subscription by running it once, store it, and print its id.",
	  .example = "snuba-subscribe add --project 1 --window 5m --when 'n > 100' "
		     "'MATCH (events) SELECT count() AS n'",
	  .options = definition },
	add,
};

static void rm(struct cli_list ids, struct arena *arena, struct error *err)
{
	const struct services *services;

	if (!ids.count)
		cli_usage("give the ids of the subscriptions to remove");
	if (!(services = subscribe_services(false, err)))
		return;
	for (size_t i = 0; i < ids.count; i++) {
		struct state *state = services->runner.state;
		struct subscription sub;

		if (registry_find(state, ids.items[i], arena, &sub, err) == 0 &&
		    registry_delete(state, &sub, err) == 0)
			continue;
		if (err->status != ST_REJECTED)
			return;
		cli_report(NULL, err);
		error_clear(err);
	}
}

const struct subscribe_command rm_command = {
	"rm",
	{ .name = "snuba-subscribe",
	  .usage = "rm ID...",
	  .summary = "Remove subscriptions.",
	  .example = "snuba-subscribe rm 0/6f1c2a9eb0a511f1a3c5e1d2c3b4a596",
	  .options = (const struct cli_option[]){ { 0 } } },
	rm,
};

static int show_period(struct backtest *test, struct evaluation *e, const struct turn *turn,
		       struct error *err)
{
	struct buf line = BUF_INIT;
	int result = 0;

	if (every_result || !e->sub.when.len || turn_is_news(turn)) {
		cli_progress(NULL);
		announce(&line, form, e, turn);
		buf_addc(&line, '\n');
		result = cli_write_buf(&line, err);
	} else if (test->done % 100 == 0) {
		cli_progress("%" PRId64 " of %" PRId64 " periods", test->done, test->periods);
	}
	buf_release(&line);
	return result;
}

static bool is_id(struct cli_list operands)
{
	const char *text = operands.count == 1 ? operands.items[0] : "";

	return strlen(text) > 1 && !text[strspn(text, "0123456789abcdefABCDEF/-")];
}

static void backtest(struct cli_list operands, struct arena *arena, struct error *err)
{
	int64_t now = time_now();
	struct backtest test = { query_options_time("since", since, now),
				 query_options_time("until", until, now), BACKTEST_THREADS,
				 show_period };
	const struct services *services;
	struct subscription sub = { 0 };
	struct subject subject;
	bool stored = is_id(operands);
	struct error reported;

	if (test.until > now)
		test.until = now;
	if (test.since >= test.until)
		cli_usage("--since must be in the past, and before --until");
	if ((!stored && read_definition(operands, arena, &sub, &reported) < 0) ||
	    !(services = subscribe_services(false, err)) ||
	    (stored &&
	     registry_find(services->runner.state, operands.items[0], arena, &sub, err) < 0))
		return;
	if (sub.fault) {
		error_set(err, ST_REJECTED, "subscription %s: %s", sub.id, sub.fault);
		return;
	}
	if (prepare(services, arena, &sub, &subject) < 0)
		return;
	if (!subject.time_column) {
		error_set(err, ST_REJECTED, "\"%s\" has no time column, and so no past",
			  sub.entity);
		return;
	}
	if (backtest_run(&test, services, &subject, &sub, err) < 0 || !sub.when.len)
		return;
	fflush(stdout);
	cli_note("it would have fired %" PRId64 " time%s, and held in %" PRId64 " of %" PRId64
		 " periods",
		 test.fired, test.fired == 1 ? "" : "s", test.held, test.periods);
}

const struct subscribe_command backtest_command = {
	"backtest",
	{ .name = "snuba-subscribe",
	  .usage = "backtest [options] ID|QUERY",
	  .summary =
		  "Show what a subscription would have reported in the past.  Nothing is stored.",
	  .example = "snuba-subscribe backtest --since 7d --project 1 --window 5m --when 'n > 100' "
		     "'MATCH (events) SELECT count() AS n'",
	  .options =
		  (const struct cli_option[]){
			  { "since", .arg = "TIME", .text = &since,
			    .help = "from this date, or this long ago (1d)" },
			  { "until", .arg = "TIME", .text = &until,
			    .help = "up to this one (now)" },
			  { "output", 'o', "FORMAT", "text (the default) or jsonl", .choice = &form,
			    .choices = announce_forms },
			  { "every-result", .flag = &every_result,
			    .help = "also show the periods in which nothing changes" },
			  { .more = definition },
			  { 0 },
		  } },
	backtest,
};
