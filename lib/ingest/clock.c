#include "ingest/clock.h"

const char *const clock_fields[] = {
	"time",		"timestamp",  "ts",   "@timestamp", "created_at", "__REALTIME_TIMESTAMP",
	"time_iso8601", "time_local", "msec", "_time",	    "datetime",	  "date",
	NULL,
};

_Static_assert(ARRAY_SIZE(clock_fields) <= CLOCK_MAX_FIELDS + 1, "there is room for each field");
