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

/* Where a row of a Scuba table has its time and its weight.  Each may be NULL. */
struct scuba_fields {
	const char *time, *weight;
};

struct stream {
	const char *processor; /* a name that lib/ingest knows, or NULL */
	struct stream_filter filter;
	struct scuba_fields scuba;

	/* With no processor, each column is filled from the message's field of the same name. */
	const struct node *fields; /* the columns that are filled in another way, or NULL */
	bool only_listed; /* no other column is filled */
	bool strict; /* a field must have its column's type, and come once */
	const char *rows; /* the array whose elements are the rows; NULL if a message is a row */
	const char *received; /* the field that says when Sentry got the message, or NULL */

	struct stream_input *inputs; /* the first is the default topic; there may be none */
	size_t ninputs;
	const char *commit_log_topic, *replacement_topic, *dlq_topic; /* each may be NULL */

	const struct node *node; /* where it is declared */
};

/* Build a stream from a document of that kind, or from a storage's inline `stream_loader:`. */
const struct stream *stream_load(struct catalog *catalog, const struct node *node,
				 struct error *err);

#endif
