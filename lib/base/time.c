#include "base/time.h"

#include <time.h>

#include "base/number.h"

/* Counting years from March puts the leap day last.  The calendar repeats every era. */
enum { ERA_YEARS = 400, ERA_DAYS = 146097, EPOCH_DAYS = 719468 };

int64_t time_from_civil(struct civil c)
{
	int64_t year = c.year - (c.month <= 2), era = floor_div(year, ERA_YEARS);
	int64_t y = year - era * ERA_YEARS;
	int64_t day = (153 * ((c.month + 9) % 12) + 2) / 5 + c.day - 1;
	int64_t days = era * ERA_DAYS + y * 365 + y / 4 - y / 100 + day - EPOCH_DAYS;

	return ((days * 24 + c.hour) * 60 + c.minute) * 60 + c.second;
}

struct civil time_to_civil(int64_t sec)
{
	time_t t = sec;
	struct tm tm = { 0 };

	gmtime_r(&t, &tm);
	return (struct civil){ tm.tm_year + 1900, tm.tm_mon + 1, tm.tm_mday,
			       tm.tm_hour,	  tm.tm_min,	 tm.tm_sec };
}

static bool take(struct str *s, char c)
{
	bool found = s->len && *s->p == c;

	*s = str_after(*s, found);
	return found;
}

static bool take_digits(struct str *s, size_t count, int *value)
{
	int sum = 0;

	if (s->len < count)
		return false;
	for (size_t i = 0; i < count; i++) {
		if (!ascii_is_digit(s->p[i]))
			return false;
		sum = 10 * sum + s->p[i] - '0';
	}
	*s = str_after(*s, count);
	*value = sum;
	return true;
}

/* Two digits, which a colon may precede and then requires. */
static bool take_sixtieths(struct str *s, int *value)
{
	bool colon = take(s, ':');

	return take_digits(s, 2, value) || !colon;
}

static int days_in_month(int year, int month)
{
	if (month == 2)
		return 28 + (year % 4 == 0 && (year % 100 || year % 400 == 0));
	return 30 + ((month + (month >> 3)) & 1);
}

static bool take_date(struct str *s, struct civil *c)
{
	bool dashes;

	if (!take_digits(s, 4, &c->year))
		return false;
	dashes = take(s, '-');
	return take_digits(s, 2, &c->month) && take(s, '-') == dashes &&
	       take_digits(s, 2, &c->day) && c->month >= 1 && c->month <= 12 && c->day >= 1 &&
	       c->day <= days_in_month(c->year, c->month);
}

static bool take_time(struct str *s, struct civil *c, uint32_t *nsec)
{
	int second = -1, digit;

	if (!take_digits(s, 2, &c->hour) || !take_sixtieths(s, &c->minute) ||
	    !take_sixtieths(s, &second) || c->hour > 23 || c->minute > 59 || second > 60)
		return false;
	c->second = second < 0 ? 0 : second == 60 ? 59 : second; /* a leap second */
	if (second < 0 || !(take(s, '.') || take(s, ',')))
		return true;
	if (!s->len || !ascii_is_digit(*s->p))
		return false;
	for (uint32_t unit = 100000000; take_digits(s, 1, &digit); unit /= 10)
		*nsec += unit * (uint32_t)digit;
	return true;
}

static bool parse_zone(struct str s, int *offset)
{
	int hours, minutes = 0;
	bool west;

	take(&s, ' ');
	if (!s.len || str_is_nocase(s, "Z") || str_is_nocase(s, "UTC"))
		return true;
	west = take(&s, '-');
	if (!(west || take(&s, '+')) || !take_digits(&s, 2, &hours) ||
	    !take_sixtieths(&s, &minutes) || s.len || hours > 23 || minutes > 59)
		return false;
	*offset = (west ? -60 : 60) * (60 * hours + minutes);
	return true;
}

bool time_parse(struct str text, struct instant *t)
{
	struct civil c = { 0 };
	uint32_t nsec = 0;
	int offset = 0;

	if (!take_date(&text, &c))
		return false;
	if (text.len && !((take(&text, 'T') || take(&text, 't') || take(&text, ' ')) &&
			  take_time(&text, &c, &nsec) && parse_zone(text, &offset)))
		return false;
	*t = (struct instant){ time_from_civil(c) - offset, nsec };
	return true;
}

void time_add(struct buf *out, int64_t sec, char sep)
{
	struct civil c = time_to_civil(sec);

	buf_printf(out, "%04d-%02d-%02d%c%02d:%02d:%02d", c.year, c.month, c.day, sep, c.hour,
		   c.minute, c.second);
}

/* Milliseconds in a unit, or 0. */
static double unit_ms(struct str word)
{
	static const struct {
		const char *names[3];
		double ms;
	} units[] = {
		{ { "ms", "msec", "millisecond" }, 1 }, { { "s", "sec", "second" }, 1e3 },
		{ { "m", "min", "minute" }, 60e3 },	{ { "h", "hr", "hour" }, 3600e3 },
		{ { "d", "d", "day" }, 86400e3 },	{ { "w", "wk", "week" }, 604800e3 },
	};

	if (str_is(word, "M")) /* minutes to some, months to others */
		return 0;
	if (word.len > 2 && ascii_lower(word.p[word.len - 1]) == 's')
		word.len--;
	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		for (size_t k = 0; k < ARRAY_SIZE(units[i].names); k++)
			if (str_is_nocase(word, units[i].names[k]))
				return units[i].ms;
	return 0;
}

/* The leading run that is, or is not, part of a number. */
static struct str take_run(struct str *s, bool numeric)
{
	struct str run = { s->p, 0 };

	while (run.len < s->len &&
	       (ascii_is_digit(run.p[run.len]) || run.p[run.len] == '.') == numeric)
		run.len++;
	*s = str_after(*s, run.len);
	return str_trim(run);
}

bool parse_duration(struct str text, int64_t *ms)
{
	double total = 0, count;
	bool first = true;

	text = str_trim(text);
	do {
		struct str number = take_run(&text, true), word = take_run(&text, false);
		double unit = first && !word.len && !text.len ? 1e3 : unit_ms(word);

		if (unit == 0 || !parse_double(number, &count))
			return false;
		total += count * unit;
		first = false;
	} while (text.len);
	if (total > 0x1p53)
		return false;
	*ms = (int64_t)(total + 0.5);
	return true;
}

void time_add_duration(struct buf *out, int64_t seconds)
{
	static const int64_t units[] = { SECONDS_A_DAY, 3600, 60, 1 };
	size_t i = 0;

	while (seconds % units[i])
		i++;
	buf_add_i64(out, seconds / units[i]);
	buf_addc(out, "dhms"[i]);
}

static int64_t pinned = -1;

static int64_t clock_us(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

void time_pin(int64_t sec)
{
	pinned = sec;
}

int64_t time_now_ms(void)
{
	return pinned >= 0 ? pinned * 1000 : clock_us(CLOCK_REALTIME) / 1000;
}

int64_t time_now(void)
{
	return time_now_ms() / 1000;
}

int64_t monotonic_us(void)
{
	return clock_us(CLOCK_MONOTONIC);
}

int64_t monotonic_ms(void)
{
	return monotonic_us() / 1000;
}

void sleep_ms(int64_t ms)
{
	nanosleep(&(struct timespec){ ms / 1000, ms % 1000 * 1000000 }, NULL);
}
