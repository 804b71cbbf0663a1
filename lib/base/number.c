#include "base/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

const double exact_powers_of_ten[] = { 1e0,  1e1,  1e2,	 1e3,  1e4,  1e5,  1e6,	 1e7,
				       1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
				       1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22 };

bool parse_u64(struct str text, uint64_t *value)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < text.len; i++)
		if (!ascii_is_digit(text.p[i]) || __builtin_mul_overflow(sum, 10, &sum) ||
		    __builtin_add_overflow(sum, text.p[i] - '0', &sum))
			return false;
	*value = sum;
	return text.len > 0;
}

bool parse_i64(struct str text, int64_t *value)
{
	bool negative = str_starts(text, "-");
	uint64_t magnitude;

	if (!parse_u64(str_after(text, negative), &magnitude) ||
	    magnitude > (uint64_t)INT64_MAX + negative)
		return false;
	*value = (int64_t)(negative ? -magnitude : magnitude);
	return true;
}

/* The quotient has more than 64 bits, and its last one keeps any remainder, so it rounds right. */
double double_from_many_digits(uint64_t digits, size_t scale)
{
	uint64_t power = (uint64_t)exact_powers_of_ten[scale];
	int shift = 64 + __builtin_clzll(digits);
	unsigned __int128 wide = (unsigned __int128)digits << shift;

	return ldexp((double)(wide / power | (wide % power != 0)), -shift);
}

/* Most numbers are a few digits around a point. */
static bool parse_short_decimal(struct str text, double *value)
{
	bool negative = text.p[0] == '-';
	size_t point = 0;
	uint64_t sum = 0;

	text = str_after(text, negative);
	if (!text.len || text.len > 19)
		return false;
	for (size_t i = 0; i < text.len; i++) {
		if (ascii_is_digit(text.p[i]))
			sum = 10 * sum + (uint64_t)(text.p[i] - '0');
		else if (text.p[i] == '.' && i && !point)
			point = i + 1;
		else
			return false;
	}
	*value = double_from_digits(sum, point ? text.len - point : 0);
	if (negative)
		*value = -*value;
	return true;
}

bool parse_double(struct str text, double *value)
{
	char copy[1100], *end; /* the longest exact spelling of a double has 1,077 bytes */

	if (!text.len || text.len >= sizeof(copy))
		return false;
	if (parse_short_decimal(text, value))
		return true;
	memcpy(copy, text.p, text.len);
	copy[text.len] = '\0';
	if (strspn(copy, "0123456789+-.eE") != text.len)
		return false;
	*value = strtod(copy, &end);
	return !*end && isfinite(*value);
}

bool parse_bool(struct str text, bool *value)
{
	static const char *const words[] = { "false", "true", "no", "yes", "off", "on", "0", "1" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (str_is_nocase(text, words[i])) {
			*value = i & 1;
			return true;
		}
	return false;
}

static const char size_units[] = "KMGTP";

bool parse_size(struct str text, uint64_t *bytes)
{
	struct str number = { text.p, 0 }, unit;
	double value;

	while (number.len < text.len &&
	       (ascii_is_digit(text.p[number.len]) || text.p[number.len] == '.'))
		number.len++;
	if (!parse_double(number, &value))
		return false;
	unit = str_trim(str_after(text, number.len));
	for (int i = 0; unit.len && size_units[i]; i++)
		if (ascii_lower(*unit.p) == ascii_lower(size_units[i])) {
			value = ldexp(value, 10 * (i + 1));
			unit = str_after(unit, 1);
			unit = str_after(unit, str_is_nocase(unit, "ib"));
			break;
		}
	if ((unit.len && !str_is_nocase(unit, "b")) || value >= 0x1p63)
		return false;
	*bytes = (uint64_t)value;
	return true;
}

void buf_add_size(struct buf *out, uint64_t bytes)
{
	double value = (double)bytes / 1024;
	const char *unit = size_units;

	for (; value >= 1024 && unit[1]; unit++)
		value /= 1024;
	if (bytes < 1024)
		buf_printf(out, "%u B", (unsigned)bytes);
	else
		buf_printf(out, "%.1f %ciB", value, *unit);
}

/* Find digits / 10^scale == value.  Up to 15 digits, a decimal that reads back is the only one. */
static bool find_short_decimal(double value, uint64_t *digits, int *scale)
{
	for (*scale = 0; *scale < (int)ARRAY_SIZE(exact_powers_of_ten); ++*scale) {
		double scaled = value * exact_powers_of_ten[*scale];

		if (scaled >= 1e15)
			break;
		*digits = (uint64_t)(scaled + 0.5);
		if ((double)*digits / exact_powers_of_ten[*scale] == value)
			return true;
	}
	return false;
}

static void find_long_decimal(double value, uint64_t *digits, int *scale)
{
	int precision = isnormal(value) ? 14 : 0;
	char text[32], *p;

	do
		snprintf(text, sizeof(text), "%.*e", precision, value);
	while (strtod(text, NULL) != value && ++precision <= 16);
	*digits = 0;
	for (p = text; *p != 'e'; p++)
		if (*p != '.')
			*digits = 10 * *digits + (uint64_t)(*p - '0');
	*scale = precision - (int)strtol(p + 1, NULL, 10);
}

struct decimal decimal_from_double(double value)
{
	struct decimal d = { .count = 1 };
	uint64_t digits;
	int scale;

	if (!find_short_decimal(fabs(value), &digits, &scale))
		find_long_decimal(fabs(value), &digits, &scale);
	for (; digits && digits % 10 == 0; digits /= 10)
		scale--;
	for (uint64_t rest = digits; rest >= 10; rest /= 10)
		d.count++;
	for (int i = d.count; i--; digits /= 10)
		d.digits[i] = (char)('0' + digits % 10);
	d.point = d.count - scale;
	return d;
}

void buf_add_double(struct buf *out, double value)
{
	struct decimal d;

	if (!isfinite(value)) {
		buf_adds(out, isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity");
		return;
	}
	d = decimal_from_double(value);
	if (signbit(value))
		buf_addc(out, '-');
	if (d.point > 16 || d.point < -3) {
		buf_printf(out, "%c%s%se%+03d", d.digits[0], d.count > 1 ? "." : "", d.digits + 1,
			   d.point - 1);
	} else if (d.point <= 0) {
		buf_adds(out, "0.");
		buf_fill(out, '0', (size_t)-d.point);
		buf_adds(out, d.digits);
	} else if (d.point < d.count) {
		buf_add(out, d.digits, (size_t)d.point);
		buf_addc(out, '.');
		buf_adds(out, d.digits + d.point);
	} else {
		buf_adds(out, d.digits);
		buf_fill(out, '0', (size_t)(d.point - d.count));
		buf_adds(out, ".0");
	}
}
