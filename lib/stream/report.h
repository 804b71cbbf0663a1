/* How code that runs for long speaks to its user, without printing and without flooding a log. */
#ifndef STREAM_REPORT_H
#define STREAM_REPORT_H

#include "base/buf.h"

struct reporter {
	void (*line)(void *arg, const char *text); /* called from any thread; may be NULL */
	void *arg;
};

void report(const struct reporter *to, const char *format, ...) PRINTF_LIKE(2, 3);

/* Something that is being waited out.  All zero is no trouble. */
struct trouble {
	int64_t since_ms, reported_ms;
	int cause;
};

/* Report at first, when the cause (any number) is a new one, and then once a minute. */
void trouble_report(struct trouble *trouble, int cause, const struct reporter *to,
		    const char *format, ...) PRINTF_LIKE(4, 5);

/* If there was trouble, report that the subject is working again. */
void trouble_over(struct trouble *trouble, const struct reporter *to, const char *subject);

/* How long the trouble has lasted, or 0. */
int64_t trouble_age_ms(const struct trouble *trouble);

#endif
