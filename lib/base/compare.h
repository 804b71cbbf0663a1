/* Orders for qsort(). */
#ifndef BASE_COMPARE_H
#define BASE_COMPARE_H

#include <stdint.h>
#include <string.h>

static inline int compare_i64(const void *a, const void *b)
{
	int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;

	return (x > y) - (x < y);
}

/* For an array of pointers to strings. */
static inline int compare_cstr(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

#endif
