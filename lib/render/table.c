/*
 * Aligned columns.  Rows are held a page at a time, to be measured; a later page can only widen
 * a column.  On a terminal, long text is cut to fit.
 */
#include "base/utf8.h"
#include "render/screen.h"

enum {
	PAGE_ROWS = 1000,
	PAGE_BYTES = 4 << 20,
	GAP = 2,
	NEVER_CUT = 36, /* a column no wider than a UUID stays whole */
	NARROWEST_CUT = 16,
	WIDEST_PADDING = 200, /* so that one huge cell does not swell every line */
};

/* Numbers line up at their points: width includes the fraction. */
struct layout {
	size_t width, whole, fraction;
};

/* The held cells each start with one of these bytes, and end in a NUL. */
enum { HELD_NULL = 'n', HELD_VALUE = 'v' };

struct table {
	struct layout *layouts;
	size_t held_rows;
	bool started, has_totals; /* if so, they are the last held row */
};

static size_t larger(size_t a, size_t b)
{
	return a > b ? a : b;
}

static struct str name_of(struct render *r, size_t column)
{
	r->text.len = 0;
	utf8_add_printable(&r->text, r->columns[column].name);
	return buf_str(&r->text);
}

static size_t whole_part(struct str number)
{
	const char *point = memchr(number.p, '.', number.len);

	return point ? (size_t)(point - number.p) : number.len;
}

static void measure(struct layout *l, enum cell_kind kind, struct str text)
{
	size_t width = screen_width(text);

	if (kind == CELL_NUMBER) {
		l->whole = larger(l->whole, whole_part(text));
		l->fraction = larger(l->fraction, text.len - whole_part(text));
		width = l->whole + l->fraction;
	}
	l->width = larger(l->width, width < WIDEST_PADDING ? width : WIDEST_PADDING);
}

static int begin(struct render *r, struct error *err)
{
	struct table *t = r->state;

	t->layouts = ARENA_ARRAY(r->arena, struct layout, r->ncolumns + 1);
	if (!t->layouts)
		return error_oom(err);
	for (size_t i = 0; i < r->ncolumns; i++)
		measure(&t->layouts[i], CELL_OTHER, name_of(r, i));
	return 0;
}

static bool may_cut(const struct render *r, size_t column)
{
	const struct table *t = r->state;

	return t->layouts[column].width > NEVER_CUT && r->columns[column].kind != CELL_NUMBER;
}

static size_t width_within(const struct render *r, size_t column, size_t limit)
{
	size_t width = ((const struct table *)r->state)->layouts[column].width;

	return width > limit && may_cut(r, column) ? limit : width;
}

/* The most columns that any one long text may fill. */
static size_t text_limit(const struct render *r)
{
	size_t limit = WIDEST_PADDING;

	if (!r->options.width)
		return SIZE_MAX;
	for (; limit > NARROWEST_CUT; limit--) {
		size_t total = 0;

		for (size_t i = 0; i < r->ncolumns; i++)
			total += GAP + width_within(r, i, limit);
		if (total <= r->options.width + GAP)
			break;
	}
	return limit;
}

/* A text that is alone on its line can wrap, and so is never cut. */
static void put_cell(struct render *r, size_t column, const char *style, struct str text,
		     size_t indent, size_t limit)
{
	bool whole = r->ncolumns == 1 || !may_cut(r, column);
	size_t filled;

	screen_pad(r, 0, indent);
	filled = indent + screen_put(r, style, text, whole ? SIZE_MAX : limit);
	screen_pad(r, filled, larger(filled, width_within(r, column, limit)) + GAP);
}

static int put_names(struct render *r, size_t limit, struct error *err)
{
	for (size_t i = 0; i < r->ncolumns; i++) {
		struct str name = name_of(r, i);
		size_t width = screen_width(name);
		size_t spare = larger(width_within(r, i, limit), width) - width;

		put_cell(r, i, STYLE_BOLD, name, r->columns[i].kind == CELL_NUMBER ? spare : 0,
			 limit);
	}
	return screen_newline(r, err);
}

static int put_rule(struct render *r, size_t limit, struct error *err)
{
	screen_style(r, STYLE_DIM);
	for (size_t i = 0; i < r->ncolumns; i++) {
		screen_pad(r, 0, i ? GAP : 0);
		screen_repeat(r, "─", width_within(r, i, limit));
	}
	screen_style(r, NULL);
	return screen_newline(r, err);
}

static int put_row(struct render *r, const char **held, size_t limit, struct error *err)
{
	const struct table *t = r->state;

	for (size_t i = 0; i < r->ncolumns; i++) {
		const struct layout *l = &t->layouts[i];
		struct str text = str_from(*held + 1);
		size_t indent = 0;

		if (r->columns[i].kind == CELL_NUMBER && l->width > l->fraction + whole_part(text))
			indent = l->width - l->fraction - whole_part(text);
		put_cell(r, i, **held == HELD_NULL ? STYLE_DIM : NULL, text, indent, limit);
		*held += text.len + 2;
	}
	return screen_newline(r, err);
}

static int put_page(struct render *r, struct error *err)
{
	struct table *t = r->state;
	const char *held = buf_str(&r->held).p;
	size_t limit = text_limit(r);

	if (buf_check(&r->held, err) < 0)
		return -1;
	if (!t->started && (put_names(r, limit, err) < 0 || put_rule(r, limit, err) < 0))
		return -1;
	t->started = true;
	for (; t->held_rows; t->held_rows--) {
		if (t->has_totals && t->held_rows == 1 && put_rule(r, limit, err) < 0)
			return -1;
		if (put_row(r, &held, limit, err) < 0)
			return -1;
	}
	r->held.len = 0;
	return 0;
}

static int hold_row(struct render *r, const struct str *cells, struct error *err)
{
	struct table *t = r->state;

	for (size_t i = 0; i < r->ncolumns; i++) {
		size_t start = r->held.len + 1;

		buf_addc(&r->held, cell_is_null(cells[i]) ? HELD_NULL : HELD_VALUE);
		/* In the totals, a key holds only its type's default. */
		if (!t->has_totals || !r->columns[i].grouped)
			screen_add_cell(r, &r->held, i, cells[i]);
		else if (!i)
			buf_adds(&r->held, "total");
		if (buf_check(&r->held, err) < 0)
			return -1;
		measure(&t->layouts[i], r->columns[i].kind, str_after(buf_str(&r->held), start));
		buf_addc(&r->held, '\0');
	}
	return ++t->held_rows < PAGE_ROWS && r->held.len < PAGE_BYTES ? 0 : put_page(r, err);
}

static int hold_totals(struct render *r, const struct str *cells, struct error *err)
{
	((struct table *)r->state)->has_totals = true;
	return hold_row(r, cells, err);
}

const struct format_ops table_ops = { sizeof(struct table), begin, hold_row, hold_totals,
				      put_page };
