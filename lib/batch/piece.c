#include "batch/piece.h"

#include <lz4.h>

#include "base/word.h"

enum method {
	STORED,
	LZ4_BLOCK,
	NARROWED, /* the first value whole, then of each value only the low bytes, which differ */
};

/* At this setting text packs to about half.  LZ4's best reaches a quarter, in twice the time. */
enum { ACCELERATION = 128 };

enum { LEAST_TO_PACK = 64 };

struct piece {
	uint32_t len, packed_len;
	uint16_t method;
	uint8_t width, kept; /* of NARROWED values, in bytes */
};

/* How many of the low bytes of these values differ.  The width divides eight. */
static size_t varying_bytes(struct str bytes, size_t width)
{
	uint64_t first = word_load(bytes.p), changes = word_load(bytes.p + bytes.len - 8), more = 0;
	size_t i = 0;

	changes ^= first;
	for (; i + 16 <= bytes.len; i += 16) {
		changes |= word_load(bytes.p + i) ^ first;
		more |= word_load(bytes.p + i + 8) ^ first;
	}
	if (i + 8 <= bytes.len)
		changes |= word_load(bytes.p + i) ^ first;
	changes |= more;
	for (unsigned bits = 32; bits >= 8 * width; bits /= 2) {
		changes = (changes | changes >> bits | (first ^ first >> bits)) &
			  ~(~UINT64_C(0) << bits);
		first &= ~(~UINT64_C(0) << bits);
	}
	return changes ? 8 - (size_t)__builtin_clzll(changes) / 8 : 0;
}

static size_t narrow(char *to, struct str bytes, size_t width, size_t kept)
{
	char *next = mempcpy(to, bytes.p, width);
	size_t i = 0;

#pragma GCC unroll 4
	for (; i <= bytes.len - 8; i += width, next += kept)
		memcpy(next, bytes.p + i, 8);
	for (; i < bytes.len; i += width)
		next = mempcpy(next, bytes.p + i, kept);
	return (size_t)(next - to);
}

void piece_pack(struct buf *out, struct str bytes, size_t width)
{
	struct piece piece = { (uint32_t)bytes.len, (uint32_t)bytes.len, STORED };
	int room = LZ4_compressBound((int)bytes.len);
	char *head = bytes.len ? buf_reserve(out, sizeof(piece) + (size_t)room) : NULL, *to;
	bool long_enough = bytes.len >= LEAST_TO_PACK;
	size_t kept = long_enough && width && 8 % width == 0 ? varying_bytes(bytes, width) : 0;

	if (!head)
		return;
	to = head + sizeof(piece);
	if (kept && kept < width) {
		piece = (struct piece){ piece.len, (uint32_t)narrow(to, bytes, width, kept),
					NARROWED, (uint8_t)width, (uint8_t)kept };
	} else if (long_enough && !kept) {
		piece.method = LZ4_BLOCK;
		piece.packed_len = (uint32_t)LZ4_compress_fast(bytes.p, to, (int)bytes.len, room,
							       ACCELERATION);
	} else {
		memcpy(to, bytes.p, bytes.len);
	}
	memcpy(head, &piece, sizeof(piece));
	out->len += sizeof(piece) + piece.packed_len;
}

size_t pieces_length(struct str pieces)
{
	struct piece piece;
	size_t len = 0;

	for (; pieces.len; pieces = str_after(pieces, sizeof(piece) + piece.packed_len)) {
		memcpy(&piece, pieces.p, sizeof(piece));
		len += piece.len;
	}
	return len;
}

static bool widen(char *to, const struct piece *piece, const char *packed)
{
	size_t width = piece->width, kept = piece->kept;
	uint64_t word = 0;

	if (!kept || kept >= width || width > sizeof(word) || piece->len % width ||
	    piece->packed_len != width + piece->len / width * kept)
		return false;
	memcpy(&word, packed, width);
	packed += width;
	for (size_t i = 0; i < piece->len; i += width, packed += kept) {
		memcpy(to + i, &word, sizeof(word));
		word_copy(to + i, (struct str){ packed, kept });
	}
	return true;
}

bool piece_unpack(struct str *rest, struct buf *out, size_t most)
{
	char *to = out->data + out->len;
	struct piece piece;
	const char *packed;

	if (rest->len < sizeof(piece))
		return false;
	memcpy(&piece, rest->p, sizeof(piece));
	if (piece.packed_len > rest->len - sizeof(piece) || piece.len > most)
		return false;
	packed = rest->p + sizeof(piece);
	*rest = str_after(*rest, sizeof(piece) + piece.packed_len);
	out->len += piece.len;
	switch (piece.method) {
	case STORED:
		return piece.packed_len == piece.len && memcpy(to, packed, piece.len);
	case LZ4_BLOCK:
		return LZ4_decompress_safe(packed, to, (int)piece.packed_len, (int)piece.len) ==
		       (int)piece.len;
	case NARROWED:
		return widen(to, &piece, packed);
	default:
		return false;
	}
}
