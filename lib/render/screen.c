#include "render/screen.h"

#include <locale.h>
#include <pthread.h>
#include <wchar.h>

#include "base/utf8.h"

static locale_t unicode;

static void load_unicode(void)
{
	unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

/* wcwidth() knows only the characters of the thread's locale, so lend it one that has them all. */
static size_t char_width(uint32_t code)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	locale_t before;
	int width;

	pthread_once(&once, load_unicode);
	before = uselocale(unicode);
	width = wcwidth((wchar_t)code);
	uselocale(before);
	return width < 0 ? 1 : (size_t)width;
}

/* The bytes of the longest start of text that fits in limit columns, and how many it fills. */
static size_t fit(struct str text, size_t limit, size_t *width)
{
	size_t at = 0, filled;

	while (at < text.len && at < limit && !(text.p[at] & 0x80))
		at++;
	for (filled = at; at < text.len;) {
		uint32_t code;
		size_t len = utf8_decode(text.p + at, text.p + text.len, &code);
		size_t columns = len > 1 ? char_width(code) : 1;

		if (columns > limit - filled)
			break;
		filled += columns;
		at += len ? len : 1;
	}
	*width = filled;
	return at;
}

size_t screen_width(struct str text)
{
	size_t width;

	fit(text, SIZE_MAX, &width);
	return width;
}

void screen_add_cell(struct render *r, struct buf *to, size_t column, struct str cell)
{
	enum { ZONE = sizeof("+00:00") - 1 };
	enum cell_kind kind = r->columns[column].kind;
	struct str text = cell_text(cell, &r->scratch);

	if (cell_is_null(cell)) {
		buf_adds(to, "NULL");
	} else if ((kind == CELL_DATE || kind == CELL_TIME) && text.len > DATE_LENGTH + ZONE) {
		buf_add(to, text.p, DATE_LENGTH);
		if (kind == CELL_TIME) {
			buf_addc(to, ' ');
			buf_add(to, text.p + DATE_LENGTH + 1, text.len - DATE_LENGTH - 1 - ZONE);
		}
	} else {
		utf8_add_printable(to, text);
	}
}

void screen_style(struct render *r, const char *style)
{
	if (r->options.color)
		buf_printf(&r->out, "\033[%sm", style ? style : "0");
}

size_t screen_put(struct render *r, const char *style, struct str text, size_t width)
{
	size_t filled, len = fit(text, width, &filled);
	bool cut = len < text.len && width;

	if (cut)
		len = fit(text, width - 1, &filled);
	if (style)
		screen_style(r, style);
	buf_add(&r->out, text.p, len);
	if (cut)
		buf_adds(&r->out, "…");
	if (style)
		screen_style(r, NULL);
	return filled + cut;
}

void screen_pad(struct render *r, size_t from, size_t to)
{
	if (to > from)
		buf_fill(&r->out, ' ', to - from);
}

void screen_repeat(struct render *r, const char *glyph, size_t count)
{
	while (count--)
		buf_adds(&r->out, glyph);
}

int screen_newline(struct render *r, struct error *err)
{
	while (r->out.len && r->out.data[r->out.len - 1] == ' ')
		r->out.len--;
	buf_addc(&r->out, '\n');
	return render_flush(r, err);
}
