/*
 * Asking ClickHouse whether it would take some rows, without storing them: they go into a temporary
 * table that has the real one's columns and constraints, and its keys and views are computed there.
 */
#ifndef CONSUME_PROBE_H
#define CONSUME_PROBE_H

#include "consume/target.h"

struct probe;

/* reply says how each of these failed, and must outlive the probe. */
struct probe *probe_open(struct clickhouse *db, const struct storage *storage,
			 struct ch_reply *reply, struct error *err);

/* Returns 1 if the Native block passes, 0 if it is refused (err says why), or -1. */
int probe_try(struct probe *probe, struct str native, struct error *err);

void probe_close(struct probe *probe);

#endif
