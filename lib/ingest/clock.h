/* The fields in which logs have their times. */
#ifndef INGEST_CLOCK_H
#define INGEST_CLOCK_H

#include "base/time.h"

/* Where no field is named, a row's time is in the first of these that it has.  Ends in NULL. */
extern const char *const clock_fields[];
enum { CLOCK_MAX_FIELDS = 15 };

/* Where some rows of a Scuba table got their times. */
struct clocks {
	unsigned used; /* bit i stands for clock_fields[i], or else bit 0 for the field named */
	uint64_t lacking; /* rows that got the time of their arrival */
	uint64_t unreadable; /* of those, how many had such a field, with no time in it */
};

static inline void clocks_add(struct clocks *sum, const struct clocks *more)
{
	sum->used |= more->used;
	sum->lacking += more->lacking;
	sum->unreadable += more->unreadable;
}

#endif
