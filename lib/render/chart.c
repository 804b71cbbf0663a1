/* Decide what a result's columns mean for a chart, and gather its rows. */
#include "render/chart.h"

#include <math.h>
#include <stdio.h>

#include "base/number.h"
#include "base/time.h"
#include "base/utf8.h"

enum { USUAL_WIDTH = 80, LEAST_WIDTH = 40, MOST_WIDTH = 200 };

struct str chart_measure_name(struct render *r, const struct chart *c, size_t measure)
{
	r->text.len = 0;
	utf8_add_printable(&r->text, r->columns[c->measures[measure]].name);
	return buf_str(&r->text);
}

const char *chart_color(size_t n)
{
	static const char *const colors[] = { "36", "35", "32", "33", "34", "31" };

	return colors[n % ARRAY_SIZE(colors)];
}

struct str chart_number(struct render *r, double value)
{
	char digits[24];

	r->text.len = 0;
	if (isnan(value))
		return STR("-");
	if (fabs(value) < 999.95 || fabs(value) >= 1e15) {
		buf_printf(&r->text, "%.4g", value == 0 ? 0 : value);
		return buf_str(&r->text);
	}
	if (value < 0)
		buf_addc(&r->text, '-');
	for (int i = 0, n = snprintf(digits, sizeof(digits), "%.0f", fabs(value)); i < n; i++) {
		if (i && (n - i) % 3 == 0)
			buf_addc(&r->text, ',');
		buf_addc(&r->text, digits[i]);
	}
	return buf_str(&r->text);
}

/* In a grouped result the keys label the rows; otherwise every column that is not a number does. */
static int begin(struct render *r, struct error *err)
{
	struct chart *c = r->state;
	size_t width = r->options.width ? r->options.width : USUAL_WIDTH;
	bool grouped = false;

	c->width = width < LEAST_WIDTH ? LEAST_WIDTH : width > MOST_WIDTH ? MOST_WIDTH : width;
	c->measures = ARENA_ARRAY(r->arena, size_t, r->ncolumns + 1);
	c->keys = ARENA_ARRAY(r->arena, size_t, r->ncolumns + 1);
	if (!c->measures || !c->keys)
		return error_oom(err);
	for (size_t i = 0; i < r->ncolumns; i++)
		grouped |= r->columns[i].grouped;
	for (size_t i = 0; i < r->ncolumns; i++) {
		const struct result_column *column = &r->columns[i];

		if (column->kind == CELL_NUMBER && !column->grouped) {
			c->measures[c->nmeasures++] = i;
		} else if (grouped && !column->grouped) {
			continue;
		} else if (!c->timed && (column->kind == CELL_TIME || column->kind == CELL_DATE)) {
			c->timed = true;
			c->time_column = i;
		} else {
			c->keys[c->nkeys++] = i;
		}
	}
	if (c->nmeasures)
		return 0;
	error_set(err, ST_REJECTED, "the result has no column of numbers to chart");
	return error_hint(err, "Select an aggregate, as in \"SELECT count() BY time\".");
}

static struct str label_of(struct render *r, const struct chart *c, const struct str *cells)
{
	r->text.len = 0;
	for (size_t i = 0; i < c->nkeys; i++) {
		struct str cell = cells[c->keys[i]];

		buf_adds(&r->text, i ? " · " : "");
		if (str_is(cell, "\"\""))
			buf_add_str(&r->text, cell);
		else
			screen_add_cell(r, &r->text, c->keys[i], cell);
	}
	return buf_str(&r->text);
}

/* The series to which a row belongs, or NULL when memory runs out. */
static struct series *series_of(struct render *r, struct chart *c, const struct str *cells)
{
	struct str label = label_of(r, c, cells);
	struct series *s = c->timed ? map_get(&c->by_label, label) : NULL, **slot;

	if (s)
		return s;
	s = ARENA_NEW(r->arena, struct series);
	slot = s ? ARENA_PUSH(r->arena, c->series, c->nseries) : NULL;
	if (!slot)
		return NULL;
	*slot = s;
	s->label = arena_str(r->arena, label);
	return s->label.p && (!c->timed || map_put(&c->by_label, r->arena, s->label, s)) ? s : NULL;
}

static int add_row(struct render *r, const struct str *cells, struct error *err)
{
	struct chart *c = r->state;
	struct instant when = { 0 };
	struct series *s;
	struct point *point;
	double *values;

	if (r->rows == CHART_MAX_ROWS) {
		error_set(err, ST_REJECTED, "the result has more than a chart's limit of %d rows",
			  CHART_MAX_ROWS);
		return error_hint(err, "Group the rows more coarsely, or add a LIMIT.");
	}
	if (c->timed && !time_parse(cell_text(cells[c->time_column], &r->scratch), &when))
		return 0; /* a null has no place on the axis */
	s = series_of(r, c, cells);
	point = s ? ARENA_PUSH(r->arena, s->points, s->count) : NULL;
	values = ARENA_ARRAY(r->arena, double, c->nmeasures);
	if (!point || !values)
		return error_oom(err);
	for (size_t i = 0; i < c->nmeasures; i++)
		if (!parse_double(cells[c->measures[i]], &values[i]))
			values[i] = NAN;
	*point = (struct point){ when.sec, values };
	return 0;
}

/* Totals would dwarf the rest. */
static int skip_totals(struct render *r, const struct str *cells, struct error *err)
{
	(void)r;
	(void)cells;
	(void)err;
	return 0;
}

static int draw(struct render *r, struct error *err)
{
	const struct chart *c = r->state;

	if (c->nseries)
		return c->timed ? chart_draw_timeline(r, c, err) : chart_draw_bars(r, c, err);
	screen_put(r, STYLE_DIM, STR("no rows"), c->width);
	return screen_newline(r, err);
}

const struct format_ops chart_ops = { sizeof(struct chart), begin, add_row, skip_totals, draw };
