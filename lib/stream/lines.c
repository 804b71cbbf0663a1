#include "stream/lines.h"

#include <errno.h>
#include <unistd.h>

/* Small enough to be still in the cache when it is parsed. */
enum { READ_BYTES = 128 << 10 };

void lines_reset(struct lines *lines, int64_t at, int64_t number)
{
	buf_reset(&lines->buf);
	*lines = (struct lines){
		.buf = lines->buf, .at = at, .number = number, .layout = lines->layout
	};
}

ssize_t lines_fill(struct lines *lines, int fd)
{
	struct buf *buf = &lines->buf;
	ssize_t count;
	char *to;

	if (lines->start)
		buf_consume(buf, lines->start);
	lines->start = 0;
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

const char *lines_find_value(struct lines *lines)
{
	const char *from = lines->buf.data + lines->searched,
		   *end = lines->buf.data + lines->buf.len;

	if (lines->layout == LAYOUT_UNKNOWN) {
		lines->layout = values_layout(lines_rest(lines).text);
		from = lines->buf.data + lines->start;
	}
	if (lines->layout == LAYOUT_VALUES)
		return values_find_end(&lines->values, from, end);
	if (lines->layout == LAYOUT_LINES)
		return memchr(from, '\n', (size_t)(end - from));
	return lines->layout == LAYOUT_OTHER ? end - 1 : NULL;
}

int64_t lines_count(struct line line)
{
	int64_t count = 0;

	for (size_t i = 0; i < line.text.len + line.ended; i++)
		count += line.text.p[i] == '\n';
	return count;
}

static int refuse(const char *name, const char *fault, const char *command, struct error *err)
{
	error_set(err, ST_REJECTED, "%s %s", name, fault);
	return error_hint(err, "Pipe it through \"%s\".", command);
}

int lines_check_form(const struct lines *lines, struct line first, const char *name,
		     struct error *err)
{
	struct str text = str_trim(str_skip_bom(first.text));
	struct str after = str_after(lines_rest(lines).text, first.text.len + first.ended);
	bool indented = str_starts(after, " ") || str_starts(after, "\t");

	if (str_starts(first.text, "\x1f\x8b"))
		return refuse(name, "is compressed with gzip", "zcat", err);
	if (str_starts(first.text, "\x28\xb5\x2f\xfd"))
		return refuse(name, "is compressed with zstd", "zstdcat", err);
	if (str_starts(first.text, "\xff\xfe") || str_starts(first.text, "\xfe\xff"))
		return refuse(name, "is UTF-16, not UTF-8", "iconv -f UTF-16 -t UTF-8", err);
	if (memmem(text.p, text.len, "}\r{", 3) || memmem(text.p, text.len, "]\r[", 3))
		return refuse(name, "ends its lines with CR alone", "jq -c .", err);
	if (lines->layout >= LAYOUT_UNKNOWN) {
		error_set(err, ST_REJECTED, "%s is neither JSON lines nor a JSON array of objects",
			  name);
		return error_hint(err,
				  "Convert it first, as with \"jc --clf-s\" for a web server's "
				  "log or \"mlr --icsv --ojsonl cat\" for CSV; see "
				  "snuba-tables(7).");
	}
	if (indented && (str_is(text, "{") || str_is(text, "[")))
		return refuse(name, "is indented JSON, not one message a line",
			      str_is(text, "{") ? "jq -c ." : "jq -c .\" or \"jq -c .[]", err);
	return 0;
}
