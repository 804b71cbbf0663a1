#include "batch/batch.h"

#include <xxhash.h>

#include "batch/piece.h"

#define MAGIC "SNUBABAT"

enum { FORMAT_VERSION = 1 };

/* Little-endian, with no padding.  The storage's name and then the pieces follow it. */
struct head {
	char magic[8];
	uint16_t version;
	uint16_t name_len;
	uint32_t rows;
	uint32_t native_len, packed_len;
	unsigned char id[BATCH_ID_SIZE];
	uint64_t body_sum; /* XXH3 of the name and the pieces */
	uint64_t head_sum; /* XXH3 of all that is above, so that the lengths can be trusted */
};

_Static_assert(sizeof(struct head) == BATCH_HEAD_SIZE, "the head has no padding");

static uint64_t sum_of(const struct head *head)
{
	return XXH3_64bits(head, offsetof(struct head, head_sum));
}

int batch_write(const struct batch *batch, const struct block *block, struct buf *out,
		struct error *err)
{
	struct head head = { .version = FORMAT_VERSION,
			     .name_len = (uint16_t)strnlen(batch->storage, BATCH_NAME_MAX),
			     .rows = (uint32_t)block->rows };
	size_t start = out->len, body = start + sizeof(head), pieces = body + head.name_len;

	if (block_bytes(block) > BATCH_MAX_BYTES / 2)
		return error_set(err, ST_REJECTED,
				 "a batch cannot hold more than 512 MiB of values");
	buf_fill(out, 0, sizeof(head));
	buf_add(out, batch->storage, head.name_len);
	if (block_write_runs(block, piece_pack, out, err) < 0)
		return -1;
	memcpy(head.magic, MAGIC, sizeof(head.magic));
	memcpy(head.id, batch->id, sizeof(head.id));
	head.packed_len = (uint32_t)(out->len - pieces);
	head.native_len =
		(uint32_t)pieces_length((struct str){ out->data + pieces, head.packed_len });
	head.body_sum = XXH3_64bits(out->data + body, out->len - body);
	head.head_sum = sum_of(&head);
	memcpy(out->data + start, &head, sizeof(head));
	return 0;
}

static int damaged(struct error *err)
{
	return error_set(err, ST_REJECTED, "the batch is damaged: its checksum or size is wrong");
}

static int read_head(const void *data, size_t len, struct head *head, struct error *err)
{
	*head = (struct head){ 0 };
	if (len && memcmp(data, MAGIC, len < sizeof(head->magic) ? len : sizeof(head->magic))) {
		error_set(err, ST_REJECTED, "this is not a batch");
		return error_hint(err, "Batches come from \"snuba-consume --emit batches\".");
	}
	if (len < sizeof(*head))
		return error_set(err, ST_REJECTED, "the batch is cut short, inside its head");
	memcpy(head, data, sizeof(*head));
	if (head->head_sum != sum_of(head))
		return damaged(err);
	if (head->version != FORMAT_VERSION)
		return error_set(err, ST_REJECTED,
				 "the batch is of version %u, and this release reads version %d",
				 head->version, FORMAT_VERSION);
	if (head->name_len > BATCH_NAME_MAX || head->native_len > BATCH_MAX_BYTES ||
	    head->packed_len > BATCH_MAX_BYTES ||
	    head->native_len / PIECE_MAX_RATIO > head->packed_len)
		return damaged(err);
	return 0;
}

int batch_size(const void *data, size_t len, size_t *size, struct error *err)
{
	struct head head;

	if (read_head(data, len, &head, err) < 0)
		return -1;
	*size = sizeof(head) + head.name_len + head.packed_len;
	return 0;
}

int batch_read(const void *data, size_t len, struct batch *batch, struct buf *native,
	       struct error *err)
{
	struct head head;
	const char *body;
	size_t body_len;
	struct str pieces;
	bool whole = true;

	buf_reset(native);
	if (read_head(data, len, &head, err) < 0)
		return -1;
	body = (const char *)data + sizeof(head);
	body_len = (size_t)head.name_len + head.packed_len;
	if (len - sizeof(head) < body_len)
		return error_set(err, ST_REJECTED,
				 "the batch is cut short, at %zu of its %zu bytes", len,
				 sizeof(head) + body_len);
	if (head.body_sum != XXH3_64bits(body, body_len) || memchr(body, 0, head.name_len))
		return damaged(err);
	if (!buf_reserve(native, head.native_len + sizeof(uint64_t)))
		return error_oom(err);
	pieces = (struct str){ body + head.name_len, head.packed_len };
	while (whole && pieces.len)
		whole = piece_unpack(&pieces, native, head.native_len - native->len);
	if (!whole || native->len != head.native_len) {
		native->len = 0;
		return damaged(err);
	}
	*batch = (struct batch){ .rows = head.rows };
	memcpy(batch->storage, body, head.name_len);
	memcpy(batch->id, head.id, sizeof(batch->id));
	return 0;
}
