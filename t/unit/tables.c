/* Tables as the catalog declares them, as a server describes them, and cut into slices. */
#include "unit.h"

#include "batch/slice.h"
#include "batch/vector.h"
#include "catalog/catalog.h"
#include "catalog/sqltext.h"
#include "migrate/shape.h"

static struct catalog *catalog;
static struct error err;

static const struct table *load(const char *yaml)
{
	const struct node *documents =
		node_parse(catalog_arena(catalog), "t.yaml", str_from(yaml), &err);

	assert_non_null(documents);
	return table_load(catalog, documents->items, "t", NULL, &err);
}

static void keywords_are_told_from_columns_of_the_same_name(void **state)
{
	const struct table *t =
		load("columns:\n"
		     "  - ttl UInt8\n"
		     "  - \"`a b` UInt8 default ttl * ttl AND ttl codec(T64) TTL ttl\"\n"
		     "  - type String DEFAULT ' TTL ),' -- a comment, with (\n"
		     "indexes: [type type TYPE ngrambf_v1(3, 8, 1, 0) GRANULARITY 4]\n");

	(void)state;
	assert_non_null(t);
	assert_string_equal(t->columns[1].name, "a b");
	assert_string_equal(t->columns[1].default_expr, "ttl * ttl AND ttl");
	assert_string_equal(t->columns[1].codec, "T64");
	assert_string_equal(t->columns[1].ttl, "ttl");
	assert_string_equal(table_column(t, "type")->default_expr, "' TTL ),'");
	assert_string_equal(t->indexes[0].expr, "type");
	assert_string_equal(t->indexes[0].type, "ngrambf_v1(3, 8, 1, 0)");
	assert_string_equal(t->indexes[0].granularity, "4");
}

static void every_form_of_column_loads(void **state)
{
	static const char *const wanted[][2] = {
		{ "a", "UInt64" },	    { "b", "Nullable(String)" }, { "n.k", "Array(String)" },
		{ "n.v", "Array(Int8)" },   { "c1", "Int16" },		 { "c2", "Int16" },
		{ "project_id", "UInt64" }, { "timestamp", "DateTime" },
	};
	const struct table *t = load("let: {wide: Int16}\n"
				     "columns:\n"
				     "  - {name: a, type: UInt, args: {size: 64}, default: 7}\n"
				     "  - b: Nullable(String)\n"
				     "  - n Nested(k String, v Int8)\n"
				     "  - $each(1..2, c${n} ${wide})\n"
				     "  - {like: errors, columns: [project_id..timestamp]}\n");

	(void)state;
	assert_non_null(t);
	assert_int_equal(t->ncolumns, ARRAY_SIZE(wanted));
	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
		assert_ptr_equal(table_column(t, wanted[i][0]), &t->columns[i]);
		assert_string_equal(t->columns[i].type->name, wanted[i][1]);
	}
	assert_int_equal(t->columns[0].default_kind, COLUMN_DEFAULT);
	assert_string_equal(t->engine, "MergeTree");
	assert_string_equal(t->order_by, "timestamp");
	assert_string_equal(t->dist_name, "t_dist");
}

static void a_rollup_is_keyed_by_all_that_is_no_aggregate(void **state)
{
	const struct table *t =
		load("columns: [day Date, n AggregateFunction(sum, UInt8), shop String]\n"
		     "views: [select: SELECT * FROM (SELECT extract(x FROM y) FROM raw)]\n");

	(void)state;
	assert_non_null(t);
	assert_string_equal(t->engine, "AggregatingMergeTree");
	assert_string_equal(t->order_by, "day, shop");
	assert_string_equal(t->views[0].name, "t_mv");
	assert_string_equal(t->views[0].source, "raw");
}

