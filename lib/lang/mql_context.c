/* MQL's context, from a request or from a tool's options. */
#include "base/json_read.h"
#include "base/number.h"
#include "base/time.h"
#include "lang/literal.h"
#include "lang/mql.h"

/* The seconds that a stored bucket may span, coarsest first. */
static const int64_t granularities[] = { 86400, 3600, 60, 10 };

enum { MINUTE = 60 };

/* An id, perhaps in quotes, since many JSON tools round a number of its size; or another name. */
static struct expr *read_mapping(struct json *j)
{
	bool quoted = json_peek(j) == JSON_STRING;
	struct str text = quoted ? json_string(j) : json_number(j);
	uint64_t id;
	int64_t negative;

	if (parse_u64(text, &id))
		return expr_uint(j->arena, id);
	if (quoted)
		return expr_string(j->arena, text);
	if (parse_i64(text, &negative))
		return expr_int(j->arena, negative);
	json_fail(j, "expected a whole number or a name");
	return NULL;
}

static void read_mappings(struct json *j, struct map *mappings)
{
	struct str name;

	for (json_object(j); json_key(j, &name);)
		if (!json_null(j))
			map_put(mappings, j->arena, name, read_mapping(j));
}

int mql_mappings_read(struct arena *arena, struct str json, struct map *mappings, struct error *err)
{
	struct json j;

	json_init(&j, json, arena);
	read_mappings(&j, mappings);
	return arena->failed ? error_oom(err) : json_finish(&j, err);
}

/* The JSON of a context, and what its errors need. */
struct reader {
	struct json j;
	struct str key; /* the one last read */
	bool has_interval;
};

/* The index of the next member's key, which is also added to the set seen; -1 at the end. */
static int next_key(struct reader *r, const char *const *keys, unsigned *seen)
{
	int i = 0;

	if (!json_key(&r->j, &r->key))
		return -1;
	while (keys[i] && !str_is(r->key, keys[i]))
		i++;
	*seen |= 1U << i;
	return i;
}

/* The first count keys must have been seen. */
static void require(struct reader *r, const char *const *keys, int count, unsigned seen)
{
	for (int i = 0; i < count && !r->j.fault; i++)
		if (!(seen & 1U << i)) {
			r->key = str_from(keys[i]);
			json_fail(&r->j, "missing");
		}
}

/* Whether the value is the string yes, when it must be that or the string no. */
static bool read_either(struct json *j, const char *yes, const char *no, const char *fault)
{
	struct str word = json_peek(j) == JSON_STRING ? json_string(j) : STR("");

	return str_is(word, yes) || (!str_is(word, no) && json_fail(j, fault));
}

static int64_t read_count(struct json *j)
{
	int64_t count = json_null(j) ? 0 : json_i64(j);

	return count < 0 ? json_fail(j, "cannot be negative") : count;
}

static void read_rollup(struct reader *r, struct mql_context *c)
{
	enum { GRANULARITY, INTERVAL, TOTALS, ORDER, UNKNOWN };
	static const char *const keys[] = { "granularity", "interval", "with_totals", "orderby",
					    NULL };
	struct json *j = &r->j;
	unsigned seen = 0;
	int key;

	for (json_object(j); (key = next_key(r, keys, &seen)) >= 0;) {
		if (key == UNKNOWN)
			json_fail(j, "no such field");
		else if (key == GRANULARITY)
			c->granularity = json_i64(j);
		else if (json_null(j))
			continue;
		else if (key == INTERVAL)
			c->scope.interval = read_count(j);
		else if (key == TOTALS)
			c->totals = read_either(j, "True", "False",
						"expected the string \"True\" or \"False\"");
		else
			c->order = read_either(j, "ASC", "DESC", "expected \"ASC\" or \"DESC\"")
					   ? MQL_ASCENDING
					   : MQL_DESCENDING;
		r->has_interval |= key == INTERVAL;
	}
	require(r, keys, INTERVAL, seen);
}

static void read_ids(struct json *j, struct ids *ids)
{
	for (json_array(j); json_item(j);) {
		uint64_t id = json_u64(j), *slot = ARENA_PUSH(j->arena, ids->items, ids->len);

		if (slot)
			*slot = id;
	}
}

