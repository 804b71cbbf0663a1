/* A chart's data, which chart.c gathers and bars.c or timeline.c draws. */
#ifndef RENDER_CHART_H
#define RENDER_CHART_H

#include "base/map.h"
#include "render/screen.h"

/* A row of the result. */
struct point {
	int64_t time;
	const double *values; /* one for each measure; NAN if there is none */
};

/* Over time, the rows that share a label.  Otherwise one row. */
struct series {
	struct str label; /* printable */
	struct point *points;
	size_t count;
};

struct chart {
	size_t width; /* to fill */
	bool timed;
	size_t time_column;
	size_t *measures, nmeasures; /* the columns that are drawn */
	size_t *keys, nkeys; /* those that make up a label */
	struct series **series;
	size_t nseries;
	struct map by_label;
};

int chart_draw_bars(struct render *r, const struct chart *c, struct error *err);
int chart_draw_timeline(struct render *r, const struct chart *c, struct error *err);

/* A measure's printable name, in r->text. */
struct str chart_measure_name(struct render *r, const struct chart *c, size_t measure);

/* A style that differs from those of the numbers near n. */
const char *chart_color(size_t n);

/* A value in few characters, in r->text: 1,234,567, 12.35, 0.001235 or 1.235e+15. */
struct str chart_number(struct render *r, double value);

#endif
