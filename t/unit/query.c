/* The query tree, its walkers, requests and records. */
#include "unit.h"

#include "lang/snql.h"
#include "query/record.h"
#include "query/walk.h"

static struct arena arena;
static struct buf out;
static struct error err;

static int release(void **state)
{
	(void)state;
	arena_release(&arena);
	buf_release(&out);
	return 0;
}

static struct expr *expr(const char *text)
{
	struct expr *e = snql_parse_expr(&arena, str_from(text), &err);

	assert_non_null(e);
	return e;
}

static struct query *query(const char *text)
{
	struct query *q = snql_parse(&arena, str_from(text), 0, &err);

	assert_non_null(q);
	return q;
}

static struct str shown(const struct expr *e)
{
	buf_reset(&out);
	snql_print_expr(&out, e);
	return buf_str(&out);
}

static void constructors_pass_null_along(void **state)
{
	struct expr *one = expr_int(&arena, 1), *where = NULL;
	struct exprs list = EXPRS_NONE;

	(void)state;
	assert_null(expr_call1(&arena, "f", expr_call2(&arena, "g", one, NULL)));
	assert_null(expr_lambda(&arena, EXPRS(one), NULL));
	assert_null(expr_with_alias(&arena, NULL, STR("a")));
	assert_int_equal(exprs_push(&arena, &list, NULL), -1);
	assert_int_equal(query_add_condition(&arena, &where, NULL), -1);
}

static void integers_keep_their_range(void **state)
{
	int64_t value;
	uint64_t magnitude;

	(void)state;
	assert_true(expr_to_int(expr("-9223372036854775808"), &value) && value == INT64_MIN);
	assert_false(expr_to_int(expr("9223372036854775808"), &value));
	assert_true(expr_to_uint(expr("18446744073709551615"), &magnitude) && !~magnitude);
	assert_false(expr_to_uint(expr("-1"), &magnitude));
	assert_true(expr_equal(expr("-0"), expr("0")));
	assert_int_equal(expr("18446744073709551616")->kind, EXPR_FLOAT);
}

static void equality_ignores_only_aliases(void **state)
{
	static const char *const texts[] = { "1",
					     "-1",
					     "1.0",
					     "'1'",
					     "TRUE",
					     "NULL",
					     "a",
					     "a[b]",
					     "`a[b]`",
					     "a()",
					     "a(b)",
					     "a(b)()",
					     "a()(b)",
					     "b -> a(b)",
					     "a(b, c)",
					     "a(c, b)",
					     "toDateTime('1970-01-01 00:00:01')" };
	struct expr *plain = expr("f(g(x), 1)"), *aliased = expr("f(g(x) AS y, 1)");

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		for (size_t k = 0; k < ARRAY_SIZE(texts); k++)
			assert_int_equal(expr_equal(expr(texts[i]), expr(texts[k])), i == k);
	assert_true(expr_equal(plain, aliased));
	assert_false(expr_same(plain, aliased));
	assert_int_equal(expr_hash(plain), expr_hash(aliased));
	assert_int_not_equal(expr_hash(expr("f(a, b)")), expr_hash(expr("f(b, a)")));
}

static void shared_nodes_count_at_each_use(void **state)
{
	struct expr *e = expr("x");

	(void)state;
	for (int i = 0; i < 40; i++)
		e = expr_call2(&arena, "plus", e, e);
	assert_int_equal(e->depth, 41);
	assert_int_equal(e->size, UINT32_MAX);
	assert_int_equal(expr_check_limits(e, &err), -1);
	assert_non_null(strstr(err.message, "limit of 500000 terms"));
}

static struct expr *wrap_uniq(void *ctx, struct expr *e)
{
	return expr_is_call(e, "uniq") ? expr_call2(ctx, "ifNull", e, expr_int(ctx, 0)) : e;
}

static void rewriting_moves_the_alias_and_copies_little(void **state)
{
	struct expr *old = expr("f(uniq(a) AS n, g(b), q(uniq(c))(x -> uniq(x), d))");
	struct expr *new = expr_rewrite(&arena, old, wrap_uniq, &arena), *other = expr("g(h(b))");

	(void)state;
	assert_str(
		shown(new),
		"f(ifNull(uniq(a), 0) AS n, g(b), q(ifNull(uniq(c), 0))((`x`) -> ifNull(uniq(`x`), 0), d))");
	assert_str(shown(old->args.items[0]), "uniq(a) AS n");
	assert_int_equal(new->args.items[0]->at.start, 2);
	assert_ptr_equal(new->args.items[1], old->args.items[1]);
	assert_ptr_equal(expr_rewrite(&arena, other, wrap_uniq, &arena), other);
}

static enum walk note_column(void *ctx, struct expr *e)
{
	if (e->kind == EXPR_COLUMN)
		buf_add_str(ctx, e->name);
	return expr_is_call(e, "skip") ? WALK_SKIP : expr_is_call(e, "stop") ? WALK_STOP : WALK_ON;
}

static int note_query(void *ctx, struct query *q)
{
	return query_walk(q, CLAUSE_ALL, note_column, ctx);
}

static void walks_reach_every_clause(void **state)
{
	struct query *q = query(
		"MATCH { MATCH (t) SELECT a } SELECT q(b)(c), skip(z) ARRAY JOIN d WHERE e GROUP BY f HAVING g ORDER BY h LIMIT 1 BY i");

	(void)state;
	buf_reset(&out);
	assert_int_equal(query_each(q, note_query, &out), 0);
	assert_false(query_walk(q, CLAUSE_WHERE | CLAUSE_HAVING, note_column, &out));
	assert_true(expr_walk(expr("f(j, stop(z), z)"), note_column, &out));
	assert_str(buf_str(&out), "abcdefghiegj");
}

