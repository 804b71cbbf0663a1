/* The topics from which a consumer group fills one storage, and how far it has stored each. */
#ifndef SUBSCRIBE_INTAKE_H
#define SUBSCRIBE_INTAKE_H

#include "stream/watch.h"
#include "subscribe/watermark.h"

struct intake_topic {
	char name[256];
	struct watermark watermark;
};

/* All zero has no topic.  Subscriptions' ids name partitions of the first. */
struct intake {
	struct intake_topic *topics;
	size_t count;
};

/* blank has the first two fields of a watermark. */
int intake_add(struct intake *intake, const char *name, struct watermark blank, struct error *err);
void intake_release(struct intake *intake);

/* Keep the topics, but nothing that is known of them. */
void intake_forget(struct intake *intake);

/* NULL if it has no topic of this name. */
struct intake_topic *intake_find(const struct intake *intake, struct str name);

/* Ask for the group's offsets.  Any topic but the first need not exist. */
int intake_survey(struct intake *intake, struct watch *watch, int64_t time, struct arena *scratch,
		  struct error *err);

/* As watermark_read() for the first topic, but no further than all the others have come. */
void intake_read(const struct intake *intake, int64_t *times);

/* If messages have waited for this long, say where, and return true. */
bool intake_explain_stall(const struct intake *intake, const char *group, int64_t patience_ms,
			  struct buf *out);

#endif
