/* One replacement message, checked, as the rows it selects and what it does to them. */
#ifndef REPLACE_REPLACEMENT_H
#define REPLACE_REPLACEMENT_H

#include "base/json_read.h"
#include "state/flags.h"

enum effect {
	EFFECT_NONE, /* on rows; it may still set a flag */
	EFFECT_DELETE,
	EFFECT_MOVE,
	EFFECT_UNTAG,
	EFFECTS
};

struct replacement {
	const char *type;
	enum effect effect;
	bool flags; /* false if it asks for nothing at all */
	enum flag_kind flag; /* FLAG_FINAL, or a flag for each of the groups */

	/* It selects the live rows of a project that are in one of the groups, and pass the filter.
	 */
	uint64_t project;
	struct ids groups; /* none means any */
	const char *filter; /* SQL about what no replacement changes; each term follows " AND " */

	uint64_t new_group; /* for EFFECT_MOVE */
	int64_t first_seen; /* the new group's, or -1 */
	struct str tag; /* for EFFECT_UNTAG */

	struct str transaction; /* of a merge, which Sentry may send twice; or empty */
	uint64_t id; /* for the journal; 0 if it is never a repeat */
};

/* Read a UUID, with dashes or without, and append it as an SQL literal. */
void sql_add_uuid(struct buf *sql, struct json *json);

/* The result lives in arena, and borrows nothing.  A faulty message is ST_REJECTED. */
int replacement_parse(struct str payload, struct arena *arena, struct replacement *r,
		      struct error *err);

#endif
