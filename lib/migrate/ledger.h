/*
 * The little that a schema cannot tell: which columns, indexes, settings and views came from a
 * catalog (and not from a person), what was renamed, and which steps are done.  It is kept in the
 * database's state table.  Losing it loses no data: what we made then counts as somebody else's.
 */
#ifndef MIGRATE_LEDGER_H
#define MIGRATE_LEDGER_H

#include "catalog/catalog.h"
#include "catalog/table.h"
#include "state/state.h"

/* Each map's keys are lines of tab-separated words.  Start with { .arena = ... }. */
struct ledger {
	struct arena *arena;
	struct map stored; /* what the database holds */
	struct map wanted; /* what the catalog declares */
	struct map retired; /* stored, not wanted, and seen on some node */
	struct map tables; /* the catalog's local names */
	struct map renames; /* the new name, by table and old column */
	struct map steps;
};

int ledger_read(struct ledger *ledger, struct state *state, struct error *err);

/* Take note of all that a table of the catalog declares. */
void ledger_want(struct ledger *ledger, const struct table *table);

/* Whether an earlier catalog made this thing, which the caller has found, and this one lacks it. */
bool ledger_is_retired(struct ledger *ledger, const char *kind, const char *table,
		       const char *name);

/* What some step renamed this column to, or with "" this table; NULL if none did. */
const char *ledger_renamed(const struct ledger *ledger, const char *table, const char *column);

/* Whether there is anything for ledger_write() to do, once every node has been compared. */
bool ledger_is_stale(const struct ledger *ledger);
int ledger_write(const struct ledger *ledger, struct state *state, struct error *err);

bool ledger_step_is_done(const struct ledger *ledger, const char *step);
int ledger_finish_step(struct state *state, const char *step, struct error *err);

#endif
