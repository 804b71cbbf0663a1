/*
 * Batches.  A checksum would stop every input at the door, so each is also read with its sums and
 * sizes mended, and as the pieces or the block within.  Any bytes must survive packing.
 */
#include "batch/batch.h"

#include <xxhash.h>

#include "batch/piece.h"
#include "batch/slice.h"
#include "fuzz.h"

/* Where snuba-records(5) puts the fields of the head. */
enum { NAME_LEN = 10, PACKED_LEN = 20, BODY_SUM = 40, HEAD_SUM = 48 };

static struct placement placement = { .nslices = 2 };

void fuzz_setup(void)
{
	for (int i = 0; i < SLICE_PARTITIONS; i++)
		placement.slice_of[i] = i % 2;
}

/* A slice's share is a block too, all of which is that slice's. */
static void try_block(struct str native)
{
	struct buf *out = scratch();
	int64_t rows = slice_rows(native, "org_id", &placement, 1, out, &err);

	if (rows > 0)
		REQUIRE(slice_rows(keep(out), "org_id", &placement, 1, out, &err) == rows);
}

static void try_batch(struct str bytes)
{
	struct buf native = BUF_INIT;
	struct batch batch;
	size_t whole;

	if (batch_read(bytes.p, bytes.len, &batch, &native, &err) == 0) {
		REQUIRE(batch_size(bytes.p, bytes.len, &whole, &err) == 0 && whole <= bytes.len);
		try_block(arena_str(&arena, buf_str(&native)));
	} else {
		REQUIRE(err.status == ST_REJECTED);
	}
	buf_release(&native);
}

static struct str mended(struct str input)
{
	char *copy = memcpy(arena_bytes(&arena, input.len), input.p, input.len);
	uint32_t packed = input.len - BATCH_HEAD_SIZE - (unsigned char)copy[NAME_LEN];
	uint64_t sum = XXH3_64bits(copy + BATCH_HEAD_SIZE, input.len - BATCH_HEAD_SIZE);

	memcpy(copy + PACKED_LEN, &packed, sizeof(packed));
	memcpy(copy + BODY_SUM, &sum, sizeof(sum));
	sum = XXH3_64bits(copy, HEAD_SUM);
	memcpy(copy + HEAD_SUM, &sum, sizeof(sum));
	return (struct str){ copy, input.len };
}

static bool unpack(struct str pieces, struct buf *out, size_t most)
{
	buf_release(out);
	REQUIRE(buf_reserve(out, most + 8));
	while (pieces.len)
		if (!piece_unpack(&pieces, out, most - out->len))
			return false;
	return true;
}

static void try_pieces(struct str input)
{
	struct buf packed = BUF_INIT, out = BUF_INIT;
	size_t width = input.len ? (unsigned char)*input.p % 17 : 0;

	unpack(input, &out, 1000);
	input.len -= width ? input.len % width : 0;
	piece_pack(&packed, input, width);
	REQUIRE(unpack(buf_str(&packed), &out, input.len) && str_eq(buf_str(&out), input));
	buf_release(&packed);
	buf_release(&out);
}

void fuzz_one(struct str input)
{
	try_batch(input);
	if (input.len >= BATCH_HEAD_SIZE)
		try_batch(mended(input));
	try_block(input);
	try_pieces(input);
}
