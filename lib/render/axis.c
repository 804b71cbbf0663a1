#include "render/axis.h"

#include <stdlib.h>

#include "base/compare.h"
#include "base/time.h"

enum { MINUTE = 60, HOUR = 3600, DAY = SECONDS_A_DAY, WIDEST_SLOT = 8, LABEL_GAP = 3 };

static int64_t *sorted_times(struct arena *arena, const struct chart *c, size_t *count)
{
	int64_t *times, *to;

	*count = 0;
	for (size_t i = 0; i < c->nseries; i++)
		*count += c->series[i]->count;
	to = times = ARENA_ARRAY(arena, int64_t, *count);
	if (!times)
		return NULL;
	for (size_t i = 0; i < c->nseries; i++)
		for (size_t k = 0; k < c->series[i]->count; k++)
			*to++ = c->series[i]->points[k].time;
	qsort(times, *count, sizeof(*times), compare_i64);
	return times;
}

static bool starts_month(int64_t time)
{
	return time % DAY == 0 && time_to_civil(time).day == 1;
}

static int64_t position(const struct axis *axis, int64_t time)
{
	struct civil c = time_to_civil(time);

	return axis->monthly ? 12 * c.year + c.month - 1 : time;
}

/* A slot is the least time between two rows, or the fewest of those that let all slots fit. */
bool axis_fit(struct arena *arena, const struct chart *c, size_t width, struct axis *axis)
{
	size_t count;
	const int64_t *times = sorted_times(arena, c, &count);
	int64_t span, step = 0;

	if (!times)
		return false;
	*axis = (struct axis){ times[0], .monthly = times[0] < times[count - 1] };
	for (size_t i = 0; i < count && axis->monthly; i++)
		axis->monthly = starts_month(times[i]);
	for (size_t i = 1; i < count; i++) {
		int64_t gap = position(axis, times[i]) - position(axis, times[i - 1]);

		if (gap && (!step || gap < step))
			step = gap;
	}
	axis->start = position(axis, times[0]);
	span = position(axis, times[count - 1]) - axis->start;
	axis->step = step ? step * (span / step / (int64_t)width + 1) : 1;
	axis->slots = (size_t)(span / axis->step) + 1;
	axis->slot_width = width / axis->slots < WIDEST_SLOT ? width / axis->slots : WIDEST_SLOT;
	return true;
}

size_t axis_slot(const struct axis *axis, int64_t time)
{
	return (size_t)((position(axis, time) - axis->start) / axis->step);
}

void axis_add_step(struct buf *out, const struct axis *axis)
{
	if (axis->monthly)
		buf_printf(out, "%d month%s", (int)axis->step, axis->step > 1 ? "s" : "");
	else
		time_add_duration(out, axis->step);
}

/* Only what changes from one tick to the next: 12:30:15, 12:30, or at midnight the day. */
static struct str label(struct render *r, const struct axis *axis, int64_t time, int64_t every)
{
	static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
	struct civil c = time_to_civil(time);

	r->text.len = 0;
	if (axis->monthly)
		buf_printf(&r->text, "%04d-%02d", (int)(time / 12), (int)(time % 12) + 1);
	else if (every > 60 * (int64_t)DAY)
		buf_printf(&r->text, "%04d-%02d-%02d", c.year, c.month, c.day);
	else if (time % DAY == 0)
		buf_printf(&r->text, "%.3s %d", &months[3 * (size_t)(c.month - 1)], c.day);
	else if (every % MINUTE == 0)
		buf_printf(&r->text, "%02d:%02d", c.hour, c.minute);
	else
		buf_printf(&r->text, "%02d:%02d:%02d", c.hour, c.minute, c.second);
	return buf_str(&r->text);
}

/* The shortest round time between ticks that leaves room for their labels. */
static int64_t tick_interval(const struct axis *axis)
{
	static const int round[] = { 1,		  2,	       5,	   10,	       15,
				     30,	  MINUTE,      2 * MINUTE, 5 * MINUTE, 10 * MINUTE,
				     15 * MINUTE, 30 * MINUTE, HOUR,	   2 * HOUR,   3 * HOUR,
				     6 * HOUR,	  12 * HOUR,   DAY,	   2 * DAY,    7 * DAY };
	int64_t every = 1;

	for (size_t i = 1;; i++) {
		int64_t label_width = every < MINUTE ? 8 : every > 60 * (int64_t)DAY ? 10 : 6;

		if (axis->slots == 1 ||
		    every * (int64_t)axis->slot_width / axis->step >= label_width + LABEL_GAP)
			return every;
		if (axis->monthly)
			every *= every == 1 ? 3 : 2;
		else
			every = i < ARRAY_SIZE(round) ? round[i] : 2 * every;
	}
}

static size_t column_of(const struct axis *axis, int64_t time)
{
	return (size_t)((time - axis->start) * (int64_t)axis->slot_width / axis->step);
}

int axis_draw(struct render *r, const struct axis *axis, size_t margin, size_t width,
	      struct error *err)
{
	size_t length = axis->slots * axis->slot_width, at = 0;
	int64_t every = tick_interval(axis), unit = every < DAY ? every : DAY;
	int64_t first = axis->start + (unit - axis->start % unit) % unit;

	screen_pad(r, 1, margin);
	screen_style(r, STYLE_DIM);
	buf_adds(&r->out, "└");
	for (int64_t t = first; column_of(axis, t) < length; t += every) {
		screen_repeat(r, "─", column_of(axis, t) - at);
		buf_adds(&r->out, "┬");
		at = column_of(axis, t) + 1;
	}
	screen_repeat(r, "─", length - at);
	screen_style(r, NULL);
	if (screen_newline(r, err) < 0)
		return -1;
	at = 0;
	for (int64_t t = first; column_of(axis, t) < length; t += every) {
		struct str text = label(r, axis, t, every);
		size_t column = margin + column_of(axis, t);

		if (column + text.len > width)
			break;
		screen_pad(r, at, column);
		buf_add_str(&r->out, text);
		at = column + text.len;
	}
	return screen_newline(r, err);
}
