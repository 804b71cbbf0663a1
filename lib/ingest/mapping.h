/* A stream's `fields:`, turned into shapes.  snuba-catalog(5) describes what users write. */
#ifndef INGEST_MAPPING_H
#define INGEST_MAPPING_H

#include "ingest/processor.h"

/* An array in the message whose elements fill columns. */
struct mapped_list {
	const char *path;
	size_t slot; /* in the message's record */
};

struct mapping {
	/* The message first, and then the elements of each list. */
	struct shape *shapes;
	struct mapped_list *lists;
	size_t count;

	size_t rows; /* the index of the list that has a row in each element; 0 if a message is a
			row */
	size_t received; /* the slot of the time of receipt, or 0 */
};

/* In in->arena.  A fault gives its file and line. */
struct mapping *mapping_load(struct ingest *in, struct error *err);

#endif
