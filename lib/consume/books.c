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
	clocks_add(&sum->clocks, &more->clocks);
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

void books_describe_clocks(struct buf *out, const struct books *books, const char *field)
{
	const struct clocks *clocks = &books->clocks;
	const char *before = "time from ";

	for (unsigned i = 0; clocks->used >> i; i++)
		if (clocks->used >> i & 1) {
			buf_printf(out, "%s\"%s\"", before, field ? field : clock_fields[i]);
			before = " or ";
		}
	if (!clocks->used && field)
		buf_printf(out, "no row has the time field \"%s\"", field);
	else if (!clocks->used)
		buf_adds(out, "no time field was found (name one with --time-field)");
	buf_printf(out, "; %" PRIu64 " of %" PRIu64 " rows had none and got their arrival time",
		   clocks->lacking, books->rows);
	if (clocks->unreadable)
		buf_printf(out, ", %" PRIu64 " of them because the field's value is not a time",
			   clocks->unreadable);
}
