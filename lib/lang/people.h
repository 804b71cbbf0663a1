/* What people give beside a query's text, as a tool's options or in the web UI. */
#ifndef LANG_PEOPLE_H
#define LANG_PEOPLE_H

#include "base/map.h"
#include "query/request.h"

#define PEOPLE_TIME_FORMS "a length (90s, 1h, 7d), a date (2026-01-31T12:30) or @UNIXTIME"

/* Read "now" or one of PEOPLE_TIME_FORMS, of which a length means that long before now. */
bool people_time(struct str text, int64_t now, int64_t *time);

/* The same for the end of a range.  "now", or no text, takes in the current second. */
bool people_until(struct str text, int64_t now, int64_t *time);

/*
 * Read the ids of MQL's names from path or, if that is NULL, from the file that the settings name;
 * only the default file may be absent.  *file is then what was read, or NULL.
 */
int people_mappings(struct arena *arena, const char *path, struct map *mappings,
		    struct source **file, struct error *err);

/* As lang_parse(), for MQL that has no context: the request's scope becomes one. */
int people_parse_mql(struct arena *arena, struct request *req, const struct map *mappings,
		     struct error *err);

#endif
