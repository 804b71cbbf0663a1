/* Finding the messages for whose rows ClickHouse refused a parcel. */
#ifndef CONSUME_SIFT_H
#define CONSUME_SIFT_H

#include "clickhouse/clickhouse.h"
#include "consume/parcel.h"

/*
 * Move them to the rejects, and build the block again from the rest.  The parcel must have kept its
 * messages.  Returns how many were found, or -1; either way the parcel is fit to be sent again.
 */
int sift(struct parcel *parcel, struct catalog *catalog, struct clickhouse *db,
	 struct ch_reply *reply, struct error *err);

#endif
