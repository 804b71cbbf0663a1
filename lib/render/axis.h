/* A chart's time axis: equal slots, each a few columns wide, and labels at round times. */
#ifndef RENDER_AXIS_H
#define RENDER_AXIS_H

#include "render/chart.h"

struct axis {
	int64_t first_time;
	bool monthly; /* the axis counts months, which differ in length, and not seconds */
	int64_t start, step; /* of the slots */
	size_t slots, slot_width;
};

/* Fit all of a chart's times in at most width columns.  False when memory runs out. */
bool axis_fit(struct arena *arena, const struct chart *c, size_t width, struct axis *axis);

size_t axis_slot(const struct axis *axis, int64_t time);

/* Draw the line and its labels, indented by margin columns, the last of which holds the corner. */
int axis_draw(struct render *r, const struct axis *axis, size_t margin, size_t width,
	      struct error *err);

/* Append a slot's length in its largest whole unit: 90s, 15m, 7d, 3 months. */
void axis_add_step(struct buf *out, const struct axis *axis);

#endif
