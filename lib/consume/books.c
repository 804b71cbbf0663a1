#include "consume/books.h"

#include <inttypes.h>

void books_add(struct books *sum, const struct books *more)
{
	sum->stored += more->stored;
	sum->skipped += more->skipped;
	sum->forwarded += more->forwarded;
	sum->quarantined += more->quarantined;
	sum->expired += more->expired;
	sum->rows += more->rows;
	sum->rows_expired += more->rows_expired;
	sum->bytes += more->bytes;
}

void books_describe(struct buf *out, const struct books *books, const char *rejected)
{
	buf_printf(out,
		   "%" PRIu64 " read = %" PRIu64 " stored + %" PRIu64 " skipped + %" PRIu64
		   " forwarded + %" PRIu64 " %s",
		   books_read(books), books->stored, books->skipped, books->forwarded,
		   books->quarantined, rejected);
	if (books->expired + books->rows_expired)
		buf_printf(out, "; %" PRIu64 " already past their retention, and not kept",
			   books->expired + books->rows_expired);
}
