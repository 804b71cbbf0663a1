/* The times that logs hold. */
#include <math.h>
#include <stdio.h>
#include <strings.h>

#include "base/number.h"
#include "base/time.h"

#define END_OF_2105 INT64_C(4291747200)

enum { BILLION = 1000000000 };

/* Each unit takes over where the one before would be past the year 5000. */
static uint64_t units_a_second(double number)
{
	return number < 1e11 ? 1 : number < 1e14 ? 1000 : number < 1e17 ? 1000000 : BILLION;
}

static bool parse_unix(struct str text, struct instant *t)
{
	uint64_t whole, units;
	double number;

	if (parse_u64(text, &whole)) {
		units = units_a_second((double)whole);
	} else if (parse_double(text, &number) && number >= 0 && number < 1e19) {
		units = 1000000;
		whole = (uint64_t)llround(number * (1e6 / (double)units_a_second(number)));
	} else {
		return false;
	}
	*t = (struct instant){ (int64_t)(whole / units),
			       (uint32_t)(whole % units * (BILLION / units)) };
	return true;
}

static bool parse_web(struct str text, struct instant *t)
{
	static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
	char iso[64];

	if (str_starts(text, "[") && str_ends(text, "]"))
		text = (struct str){ text.p + 1, text.len - 2 };
	if (text.len < 20 || text.len > 40 || text.p[2] != '/' || text.p[6] != '/')
		return false;
	for (size_t month = 0; month < 12; month++)
		if (!strncasecmp(text.p + 3, months + 3 * month, 3)) {
			snprintf(iso, sizeof(iso), "%.4s-%02zu-%.2sT%.*s", text.p + 7, month + 1,
				 text.p, STR_ARG(str_after(text, 12)));
			return time_parse(str_from(iso), t);
		}
	return false;
}

static bool is_in_range(const struct instant *t)
{
	return t->sec >= 0 && t->sec < END_OF_2105;
}

/* Eight digits are more likely a date than a second of 1970. */
bool time_parse_logged(struct str text, struct instant *t)
{
	text = str_trim(text);
	if (text.len == 8 && time_parse(text, t) && is_in_range(t))
		return true;
	return (parse_unix(text, t) || time_parse(text, t) || parse_web(text, t)) && is_in_range(t);
}
