/* Making a Replicated table on a node that has had it before. */
#ifndef STATE_REPLICA_H
#define STATE_REPLICA_H

#include "clickhouse/client.h"

/*
 * Keeper still lists a node that has lost its disk, and answers this CREATE statement with
 * CH_REPLICA_ALREADY_EXISTS.  Strike that entry, which Keeper allows only if it is not alive.
 * On success, err is cleared.
 */
int replica_forget(struct ch *node, const char *create, struct error *err);

#endif
