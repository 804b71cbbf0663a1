/* A chart with a line for each row: its label, then each measure's value and bar. */
#include <math.h>

#include "base/utf8.h"
#include "render/chart.h"

enum { GAP = 2, LEAST_BAR = 4 };

struct scale {
	double largest; /* magnitude */
	size_t digits; /* the width of the values */
};

struct bars {
	struct scale *scales; /* one for each measure */
	size_t label_width, bar_width;
};

static struct str key_names(struct render *r, const struct chart *c)
{
	r->text.len = 0;
	for (size_t i = 0; i < c->nkeys; i++) {
		buf_adds(&r->text, i ? " · " : "");
		utf8_add_printable(&r->text, r->columns[c->keys[i]].name);
	}
	return buf_str(&r->text);
}

static void widen(size_t *width, size_t least)
{
	if (*width < least)
		*width = least;
}

static void lay_out(struct render *r, const struct chart *c, struct bars *b)
{
	size_t used = 0;

	b->label_width = screen_width(key_names(r, c));
	for (size_t i = 0; i < c->nseries; i++) {
		widen(&b->label_width, screen_width(c->series[i]->label));
		for (size_t m = 0; m < c->nmeasures; m++) {
			double value = c->series[i]->points->values[m];

			b->scales[m].largest = fmax(b->scales[m].largest, fabs(value));
			widen(&b->scales[m].digits, chart_number(r, value).len);
		}
	}
	if (b->label_width > c->width * 2 / 5)
		b->label_width = c->width * 2 / 5;
	for (size_t m = 0; m < c->nmeasures; m++)
		used += GAP + b->scales[m].digits + 1;
	used += b->label_width;
	b->bar_width = used < c->width && c->nmeasures ? (c->width - used) / c->nmeasures : 0;
	widen(&b->bar_width, LEAST_BAR);
}

/* A negative value has a shaded bar, and any but zero shows.  Returns the columns filled. */
static size_t put_bar(struct render *r, const char *style, double share, size_t width)
{
	static const char *const tips[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
	size_t eighths;

	if (isnan(share) || share == 0)
		return 0;
	eighths = (size_t)fmax(1, round(fabs(share) * 8 * (double)width));
	screen_style(r, style);
	if (share < 0) {
		screen_repeat(r, "░", (eighths + 7) / 8);
	} else {
		screen_repeat(r, "█", eighths / 8);
		screen_repeat(r, tips[eighths % 8], 1);
	}
	screen_style(r, NULL);
	return (eighths + 7) / 8;
}

static void put_label(struct render *r, const struct bars *b, const char *style, struct str label)
{
	if (b->label_width)
		screen_pad(r, screen_put(r, style, label, b->label_width), b->label_width + GAP);
}

/* A short name stands over the last digits of its values. */
static int put_names(struct render *r, const struct chart *c, const struct bars *b,
		     struct error *err)
{
	put_label(r, b, STYLE_BOLD, key_names(r, c));
	for (size_t m = 0; m < c->nmeasures; m++) {
		struct str name = chart_measure_name(r, c, m);
		size_t digits = b->scales[m].digits, width = digits + 1 + b->bar_width, filled;

		screen_pad(r, screen_width(name), digits);
		filled = screen_put(r, STYLE_BOLD, name, width);
		screen_pad(r, filled > digits ? filled : digits, width + GAP);
	}
	return screen_newline(r, err);
}

static int put_row(struct render *r, const struct chart *c, const struct bars *b,
		   const struct series *s, struct error *err)
{
	put_label(r, b, NULL, s->label);
	for (size_t m = 0; m < c->nmeasures; m++) {
		double value = s->points->values[m];
		struct str number = chart_number(r, value);

		screen_pad(r, number.len, b->scales[m].digits);
		buf_add_str(&r->out, number);
		buf_addc(&r->out, ' ');
		screen_pad(r,
			   put_bar(r, chart_color(m), value / b->scales[m].largest, b->bar_width),
			   b->bar_width + GAP);
	}
	return screen_newline(r, err);
}

int chart_draw_bars(struct render *r, const struct chart *c, struct error *err)
{
	struct bars b = { ARENA_ARRAY(r->arena, struct scale, c->nmeasures) };

	if (!b.scales)
		return error_oom(err);
	lay_out(r, c, &b);
	if (put_names(r, c, &b, err) < 0)
		return -1;
	for (size_t i = 0; i < c->nseries; i++)
		if (put_row(r, c, &b, c->series[i], err) < 0)
			return -1;
	return 0;
}
