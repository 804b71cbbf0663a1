/* Private to this folder: an examination under way, and its checks. */
#ifndef DOCTOR_EXAM_H
#define DOCTOR_EXAM_H

#include "clickhouse/rows.h"
#include "doctor/doctor.h"

enum { EXAM_TIMEOUT_MS = 20000 };

/* The services that a check can depend on. */
enum { NEEDS_CLICKHOUSE = 1, NEEDS_KAFKA = 2, NEEDS_STATE = 4 };

struct exam {
	const struct patient *patient;
	const struct doctor_options *options;
	struct arena *arena;
	struct diagnosis *diagnosis;
	enum check check; /* the one being made */
	unsigned down; /* the services that have been found not to answer */
};

struct remedy {
	enum severity severity;
	const char *advice, *command;
};

/* Add a finding to the current check.  The texts are copied.  Failure marks the arena. */
void exam_find(struct exam *exam, const char *subject, struct remedy remedy, const char *format,
	       ...) PRINTF_LIKE(4, 5);

/* Text as one word of a shell command, in the arena; "" if that fails. */
const char *exam_quote(struct exam *exam, const char *text);

/* Each returns 0, or -1 if it could not be finished, which then becomes a finding. */
int check_clickhouse(struct exam *exam, struct error *err);
int check_schema(struct exam *exam, struct error *err);
int check_parts(struct exam *exam, struct error *err);
int check_disk(struct exam *exam, struct error *err);
int check_topics(struct exam *exam, struct error *err);
int check_offsets(struct exam *exam, struct error *err);
int check_redis(struct exam *exam, struct error *err);
int check_quarantine(struct exam *exam, struct error *err);
int check_subscriptions(struct exam *exam, struct error *err);

#endif
