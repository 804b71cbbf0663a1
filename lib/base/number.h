/* Numbers to and from text.  Each parser takes the whole string or fails, and never wraps. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include "base/buf.h"

/* A double holds these exactly, so the product or quotient of one of each rounds only once. */
#define MAX_EXACT_INTEGER (INT64_C(1) << 53)
extern const double exact_powers_of_ten[23];

/* For double_from_digits(). */
double double_from_many_digits(uint64_t digits, size_t scale);

/* digits / 10^scale, correctly rounded.  The scale is at most 19. */
static inline double double_from_digits(uint64_t digits, size_t scale)
{
	return digits <= MAX_EXACT_INTEGER ? (double)(int64_t)digits / exact_powers_of_ten[scale]
					   : double_from_many_digits(digits, scale);
}

/* Decimal digits; for the signed form, after an optional minus. */
bool parse_u64(struct str text, uint64_t *value);
bool parse_i64(struct str text, int64_t *value);

/* A finite decimal number, with an optional sign, fraction and exponent, correctly rounded. */
bool parse_double(struct str text, double *value);

/* true, yes, on or 1, and their opposites, in any case. */
bool parse_bool(struct str text, bool *value);

/* Bytes, as "512", "50G", "1.5 GiB" or "200mb"; every unit is a power of 1,024. */
bool parse_size(struct str text, uint64_t *bytes);

/* "512 B", "1.5 GiB". */
void buf_add_size(struct buf *out, uint64_t bytes);

/*
 * The fewest digits that read back as the same value, spelled as Python does: 1.0, 0.0001,
 * 1e-05, 1e+16, NaN, Infinity, -Infinity.
 */
void buf_add_double(struct buf *out, double value);

/* Those digits of a finite value's magnitude, which is 0.DIGITS * 10^point.  Zero is "0", 1. */
struct decimal {
	char digits[24];
	int count, point;
};
struct decimal decimal_from_double(double value);

#endif
