#include "subscribe/watermark.h"

#include <stdlib.h>

/* A partition that is this far behind the others does not hold the trail back. */
enum { TRAIL_SECONDS = 300 };

int watermark_grow(struct watermark *w, int count, int64_t now_ms, struct error *err)
{
	struct partition_mark *parts;

	if (count <= w->count)
		return 0;
	if (count > WATERMARK_MAX_PARTITIONS)
		return error_set(err, ST_REJECTED, "a topic may have at most %d partitions",
				 WATERMARK_MAX_PARTITIONS);
	parts = reallocarray(w->parts, (size_t)count, sizeof(*parts));
	if (!parts)
		return error_oom(err);
	w->parts = parts;
	while (w->count < count)
		parts[w->count++] = (struct partition_mark){ .heard_ms = now_ms };
	return 0;
}

void watermark_release(struct watermark *w)
{
	free(w->parts);
	w->parts = NULL;
	w->count = 0;
}

void watermark_record(struct watermark *w, int partition, int64_t record_at, int64_t offset,
		      int64_t time, int64_t now_ms)
{
	struct partition_mark *p = &w->parts[partition];

	if (!p->first)
		p->first = time;
	p->logged = later(p->logged, time);
	p->offset = offset;
	p->record_at = record_at;
	p->heard_ms = now_ms;
}

/* An offset beyond the end is left from an earlier topic of the same name, and proves nothing. */
void watermark_survey(struct watermark *w, int partition, int64_t committed, int64_t end,
		      int64_t time, int64_t now_ms)
{
	struct partition_mark *p = &w->parts[partition];
	int64_t position =
		later(committed <= end ? committed : 0, p->offset <= end ? p->offset : 0);
	int64_t proven = position == end ? time : position >= p->goal ? p->goal_time : 0;

	if (now_ms - p->heard_ms >= w->quiet_ms)
		p->proven = later(p->proven, proven);
	p->waiting = end - position;
	if (!p->waiting) {
		p->goal_time = 0;
	} else if (proven || !p->goal_time || end < p->goal) {
		p->goal = end;
		p->goal_time = time;
		p->goal_ms = now_ms;
	}
}

int64_t watermark_least(const struct watermark *w)
{
	int64_t least = INT64_MAX;

	for (int i = 0; i < w->count; i++)
		least = earlier(least, later(w->parts[i].logged, w->parts[i].proven));
	return least;
}

void watermark_read(const struct watermark *w, int64_t *times)
{
	int64_t all = watermark_least(w);

	for (int i = 0; i < w->count; i++)
		times[i] = w->global ? all : later(all, w->parts[i].logged);
}

int64_t watermark_first(const struct watermark *w)
{
	int64_t first = 0;

	for (int i = 0; i < w->count; i++)
		if (w->parts[i].first && (!first || w->parts[i].first < first))
			first = w->parts[i].first;
	return first;
}

int watermark_stalled(const struct watermark *w, int64_t patience_ms, int64_t now_ms)
{
	for (int i = 0; i < w->count; i++)
		if (w->parts[i].goal_time && now_ms - w->parts[i].goal_ms >= patience_ms)
			return i;
	return -1;
}

void trail_add(struct trail *trail, const struct watermark *w)
{
	struct trail_mark mark = { INT64_MAX, 0 };

	for (int i = 0; i < w->count; i++)
		mark.time = later(mark.time, w->parts[i].logged);
	if (mark.time <= (trail->count ? trail->marks[trail->count - 1].time : 0))
		return;
	for (int i = 0; i < w->count; i++)
		if (w->parts[i].logged && w->parts[i].logged >= mark.time - TRAIL_SECONDS)
			mark.offset = earlier(mark.offset, w->parts[i].record_at);
	if (trail->count == ARRAY_SIZE(trail->marks)) {
		trail->count /= 2;
		for (size_t i = 0; i < trail->count; i++)
			trail->marks[i] = trail->marks[2 * i];
	}
	trail->marks[trail->count++] = mark;
}

int64_t trail_take(struct trail *trail, int64_t time)
{
	int64_t offset = -1;
	size_t taken = 0;

	while (taken < trail->count && trail->marks[taken].time <= time)
		offset = trail->marks[taken++].offset;
	trail->count -= taken;
	memmove(trail->marks, trail->marks + taken, trail->count * sizeof(*trail->marks));
	return offset;
}
