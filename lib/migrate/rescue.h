/*
 * A pause must not outlast the run that began it.  So before each, the run records how to undo it,
 * and whoever then finds the lock free and the table paused does that.  The record is SQL, since
 * a consumer that has been running for long has an older catalog than the run had.
 */
#ifndef MIGRATE_RESCUE_H
#define MIGRATE_RESCUE_H

#include "migrate/migrate.h"
#include "state/state.h"

#define MIGRATE_LOCK "migrate"

/* Record the undoing of a PHASE_PAUSE change, or for a PHASE_RESUME one remove the record. */
int rescue_note(struct state *state, const struct change *change, struct error *err);

/* Undo every recorded pause that still lasts.  The caller must hold the lock. */
int rescue_all(struct clickhouse *db, struct state *state, const struct migrate_options *options,
	       struct error *err);

#endif
