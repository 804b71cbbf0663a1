/* Making the checks in turn. */
#include "doctor/exam.h"

const char *const check_names[] = { "clickhouse", "schema", "parts",	  "disk",	   "topics",
				    "offsets",	  "redis",  "quarantine", "subscriptions", NULL };

static const struct {
	int (*make)(struct exam *exam, struct error *err);
	unsigned needs;
} checks[CHECKS] = {
	[CHECK_CLICKHOUSE] = { check_clickhouse },
	[CHECK_SCHEMA] = { check_schema, NEEDS_CLICKHOUSE },
	[CHECK_PARTS] = { check_parts, NEEDS_CLICKHOUSE },
	[CHECK_DISK] = { check_disk, NEEDS_CLICKHOUSE },
	[CHECK_TOPICS] = { check_topics, NEEDS_KAFKA },
	[CHECK_OFFSETS] = { check_offsets, NEEDS_KAFKA },
	[CHECK_REDIS] = { check_redis },
	[CHECK_QUARANTINE] = { check_quarantine, NEEDS_CLICKHOUSE },
	[CHECK_SUBSCRIPTIONS] = { check_subscriptions, NEEDS_CLICKHOUSE | NEEDS_STATE },
};

void exam_find(struct exam *exam, const char *subject, struct remedy remedy, const char *format,
	       ...)
{
	struct arena *arena = exam->arena;
	struct finding *finding =
		ARENA_PUSH(arena, exam->diagnosis->findings, exam->diagnosis->count);
	const char *problem;
	va_list args;

	va_start(args, format);
	problem = arena_vprintf(arena, format, args);
	va_end(args);
	if (finding)
		*finding = (struct finding){ exam->check,
					     remedy.severity,
					     arena_cstr(arena, str_from(subject)),
					     problem,
					     arena_cstr(arena, str_from(remedy.advice)),
					     arena_cstr(arena, str_from(remedy.command)) };
}

const char *exam_quote(struct exam *exam, const char *text)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyz0123456789_-./:";
	struct buf word = BUF_INIT;
	const char *copy;

	if (*text && !text[strspn(text, plain)])
		return text;
	if (!strpbrk(text, "\"$`\\!"))
		return cstr_or(arena_printf(exam->arena, "\"%s\"", text), "");
	for (; *text; text++)
		buf_printf(&word, *text == '\'' ? "'\\%c'" : "%c", *text);
	copy = arena_printf(exam->arena, "'%s'", buf_cstr(&word));
	exam->arena->failed |= word.failed;
	buf_release(&word);
	return cstr_or(copy, "");
}

static const char *reason_to_skip(const struct exam *exam)
{
	unsigned needs = checks[exam->check].needs, lacking = needs & exam->down;

	if (exam->options->skip & 1U << exam->check)
		return "left out";
	if ((needs & NEEDS_KAFKA) && !exam->patient->kafka)
		return "DEFAULT_BROKERS is not set";
	if (lacking & NEEDS_CLICKHOUSE)
		return "ClickHouse does not answer";
	if (lacking & NEEDS_KAFKA)
		return "Kafka does not answer";
	return lacking ? "the state store cannot be read" : NULL;
}

static void make_check(struct exam *exam)
{
	const char *name = check_names[exam->check];
	struct remedy remedy = { SEVERITY_ERROR };
	struct error err = ERROR_INIT;

	if (checks[exam->check].make(exam, &err) == 0)
		return;
	remedy.advice = *err.hint ? err.hint : "Remove that cause, and check again.";
	remedy.command = arena_printf(exam->arena, "snuba-doctor %s", name);
	exam_find(exam, name, remedy, "cannot be checked: %s", err.message);
}

int doctor_examine(const struct patient *patient, const struct doctor_options *options,
		   struct arena *arena, struct diagnosis *diagnosis, struct error *err)
{
	static const struct doctor_options defaults = DOCTOR_DEFAULTS;
	struct exam exam = { patient, options ? options : &defaults, arena, diagnosis };

	*diagnosis = (struct diagnosis){ 0 };
	for (; exam.check < CHECKS; exam.check++) {
		diagnosis->skipped[exam.check] = reason_to_skip(&exam);
		if (!diagnosis->skipped[exam.check])
			make_check(&exam);
	}
	return arena->failed ? error_oom(err) : 0;
}
