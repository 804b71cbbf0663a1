/* Batch files into ClickHouse.  The id of each batch that is in is kept in the state store. */
#ifndef CONSUME_INSERTER_H
#define CONSUME_INSERTER_H

#include "base/map.h"
#include "catalog/catalog.h"
#include "clickhouse/clickhouse.h"
#include "state/state.h"
#include "stream/report.h"

/* Set the first group, and zero the rest. */
struct inserter {
	struct catalog *catalog;
	struct clickhouse *db;
	struct state *state;
	bool again; /* store batches even if they are in already */
	int64_t patience_ms; /* how long trouble is waited out; 0 is for ever */
	struct reporter reporter;
	void (*progress)(const struct inserter *inserter); /* after each batch; may be NULL */

	uint64_t stored, skipped, refused; /* batches */
	uint64_t rows;

	struct buf bytes, native;
	struct arena arena;
	struct map checked; /* the storages whose tables have been found fit */
};

/*
 * Store each batch of a file.  One that is cut, damaged or refused by ClickHouse is reported and
 * counted, and is no failure.
 */
int inserter_read(struct inserter *inserter, int fd, const char *name, struct error *err);

/* After the last file: lift the flags of earlier replacements, which would hide the new rows. */
int inserter_finish(struct inserter *inserter, struct error *err);

void inserter_release(struct inserter *inserter);

#endif
