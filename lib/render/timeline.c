/*
 * A chart over time: a panel of columns for each measure of each series, one above the other, on
 * one time axis.  A measure's panels share a scale, and each is only as tall as its values.
 * Nothing overlaps, so it needs no colour.
 */
#include <math.h>
#include <stdlib.h>

#include "base/time.h"
#include "render/axis.h"

enum { ALL_LINES = 30, MOST_LINES = 10, LEAST_LINES = 3 };

/* A panel's lines.  Zero lies between two of them. */
struct extent {
	int above, below;
};

struct summary {
	const struct series *series;
	double least, most, sum;
	size_t count;
};

struct timeline {
	const struct chart *chart;
	struct axis axis;
	double *per_line; /* the scale of each measure */
	struct summary *ranking; /* of the series, by their first measure */
	size_t digits; /* the width of the scales' labels */
	double *slots; /* the panel being drawn */
	bool merged; /* a slot has stood for several rows */
};

static struct summary summarize(const struct series *s, size_t measure)
{
	struct summary sum = { s, .least = NAN, .most = NAN };

	for (size_t i = 0; i < s->count; i++) {
		double value = s->points[i].values[measure];

		if (isnan(value))
			continue;
		sum.least = fmin(sum.least, value);
		sum.most = fmax(sum.most, value);
		sum.sum += value;
		sum.count++;
	}
	return sum;
}

static int largest_first(const void *a, const void *b)
{
	const struct summary *x = a, *y = b;

	if (x->sum != y->sum)
		return x->sum < y->sum ? 1 : -1;
	return str_cmp(x->series->label, y->series->label);
}

/* The least round number that is at least value. */
static double round_up(double value)
{
	static const double steps[] = { 1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10 };
	double power = pow(10, floor(log10(value)));

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		if (steps[i] * power >= value * (1 - 1e-9) && isfinite(steps[i] * power))
			return steps[i] * power;
	return value;
}

static double fit_scale(const struct chart *c, size_t measure, size_t lines)
{
	double top = 0, bottom = 0, per_line;

	for (size_t i = 0; i < c->nseries; i++) {
		struct summary sum = summarize(c->series[i], measure);

		top = fmax(top, sum.most);
		bottom = fmax(bottom, -sum.least);
	}
	per_line = top / (double)lines + bottom / (double)lines;
	return per_line < 1e-300 ? 1 : round_up(per_line);
}

static struct extent extent_of(const struct series *s, size_t measure, double per_line)
{
	struct summary sum = summarize(s, measure);
	int below = (int)ceil(fmax(0, -sum.least) / per_line * (1 - 1e-9));

	return (struct extent){ (int)fmax(!below, ceil(sum.most / per_line * (1 - 1e-9))), below };
}

/* A label gives the value at the far edge of its line.  Most lines have none. */
static struct str scale_label(struct render *r, struct extent e, double per_line, int line)
{
	int edge = line < 0 ? line : line + 1;

	if (edge == e.above || edge == -e.below || (e.above >= 6 && edge == e.above / 2))
		return chart_number(r, edge * per_line);
	return STR("");
}

static void make_room(struct render *r, struct timeline *t, const struct series *s, size_t measure)
{
	struct extent e = extent_of(s, measure, t->per_line[measure]);

	for (int line = -e.below; line < e.above; line++) {
		size_t width = scale_label(r, e, t->per_line[measure], line).len;

		t->digits = width > t->digits ? width : t->digits;
	}
}

static bool lay_out(struct render *r, const struct chart *c, struct timeline *t)
{
	size_t lines = ALL_LINES / (c->nseries * c->nmeasures);

	lines = lines > MOST_LINES ? MOST_LINES : lines < LEAST_LINES ? LEAST_LINES : lines;
	t->per_line = ARENA_ARRAY(r->arena, double, c->nmeasures);
	t->ranking = ARENA_ARRAY(r->arena, struct summary, c->nseries);
	t->slots = ARENA_ARRAY(r->arena, double, c->width);
	if (!t->per_line || !t->ranking || !t->slots)
		return false;
	for (size_t m = 0; m < c->nmeasures; m++) {
		t->per_line[m] = fit_scale(c, m, lines);
		for (size_t i = 0; i < c->nseries; i++)
			make_room(r, t, c->series[i], m);
	}
	for (size_t i = 0; i < c->nseries; i++)
		t->ranking[i] = summarize(c->series[i], 0);
	qsort(t->ranking, c->nseries, sizeof(*t->ranking), largest_first);
	return axis_fit(r->arena, c, c->width - t->digits - 2, &t->axis);
}

/* Of several rows in a slot, keep the one farthest from zero, so that no spike is lost. */
static void fill_slots(struct timeline *t, const struct series *s, size_t measure)
{
	for (size_t i = 0; i < t->axis.slots; i++)
		t->slots[i] = NAN;
	for (size_t i = 0; i < s->count; i++) {
		double *slot = &t->slots[axis_slot(&t->axis, s->points[i].time)];
		double value = s->points[i].values[measure];

		t->merged |= !isnan(*slot);
		if (isnan(*slot) || fabs(value) > fabs(*slot))
			*slot = value;
	}
}

