#include <pthread.h>
#include <stdlib.h>

#include "lang/lang.h"
#include "plan/plan.h"
#include "unit.h"

#define DAY "timestamp >= toDateTime('2027-01-01') AND timestamp < toDateTime('2027-01-02')"
#define WHERE " WHERE project_id = 1 AND " DAY

static struct catalog *catalog;
static struct planner *planner;
static struct arena arena;
static struct error err;
static struct buf sql;

static struct plan *plan_in(struct arena *in, const char *text, bool turbo, struct error *error)
{
	struct request req = { .source = { "q", str_from(text) }, .turbo = turbo };

	return lang_parse(in, &req, error) < 0 ? NULL
					       : plan_request(planner, in, &req, NULL, error);
}

static struct plan *plan_of(const char *text)
{
	return plan_in(&arena, text, false, &err);
}

static const char *sql_of(const struct plan *plan, struct sql_options options, int uses_final)
{
	assert_non_null(plan);
	buf_reset(&sql);
	assert_int_equal(plan_sql(&arena, plan, &options, &sql, &err), uses_final);
	return buf_cstr(&sql);
}

static void replaced_groups_are_left_out(void **state)
{
	struct replaced replaced = { .groups = { (uint64_t[]){ 9, 2, 5 }, 3 } };
	struct sql_options options = { .replaced = &replaced };
	const struct plan *plan = plan_of("MATCH (events) SELECT count()" WHERE);

	(void)state;
	assert_non_null(
		strstr(sql_of(plan, options, 0), "assumeNotNull(`group_id`) NOT IN (2, 5, 9)"));
	assert_string_equal(plan->replacements, "errors");
	assert_null(strstr(sql_of(plan, (struct sql_options){ 0 }, 0), "NOT IN"));

	plan = plan_of("MATCH (events) SELECT count()" WHERE " AND group_id IN tuple(1, 5)");
	assert_non_null(strstr(sql_of(plan, options, 0), "NOT IN tuple(5)"));
	plan = plan_of("MATCH (events) SELECT count()" WHERE " AND (group_id = 1 OR level = 'a')");
	assert_non_null(strstr(sql_of(plan, options, 0), "NOT IN (2, 5, 9)"));

	/* The union of errors and transactions has no groups. */
	plan = plan_of("MATCH (discover) SELECT count()" WHERE);
	assert_non_null(strstr(sql_of(plan, options, 1), "`discover_local` FINAL"));

	plan = plan_in(&arena, "MATCH (events) SELECT count()" WHERE, true, &err);
	assert_null(strstr(sql_of(plan, options, 0), "NOT IN"));
}

static void final_takes_the_place_of_prewhere(void **state)
{
	const struct plan *plan =
		plan_of("MATCH (events) SELECT count()" WHERE " AND release = 'a'");
	struct sql_options flagged = { .replaced = &(struct replaced){ .final = true } };

	(void)state;
	assert_non_null(strstr(sql_of(plan, flagged, 1), "`errors_local` FINAL WHERE"));
	assert_non_null(strstr(buf_cstr(&sql), "AND `release` = 'a'"));
	assert_non_null(strstr(sql_of(plan, (struct sql_options){ 0 }, 0), "PREWHERE `release`"));

	/* Flags reach into a join, and --final skips a table that cannot have it. */
	plan = plan_of("MATCH (e: events) -[grouped]-> (g: groupedmessage) SELECT g.id WHERE "
		       "e.project_id = 1 AND e.timestamp = toDateTime('2027-01-01')");
	assert_non_null(strstr(sql_of(plan, flagged, 1), "`errors_local` FINAL"));
	sql_of(plan_of("MATCH STORAGE(outcomes_raw) SELECT count()"),
	       (struct sql_options){ .final = true }, 0);
}

static void refusals_have_the_kinds_that_sentry_expects(void **state)
{
	(void)state;
	assert_null(plan_of("MATCH (events) SELECT nope" WHERE));
	assert_string_equal(err.kind, "invalid_query");
	assert_null(plan_of("MATCH (events) SELECT nope()" WHERE));
	assert_string_equal(err.kind, "clickhouse");
	assert_int_equal(err.code, 46);
}

static void the_quarantine_is_not_for_sentry_s_routes(void **state)
{
	(void)state;
	assert_true(plan_of("MATCH (events) SELECT count()" WHERE)->builtin);
	assert_false(plan_of("MATCH (quarantine) SELECT key, offset, partition")->builtin);
	assert_false(plan_of("MATCH { MATCH STORAGE(quarantine) SELECT key } SELECT key")->builtin);
}

