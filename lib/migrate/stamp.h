/*
 * A small file among the embedded engine's data, which names the catalog that its tables match.
 * For a server there is none, and these do nothing.
 */
#ifndef MIGRATE_STAMP_H
#define MIGRATE_STAMP_H

#include "migrate/migrate.h"

int stamp_write(struct catalog *catalog, struct clickhouse *db, struct error *err);
void stamp_remove(struct clickhouse *db);

#endif
