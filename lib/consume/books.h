/* What became of the messages that were read. */
#ifndef CONSUME_BOOKS_H
#define CONSUME_BOOKS_H

#include "ingest/clock.h"

/* Counts of messages, each of which is in one of the first four. */
struct books {
	uint64_t stored, skipped, forwarded, quarantined;
	uint64_t expired; /* of the skipped: they were already past their retention */
	uint64_t rows, rows_expired; /* of the stored, and of those, what the TTL removes at once */
	uint64_t bytes;
	struct clocks clocks;
};

static inline uint64_t books_read(const struct books *books)
{
	return books->stored + books->skipped + books->forwarded + books->quarantined;
}

void books_add(struct books *sum, const struct books *more);

/* Append "7 read = 4 stored + 1 skipped + 1 forwarded + 1 REJECTED". */
void books_describe(struct buf *out, const struct books *books, const char *rejected);

/* Append where rows got their times; field is the one that was named, or NULL. */
void books_describe_clocks(struct buf *out, const struct books *books, const char *field);

#endif
