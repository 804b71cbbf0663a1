/* Lines from a file descriptor, handed out in place.  For lib/stream only. */
#ifndef STREAM_LINES_H
#define STREAM_LINES_H

#include <sys/types.h>

#include "stream/reader.h"
#include "stream/values.h"

struct lines {
	struct buf buf;
	size_t start; /* of the next line in buf */
	size_t searched; /* no line ends before this */
	int64_t at; /* where the next line starts in the input */
	int64_t number; /* of the next line */
	enum layout layout; /* lines_reset() keeps it */
	struct values values;
};

struct line {
	struct str text; /* without its LF */
	bool ended; /* by an LF */
	bool cut; /* at LINE_MAX_BYTES: the rest of it comes as the next line */
};

/* Forget what is buffered: the descriptor now stands at this place. */
void lines_reset(struct lines *lines, int64_t at, int64_t number);

/* One read(); returns as that does. */
ssize_t lines_fill(struct lines *lines, int fd);

/* What is buffered of a line that has no LF yet. */
static inline struct line lines_rest(const struct lines *lines)
{
	return (struct line){ str_after(buf_str(&lines->buf), lines->start), false };
}

/* For lines_peek() and lines_pass(), where the layout is not LAYOUT_LINES. */
const char *lines_find_value(struct lines *lines);
int64_t lines_count(struct line line);

/* Look at the next line, if it is whole or must be cut.  It stays valid until lines_fill(). */
static inline bool lines_peek(struct lines *lines, struct line *line)
{
	const char *data = lines->buf.data;
	size_t left = lines->buf.len - lines->searched;
	const char *end = !left		  ? NULL
			  : lines->layout ? lines_find_value(lines)
					  : memchr(data + lines->searched, '\n', left);

	lines->searched = end ? (size_t)(end - data) : lines->buf.len;
	*line = (struct line){ { data + lines->start, lines->searched - lines->start },
			       end != NULL };
	if (line->text.len > LINE_MAX_BYTES)
		*line = (struct line){ { line->text.p, LINE_MAX_BYTES }, .cut = true };
	return line->ended || line->cut;
}

/* Step past the line that was looked at. */
static inline void lines_pass(struct lines *lines, struct line line)
{
	lines->start += line.text.len + line.ended;
	if (!line.cut)
		lines->searched = lines->start;
	lines->at += (int64_t)(line.text.len + line.ended);
	lines->number += lines->layout ? lines_count(line) : line.ended;
}

/* Refuse, by its first line, a file that is not lines of text at all, and say how to convert it. */
int lines_check_form(const struct lines *lines, struct line first, const char *name,
		     struct error *err);

#endif
