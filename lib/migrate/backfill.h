/*
 * A step that is an INSERT, of any size and exactly once.  A token makes a repeat harmless only if
 * it brings the same blocks, which a SELECT from a live table does not.  So the rows first go to a
 * stage, a table like their own that never merges, and from there part by part, each under a token.
 */
#ifndef MIGRATE_BACKFILL_H
#define MIGRATE_BACKFILL_H

#include "base/error.h"
#include "clickhouse/client.h"

enum { STAGE_NAME_SIZE = 64 };

/* How the names of a step's stages start.  The caller drops them once the step is recorded. */
void backfill_prefix(const char *step, char prefix[STAGE_NAME_SIZE]);

/* Runs a statement, under a token unless that is NULL. */
typedef int backfill_sender(void *arg, const char *sql, const char *token, struct error *err);

/* Carry out a step's statement, of any kind, through send.  ch is only asked. */
int backfill_run(struct ch *ch, const char *step, const char *sql, backfill_sender *send, void *arg,
		 struct error *err);

#endif
