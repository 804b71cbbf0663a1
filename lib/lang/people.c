#include "lang/people.h"

#include <unistd.h>

#include "base/number.h"
#include "base/settings.h"
#include "base/time.h"
#include "lang/literal.h"
#include "lang/mql.h"

bool people_time(struct str text, int64_t now, int64_t *time)
{
	struct str rest = str_trim(text);
	uint64_t number;
	int64_t ms;

	*time = now;
	if (str_is_nocase(rest, "now") || literal_time(rest, time))
		return true;
	if (str_starts(rest, "@") && parse_u64(str_after(rest, 1), &number)) {
		*time = (int64_t)number;
		return number <= UINT32_MAX;
	}
	if (str_ends(rest, " ago"))
		rest.len -= strlen(" ago");
	rest = str_after(rest, str_starts(rest, "-"));
	/* A bare number might be a year, a Unix time or a count of seconds. */
	if (parse_u64(rest, &number) || !parse_duration(rest, &ms))
		return false;
	*time = now > ms / 1000 ? now - ms / 1000 : 0;
	return true;
}

/* So that a row stored a moment ago is seen. */
bool people_until(struct str text, int64_t now, int64_t *time)
{
	*time = now + 1;
	return !text.p || str_is_nocase(str_trim(text), "now") || people_time(text, now, time);
}

int people_mappings(struct arena *arena, const char *path, struct map *mappings,
		    struct source **file, struct error *err)
{
	*file = NULL;
	path = path ? path : setting("SNUBA_MAPPINGS", NULL);
	if (!path) {
		path = arena_printf(arena, "%s/mappings.json", settings_home());
		if (!path)
			return error_oom(err);
		if (access(path, F_OK) < 0)
			return 0;
	}
	*file = source_read(arena, path, err);
	if (*file && mql_mappings_read(arena, (*file)->text, mappings, err) == 0)
		return 0;
	if (*file && err->status == ST_REJECTED)
		error_hint(err,
			   "The file holds one JSON object of names and their ids; see mql(7).");
	if (err->status == ST_REJECTED || access(path, R_OK) < 0)
		err->status = ST_USAGE;
	return -1;
}

int people_parse_mql(struct arena *arena, struct request *req, const struct map *mappings,
		     struct error *err)
{
	struct mql *mql = mql_parse(arena, req->source.text, req->strict, err);
	struct mql_context context;

	if (!mql || mql_context_from_scope(&req->scope, &context, err) < 0)
		return -1;
	context.mappings = *mappings;
	context.dataset = req->dataset;
	req->scope = (struct scope){ 0 };
	req->query = mql_query(arena, mql, &context, err);
	return req->query ? 0 : -1;
}
