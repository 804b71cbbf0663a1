/*
 * A batch compresses its Native block in pieces, one for each run of values, since each kind has a
 * quick way of its own.  LZ4 is slow on integers: it finds a short match in every one.
 */
#ifndef BATCH_PIECE_H
#define BATCH_PIECE_H

#include "base/buf.h"

/* Append a piece that holds these values of this width, or text if the width is 0. */
void piece_pack(struct buf *out, struct str bytes, size_t width);

/* How many bytes the pieces that piece_pack() wrote hold. */
size_t pieces_length(struct str pieces);

/*
 * Take a piece from *rest, and append what it holds to out, which must have room for `most` bytes
 * and eight more.  False if it is damaged, or holds more.
 */
bool piece_unpack(struct str *rest, struct buf *out, size_t most);

/* No piece holds more than this many times its own size. */
enum { PIECE_MAX_RATIO = 256 };

#endif
