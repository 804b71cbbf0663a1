/* A storage: the name under which a table is read and, if it has a stream, written. */
#ifndef CATALOG_STORAGE_H
#define CATALOG_STORAGE_H

#include "catalog/catalog.h"

struct storage {
	const char *name;
	const char *set; /* the storage set, which decides the cluster */
	const struct table *table;

	/* At most one is set; see storage_stream(). */
	const char *stream_name;
	const struct stream *inline_stream;

	/* How queries read it.  Each may be NULL. */
	const struct node *passes; /* a list, which the planner reads */
	const struct node *where; /* a condition, in SnQL, that every query gets */
	const struct node *api_settings; /* ClickHouse settings for queries from Sentry's routes */
	const char *replacements; /* the name of the replacer's flags that apply to it */
	const char *read_replica; /* a storage to read instead, if that one has its own cluster */
	const char *required_time_column; /* for STORAGE(name) */
	bool final; /* always read with FINAL */
	bool is_private; /* only a client with the token may read it, as with users' storages */

	const struct scuba *scuba; /* if it is a Scuba table's; see scuba.h */
	const struct node *node; /* its document, with what `like:` brings in */
};

static inline bool storage_is_writable(const struct storage *storage)
{
	return storage->stream_name || storage->inline_stream;
}

/* The storage's stream, which queries never need to load.  ST_USAGE if it is not writable. */
const struct stream *storage_stream(struct catalog *catalog, const struct storage *storage,
				    struct error *err);

#endif
