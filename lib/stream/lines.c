#include "stream/lines.h"

#include <errno.h>
#include <unistd.h>

/* Small enough to be still in the cache when it is parsed. */
enum { READ_BYTES = 128 << 10 };

void lines_reset(struct lines *lines, int64_t at, int64_t number)
{
	buf_reset(&lines->buf);
	*lines = (struct lines){ .buf = lines->buf, .at = at, .number = number };
}

ssize_t lines_fill(struct lines *lines, int fd)
{
	struct buf *buf = &lines->buf;
	ssize_t count;
	char *to;

	if (lines->start)
		buf_consume(buf, lines->start);
	lines->start = 0;
	if (lines_too_long(lines, lines_rest(lines))) {
		lines->dropped += (int64_t)buf->len - LINE_KEPT_BYTES;
		buf->len = LINE_KEPT_BYTES;
	}
	lines->searched = buf->len;
	to = buf_reserve(buf, READ_BYTES);
	if (!to) {
		errno = ENOMEM;
		return -1;
	}
	count = read(fd, to, READ_BYTES);
	if (count > 0)
		buf->len += (size_t)count;
	return count;
}
