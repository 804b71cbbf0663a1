/*
 * A chart over time: a panel of columns for each measure of each series, one above the other, on
 * one time axis.  A measure's panels share a scale.  Nothing overlaps, so it needs no colour.
 */
#include <math.h>
#include <stdlib.h>

#include "base/time.h"
#include "render/axis.h"

enum { ALL_LINES = 24, MOST_LINES = 10, LEAST_LINES = 2 };

/* Zero lies between two lines. */
struct scale {
	double per_line;
	int above, below; /* lines */
};

struct summary {
	const struct series *series;
	double least, most, sum;
	size_t count;
};

struct timeline {
	const struct chart *chart;
	struct axis axis;
	struct scale *scales; /* one for each measure */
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
	static const double steps[] = { 1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10 };
	double power = pow(10, floor(log10(value)));

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		if (steps[i] * power >= value * (1 - 1e-9) && isfinite(steps[i] * power))
			return steps[i] * power;
	return value;
}

static struct scale fit_scale(const struct chart *c, size_t measure, int lines)
{
	double top = 0, bottom = 0, per_line;

	for (size_t i = 0; i < c->nseries; i++) {
		struct summary sum = summarize(c->series[i], measure);

		top = fmax(top, sum.most);
		bottom = fmax(bottom, -sum.least);
	}
	if (fmax(top, bottom) < 1e-300)
		return (struct scale){ 1, 1, 0 };
	if (bottom == 0)
		return (struct scale){ round_up(top) / lines, lines, 0 };
	per_line = round_up(top / lines + bottom / lines);
	return (struct scale){ per_line, (int)ceil(top / per_line), (int)ceil(bottom / per_line) };
}

static bool lay_out(struct render *r, const struct chart *c, struct timeline *t)
{
	size_t lines = ALL_LINES / (c->nseries * c->nmeasures) & ~(size_t)1;

	lines = lines > MOST_LINES ? MOST_LINES : lines < LEAST_LINES ? LEAST_LINES : lines;
	t->scales = ARENA_ARRAY(r->arena, struct scale, c->nmeasures);
	t->ranking = ARENA_ARRAY(r->arena, struct summary, c->nseries);
	t->slots = ARENA_ARRAY(r->arena, double, c->width);
	if (!t->scales || !t->ranking || !t->slots)
		return false;
	for (size_t m = 0; m < c->nmeasures; m++) {
		struct scale s = t->scales[m] = fit_scale(c, m, (int)lines);
		const int labelled[] = { s.above, s.above / 2, -s.below };

		for (size_t i = 0; i < ARRAY_SIZE(labelled); i++) {
			size_t width = chart_number(r, labelled[i] * s.per_line).len;

			t->digits = width > t->digits ? width : t->digits;
		}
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

/* A label gives the value at the far edge of its line. */
static void put_scale(struct render *r, const struct timeline *t, struct scale s, int line)
{
	int edge = line < 0 ? line : line + 1;
	bool middle = s.above >= 6 && 2 * edge == s.above;
	bool labelled = edge == s.above || edge == -s.below || middle;
	struct str number = labelled ? chart_number(r, edge * s.per_line) : STR("");

	screen_pad(r, number.len, t->digits);
	screen_style(r, STYLE_DIM);
	buf_add_str(&r->out, number);
	buf_adds(&r->out, labelled ? " ┤" : " │");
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
	struct scale scale = t->scales[measure];

	if (put_title(r, t, s, measure, err) < 0)
		return -1;
	fill_slots(t, s, measure);
	for (int line = scale.above - 1; line >= -scale.below; line--) {
		put_scale(r, t, scale, line);
		put_columns(r, t, style, scale.per_line, line);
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
