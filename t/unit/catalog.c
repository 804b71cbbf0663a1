#include "catalog/type.h"
#include "unit.h"

static struct arena arena;
static struct error err;

static const struct node *document(const char *yaml)
{
	return node_first(node_parse(&arena, "f.yaml", str_from(yaml), &err));
}

static const char *canonical(const char *text)
{
	const struct type *type = type_parse(&arena, str_from(text), &err);

	return type ? type->name : err.message;
}

static void types_get_clickhouse_s_spelling(void **state)
{
	const struct type *type;

	(void)state;
	assert_string_equal(canonical(" map( string,array(UINT8) ) "), "Map(String, Array(UInt8))");
	assert_string_equal(canonical("AggregateFunction(quantiles(0.5, 0.9),Float64)"),
			    "AggregateFunction(quantiles(0.5, 0.9), Float64)");
	assert_string_equal(canonical("Tuple(a  Array (Int8),`b c` UUID)"),
			    "Tuple(a Array(Int8), `b c` UUID)");

	type = type_parse(&arena, STR("LowCardinality(Nullable(Enum8('it\\'s, (=' = -3)))"), &err);
	assert_true(type_is_nullable(type));
	assert_string_equal(type_base(type)->labels[0].name, "it's, (=");
	assert_int_equal(type_base(type)->labels[0].value, -3);
}

static void a_bad_type_says_why(void **state)
{
	(void)state;
	assert_string_equal(canonical("Array(Strng)"), "unknown type \"Strng\"");
	assert_string_equal(err.hint, "Did you mean \"String\"?");
	assert_string_equal(canonical("Map(String)"), "the type Map has too few arguments");
	assert_string_equal(canonical("String(3)"), "the type String has too many arguments");
	assert_non_null(strstr(canonical("Array(String"), "matching parentheses"));
	assert_non_null(strstr(canonical("Enum8('a' = 128)"), "'label' = number"));
}

static void snuba_s_form_of_a_type_loads(void **state)
{
	static const char *const cases[][2] = {
		{ "{type: UInt, args: {size: 64}}", "UInt64" },
		{ "{type: String, args: {schema_modifiers: [nullable, low_cardinality]}}",
		  "LowCardinality(Nullable(String))" },
		{ "{type: Array, args: {inner_type: {type: FixedString, args: {length: 4}}}}",
		  "Array(FixedString(4))" },
		{ "{type: Nested, args: {subcolumns: [{name: k, type: String}, {name: v, type: Date}]}}",
		  "Nested(k String, v Date)" },
		{ "{type: Enum, args: {values: [[a, 0], [b, 1]]}}", "Enum8('a' = 0, 'b' = 1)" },
		{ "{type: DateTime64, args: {precision: 6, timezone: UTC}}",
		  "DateTime64(6, 'UTC')" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct type *type = type_load(&arena, document(cases[i][0]), &err);

		assert_string_equal(type ? type->name : err.message, cases[i][1]);
	}
}

static void yaml_reads_as_it_is_saved(void **state)
{
	const struct node *map =
		document("\xef\xbb\xbf---\r\n\r\na: &x [1, '']\r\nb: *x\r\nc: ~\r\n");

	(void)state;
	assert_int_equal(node_get(map, "b")->count, 2);
	assert_int_equal(node_get(map, "b")->line, 4);
	assert_string_equal(node_get(map, "b")->items[1].text, "");
	assert_null(node_get(map, "c"));
}

static void faulty_yaml_names_its_line(void **state)
{
	int64_t size = 0;
	const struct node_field fields[] = { { "size", true, .integer = &size }, { 0 } };
	const char *bomb = "a0: &a0 [x, x, x, x]\n";

	(void)state;
	assert_null(document("a: 1\nb: 2\na: 3\n"));
	assert_string_equal(err.message, "f.yaml:3: the key \"a\" is given twice");
	assert_null(document("a: 1\nb: \xff\n"));
	assert_true(str_starts(str_from(err.message), "f.yaml:2: bad YAML"));

	assert_int_equal(node_read(&arena, document("\nsize: big"), fields, &err), -1);
	assert_string_equal(err.message, "f.yaml:2: \"size\" must be a whole number, not \"big\"");
	assert_int_equal(node_read(&arena, document("sise: 1"), fields, &err), -1);
	assert_string_equal(err.hint, "Did you mean \"size\"?");

	for (int i = 0; i < 40; i++)
		bomb = arena_printf(&arena, "%sa%d: &a%d [*a%d, *a%d]\n", bomb, i + 1, i + 1, i, i);
	assert_null(document(bomb));
	assert_non_null(strstr(err.message, "limit"));
}

static int release(void **state)
{
	(void)state;
	arena_release(&arena);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(types_get_clickhouse_s_spelling),
		cmocka_unit_test(a_bad_type_says_why),
		cmocka_unit_test(snuba_s_form_of_a_type_loads),
		cmocka_unit_test(yaml_reads_as_it_is_saved),
		cmocka_unit_test(faulty_yaml_names_its_line),
	};

	return cmocka_run_group_tests(tests, NULL, release);
}