/* What a column that is this many lines high shows in a line; line 0 lies just above zero. */
static const char *glyph(double height, int line)
{
	static const char *const rising[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	static const char *const falling[] = { " ", "▔", "▔", "▀", "▀", "▀", "▀", "█", "█" };
	double eighths = fmax(1, round(fabs(height) * 8)) - 8 * (line < 0 ? -line - 1 : line);

	if (!(line < 0 ? height < 0 : height > 0))
		return " ";
	return (line < 0 ? falling : rising)[(int)fmin(8, fmax(0, eighths))];
}

static void put_scale(struct render *r, const struct timeline *t, struct str label)
{
	screen_pad(r, label.len, t->digits);
	screen_style(r, STYLE_DIM);
	buf_add_str(&r->out, label);
	buf_adds(&r->out, label.len ? " ┤" : " │");
	screen_style(r, NULL);
}

static void put_columns(struct render *r, const struct timeline *t, const char *style,
			double per_line, int line)
{
	size_t gap = t->axis.slot_width > 2, blank = 0;

	screen_style(r, style);
	for (size_t i = 0; i < t->axis.slots; i++) {
		const char *shown = glyph(t->slots[i] / per_line, line);

		if (*shown == ' ') {
			blank += t->axis.slot_width;
			continue;
		}
		screen_pad(r, 0, blank);
		screen_repeat(r, shown, t->axis.slot_width - gap);
		blank = gap;
	}
	screen_style(r, NULL);
}

static int put_title(struct render *r, const struct timeline *t, const struct series *s,
		     size_t measure, struct error *err)
{
	struct summary sum = summarize(s, measure);
	const double figures[] = { sum.least, sum.sum / (double)sum.count, sum.most };
	static const char *const names[] = { "  min ", "  mean ", "  max " };
	size_t width = t->chart->width, at = t->digits + 2;

	screen_pad(r, 0, at);
	if (s->label.len) {
		at += screen_put(r, STYLE_BOLD, s->label, (width - at) * 2 / 3);
		at += screen_put(r, NULL, STR("  "), width - at);
	}
	at += screen_put(r, s->label.len ? NULL : STYLE_BOLD,
			 chart_measure_name(r, t->chart, measure), width - at);
	r->held.len = 0;
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
		buf_adds(&r->held, names[i]);
		buf_add_str(&r->held, chart_number(r, figures[i]));
	}
	if (at + r->held.len <= width)
		screen_put(r, STYLE_DIM, buf_str(&r->held), width - at);
	return screen_newline(r, err);
}

static int put_panel(struct render *r, struct timeline *t, size_t rank, size_t measure,
		     struct error *err)
{
	const struct series *s = t->ranking[rank].series;
	const char *style = chart_color(t->chart->nseries > 1 ? rank : measure);
	double per_line = t->per_line[measure];
	struct extent e = extent_of(s, measure, per_line);

	if (put_title(r, t, s, measure, err) < 0)
		return -1;
	fill_slots(t, s, measure);
	for (int line = e.above - 1; line >= -e.below; line--) {
		put_scale(r, t, scale_label(r, e, per_line, line));
		put_columns(r, t, style, per_line, line);
		if (screen_newline(r, err) < 0)
			return -1;
	}
	return 0;
}

static int put_note(struct render *r, const struct timeline *t, struct error *err)
{
	screen_pad(r, 0, t->digits + 2);
	screen_put(r, STYLE_DIM, buf_str(&r->text), t->chart->width - t->digits - 2);
	r->text.len = 0;
	return screen_newline(r, err);
}

static int put_caption(struct render *r, const struct timeline *t, struct error *err)
{
	enum { ONE_LINE = sizeof("from 2026-01-31 12:30:59 UTC, the peak of each 12 months") };

	r->text.len = 0;
	buf_adds(&r->text, "from ");
	time_add(&r->text, t->axis.first_time, ' ');
	buf_adds(&r->text, " UTC");
	if (t->axis.slots == 1)
		return put_note(r, t, err);
	if (t->digits + 2 + ONE_LINE <= t->chart->width)
		buf_adds(&r->text, ", ");
	else if (put_note(r, t, err) < 0)
		return -1;
	buf_adds(&r->text, t->merged ? "the peak of each " : "in steps of ");
	axis_add_step(&r->text, &t->axis);
	return put_note(r, t, err);
}

int chart_draw_timeline(struct render *r, const struct chart *c, struct error *err)
{
	struct timeline t = { c };

	if (!lay_out(r, c, &t))
		return error_oom(err);
	for (size_t measure = 0; measure < c->nmeasures; measure++)
		for (size_t rank = 0; rank < c->nseries; rank++)
			if (put_panel(r, &t, rank, measure, err) < 0)
				return -1;
	if (axis_draw(r, &t.axis, t.digits + 2, c->width, err) < 0)
		return -1;
	return put_caption(r, &t, err);
}
