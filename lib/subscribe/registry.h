/* The stored subscriptions, under upstream's keys: "subscriptions:ENTITY:PARTITION". */
#ifndef SUBSCRIBE_REGISTRY_H
#define SUBSCRIBE_REGISTRY_H

#include "catalog/node.h"
#include "state/state.h"
#include "subscribe/subscription.h"

struct subscriptions {
	struct subscription *items;
	size_t count;
};

/* The entities that have any, in arena. */
int registry_entities(struct state *state, struct arena *arena, struct words *entities,
		      struct error *err);

/* An entity's subscriptions in the order of their ids, in arena.  Some may have a fault. */
int registry_list(struct state *state, const char *entity, struct arena *arena,
		  struct subscriptions *list, struct error *err);

/* Find one by its id, or its UUID alone.  ST_REJECTED if there is none. */
int registry_find(struct state *state, const char *id, struct arena *arena,
		  struct subscription *sub, struct error *err);

int registry_put(struct state *state, const struct subscription *sub, struct error *err);

/* This uses only the entity and the id, and succeeds also if there is no such subscription. */
int registry_delete(struct state *state, const struct subscription *sub, struct error *err);

#endif
