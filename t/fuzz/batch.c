/*
 * Batches.  A checksum would stop every input at the door, so each is also read as the pieces
 * behind it, and packed and unpacked.
 */
#include "batch/batch.h"

#include "batch/piece.h"
#include "fuzz.h"

void fuzz_setup(void)
{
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

void fuzz_one(struct str input)
{
	struct buf packed = BUF_INIT, out = BUF_INIT;
	size_t width = input.len ? (unsigned char)*input.p % 17 : 0, whole;
	struct batch batch;

	if (batch_read(input.p, input.len, &batch, &out, &err) == 0)
		REQUIRE(batch_size(input.p, input.len, &whole, &err) >= 0 && whole <= input.len);
	unpack(input, &out, 1000);
	input.len -= width ? input.len % width : 0;
	piece_pack(&packed, input, width);
	REQUIRE(unpack(buf_str(&packed), &out, input.len) && str_eq(buf_str(&out), input));
	buf_release(&packed);
	buf_release(&out);
}
