/* Properties of the languages, on seeded random trees and texts. */
#include "unit.h"

#include "lang/snql.h"
#include "lang/split.h"
#include "query/record.h"

enum { ROUNDS = 3000 };

static struct arena arena;
static struct buf text;
static uint64_t seed;
static bool strict; /* make only what strict SnQL can say */

#define PICK(array) ((array)[roll(ARRAY_SIZE(array))])

static size_t roll(size_t sides)
{
	return dice(&seed) % sides;
}

static int release(void **state)
{
	(void)state;
	arena_release(&arena);
	buf_release(&text);
	return 0;
}

static struct str random_text(void)
{
	static const char *const pieces[] = { "a",  "n",  "0",	"7",  " ",  "\\", "'",
					      "\"", "`",  "\n", "\r", "\1", "%",  "_",
					      ";",  "--", "/*", "#",  "[",  "]",  "é" };
	const char *joined = PICK(pieces);

	while (roll(3))
		joined = arena_printf(&arena, "%s%s", joined, PICK(pieces));
	return str_from(joined);
}

static struct str random_name(void)
{
	static const char *const names[] = { "a",      "b.c",	"sentry:user", "nullable",
					     "true_x", "order", "limit",       "by",
					     "AND",    "in",	"as",	       "DESC" };
	static const char *const odd[] = { "null", "not", "a/b", "1x" };

	if (strict || roll(3))
		return str_from(PICK(names));
	return roll(2) ? str_from(PICK(odd)) : random_text();
}

static struct expr *random_leaf(void)
{
	switch (roll(8)) {
	case 0:
		return roll(2) ? expr_null(&arena) : expr_bool(&arena, roll(2));
	case 1:
		return roll(2) ? expr_uint(&arena, dice(&seed) >> roll(64))
			       : expr_int(&arena, -(int64_t)roll(1000));
	case 2:
		return expr_float(&arena, ((double)roll(2000) - 1000) / 8 *
						  PICK(((double[]){ 1, 1e-9, 1e30 })));
	case 3:
		return expr_string(&arena, roll(9) ? random_text()
						   : STR("\0"
							 "1"));
	case 4:
		return expr_datetime(&arena, (int64_t)roll(UINT32_MAX));
	case 5:
		return expr_subscript(&arena, STR("tags"), strict ? STR("a-b.c") : random_text());
	default:
		return expr_column(&arena, random_name());
	}
}

static struct expr *random_value(int depth);

static struct expr *random_call(int depth)
{
	static const char *const names[] = { "f",      "plus",	"minus", "multiply", "divide",
					     "equals", "and",	"or",	 "not",	     "in",
					     "isNull", "tuple", "negate" };
	struct exprs args = EXPRS_NONE;
	struct expr *x = expr_argument(&arena, STR("x"));
	struct str name = str_from(PICK(names));
	size_t count = roll(2) ? 2 : roll(4);

	if (count && !roll(8))
		exprs_push(&arena, &args,
			   expr_lambda(&arena, EXPRS(x),
				       expr_call2(&arena, name.p, x, random_value(depth))));
	while (count--)
		exprs_push(&arena, &args, random_value(depth));
	return roll(8) ? expr_call(&arena, name, args)
		       : expr_curried(&arena, name, EXPRS(random_leaf()), args);
}

static struct expr *random_value(int depth)
{
	struct expr *e = depth && roll(3) ? random_call(depth - 1) : random_leaf();

	if (!roll(5) && (!strict || e->kind >= EXPR_CALL))
		e->alias = random_name();
	return e;
}

static struct expr *random_condition(int depth)
{
	static const char *const comparisons[] = { "equals", "less", "notIn", "like",
						   "greaterOrEquals" };
	struct exprs terms = EXPRS_NONE;

	if (!strict && !roll(5))
		return random_value(2);
	if (!roll(6))
		return expr_call1(&arena, "isNotNull", random_value(2));
	if (!depth || roll(2))
		return expr_call2(&arena, PICK(comparisons), random_value(2),
				  strict ? random_call(1) : random_value(2));
	for (size_t count = 2 + roll(2); count; count--)
		exprs_push(&arena, &terms, random_condition(depth - 1));
	return roll(2) ? expr_and(&arena, terms) : expr_or(&arena, terms);
}

static struct expr *add_random_item(struct query *q)
{
	struct expr *e = roll(2) ? random_call(3) : expr_column(&arena, random_name());
	struct str name = e->kind == EXPR_COLUMN && roll(2) ? e->name : random_name();

	if (e->kind != EXPR_COLUMN)
		e->alias = name;
	query_add_select(&arena, q, name, e);
	return e;
}

static struct query *random_query(int depth)
{
	struct query *q = query_new(
		&arena, depth && !roll(3)
				? from_query(random_query(depth - 1))
				: from_named(roll(2) ? FROM_ENTITY : FROM_STORAGE, STR("t")));

