/* What the Redis that holds the state says of itself. */
#ifndef STATE_INFO_H
#define STATE_INFO_H

#include "base/map.h"
#include "state/state.h"

/*
 * Fill a map, in arena, with the fields of INFO as C strings.  Returns 1, or 0 without contacting
 * anything if the state is not in Redis, or -1.
 */
int state_redis_info(struct state *state, struct arena *arena, struct map *fields,
		     struct error *err);

#endif
