/*
 * A libFuzzer target for the reader of batches.  A checksum would stop every input at the door, so
 * each is also read as the pieces behind it, and packed and unpacked.  See t/fuzz/run.
 */
#include "batch/batch.h"

#include <stdlib.h>

#include "batch/piece.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool unpack(struct str pieces, struct buf *out, size_t most)
{
	buf_release(out);
	if (!buf_reserve(out, most + 8))
		abort();
	while (pieces.len)
		if (!piece_unpack(&pieces, out, most - out->len))
			return false;
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct str input = { (const char *)data, size };
	struct buf packed = BUF_INIT, out = BUF_INIT;
	size_t width = size ? data[0] % 17 : 0, whole;
	struct batch batch;
	struct error err;

	if (batch_read(data, size, &batch, &out, &err) == 0 &&
	    (batch_size(data, size, &whole, &err) < 0 || whole > size))
		abort();
	unpack(input, &out, 1000);
	input.len -= width ? size % width : 0;
	piece_pack(&packed, input, width);
	if (!unpack(buf_str(&packed), &out, input.len) || !str_eq(buf_str(&out), input))
		abort();
	buf_release(&packed);
	buf_release(&out);
	return 0;
}