static void faults_give_their_line(void **state)
{
	static const char *const cases[][2] = {
		{ "columns:\n- a UInt8\n- a Int8", "t.yaml:3: there are two columns named \"a\"" },
		{ "columns:\n- a", "t.yaml:2: \"a\" is no definition of a column" },
		{ "columns:\n- a UInt8 DEFAULT", "t.yaml:2: \"a UInt8 DEFAULT\" is no definition" },
		{ "columns:\n- a UInt8 NOT NULL", "t.yaml:2: " },
		{ "columns:\n- a Array(UInt8", "t.yaml:2: unpaired bracket" },
		{ "columns: []", "t.yaml:1: a table needs a column" },
		{ "columns:\n- $each(0..1000, a${n} Int8)", "t.yaml:2: $each makes at most" },
		{ "columns:\n- a ${b}", "t.yaml:2: \"let\" gives no value for \"b\"" },
		{ "columns:\n- {like: errors, columns: titel}",
		  "t.yaml:2: table \"errors\" has no" },
		{ "columns: [a Int8]\nengine: SummingMergeTree", "needs \"order_by\"" },
		{ "columns: [a Int8]\nengine: Log", "t.yaml:2: unknown engine" },
		{ "columns: [a Int8]\nttl: a; DROP TABLE b",
		  "t.yaml:2: unpaired bracket or quote, or" },
		{ "columns: [a Int8]\nviews: [select: SELECT 1]", "t.yaml:2: a view is a SELECT" },
		{ "columns: [a Int8]\nsteps: [name: x]", "t.yaml:2: a step needs one of" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		if (load(cases[i][0]) || !strstr(err.message, cases[i][1]))
			fail_msg("%s\ngives: %s", cases[i][0], err.message);
}

static void a_create_statement_is_read_back(void **state)
{
	const struct shape *s = shape_parse(
		catalog_arena(catalog), "t",
		"CREATE TABLE d.t (`a.b` Array(Enum8('x,' = 1)) COMMENT 'TTL' CODEC(ZSTD(1)), `ttl` Date, "
		"INDEX i (`a.b`, ttl) TYPE set(0) GRANULARITY 2, PROJECTION p (SELECT ttl ORDER BY ttl)) "
		"ENGINE = ReplicatedReplacingMergeTree('/a', '{replica}', v) PARTITION BY (f(ttl)) "
		"ORDER BY ttl TTL ttl + toIntervalDay(1) SETTINGS a = 1, b = 'c' COMMENT 'z'");
	const struct column_definition *column = map_get(&s->columns, STR("a.b"));

	(void)state;
	assert_int_equal(s->columns.count, 2);
	assert_str(column->type, "Array(Enum8('x,' = 1))");
	assert_str(column->codec, "ZSTD(1)");
	assert_true(s->replicated);
	assert_str(s->engine, "ReplacingMergeTree");
	assert_str(str_trim(s->engine_args), "v");
	assert_str(s->partition_by, "f(ttl)");
	assert_str(s->order_by, "ttl");
	assert_str(s->ttl, "ttl + toIntervalDay(1)");
	assert_str(*(const struct str *)map_get(&s->settings, STR("b")), "'c'");
}

static void add_random_row(struct block *block, uint64_t seed, uint64_t org_id)
{
	struct vector *v = block->vectors;
	char text[200] = { 0 };

	for (uint64_t n = dice(&seed) % 3; n--;) {
		vector_put_string(v[0].items, (struct str){ text, dice(&seed) % sizeof(text) });
		for (uint64_t m = dice(&seed) % 3; m--;)
			vector_put_uint(v[0].values->items, dice(&seed) % 100);
		vector_put_default(v[0].values);
	}
	vector_put_uint(&v[1], org_id);
	if (dice(&seed) % 2)
		vector_put_string(&v[2], STR("text"));
	assert_int_equal(block_end_row(block, &err), 0);
}

static void a_slice_equals_a_block_of_just_its_rows(void **state)
{
	const struct table *t =
		load("columns: ['m Map(String, Array(Nullable(UInt16)))', org_id UInt64,"
		     " s LowCardinality(Nullable(String))]");
	const struct column *columns[] = { &t->columns[0], &t->columns[1], &t->columns[2] };
	struct buf whole = BUF_INIT, wanted = BUF_INIT, sliced = BUF_INIT;
	struct placement placement = { .nslices = 2 };
	uint64_t seed = 1;

	(void)state;
	for (size_t i = 0; i < SLICE_PARTITIONS; i++)
		placement.slice_of[i] = dice(&seed) % 2;
	for (size_t rows = 0; rows < 300; rows += 13) {
		struct block *all = block_new(columns, 3, &err),
			     *some = block_new(columns, 3, &err);

		for (size_t i = 0; i < rows; i++) {
			uint64_t org_id = dice(&seed) >> 1;

			add_random_row(all, seed, org_id);
			if (placement.slice_of[org_id % SLICE_PARTITIONS] == 1)
				add_random_row(some, seed, org_id);
		}
		whole.len = wanted.len = 0;
		block_write_native(all, &whole, &err);
		block_write_native(some, &wanted, &err);
		assert_int_equal(
			slice_rows(buf_str(&whole), "org_id", &placement, 1, &sliced, &err),
			some->rows);
		assert_true(str_eq(buf_str(&sliced), buf_str(&wanted)));
		whole.len = dice(&seed) % whole.len;
		assert_int_equal(
			slice_rows(buf_str(&whole), "org_id", &placement, 1, &sliced, &err), -1);
		block_free(all);
		block_free(some);
	}
	buf_release(&whole);
	buf_release(&wanted);
	buf_release(&sliced);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(keywords_are_told_from_columns_of_the_same_name),
		cmocka_unit_test(every_form_of_column_loads),
		cmocka_unit_test(a_rollup_is_keyed_by_all_that_is_no_aggregate),
		cmocka_unit_test(faults_give_their_line),
		cmocka_unit_test(a_create_statement_is_read_back),
		cmocka_unit_test(a_slice_equals_a_block_of_just_its_rows),
	};
	int failures;

	catalog = catalog_open(&err);
	failures = catalog ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
	catalog_close(catalog);
	return failures;
}
