/* A migration as text.  only, unless it is NULL, is the name of the one node to describe. */
#ifndef MIGRATE_DESCRIBE_H
#define MIGRATE_DESCRIBE_H

#include "base/buf.h"
#include "migrate/migrate.h"

/* "NODE: OBJECT: DIFFERENCE", on one line with no newline, and safe for a terminal. */
void describe_change(struct buf *out, const struct change *change);

/* A script for each node.  What allow_drop would have to allow stands in comments. */
void describe_sql(struct buf *out, const struct migration *migration, const char *only,
		  bool allow_drop);

/* A line for each difference that counts as drift. */
void describe_drift(struct buf *out, const struct migration *migration, const char *only);

/* A table with a row for each node, then what needs a person's attention. */
void describe_status(struct buf *out, const struct migration *migration, const char *only);

#endif
