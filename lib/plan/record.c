/* The plan record; see snuba-records(5). */
#include "query/record.h"

#include "base/json_write.h"
#include "plan/planning.h"

static void put_bound(struct buf *out, const char *key, int64_t time)
{
	if (time == INT64_MIN || time == INT64_MAX)
		return;
	json_put_key(out, key);
	json_put_i64(out, time);
}

void plan_write(struct buf *out, const struct plan *plan)
{
	buf_printf(out, "{\"record\":\"plan\",\"version\":%d", RECORD_VERSION);
	json_put_key(out, "dataset");
	json_put_cstr(out, plan->dataset);
	json_put_key(out, "entity");
	json_put_cstr(out, plan->entity);
	json_put_key(out, "storage_set");
	json_put_cstr(out, plan->storage_set);
	record_put_ids(out, "projects", plan->projects);
	record_put_ids(out, "orgs", plan->orgs);
	put_bound(out, "since", plan->since);
	put_bound(out, "until", plan->until);
	json_put_key(out, "query");
	record_write_query(out, plan->query);
	json_put_key(out, "request");
	record_write_request(out, &plan->request);
	buf_addc(out, '}');
}

/* An error's span in a part of the record becomes one in the whole. */
static int blame_part(struct planning *p, struct str json, struct str part)
{
	p->err->at.start += (size_t)(part.p - json.p);
	return -1;
}

static int read_record(struct planning *p, struct str json)
{
	struct plan *plan = p->plan;
	struct str key, query = { 0 }, request = { 0 };
	int64_t version = 0;
	struct json j;

	json_init(&j, json, p->arena);
	for (json_object(&j); json_key(&j, &key);)
		if (str_is(key, "version"))
			version = json_i64(&j);
		else if (str_is(key, "dataset"))
			plan->dataset = arena_cstr(p->arena, json_string(&j));
		else if (str_is(key, "entity"))
			plan->entity = arena_cstr(p->arena, json_string(&j));
		else if (str_is(key, "projects"))
			record_read_ids(&j, &plan->projects);
		else if (str_is(key, "orgs"))
			record_read_ids(&j, &plan->orgs);
		else if (str_is(key, "since"))
			plan->since = json_i64(&j);
		else if (str_is(key, "until"))
			plan->until = json_i64(&j);
		else if (str_is(key, "query"))
			query = json_skip(&j);
		else if (str_is(key, "request"))
			request = json_skip(&j);
		else
			json_skip(&j);
	if (json_finish(&j, p->err) < 0)
		return -1;
	ids_sort(&plan->projects);
	ids_sort(&plan->orgs);
	if (version != RECORD_VERSION)
		return error_set(p->err, ST_REJECTED, "the plan record is not of version %d",
				 RECORD_VERSION);
	if (!query.len || !request.len)
		return error_set(p->err, ST_REJECTED,
				 "a plan record needs \"query\" and \"request\"");
	if (record_read_request(p->arena, request, &plan->request, p->err) < 0)
		return blame_part(p, json, request);
	if (!(plan->query = record_read_query(p->arena, query, p->err)))
		return blame_part(p, json, query);
	if (verify(p, plan->query) == 0)
		return 0;
	p->err->at = (struct span){ 0 }; /* it is a place in the query's text, not in the record */
	return error_prefix(p->err, "the plan does not suit the catalog");
}

struct plan *plan_read(struct planner *planner, struct arena *arena, struct str json,
		       struct error *err)
{
	struct planning p = { planner, arena, .err = err, .plan = ARENA_NEW(arena, struct plan) };

	err->status = ST_OK;
	if (p.plan)
		*p.plan = (struct plan){
			.dataset = "", .entity = "", .since = INT64_MIN, .until = INT64_MAX
		};
	return finish_plan(&p, p.plan ? read_record(&p, json) : -1);
}
