/*
 * A pass: consecutive replacements that one INSERT ... SELECT carries out.  The statement takes
 * each row through all of them in order, and inserts the version that comes out at the end.
 *
 * A pass never moves rows into a group that an earlier one of its replacements selects from.  So
 * the rows that it has changed are not changed again, and after any failure it can be repeated.
 */
#ifndef REPLACE_PASS_H
#define REPLACE_PASS_H

#include "catalog/table.h"
#include "replace/replacement.h"

/* Where replacements apply. */
struct target {
	const struct table *table;
	const struct node *promoted; /* maps tags to the columns that repeat them; may be NULL */
};

struct pass {
	const struct replacement *items; /* those with EFFECT_NONE are passed over */
	size_t count;
};

/* The longest pass that starts the list: at least one of them, and at most limit. */
struct pass pass_take(const struct replacement *list, size_t count, size_t limit);

bool pass_changes_rows(struct pass pass);

/* These need a pass that changes rows. */
void pass_add_insert(struct buf *sql, const struct target *target, struct pass pass);
void pass_add_count(struct buf *sql, const struct target *target, struct pass pass);

/* Append FROM and all that follows it, for the live rows that meet a condition. */
void sql_add_live_rows(struct buf *sql, const struct table *table, const struct buf *condition);

/* What a query needs to see, with FINAL, exactly the rows that merges will leave. */
#define FINAL_SETTINGS \
	"\nSETTINGS do_not_merge_across_partitions_select_final = 1, use_skip_indexes_if_final = 0"

#endif
