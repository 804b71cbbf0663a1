/* How messages reach a table: their topics, and what turns them into rows. */
#ifndef CATALOG_STREAM_H
#define CATALOG_STREAM_H

#include "catalog/catalog.h"

struct stream_input {
	const char *topic;
	const char *group; /* under which "snuba-consume --all" reads it; NULL if it does not */
	bool from_earliest; /* where that group starts when it has no offset */
};

/* Only messages whose header has this value are for this table. */
struct stream_filter {
	const char *header; /* NULL lets all through */
	const char *equals;
	bool skip_when_absent;
};

struct stream {
	const char *processor; /* NULL when `fields` does the work */
	const struct node *fields; /* which message field fills which column, or NULL */
	struct stream_filter filter;

	struct stream_input *inputs; /* the first is the default topic; there may be none */
	size_t ninputs;
	const char *commit_log_topic, *replacement_topic, *dlq_topic; /* each may be NULL */

	const struct node *node; /* where it is declared */
};

/* Build a stream from a document of that kind, or from a storage's inline `stream_loader:`. */
const struct stream *stream_load(struct catalog *catalog, const struct node *node,
				 struct error *err);

#endif