static const char *const samples[] = {
	"MATCH (discover) SELECT apdex(duration, 300) AS a BY time, tags_key, tags_value" WHERE
	" AND tags[a] = 'b' AND span_id = 'ff' AND group_ids = 1 ORDER BY a",
	"MATCH (e: events) -[attributes]-> (g: group_attributes) SELECT uniq(e.user) BY g.group_status "
	"WHERE e.project_id = 1 AND g.project_id = 1 AND e.timestamp = toDateTime('2027-01-01')",
	"MATCH { MATCH (outcomes) SELECT sum(quantity) AS q BY reason WHERE org_id = 1 AND " DAY
	" } SELECT max(q) WHERE reason = 'a'",
	"MATCH (eap_items) SELECT mapKeys(attributes_float), attributes_string[a], item_id" WHERE,
	"MATCH (metrics_sets) SELECT uniq(value) BY tags[1]" WHERE " AND org_id = 1",
};

/* Return the SQL of all the samples, for the caller to free. */
static void *plan_samples(void *unused)
{
	struct arena own = ARENA_INIT;
	struct buf out = BUF_INIT;
	struct error error;

	(void)unused;
	for (size_t i = 0; i < 100 * ARRAY_SIZE(samples); i++) {
		const struct plan *plan =
			plan_in(&own, samples[i % ARRAY_SIZE(samples)], false, &error);

		if (!plan || plan_sql(&own, plan, &(struct sql_options){ 0 }, &out, &error) < 0)
			abort();
		arena_reset(&own);
	}
	arena_release(&own);
	buf_cstr(&out);
	return out.data;
}

static void threads_plan_alike(void **state)
{
	pthread_t threads[4];
	char *texts[ARRAY_SIZE(threads)];

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		assert_int_equal(pthread_create(&threads[i], NULL, plan_samples, NULL), 0);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		assert_int_equal(pthread_join(threads[i], (void **)&texts[i]), 0);
	for (size_t i = ARRAY_SIZE(threads); i-- > 0;) {
		assert_string_equal(texts[i], texts[0]);
		free(texts[i]);
	}
}

/* An arena in which allocations fail after this many bytes. */
static struct arena arena_of(size_t bytes)
{
	enum { BLOCK = 1 << 16 };
	struct arena small = { .limit = BLOCK };

	assert_true(bytes < BLOCK);
	arena_bytes(&small, BLOCK);
	arena_reset(&small);
	arena_bytes(&small, BLOCK - bytes);
	return small;
}

static void running_out_of_memory_is_an_error(void **state)
{
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(samples); i++) {
		const struct plan *whole = plan_of(samples[i]);
		const char *expected = arena_cstr(
			&arena, str_from(sql_of(whole, (struct sql_options){ 0 }, i == 1)));
		int result = -1;

		for (size_t bytes = 0; result < 0; bytes += 16) {
			struct arena small = arena_of(bytes);
			const struct plan *plan;

			buf_reset(&sql);
			plan = plan_request(planner, &small, &whole->request, NULL, &err);
			result = plan ? plan_sql(&small, plan, &(struct sql_options){ 0 }, &sql,
						 &err)
				      : -1;
			assert_string_equal(result < 0 ? err.message : buf_cstr(&sql),
					    result < 0 ? "out of memory" : expected);
			arena_release(&small);
		}
	}
}

static int set_up(void **state)
{
	(void)state;
	setenv("SNUBA_HOME", "/nonexistent", 1);
	unsetenv("SNUBA_CATALOG");
	unsetenv("SNUBA_CLUSTERS");
	catalog = catalog_open(&err);
	planner = catalog ? planner_new(catalog, &err) : NULL;
	if (planner && planner_load(planner, &err) == 0)
		return 0;
	print_error("%s\n", err.message);
	return -1;
}

static int tear_down(void **state)
{
	(void)state;
	buf_release(&sql);
	arena_release(&arena);
	planner_free(planner);
	catalog_close(catalog);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(threads_plan_alike),
		cmocka_unit_test(replaced_groups_are_left_out),
		cmocka_unit_test(final_takes_the_place_of_prewhere),
		cmocka_unit_test(refusals_have_the_kinds_that_sentry_expects),
		cmocka_unit_test(the_quarantine_is_not_for_sentry_s_routes),
		cmocka_unit_test(running_out_of_memory_is_an_error),
	};

	return cmocka_run_group_tests(tests, set_up, tear_down);
}
