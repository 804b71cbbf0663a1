/* What each kind of reader provides.  For lib/stream only. */
#ifndef STREAM_READER_OPS_H
#define STREAM_READER_OPS_H

#include "stream/reader.h"

/* As the functions of reader.h; hold and restart may be NULL. */
struct reader_ops {
	enum read_kind (*next)(struct reader *, int timeout_ms, struct reading *, struct error *);
	enum read_kind (*hold)(struct reader *, int timeout_ms, struct reading *, struct error *);
	enum commit_result (*commit)(struct reader *, int part, const struct position *done,
				     const struct position *promised, const char *note,
				     struct error *);
	void (*restart)(struct reader *);
	void (*release)(struct reader *); /* all but the reader itself */
};

/* The first member of each kind. */
struct reader {
	const struct reader_ops *ops;
	int wake_fd; /* an eventfd */
	bool finishing;
};

/* A zeroed reader of this size. */
void *reader_new(size_t size, const struct reader_ops *ops, struct error *err);

/* Wait for a wake-up, or for input on fd unless that is -1.  True if fd can be read. */
bool reader_wait(struct reader *reader, int fd, int timeout_ms);

#endif
