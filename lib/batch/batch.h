/*
 * The batch file format: a header and one compressed Native block, under one
 * checksum. Batches may be concatenated. snuba-records(5) gives the layout.
 */
#ifndef BATCH_BATCH_H
#define BATCH_BATCH_H

#include "batch/block.h"

#define BATCH_ID_SIZE 16
#define BATCH_NAME_MAX 255
#define BATCH_MAX_BYTES (1u << 30) /* of the Native block */
#define BATCH_HEAD_SIZE 56 /* what batch_size() needs to see */

struct batch {
	char storage[BATCH_NAME_MAX + 1];
	unsigned char id[BATCH_ID_SIZE]; /* random, from the writer; the insert's token */
	uint32_t rows;
};

/* Append a batch of the block's rows.  batch->rows is not used. */
int batch_write(const struct batch *batch, const struct block *block, struct buf *out,
		struct error *err);

/*
 * From the first bytes of a batch, find its whole size, these included. Give
 * BATCH_HEAD_SIZE bytes, or all that is left of the input if that is less.
 * Fails (ST_REJECTED) if the head is cut or damaged, is no batch at all, or is
 * of a later version; nothing after it can be found then.
 */
int batch_size(const void *data, size_t len, size_t *size, struct error *err);

/*
 * Check the batch in the `len` bytes at `data`, fill in `batch`, and replace
 * the contents of `native` with its block. A batch that is cut or damaged
 * anywhere is refused whole (ST_REJECTED).
 */
int batch_read(const void *data, size_t len, struct batch *batch, struct buf *native,
	       struct error *err);

#endif
