/* Deleting the rows of a storage by the values of some columns: the API's DELETE /STORAGE. */
#ifndef REPLACE_DELETE_H
#define REPLACE_DELETE_H

#include "catalog/storage.h"
#include "clickhouse/clickhouse.h"

/*
 * columns is the JSON object at query.columns of the request: {"project_id": [1], "group_id": [2]}.
 * Returns 0 only once the rows are gone from every shard, and appends the reply's "data" object:
 * {"TABLE": {"data": [{"rows_to_delete": N}]}}, with {} for a table that had none.
 *
 * A storage that allows no deletes, a wrong column or value, and too many rows are ST_REJECTED with
 * the kind "invalid_query".  A backlog is ST_SERVICE with the kind "too_many_ongoing_mutations".
 * After any other failure some of the rows may be gone, and repeating the request is safe.
 */
int delete_rows(struct catalog *catalog, struct clickhouse *db, const struct storage *storage,
		struct str columns, struct buf *out, struct error *err);

#endif
