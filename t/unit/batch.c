#include "batch/batch.h"

#include "batch/piece.h"
#include "batch/vector.h"
#include "unit.h"

static struct arena arena;
static struct error err;

/* Columns of the types named, called a, b and so on. */
static struct block *block_of(size_t count, const char *const *types)
{
	const struct column **columns = ARENA_ARRAY(&arena, const struct column *, count);

	for (size_t i = 0; i < count; i++) {
		struct column *column = ARENA_NEW(&arena, struct column);

		*column = (struct column){ arena_printf(&arena, "%c", (int)('a' + i)),
					   type_parse(&arena, str_from(types[i]), &err) };
		columns[i] = column;
	}
	return block_new(columns, count, &err);
}

static struct block *two_rows(void)
{
	struct block *block = block_of(
		2, (const char *[]){ "UInt16", "Array(LowCardinality(Nullable(String)))" });

	vector_put_uint(&block->vectors[0], 258);
	vector_put_string(block->vectors[1].items, STR("hi"));
	vector_put_default(block->vectors[1].items);
	assert_int_equal(block_end_row(block, &err), 0);
	assert_int_equal(block_end_row(block, &err), 0);
	return block;
}

static const char two_rows_native[] = "\2\2"
				      "\1a\6UInt16"
				      "\2\1\0\0"
				      "\1b\27Array(Nullable(String))"
				      "\2\0\0\0\0\0\0\0\2\0\0\0\0\0\0\0"
				      "\0\1"
				      "\2hi\0";

static void assert_two_rows(const struct buf *native)
{
	assert_int_equal(native->len, sizeof(two_rows_native) - 1);
	assert_memory_equal(native->data, two_rows_native, native->len);
}

static void a_row_that_does_not_fit_is_undone(void **state)
{
	struct block *block = two_rows();
	struct buf out = BUF_INIT;

	(void)state;
	for (int i = 0; i < 3; i++) {
		vector_put_default(block->vectors[1].items);
		vector_put_string(block->vectors[1].items, STR("gone"));
		assert_false(vector_put_uint(&block->vectors[0], 65536));
		assert_int_equal(block_end_row(block, &err), -1);
		assert_string_equal(err.message,
				    "a value does not fit column \"a\", of type UInt16");
		block_rollback(block, 2);
	}
	assert_int_equal(block_write_native(block, &out, &err), 0);
	assert_two_rows(&out);
	buf_reset(&out);
	assert_int_equal(block_write_json(block, &out, &err), 0);
	assert_string_equal(buf_cstr(&out),
			    "{\"a\":258,\"b\":[\"hi\",null]}\n{\"a\":0,\"b\":[]}\n");
	block_free(block);
	buf_release(&out);
}

static void integers_fit_up_to_their_limits(void **state)
{
	static const char *const types[] = { "UInt8",  "Int8",	"UInt16", "Int16",
					     "UInt32", "Int32", "UInt64", "Int64" };
	struct block *block = block_of(ARRAY_SIZE(types), types);

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		struct vector *v = &block->vectors[i];
		__int128 span = (__int128)1 << 8 * v->width, least = i % 2 ? -span / 2 : 0;

		assert_true(vector_put_integer(v, least) &&
			    vector_put_uint(v, (uint64_t)(least + span - 1)));
		assert_false(vector_put_integer(v, least - 1) ||
			     vector_put_integer(v, least + span));
		assert_int_equal(v->count, 2);
	}
	block_free(block);
}

