#include "query-options.h"

#include <stdlib.h>

#include "base/number.h"
#include "base/time.h"
#include "lang/lang.h"
#include "lang/people.h"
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

static _Noreturn void refuse_time(const char *option, const char *text)
{
	cli_usage("--%s wants " PEOPLE_TIME_FORMS ", not \"%s\"", option, text);
}

int64_t query_options_time(const char *option, const char *text, int64_t now)
{
	int64_t time;

	if (!people_time(str_from(text), now, &time))
		refuse_time(option, text);
	return time;
}

static struct ids read_ids(const char *option, struct cli_list lists)
{
	struct ids ids = { 0 };

	for (size_t i = 0; i < lists.count; i++) {
		struct str rest = str_from(lists.items[i]), part = rest;

		do {
			uint64_t *id = ARENA_PUSH(&kept, ids.items, ids.len);

			str_split(&rest, ',', &part);
			if (!id)
				cli_out_of_memory();
			if (!parse_u64(str_trim(part), id))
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
	if (!people_until(str_from(given.until), now, &scope.until))
		refuse_time("until", given.until);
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

static void load_mappings(void)
{
	struct error err = ERROR_INIT;
	struct source *file;

	mappings_loaded = true;
	if (people_mappings(&kept, given.mappings, &mappings, &file, &err) == 0)
		return;
	cli_report(file, &err);
	exit(cli_finish(NULL));
}

int query_options_parse(struct arena *arena, struct request *req, struct error *err)
{
	if (req->language != LANGUAGE_MQL || req->mql_context.len)
		return lang_parse(arena, req, err);
	if (!mappings_loaded)
		load_mappings();
	return people_parse_mql(arena, req, &mappings, err);
}
