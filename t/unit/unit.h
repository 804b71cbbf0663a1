/* What every unit test includes: cmocka, and a seeded source of test data. */
#ifndef T_UNIT_UNIT_H
#define T_UNIT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/str.h"

/* Compare a struct str with a C string. */
#define assert_str(actual, expected) \
	do { \
		struct str actual_ = (actual); \
		if (!str_is(actual_, expected)) \
			fail_msg("\"%.*s\" is not \"%s\"", STR_ARG(actual_), expected); \
	} while (0)

/* SplitMix64: any value of *state is a good seed. */
static inline uint64_t dice(uint64_t *state)
{
	uint64_t z = *state += 0x9e3779b97f4a7c15;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return z ^ z >> 31;
}

#endif
