/*
 * ClickHouse has no way to change a view that is safe beside inserts.  Even CREATE OR REPLACE
 * detaches it from its source for a moment, in which rows miss it or pass twice.  So the source
 * first gets a limit of no parts at all: it then answers inserts with "too many parts" before
 * storing anything, and every consumer waits that out.  A run that dies leaves the limit as its
 * mark.
 */
#include "migrate/planner.h"

bool is_paused(const struct shape *found)
{
	const struct str *limit = found ? map_get(&found->settings, STR(PAUSE_SETTING)) : NULL;

	return limit && str_is(*limit, "0");
}

const char *pause_statement(struct planner *p, const char *table)
{
	return text(p, "ALTER TABLE %s MODIFY SETTING " PAUSE_SETTING " = 0",
		    quoted_name(p, table));
}

void pause_inserts(struct planner *p, const char *source)
{
	const struct shape *found = found_shape(p, source);
	const char *alter = text(p, "ALTER TABLE %s", quoted_name(p, source));
	const struct str *limit;
	struct change *change;

	if (!found || !str_ends(found->engine, "MergeTree") ||
	    map_get(&p->paused, str_from(source)))
		return;
	map_put(&p->paused, p->arena, str_from(source), found);
	limit = is_paused(found) ? NULL : map_get(&found->settings, STR(PAUSE_SETTING));

	/* These belong to no table, so that no table's trouble holds them back. */
	change = add_change(p, PHASE_PAUSE, source, "inserts pause while its views change",
			    pause_statement(p, source));
	change->risk = RISK_INCIDENTAL;
	change->table = NULL;
	change = add_change(p, PHASE_RESUME, source,
			    is_paused(found) ? "inserts are paused until its views are done"
					     : "inserts resume",
			    limit ? text(p, "%s MODIFY SETTING " PAUSE_SETTING " = %.*s", alter,
					 STR_ARG(*limit))
				  : text(p, "%s RESET SETTING " PAUSE_SETTING, alter));
	change->risk = is_paused(found) ? RISK_NONE : RISK_INCIDENTAL;
	change->table = NULL;
}
