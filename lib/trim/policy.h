/* What is kept of a Scuba table.  Policies live in the state store. */
#ifndef TRIM_POLICY_H
#define TRIM_POLICY_H

#include "base/buf.h"
#include "state/state.h"

enum { POLICY_MAX_TIERS = 8, POLICY_MAX_ONE_IN = 1000000 };

/* Of the rows that are older than age, keep one in so many. */
struct tier {
	uint64_t age, one_in;
};

/* Ages are in seconds.  All zero keeps everything. */
struct policy {
	uint64_t max_age, max_bytes;
	struct tier tiers[POLICY_MAX_TIERS]; /* oldest first */
	size_t ntiers;
};

static inline bool policy_is_empty(const struct policy *policy)
{
	return !policy->max_age && !policy->max_bytes && !policy->ntiers;
}

/* Add a tier that is written as "7d:100".  ST_USAGE if it is faulty. */
int policy_add_tier(struct policy *policy, struct str text, struct error *err);

/* Append "keep 1 in 100 after 7d, nothing after 90d, at most 10 GiB". */
void policy_describe(struct buf *out, const struct policy *policy);

/* A table that has none gets an empty one. */
int policy_load(struct state *state, const char *table, struct policy *policy, struct error *err);
int policy_save(struct state *state, const char *table, const struct policy *policy,
		struct error *err);

#endif