static void read_scope(struct reader *r, struct mql_context *c)
{
	enum { ORGS, PROJECTS, USE_CASE, UNKNOWN };
	static const char *const keys[] = { "org_ids", "project_ids", "use_case_id", NULL };
	struct json *j = &r->j;
	unsigned seen = 0;
	int key;

	c->use_case = expr_null(j->arena);
	for (json_object(j); (key = next_key(r, keys, &seen)) >= 0;)
		if (key == UNKNOWN)
			json_fail(j, "no such field");
		else if (key != USE_CASE)
			read_ids(j, key == ORGS ? &c->scope.orgs : &c->scope.projects);
		else if (!json_null(j))
			c->use_case = expr_string(j->arena, json_string(j));
	require(r, keys, USE_CASE, seen);
}

static void read_context(struct reader *r, struct mql_context *c)
{
	enum { START, END, ROLLUP, SCOPE, MAPPINGS, LIMIT, OFFSET, EXTRAPOLATE };
	static const char *const keys[] = {
		"start", "end",	   "rollup",	  "scope", "indexer_mappings",
		"limit", "offset", "extrapolate", NULL
	};
	struct json *j = &r->j;
	unsigned seen = 0;
	int key;

	for (json_object(j); (key = next_key(r, keys, &seen)) >= 0;)
		switch (key) {
		case START:
		case END:
			if (!literal_time(json_string(j),
					  key == END ? &c->scope.until : &c->scope.since))
				json_fail(j, "expected a date and time");
			break;
		case ROLLUP:
			read_rollup(r, c);
			break;
		case SCOPE:
			read_scope(r, c);
			break;
		case MAPPINGS:
			read_mappings(j, &c->mappings);
			break;
		case LIMIT:
		case OFFSET:
			*(key == LIMIT ? &c->limit : &c->offset) = read_count(j);
			break;
		case EXTRAPOLATE:
			c->extrapolate = !json_null(j) && json_bool(j);
			break;
		default:
			json_skip(j);
		}
	require(r, keys, EXTRAPOLATE, seen);
}

int mql_context_read(struct arena *arena, struct str json, struct mql_context *context,
		     struct error *err)
{
	struct reader r = { .key = STR("mql_context") };
	bool known = false;

	*context = (struct mql_context){ .scope.has_time = true };
	json_init(&r.j, json, arena);
	read_context(&r, context);
	if (arena->failed)
		return error_oom(err);
	if (r.j.fault)
		return error_set(err, ST_REJECTED, "mql_context: \"%.*s\": %s", STR_ARG(r.key),
				 r.j.fault);
	for (size_t i = 0; i < ARRAY_SIZE(granularities); i++)
		known |= context->granularity == granularities[i];
	if (!known)
		return error_set(err, ST_REJECTED,
				 "mql_context: the granularity must be 10, 60, 3600 or 86400");
	if (r.has_interval && context->order)
		return error_set(err, ST_REJECTED, "mql_context: an interval excludes orderby");
	if (context->scope.interval && context->scope.interval < context->granularity)
		return error_set(err, ST_REJECTED,
				 "mql_context: the interval is shorter than the granularity");
	if (!context->limit)
		context->limit = QUERY_UNSET;
	if (!context->offset)
		context->offset = QUERY_UNSET;
	return 0;
}

int mql_context_from_scope(const struct scope *scope, struct mql_context *context,
			   struct error *err)
{
	int64_t finest = scope->interval % MINUTE ? 10 : MINUTE;
	size_t i = 0;

	if (!scope->has_time || !scope->orgs.len || !scope->projects.len)
		return error_set(err, ST_USAGE, "MQL needs --since, --org and --project");
	if (scope->interval % finest)
		return error_set(err, ST_USAGE,
				 "MQL needs an --interval that is a multiple of 10s");
	*context =
		(struct mql_context){ .for_people = true,
				      .scope = *scope,
				      .limit = QUERY_UNSET,
				      .offset = QUERY_UNSET,
				      .order = scope->interval ? MQL_UNORDERED : MQL_DESCENDING };
	context->scope.since = floor_div(scope->since, finest) * finest;
	context->scope.until = floor_div(scope->until + finest - 1, finest) * finest;
	while (granularities[i] > finest &&
	       (scope->interval % granularities[i] || context->scope.since % granularities[i] ||
		context->scope.until % granularities[i]))
		i++;
	context->granularity = granularities[i];
	return 0;
}
