#include "stream/report.h"

#include "base/metric.h"
#include "base/time.h"

enum { REMINDER_MS = 60000 };

void report(const struct reporter *to, const char *format, ...)
{
	struct buf text = BUF_INIT;
	va_list args;

	va_start(args, format);
	buf_vprintf(&text, format, args);
	va_end(args);
	if (to->line)
		to->line(to->arg, text.failed ? "out of memory" : buf_cstr(&text));
	buf_release(&text);
}

void trouble_report(struct trouble *trouble, int cause, const struct reporter *to,
		    const char *format, ...)
{
	static struct metric setbacks = { "snuba_setbacks_total", METRIC_COUNTER,
					  "Failures of a service that are being waited out." };
	int64_t now = monotonic_ms();
	struct buf text = BUF_INIT;
	va_list args;

	metric_note(&setbacks, NULL, NULL, 1);
	if (trouble->since_ms && cause == trouble->cause &&
	    now - trouble->reported_ms < REMINDER_MS)
		return;
	va_start(args, format);
	buf_vprintf(&text, format, args);
	va_end(args);
	if (trouble->since_ms)
		buf_printf(&text, " (%d s so far)", (int)((now - trouble->since_ms) / 1000));
	else
		trouble->since_ms = now;
	trouble->reported_ms = now;
	trouble->cause = cause;
	report(to, "%s", buf_cstr(&text));
	buf_release(&text);
}

void trouble_over(struct trouble *trouble, const struct reporter *to, const char *subject)
{
	if (!trouble->since_ms)
		return;
	report(to, "%s: working again after %d s", subject, (int)(trouble_age_ms(trouble) / 1000));
	*trouble = (struct trouble){ 0 };
}

int64_t trouble_age_ms(const struct trouble *trouble)
{
	return trouble->since_ms ? monotonic_ms() - trouble->since_ms : 0;
}
