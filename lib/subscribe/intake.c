#include "subscribe/intake.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/time.h"

int intake_add(struct intake *intake, const char *name, struct watermark blank, struct error *err)
{
	struct intake_topic *topics =
		reallocarray(intake->topics, intake->count + 1, sizeof(*topics));

	if (!topics)
		return error_oom(err);
	intake->topics = topics;
	topics[intake->count].watermark = blank;
	snprintf(topics[intake->count++].name, sizeof(topics->name), "%s", name);
	return 0;
}

void intake_forget(struct intake *intake)
{
	for (size_t i = 0; i < intake->count; i++)
		watermark_release(&intake->topics[i].watermark);
}

void intake_release(struct intake *intake)
{
	intake_forget(intake);
	free(intake->topics);
}

struct intake_topic *intake_find(const struct intake *intake, struct str name)
{
	for (size_t i = 0; i < intake->count; i++)
		if (str_is(name, intake->topics[i].name))
			return &intake->topics[i];
	return NULL;
}

int intake_survey(struct intake *intake, struct watch *watch, int64_t time, struct arena *scratch,
		  struct error *err)
{
	int64_t now_ms = monotonic_ms();

	for (struct intake_topic *t = intake->topics; t < intake->topics + intake->count; t++) {
		struct partition_offsets *list;
		int count = watch_offsets(watch, t->name, scratch, &list, err);

		if (count < 0 || watermark_grow(&t->watermark, count, now_ms, err) < 0)
			return -1;
		if (t == intake->topics && !t->watermark.count)
			return error_set(
				err, ST_SERVICE,
				"topic \"%s\" does not exist; if the rows come from files, use --clock",
				t->name);
		for (int i = 0; i < count; i++)
			watermark_survey(&t->watermark, i, list[i].committed, list[i].end, time,
					 now_ms);
	}
	return 0;
}

void intake_read(const struct intake *intake, int64_t *times)
{
	const struct watermark *first = &intake->topics->watermark;
	int64_t others = INT64_MAX;

	for (size_t i = 1; i < intake->count; i++)
		others = earlier(others, watermark_least(&intake->topics[i].watermark));
	watermark_read(first, times);
	for (int i = 0; i < first->count; i++)
		times[i] = earlier(times[i], others);
}

bool intake_explain_stall(const struct intake *intake, const char *group, int64_t patience_ms,
			  struct buf *out)
{
	for (const struct intake_topic *t = intake->topics; t < intake->topics + intake->count;
	     t++) {
		int behind = watermark_stalled(&t->watermark, patience_ms, monotonic_ms());
		int64_t waiting = behind < 0 ? 0 : t->watermark.parts[behind].waiting;

		if (behind < 0)
			continue;
		buf_printf(out,
			   "consumer group \"%s\" is behind or dead: it has yet to store %" PRId64
			   " message%s of %s[%d]",
			   group, waiting, waiting == 1 ? "" : "s", t->name, behind);
		return true;
	}
	return false;
}
