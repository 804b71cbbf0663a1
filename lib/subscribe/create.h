/* Checking a new subscription, and storing it. */
#ifndef SUBSCRIBE_CREATE_H
#define SUBSCRIBE_CREATE_H

#include "subscribe/subject.h"
#include "subscribe/subscription.h"

/*
 * Take a query as people type it.  Set sub->entity, unless it is set, to what the query reads, and
 * load that subject.  If it is Sentry's, rewrite the query into the syntax that upstream runs.
 */
int subscription_adapt(const struct services *services, struct arena *arena,
		       struct subscription *sub, struct subject *subject, struct error *err);

/*
 * Check it against the subject's rules, and run it once.  An error has the kind that the API
 * reports; if it has a place, that is in *source.  With builtin_only, it may read only what
 * Sentry's routes may.
 */
int subscription_check(const struct services *services, const struct subject *subject,
		       const struct subscription *sub, bool builtin_only, struct source *source,
		       struct error *err);

/* Give it an id, in the partition of its project, and store it. */
int subscription_store(const struct services *services, const struct subject *subject,
		       struct subscription *sub, struct error *err);

#endif
