#include "query-options.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/number.h"
#include "base/settings.h"
#include "base/time.h"
#include "lang/lang.h"
#include "lang/literal.h"
#include "lang/mql.h"
#include "queries.h"

static struct {
	bool mql, strict;
	const char *since, *until, *dataset, *mappings;
	struct cli_list projects, orgs;
	int64_t interval_ms;
} given = { .interval_ms = -1 };

const struct cli_option queries_options[] = {
	{ "mql", .help = "read text as MQL", .flag = &given.mql },
	{ "strict", .help = "take only what Sentry's routes take", .flag = &given.strict },
	{ "since", .arg = "TIME", .help = "from this date, or this long ago: 1h",
	  .text = &given.since },
	{ "until", .arg = "TIME", .help = "and before this one; by default, up to now",
	  .text = &given.until },
	{ "project", .arg = "ID,...", .help = "only these projects", .list = &given.projects },
	{ "org", .arg = "ID,...", .help = "only these organizations", .list = &given.orgs },
	{ "interval", .arg = "LENGTH", .help = "the step of the column \"time\": 5m",
	  .duration_ms = &given.interval_ms },
	{ "dataset", .arg = "NAME", .help = "the dataset, if the query does not tell",
	  .text = &given.dataset },
	{ "mappings", .arg = "FILE", .help = "the ids of the names in MQL",
	  .text = &given.mappings },
	{ 0 },
};

/* These last as long as the process. */
static struct arena kept;
static struct scope scope;
static struct map mappings;
static bool mappings_loaded;

int64_t query_options_time(const char *option, const char *text, int64_t now)
{
	struct str rest = str_trim(str_from(text));
	uint64_t number;
	int64_t time, ms;

	if (str_is_nocase(rest, "now"))
		return now;
	if (literal_time(rest, &time))
		return time;
	if (str_starts(rest, "@") && parse_u64(str_after(rest, 1), &number) && number <= UINT32_MAX)
		return (int64_t)number;
	if (str_ends(rest, " ago"))
		rest.len -= strlen(" ago");
	rest = str_after(rest, str_starts(rest, "-"));
	/* A bare number might be a year, a Unix time or a count of seconds. */
	if (!parse_u64(rest, &number) && parse_duration(rest, &ms))
		return now > ms / 1000 ? now - ms / 1000 : 0;
	cli_usage(
		"--%s wants a length (90s, 1h, 7d), a date (2026-01-31T12:30) or @UNIXTIME, not \"%s\"",
		option, text);
}

static struct ids read_ids(const char *option, struct cli_list lists)
{
	struct ids ids = { 0 };

	for (size_t i = 0; i < lists.count; i++) {
		struct str rest = str_from(lists.items[i]), part = rest;

		do {
			uint64_t *id = ARENA_PUSH(&kept, ids.items, ids.len);

			str_split(&rest, ',', &part);
			if (!id || !parse_u64(str_trim(part), id))
				cli_usage("--%s wants numeric ids, not \"%s\"", option,
					  lists.items[i]);
		} while (rest.len);
	}
	return ids;
}

static void read_scope(void)
{
	int64_t now = time_now();

	if (given.until && !given.since)
		cli_usage("--until needs --since");
	if (given.interval_ms >= 0 && (!given.interval_ms || given.interval_ms % 1000))
		cli_usage("--interval must be a whole number of seconds, at least one");
	scope = (struct scope){ .has_time = given.since,
				.projects = read_ids("project", given.projects),
				.orgs = read_ids("org", given.orgs),
				.interval = given.interval_ms / 1000 };
	if (!given.since)
		return;
	scope.since = query_options_time("since", given.since, now);
	/* The current second counts, so that a row stored a moment ago is seen. */
	scope.until = given.until && !str_is_nocase(str_from(given.until), "now")
			      ? query_options_time("until", given.until, now)
			      : now + 1;
	if (scope.since >= scope.until)
		cli_usage(given.until ? "--since must be before --until"
				      : "--since is in the future, so it needs --until");
}

struct request query_options_request(void)
{
	read_scope();
	return (struct request){ .language = given.mql ? LANGUAGE_MQL : LANGUAGE_SNQL,
				 .strict = given.strict,
				 .dataset = str_from(given.dataset),
				 .scope = scope };
}

void query_options_apply(struct request *req)
{
	if (!req->dataset.len)
		req->dataset = str_from(given.dataset);
	if (scope.has_time) {
		req->scope.has_time = true;
		req->scope.since = scope.since;
		req->scope.until = scope.until;
	}
	if (scope.projects.len)
		req->scope.projects = scope.projects;
	if (scope.orgs.len)
		req->scope.orgs = scope.orgs;
	if (scope.interval)
		req->scope.interval = scope.interval;
}

/* Only the default file may be absent. */
static void load_mappings(void)
{
	const char *path = given.mappings ? given.mappings : setting("SNUBA_MAPPINGS", NULL);
	struct error err = ERROR_INIT;
	struct source *src;

	mappings_loaded = true;
	if (!path) {
		path = arena_printf(&kept, "%s/mappings.json", settings_home());
		if (!path || access(path, F_OK) < 0)
			return;
	}
	src = source_read(&kept, path, &err);
	if (src && mql_mappings_read(&kept, src->text, &mappings, &err) == 0)
		return;
	if (src)
		error_hint(&err,
			   "The file holds one JSON object of names and their ids; see mql(7).");
	err.status = ST_USAGE;
	cli_report(src, &err);
	exit(cli_finish(NULL));
}

int query_options_parse(struct arena *arena, struct request *req, struct error *err)
{
	struct mql_context context;
	struct mql *mql;

	if (req->language != LANGUAGE_MQL || req->mql_context.len)
		return lang_parse(arena, req, err);
	mql = mql_parse(arena, req->source.text, req->strict, err);
	if (!mql || mql_context_from_scope(&req->scope, &context, err) < 0)
		return -1;
	if (!mappings_loaded)
		load_mappings();
	context.mappings = mappings;
	context.dataset = req->dataset;
	req->scope = (struct scope){ 0 };
	req->query = mql_query(arena, mql, &context, err);
	return req->query ? 0 : -1;
}
