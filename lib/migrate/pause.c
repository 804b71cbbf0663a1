/*
 * ClickHouse has no way to change a view that is safe beside inserts.  Even CREATE OR REPLACE
 * detaches it from its source for a moment, in which rows miss it or pass twice.  So the source
 * first gets a limit of no parts at all: it then answers inserts with "too many parts" before
 * storing anything, and every consumer waits that out.  A run that dies leaves the limit as its
 * mark; see rescue.h.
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

static const char *resume_statement(struct planner *p, const char *table, const struct shape *found)
{
	const struct str *limit = map_get(&found->settings, STR(PAUSE_SETTING));

	if (limit && !is_paused(found))
		return text(p, "ALTER TABLE %s MODIFY SETTING " PAUSE_SETTING " = %.*s",
			    quoted_name(p, table), STR_ARG(*limit));
	return text(p, "ALTER TABLE %s RESET SETTING " PAUSE_SETTING, quoted_name(p, table));
}

/* Its two changes belong to no table, so that no table's trouble holds them back. */
static struct change *add_end(struct planner *p, enum change_phase phase, const char *source,
			      const char *what, const char *sql)
{
	struct change *change = add_change(p, phase, source, what, sql);

	change->risk = RISK_INCIDENTAL;
	change->table = NULL;
	change->pause = map_get(&p->paused, str_from(source));
	return change;
}

struct pause *pause_inserts(struct planner *p, const char *source)
{
	struct pause *pause = map_get(&p->paused, str_from(source));
	const struct shape *found = found_shape(p, source);
	const char *resume;

	if (pause || !found || !str_ends(found->engine, "MergeTree") ||
	    !(pause = ARENA_NEW(p->arena, struct pause)))
		return pause;
	map_put(&p->paused, p->arena, str_from(source), pause);
	resume = resume_statement(p, source, found);
	add_end(p, PHASE_PAUSE, source, "inserts pause while its views change",
		pause_statement(p, source));
	if (is_paused(found)) { /* then its views, as found, are nothing to go back to */
		add_end(p, PHASE_RESUME, source, "inserts are paused until its views are done",
			resume)
			->risk = RISK_NONE;
	} else {
		add_end(p, PHASE_RESUME, source, "inserts resume", resume);
		pause->undo = resume;
	}
	return pause;
}
