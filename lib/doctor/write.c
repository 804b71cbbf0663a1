/* A diagnosis as JSON and as text. */
#include "base/json_write.h"
#include "base/utf8.h"
#include "doctor/doctor.h"

static const char *const severities[] = { "warning", "error" };

static const char *status_of(const struct diagnosis *d, enum check check)
{
	int worst = -1;

	for (size_t i = 0; i < d->count; i++)
		if (d->findings[i].check == check && (int)d->findings[i].severity > worst)
			worst = (int)d->findings[i].severity;
	if (worst >= 0)
		return severities[worst];
	return d->skipped[check] ? "skipped" : "ok";
}

static void put_member(struct buf *out, const char *key, const char *text)
{
	json_put_key(out, key);
	json_put_cstr(out, text);
}

static void put_finding(struct buf *out, const struct finding *f)
{
	json_put_open(out, '{');
	put_member(out, "check", check_names[f->check]);
	put_member(out, "severity", severities[f->severity]);
	put_member(out, "subject", f->subject);
	put_member(out, "problem", f->problem);
	put_member(out, "advice", f->advice);
	put_member(out, "command", f->command);
	buf_addc(out, '}');
}

void diagnosis_write_json(struct buf *out, const struct diagnosis *diagnosis)
{
	json_put_open(out, '{');
	json_put_key(out, "version");
	json_put_u64(out, 1);
	json_put_key(out, "healthy");
	json_put_bool(out, !diagnosis->count);
	json_put_key(out, "checks");
	json_put_open(out, '[');
	for (enum check check = 0; check < CHECKS; check++) {
		json_put_open(out, '{');
		put_member(out, "name", check_names[check]);
		put_member(out, "status", status_of(diagnosis, check));
		put_member(out, "reason", diagnosis->skipped[check]);
		buf_addc(out, '}');
	}
	buf_addc(out, ']');
	json_put_key(out, "findings");
	json_put_open(out, '[');
	for (size_t i = 0; i < diagnosis->count; i++)
		put_finding(out, &diagnosis->findings[i]);
	buf_adds(out, "]}");
}

static void add_after(struct buf *out, const char *lead, const char *text)
{
	buf_adds(out, lead);
	utf8_add_printable(out, str_from(text));
}

static void add_finding(struct buf *out, const struct finding *f)
{
	buf_printf(out, "%-8s %s", severities[f->severity], check_names[f->check]);
	add_after(out, ": ", f->subject);
	add_after(out, ": ", f->problem);
	add_after(out, "\n         ", f->advice);
	add_after(out, "\n         $ ", f->command);
	buf_addc(out, '\n');
}

void diagnosis_write_text(struct buf *out, const struct diagnosis *diagnosis, bool all)
{
	size_t next = 0;

	for (enum check check = 0; check < CHECKS; check++) {
		const char *reason = diagnosis->skipped[check];
		size_t first = next;

		for (; next < diagnosis->count && diagnosis->findings[next].check == check; next++)
			add_finding(out, &diagnosis->findings[next]);
		if (all && next == first)
			buf_printf(out, "%-8s %s%s%s\n", status_of(diagnosis, check),
				   check_names[check], reason ? ": " : "", reason ? reason : "");
	}
}
