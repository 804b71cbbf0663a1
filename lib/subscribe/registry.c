#include "subscribe/registry.h"

#include <stdlib.h>

#define PREFIX "subscriptions:"

struct shelf {
	struct str entity, partition;
};

static bool read_key(const char *key, struct shelf *shelf)
{
	const char *name = key + strlen(PREFIX), *colon = strrchr(name, ':');

	if (colon)
		*shelf = (struct shelf){ { name, (size_t)(colon - name) }, str_from(colon + 1) };
	return colon;
}

int registry_entities(struct state *state, struct arena *arena, struct words *entities,
		      struct error *err)
{
	struct words keys;
	struct shelf shelf;

	*entities = (struct words){ 0 };
	if (state_keys(state, PREFIX, arena, &keys, err) < 0)
		return -1;
	for (size_t i = 0; i < keys.count; i++) {
		const char *name, **slot;

		if (!read_key(keys.items[i], &shelf))
			continue;
		name = arena_cstr(arena, shelf.entity);
		if (name && words_have(*entities, name))
			continue;
		if (!name || !(slot = ARENA_PUSH(arena, entities->items, entities->count)))
			return error_oom(err);
		*slot = name;
	}
	return 0;
}

static void read_record(struct arena *arena, const char *record, struct subscription *sub)
{
	struct error err;

	if (subscription_read(arena, str_from(record), sub, &err) < 0)
		sub->fault = arena_printf(arena, "its record cannot be read: %s", err.message);
	else if (sub->rpc)
		sub->fault = "it is of the type \"rpc\", which only upstream can run";
	else if (sub->window < 1 || sub->resolution < 1)
		sub->fault = "its window or its resolution is less than a second";
}

static int list_shelf(struct state *state, const char *key, const char *entity, struct arena *arena,
		      struct subscriptions *list, struct error *err)
{
	struct state_entry *entries;
	struct shelf shelf;
	size_t count;

	if (!read_key(key, &shelf) || !str_is(shelf.entity, entity))
		return 0;
	if (state_list(state, key, arena, &entries, &count, err) < 0)
		return -1;
	for (size_t i = 0; i < count; i++) {
		struct subscription sub = { .entity = entity }, *slot;

		if (!subscription_set_id(&sub, shelf.partition, str_from(entries[i].field)))
			continue;
		read_record(arena, entries[i].value, &sub);
		slot = ARENA_PUSH(arena, list->items, list->count);
		if (!slot || arena->failed)
			return error_oom(err);
		*slot = sub;
	}
	return 0;
}

static int by_id(const void *a, const void *b)
{
	return strcmp(((const struct subscription *)a)->id, ((const struct subscription *)b)->id);
}

int registry_list(struct state *state, const char *entity, struct arena *arena,
		  struct subscriptions *list, struct error *err)
{
	const char *prefix = arena_printf(arena, PREFIX "%s:", entity);
	struct words keys;

	*list = (struct subscriptions){ 0 };
	if (!prefix)
		return error_oom(err);
	if (state_keys(state, prefix, arena, &keys, err) < 0)
		return -1;
	for (size_t i = 0; i < keys.count; i++)
		if (list_shelf(state, keys.items[i], entity, arena, list, err) < 0)
			return -1;
	if (list->count)
		qsort(list->items, list->count, sizeof(*list->items), by_id);
	return 0;
}

int registry_find(struct state *state, const char *id, struct arena *arena,
		  struct subscription *sub, struct error *err)
{
	const char *slash = strchr(id, '/');
	struct str uuid = str_trim(str_from(slash ? slash + 1 : id));
	struct words keys;
	struct shelf shelf;

	if (state_keys(state, PREFIX, arena, &keys, err) < 0)
		return -1;
	for (size_t i = 0; i < keys.count; i++) {
		const char *record;
		int found;

		*sub = (struct subscription){ 0 };
		if (!read_key(keys.items[i], &shelf) ||
		    (slash && !str_eq(shelf.partition, (struct str){ id, (size_t)(slash - id) })) ||
		    !subscription_set_id(sub, shelf.partition, uuid))
			continue;
		found = state_get(state, keys.items[i], subscription_uuid(sub), arena, &record,
				  err);
		if (found < 0)
			return -1;
		if (found) {
			sub->entity = arena_cstr(arena, shelf.entity);
			read_record(arena, record, sub);
			return arena->failed ? error_oom(err) : 0;
		}
	}
	error_set(err, ST_REJECTED, "there is no subscription \"%s\"", id);
	return error_hint(err, "\"snuba-subscribe list\" shows their ids.");
}

static int change(struct state *state, const struct subscription *sub, bool keep, struct error *err)
{
	struct buf key = BUF_INIT, record = BUF_INIT;
	const char *uuid = subscription_uuid(sub);
	int result;

	buf_printf(&key, PREFIX "%s:%d", sub->entity, sub->partition);
	subscription_write(&record, sub);
	if (key.failed || record.failed)
		result = error_oom(err);
	else if (keep)
		result = state_put(state, buf_cstr(&key), uuid, buf_cstr(&record), err);
	else
		result = state_delete(state, buf_cstr(&key), uuid, err);
	buf_release(&key);
	buf_release(&record);
	return result;
}

int registry_put(struct state *state, const struct subscription *sub, struct error *err)
{
	return change(state, sub, true, err);
}

int registry_delete(struct state *state, const struct subscription *sub, struct error *err)
{
	return change(state, sub, false, err);
}