static void conditions_stay_flat(void **state)
{
	struct expr *where = expr("a AND (b AND (c OR d))");

	(void)state;
	assert_int_equal(query_add_condition(&arena, &where, expr("e AND f")), 0);
	assert_str(shown(where), "a AND b AND (c OR d) AND e AND f");
}

static void a_copy_changes_alone(void **state)
{
	static const char text[] = "MATCH { MATCH (t) SELECT uniq(a) AS n, b, c } SELECT n BY b";
	struct query *q = query(text), *copy = query_copy(&arena, q);

	(void)state;
	assert_true(query_same(q, copy));
	query_rewrite(&arena, copy->from.query, CLAUSE_ALL, wrap_uniq, &arena);
	query_add_select(&arena, copy, STR("x"), expr("x"));
	copy->group_by.items[0] = expr("y");
	assert_false(query_same(q, copy));
	assert_true(query_same(q, query(text)));
}

static void records_keep_what_the_planner_adds(void **state)
{
	struct query *q = query("MATCH (t SAMPLE 0.5) SELECT a, 18446744073709551615 AS big"),
		     *back;
	struct join join = { from_query(query("MATCH (u) SELECT b")), .left = STR("l"),
			     .type = JOIN_LEFT, .strictness = JOIN_SEMI, .on = expr("a = b") };

	(void)state;
	q->from.kind = FROM_TABLE;
	q->from.final = true;
	q->select[0].expr->table = STR("l");
	q->prewhere = expr_call2(&arena, "equals", expr("c"), expr_string(&arena, STR("\xff\0")));
	query_add_join(&arena, q, &join);
	query_set_setting(&arena, q, STR("max_threads"), STR("2"));
	query_set_setting(&arena, q, STR("max_threads"), STR("1"));
	buf_reset(&out);
	record_write_query(&out, q);
	back = record_read_query(&arena, buf_str(&out), &err);
	assert_true(back && query_same(q, back));
	assert_int_equal(back->nsettings, 1);
	assert_str(back->settings[0].value, "1");
	assert_int_equal(back->select[1].expr->at.start, 31);
}

static void malformed_records_are_refused(void **state)
{
	static const char *const exprs[] = {
		"{}",
		"{\"int\":1,\"column\":\"a\"}",
		"{\"int\":1.5}",
		"{\"column\":\"\"}",
		"{\"subscript\":\"a\"}",
		"{\"lambda\":true,\"args\":[{\"int\":1}]}",
		"{\"column\":\"a\",\"args\":[{\"int\":1}]}",
		"{\"bytes\":\"f\"}",
		"{\"float\":NaN}",
		"{\"call\":\"f\",\"args\":[null]}",
		"{\"datetime\":\"noon\"}",
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(exprs); i++) {
		buf_reset(&out);
		buf_printf(&out, "{\"from\":{\"entity\":\"t\"},\"select\":[{\"expr\":%s}]}",
			   exprs[i]);
		if (record_read_query(&arena, buf_str(&out), &err))
			fail_msg("%s was read", exprs[i]);
	}
}

static void bodies_are_checked(void **state)
{
	static const struct {
		const char *body, *kind;
		enum language language;
	} cases[] = {
		{ "", "json" },
		{ "{'query': 1}", "json" },
		{ "{\"nope\": 1, ", "json" },
		{ "[]", "schema" },
		{ "{}", "schema" },
		{ "{\"query\": 1}", "schema" },
		{ "{\"query\": \"\", \"turbo\": \"yes\"}", "schema" },
		{ "{\"query\": \"\", \"tenant_ids\": null}", "schema" },
		{ "{\"query\": \"\", \"limit\": 1}", "schema" },
		{ "{\"query\": \"\", \"mql_context\": {}}", "schema" },
		{ "{\"query\": \"\"}", "schema", LANGUAGE_MQL },
	};
	struct request req;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_int_equal(request_read(&arena, str_from(cases[i].body), cases[i].language,
					      &req, &err),
				 -1);
		assert_string_equal(err.kind, cases[i].kind);
	}
	assert_int_equal(
		request_read(
			&arena,
			STR("{\"query\":\"a\\n\",\"tenant_ids\":{\"referrer\":\"r\"},\"referrer\":\"s\",\"turbo\":true}"),
			LANGUAGE_SNQL, &req, &err),
		0);
	assert_str(req.source.text, "a\n");
	assert_str(req.referrer, "r");
	assert_true(req.turbo && req.strict && !req.consistent);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(constructors_pass_null_along),
		cmocka_unit_test(integers_keep_their_range),
		cmocka_unit_test(equality_ignores_only_aliases),
		cmocka_unit_test(shared_nodes_count_at_each_use),
		cmocka_unit_test(rewriting_moves_the_alias_and_copies_little),
		cmocka_unit_test(walks_reach_every_clause),
		cmocka_unit_test(conditions_stay_flat),
		cmocka_unit_test(a_copy_changes_alone),
		cmocka_unit_test(records_keep_what_the_planner_adds),
		cmocka_unit_test(malformed_records_are_refused),
		cmocka_unit_test(bodies_are_checked),
	};

	return cmocka_run_group_tests(tests, NULL, release);
}
