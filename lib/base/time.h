/* Clocks and calendar time.  Everything is UTC, whatever TZ says. */
#ifndef BASE_TIME_H
#define BASE_TIME_H

#include "base/buf.h"

enum { SECONDS_A_DAY = 86400 };

/* Unix time. */
struct instant {
	int64_t sec;
	uint32_t nsec;
};

struct civil {
	int year, month, day, hour, minute, second;
};

/* Division by a positive unit that rounds down, as times before 1970 need. */
static inline int64_t floor_div(int64_t a, int64_t b)
{
	return a / b - (a % b < 0);
}

int64_t time_from_civil(struct civil c);
struct civil time_to_civil(int64_t sec);

/*
 * Read ISO 8601 as people write it: 2026-01-31 or 20260131, then optionally T, t or a space and
 * 12, 12:30, 12:30:59 or 123059, a fraction after a point or comma, and a zone (Z, UTC, +02,
 * +0200 or +02:00, perhaps after a space), which is applied.  No zone means UTC.
 * A date that does not exist fails.
 */
bool time_parse(struct str text, struct instant *t);

/*
 * Read ISO 8601, a web server's "31/Jan/2026:12:30:59 +0200", or a Unix time, whose size tells
 * seconds from milliseconds, microseconds and nanoseconds.  The years are 1970 to 2105.
 */
bool time_parse_logged(struct str text, struct instant *t);

/* Append "2026-01-31" SEP "12:30:59", with no zone. */
void time_add(struct buf *out, int64_t sec, char sep);

/* A length of time, as "90" (seconds), "750ms", "15m", "1.5h", "1h30m", "7 days" or "2w". */
bool parse_duration(struct str text, int64_t *ms);

/* Append a number of seconds as "90s", "5m" or "1d". */
void time_add_duration(struct buf *out, int64_t seconds);

/* The wall clock, or the time that time_pin() fixed. */
int64_t time_now(void);
int64_t time_now_ms(void);
void time_pin(int64_t sec);

/* For deadlines and timing: never pinned, and never set back. */
int64_t monotonic_us(void);
int64_t monotonic_ms(void);

/* A signal may cut this short. */
void sleep_ms(int64_t ms);

#endif
