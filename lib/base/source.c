#include "base/source.h"

#include <unistd.h>

#include "base/io.h"
#include "base/utf8.h"

/* Bytes of a long line shown on either side of the caret. */
enum { CONTEXT = 60 };

struct source *source_read(struct arena *arena, const char *path, struct error *err)
{
	bool is_stdin = !path || !strcmp(path, "-");
	const char *name = is_stdin ? "<stdin>" : path;
	struct source *src = NULL;
	struct buf bytes = BUF_INIT;

	if ((is_stdin ? io_read(STDIN_FILENO, name, SOURCE_MAX_BYTES, &bytes, err)
		      : io_read_file(path, SOURCE_MAX_BYTES, &bytes, err)) == 0) {
		struct str text = arena_str(arena, str_skip_bom(buf_str(&bytes)));

		src = text.p ? ARENA_NEW(arena, struct source) : NULL;
		if (src)
			*src = (struct source){ .name = name, .text = text };
		else
			error_oom(err);
	}
	buf_release(&bytes);
	return src;
}

static size_t line_start(struct str text, size_t offset)
{
	const char *newline = offset ? memrchr(text.p, '\n', offset) : NULL;

	return newline ? (size_t)(newline + 1 - text.p) : 0;
}

struct line_column source_place(const struct source *src, size_t offset)
{
	struct str before = { src->text.p, offset < src->text.len ? offset : src->text.len };
	size_t start = line_start(before, before.len);
	struct line_column place = { src->lines_before + 1,
				     utf8_length(str_after(before, start)) + 1 };

	for (size_t i = 0; i < start; i++)
		place.line += before.p[i] == '\n';
	if (!start)
		place.column += src->columns_before;
	return place;
}

/* Append text[from, to), with tabs as spaces, and return the characters that it took. */
static size_t add_piece(struct buf *out, struct str text, size_t from, size_t to)
{
	struct str rest = { text.p + from, to - from }, part;
	size_t start = out->len;

	while (str_split(&rest, '\t', &part)) {
		utf8_add_printable(out, part);
		if (part.p + part.len < text.p + to)
			buf_addc(out, ' ');
	}
	return utf8_length(str_after(buf_str(out), start));
}

/* Move an offset forward, to no further than limit, until it starts a character. */
static size_t whole_character(struct str text, size_t offset, size_t limit)
{
	while (offset < limit && (text.p[offset] & 0xc0) == 0x80)
		offset++;
	return offset < limit ? offset : limit;
}

static void add_excerpt(struct buf *out, struct str text, struct span span)
{
	size_t at = span.start < text.len ? span.start : text.len;
	size_t start = line_start(text, at), end = at, from, to, marked, indent, width;

	while (end < text.len && text.p[end] != '\n' && text.p[end] != '\r')
		end++;
	from = at - start > CONTEXT ? whole_character(text, at - CONTEXT, at) : start;
	to = whole_character(text, at + CONTEXT, end);
	marked = span.len < to - at ? at + span.len : to;

	buf_adds(out, from > start ? "  ..." : "  ");
	indent = (from > start ? 5 : 2) + add_piece(out, text, from, at);
	width = add_piece(out, text, at, marked);
	add_piece(out, text, marked, to);
	buf_adds(out, to < end ? "...\n" : "\n");
	buf_fill(out, ' ', indent);
	buf_addc(out, '^');
	buf_fill(out, '~', width ? width - 1 : 0);
	buf_addc(out, '\n');
}

void source_describe(struct buf *out, const struct source *src, const struct error *err)
{
	bool placed = src && src->text.p && (err->at.start || err->at.len);

	if (placed) {
		struct line_column place = source_place(src, err->at.start);

		utf8_add_printable(out, str_from(src->name));
		buf_printf(out, ":%zu:%zu: ", place.line, place.column);
	}
	utf8_add_printable(out, str_from(err->message));
	buf_addc(out, '\n');
	if (placed)
		add_excerpt(out, src->text, err->at);
	if (err->hint[0]) {
		buf_adds(out, "hint: ");
		utf8_add_printable(out, str_from(err->hint));
		buf_addc(out, '\n');
	}
}