	if (q->from.kind != FROM_QUERY && !roll(4))
		q->from.sample = (double)roll(40) / 4;
	while (!roll(3))
		exprs_push(&arena, &q->group_by, add_random_item(q));
	do
		add_random_item(q);
	while (roll(2));
	while (!roll(4))
		exprs_push(&arena, &q->array_join, expr_column(&arena, random_name()));
	while (!roll(2))
		query_add_order(&arena, q, random_value(2), roll(2));
	if (!roll(4) && !exprs_push(&arena, &q->limit_by, expr_column(&arena, random_name())))
		q->limit_by_count = (int64_t)roll(9);
	q->where = roll(4) ? random_condition(3) : NULL;
	q->having = roll(4) ? NULL : random_condition(1);
	q->limit = (int64_t)roll(4) - 1;
	q->offset = (int64_t)roll(3) - 1;
	q->granularity = (int64_t)roll(3) - 1;
	q->totals = !roll(4);
	return q;
}

static void check_round_trip(const struct query *q, unsigned print_flags, unsigned parse_flags)
{
	struct error err = ERROR_INIT;
	struct query *back;

	buf_reset(&text);
	snql_print(&text, q, print_flags);
	back = snql_parse(&arena, buf_str(&text), parse_flags, &err);
	if (!back || !query_same(q, back))
		fail_msg("%s at %zu of\n%s", back ? "another tree" : err.message, err.at.start,
			 buf_cstr(&text));
}

static void printing_then_parsing_gives_the_same_tree(void **state)
{
	(void)state;
	strict = false;
	for (int i = 0; i < ROUNDS; i++, arena_reset(&arena))
		check_round_trip(random_query(2), i & 1 ? SNQL_LINES : 0, 0);
}

static void strict_text_means_the_same_to_people(void **state)
{
	(void)state;
	strict = true;
	for (int i = 0; i < ROUNDS; i++, arena_reset(&arena)) {
		struct query *q = random_query(2);

		check_round_trip(q, SNQL_STRICT | SNQL_LINES, SNQL_STRICT);
		check_round_trip(q, SNQL_STRICT, 0);
	}
}

static void records_give_back_the_same_tree(void **state)
{
	struct error err = ERROR_INIT;

	(void)state;
	strict = false;
	for (int i = 0; i < ROUNDS; i++, arena_reset(&arena)) {
		struct query *q = random_query(2), *back;

		buf_reset(&text);
		record_write_query(&text, q);
		back = record_read_query(&arena, buf_str(&text), &err);
		if (!back || !query_same(q, back))
			fail_msg("%s", buf_cstr(&text));
	}
}

/* Split the text as if it arrived a few bytes at a time. */
static void check_split(const struct str *items, size_t count)
{
	size_t done = 0, arrived = 0, found = 0, len;
	struct splitter sp = { LANGUAGE_SNQL };
	bool undecided;

	while (arrived < text.len) {
		arrived += 1 + roll(text.len - arrived < 9 ? text.len - arrived : 9);
		for (bool ended = arrived == text.len;; done += len) {
			done += split_gap((struct str){ text.data + done, arrived - done }, ended,
					  &undecided);
			if (undecided || done == arrived ||
			    !(len = split_item(&sp,
					       (struct str){ text.data + done, arrived - done },
					       ended)))
				break;
			if (found == count ||
			    !str_eq((struct str){ text.data + done, len }, items[found++]))
				fail_msg("%.*s\nof\n%s", (int)len, text.data + done,
					 buf_cstr(&text));
			sp = (struct splitter){ LANGUAGE_SNQL };
		}
	}
	assert_int_equal(found, count);
}

static void splitting_does_not_depend_on_how_input_arrives(void **state)
{
	static const char *const gaps[] = { ";",	";\n",	       "; -- it's\n",
					    ";/* ; */", ";;\r\n# {\n", ";\xef\xbb\xbf" };
	struct str items[4];

	(void)state;
	strict = false;
	for (int i = 0; i < ROUNDS / 10; i++, arena_reset(&arena)) {
		for (size_t k = 0; k < ARRAY_SIZE(items); k++) {
			buf_reset(&text);
			if (roll(3))
				snql_print(&text, random_query(1), SNQL_LINES);
			else
				record_write_query(&text, random_query(1));
			items[k] = arena_str(&arena, buf_str(&text));
		}
		buf_reset(&text);
		for (size_t k = 0; k < ARRAY_SIZE(items); k++) {
			buf_adds(&text, *items[k].p == 'M' && roll(2) ? "\n" : PICK(gaps));
			buf_add_str(&text, items[k]);
		}
		check_split(items, ARRAY_SIZE(items));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(printing_then_parsing_gives_the_same_tree),
		cmocka_unit_test(strict_text_means_the_same_to_people),
		cmocka_unit_test(records_give_back_the_same_tree),
		cmocka_unit_test(splitting_does_not_depend_on_how_input_arrives),
	};

	return cmocka_run_group_tests(tests, NULL, release);
}
