/* What is wrong with an installation, and how to mend it.  An examination changes nothing. */
#ifndef DOCTOR_DOCTOR_H
#define DOCTOR_DOCTOR_H

#include "catalog/catalog.h"
#include "state/state.h"
#include "stream/kafka.h"

enum check {
	CHECK_CLICKHOUSE,
	CHECK_SCHEMA,
	CHECK_PARTS,
	CHECK_DISK,
	CHECK_TOPICS,
	CHECK_OFFSETS,
	CHECK_REDIS,
	CHECK_QUARANTINE,
	CHECK_SUBSCRIPTIONS,
	CHECKS
};

/* "clickhouse", "schema", ...; ends in NULL. */
extern const char *const check_names[];

enum severity { SEVERITY_WARNING, SEVERITY_ERROR };

struct finding {
	enum check check;
	enum severity severity;
	const char *subject; /* the node, table, topic or the like */
	const char *problem; /* the fact, in lower case */
	const char *advice; /* a sentence that says what to do */
	const char *command; /* a shell command that does it, or shows where to start */
};

struct diagnosis {
	struct finding *findings; /* in the order of their checks */
	size_t count;
	const char *skipped[CHECKS]; /* why a check was not made, or NULL */
};

/* What is examined.  All is borrowed. */
struct patient {
	struct catalog *catalog;
	struct clickhouse *db;
	struct state *state;
	struct kafka *kafka; /* NULL skips the checks of Kafka */
};

struct doctor_options {
	unsigned skip; /* bit N leaves out check N */
	int64_t max_lag_ms; /* how long a message may wait for its group */
	int64_t max_disk_percent;
	int64_t quarantine_ms; /* how far back to look for rejected messages */
	int64_t grace_ms; /* how late a subscription's period may be */
};

#define DOCTOR_DEFAULTS \
	{ \
		.max_lag_ms = 600000, .max_disk_percent = 90, .quarantine_ms = 86400000, \
		.grace_ms = 120000 \
	}

/*
 * Make every check; options is NULL for the defaults.  A service that fails is a finding, so this
 * fails only for want of memory.  The diagnosis lives in arena.  Any thread may call it.
 */
int doctor_examine(const struct patient *patient, const struct doctor_options *options,
		   struct arena *arena, struct diagnosis *diagnosis, struct error *err);

/*
 * Append {"version": 1, "healthy": BOOL, "checks": [{"name", "status", "reason"}], "findings":
 * [{"check", "severity", "subject", "problem", "advice", "command"}]}.  A status is "ok",
 * "warning", "error" or "skipped"; the reason is null unless it is the last.
 */
void diagnosis_write_json(struct buf *out, const struct diagnosis *diagnosis);

/* Append the findings as text that is safe on a terminal; with all, the other checks too. */
void diagnosis_write_text(struct buf *out, const struct diagnosis *diagnosis, bool all);

#endif
