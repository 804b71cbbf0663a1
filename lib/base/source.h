/* Text with a name, and errors shown at their place in it. */
#ifndef BASE_SOURCE_H
#define BASE_SOURCE_H

#include "base/arena.h"
#include "base/buf.h"

enum { SOURCE_MAX_BYTES = 256 << 20 };

struct source {
	const char *name; /* a path, or "<stdin>" */
	struct str text; /* spans count from its start */
	size_t lines_before; /* if the text is a piece of its file, the lines and */
	size_t columns_before; /* the characters of its first line that precede it */
};

/* Both count from 1, and a column counts characters. */
struct line_column {
	size_t line, column;
};

/* Read a whole file, or standard input for NULL or "-", into the arena, less a byte order mark. */
struct source *source_read(struct arena *arena, const char *path, struct error *err);

struct line_column source_place(const struct source *src, size_t offset);

/*
 * Append "NAME:LINE:COLUMN: MESSAGE", the line with a caret under the span, and the hint, each
 * ending in a newline and safe for a terminal.  What the error lacks is left out; src may be NULL.
 */
void source_describe(struct buf *out, const struct source *src, const struct error *err);

#endif