static void pieces_of_any_width_come_back(void **state)
{
	static const size_t widths[] = { 0, 1, 2, 3, 4, 8, 16 };
	struct buf values = BUF_INIT, packed = BUF_INIT, unpacked = BUF_INIT;
	uint64_t seed = 1;

	(void)state;
	for (int i = 0; i < 5000; i++) {
		size_t width = widths[dice(&seed) % ARRAY_SIZE(widths)], step = width + !width;
		size_t count = 1 + dice(&seed) % 90, varying = dice(&seed) % (step + 1);
		uint64_t base = dice(&seed);
		struct str rest;

		values.len = packed.len = unpacked.len = 0;
		for (size_t k = 0; k < count * step; k++)
			buf_addc(&values, (char)(k % step < varying && i % 2 ? dice(&seed)
									     : base >> k % step));
		values.data[dice(&seed) % values.len] ^= (char)(i % 3 == 0);
		piece_pack(&packed, buf_str(&values), width);
		rest = buf_str(&packed);
		assert_int_equal(pieces_length(rest), values.len);
		assert_non_null(buf_reserve(&unpacked, values.len + 8));
		assert_true(piece_unpack(&rest, &unpacked, values.len) && !rest.len);
		assert_memory_equal(unpacked.data, values.data, values.len);
	}
	buf_release(&values);
	buf_release(&packed);
	buf_release(&unpacked);
}

static void a_batch_that_is_cut_or_changed_anywhere_is_refused(void **state)
{
	struct batch batch = { "mine", "0123456789abcdef" }, found;
	struct buf file = BUF_INIT, native = BUF_INIT;
	struct block *block = two_rows();
	size_t size;

	(void)state;
	assert_int_equal(batch_write(&batch, block, &file, &err), 0);
	assert_int_equal(batch_size(file.data, BATCH_HEAD_SIZE, &size, &err), 0);
	assert_int_equal(size, file.len);
	for (size_t i = 0; i < 8 * size; i++) {
		assert_int_equal(batch_read(file.data, i / 8, &found, &native, &err), -1);
		file.data[i / 8] ^= (char)(1 << i % 8);
		assert_int_equal(batch_read(file.data, size, &found, &native, &err), -1);
		assert_int_equal(err.status, ST_REJECTED);
		file.data[i / 8] ^= (char)(1 << i % 8);
	}
	assert_int_equal(batch_read(file.data, size, &found, &native, &err), 0);
	assert_string_equal(found.storage, "mine");
	assert_memory_equal(found.id, batch.id, BATCH_ID_SIZE);
	assert_int_equal(found.rows, 2);
	assert_two_rows(&native);
	block_free(block);
	buf_release(&file);
	buf_release(&native);
}

/* Users keep batches, so this one, which has a piece of each kind, must open in every release. */
static void a_batch_of_version_1_opens(void **state)
{
	static const char hex[] =
		"534e554241424154010003000a000000be000000be00000000000000000000000000000000000000"
		"20998c66c9cfd6154f42f0340aa691586f6c64020000000200000000000000020a09000000090000"
		"000000000001610655496e7436345000000012000000020008017011010000000000707172737475"
		"76777879090000000900000000000000016206537472696e675a0000005c00000001000000f04b08"
		"7468652073616d65087468652073616d65087468652073616d65087468652073616d650874686520"
		"73616d65087468652073616d65087468652073616d65087468652073616d65087468652073616d65"
		"087468652073616d65";
	struct block *block = block_of(2, (const char *[]){ "UInt64", "String" });
	struct buf file = BUF_INIT, native = BUF_INIT, expected = BUF_INIT;
	struct batch batch = { "old" };

	(void)state;
	for (uint64_t i = 0; i < 10; i++) {
		vector_put_uint(&block->vectors[0], 70000 + i);
		vector_put_string(&block->vectors[1], STR("the same"));
		block_end_row(block, &err);
	}
	for (size_t i = 0; hex[i]; i += 2)
		buf_addc(&file, (char)(ascii_hex(hex[i]) * 16 + ascii_hex(hex[i + 1])));
	assert_int_equal(batch_read(file.data, file.len, &batch, &native, &err), 0);
	assert_int_equal(block_write_native(block, &expected, &err), 0);
	assert_true(str_eq(buf_str(&native), buf_str(&expected)));
	block_free(block);
	buf_release(&file);
	buf_release(&native);
	buf_release(&expected);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_row_that_does_not_fit_is_undone),
		cmocka_unit_test(integers_fit_up_to_their_limits),
		cmocka_unit_test(pieces_of_any_width_come_back),
		cmocka_unit_test(a_batch_that_is_cut_or_changed_anywhere_is_refused),
		cmocka_unit_test(a_batch_of_version_1_opens),
	};
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	arena_release(&arena);
	return failed;
}
