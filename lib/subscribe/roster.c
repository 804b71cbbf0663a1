#include "subscribe/roster.h"

#include <stdlib.h>

#include "subscribe/registry.h"

/* A prime, so that shares do not follow the jitter. */
enum { SLOTS = 1000003 };

static int by_id(const void *id, const void *duty)
{
	return strcmp(id, ((const struct duty *)duty)->sub->id);
}

struct duty *roster_find(const struct roster *roster, const char *id)
{
	if (!roster->count)
		return NULL;
	return bsearch(id, roster->duties, roster->count, sizeof(struct duty), by_id);
}

static void take_progress(struct duty *duty, char *text, const struct progress *progress)
{
	free(duty->progress);
	duty->progress = text;
	duty->next = progress->next;
	duty->failing = progress->failure.len;
}

int duty_set(struct duty *duty, const struct progress *progress, struct error *err)
{
	struct buf record = BUF_INIT;
	char *text;

	progress_write(&record, progress);
	text = record.failed ? NULL : strdup(buf_cstr(&record));
	buf_release(&record);
	if (!text)
		return error_oom(err);
	take_progress(duty, text, progress);
	duty->unsaved = true;
	return 0;
}

static int list_duties(struct roster *roster, struct error *err)
{
	struct subscriptions list;

	if (registry_list(roster->state, roster->entity, &roster->arena, &list, err) < 0)
		return -1;
	roster->duties = ARENA_ARRAY(&roster->arena, struct duty, list.count + 1);
	if (!roster->duties)
		return error_oom(err);
	for (size_t i = 0; i < list.count; i++) {
		const struct subscription *sub = &list.items[i];

		if (!sub->fault)
			roster->duties[roster->count++] =
				(struct duty){ .cadence = cadence_of(sub, roster->jitter),
					       .slot = subscription_modulo(sub, SLOTS),
					       .sub = sub };
		else if (!roster->faults++ || sub->rpc)
			roster->faulty = sub;
	}
	return 0;
}

static int take_entry(struct roster *roster, struct arena *scratch, const struct state_entry *entry,
		      struct error *err)
{
	struct duty *duty = roster_find(roster, entry->field);
	struct progress progress;
	const char **orphan;

	if (duty) {
		if (progress_read(scratch, entry->value, &progress, err) < 0)
			return error_prefix(err, "subscription %s", entry->field);
		take_progress(duty, strdup(entry->value), &progress);
		return duty->progress ? 0 : error_oom(err);
	}
	if (!strcmp(entry->field, SCHEDULE_FIELD))
		roster->schedule = arena_cstr(&roster->arena, str_from(entry->value));
	else if ((orphan =
			  ARENA_PUSH(&roster->arena, roster->orphans.items, roster->orphans.count)))
		*orphan = arena_cstr(&roster->arena, str_from(entry->field));
	return roster->arena.failed ? error_oom(err) : 0;
}

static void carry_over(struct duty *old, struct duty *duty)
{
	char *stored = duty->progress;

	duty->busy = old->busy;
	duty->retry_ms = old->retry_ms;
	if (old->next < duty->next || (old->next == duty->next && !old->unsaved))
		return;
	duty->next = old->next;
	duty->failing = old->failing;
	duty->unsaved = true;
	duty->progress = old->progress;
	old->progress = stored;
}

/* Progress is read first, so that what has no subscription is not a new one's. */
int roster_load(struct roster *roster, const char *group, struct error *err)
{
	struct roster fresh = { roster->state, roster->entity, roster->jitter };
	struct arena scratch = ARENA_INIT;
	struct state_entry *entries;
	size_t count;
	int result = -1;

	buf_printf(&fresh.key, PROGRESS_KEY "%s:%s", roster->entity, group);
	if (buf_check(&fresh.key, err) == 0 &&
	    state_list(roster->state, buf_cstr(&fresh.key), &scratch, &entries, &count, err) == 0)
		result = list_duties(&fresh, err);
	for (size_t i = 0; result == 0 && i < count; i++)
		result = take_entry(&fresh, &scratch, &entries[i], err);
	arena_release(&scratch);
	if (result < 0) {
		roster_release(&fresh);
		return -1;
	}
	for (size_t i = 0; i < roster->count; i++) {
		struct duty *duty = roster_find(&fresh, roster->duties[i].sub->id);

		if (duty)
			carry_over(&roster->duties[i], duty);
	}
	roster_release(roster);
	*roster = fresh;
	return 0;
}

int roster_save(struct roster *roster, const struct schedule *schedule, struct error *err)
{
	struct state_entry *entries =
		calloc(roster->count + roster->orphans.count + 1, sizeof(*entries));
	struct buf text = BUF_INIT;
	size_t count = 0;
	int result;

	if (!entries)
		return error_oom(err);
	for (const struct duty *d = roster->duties; d < roster->duties + roster->count; d++)
		if (d->unsaved)
			entries[count++] = (struct state_entry){ d->sub->id, d->progress };
	if (schedule) {
		schedule_write(&text, schedule);
		entries[count++] = (struct state_entry){ SCHEDULE_FIELD, buf_cstr(&text) };
		for (size_t i = 0; i < roster->orphans.count; i++)
			entries[count++] = (struct state_entry){ roster->orphans.items[i], NULL };
	}
	result = buf_check(&text, err);
	if (result == 0 && count)
		result = state_put_many(roster->state, buf_cstr(&roster->key), entries, count, err);
	for (size_t i = 0; result == 0 && i < roster->count; i++)
		roster->duties[i].unsaved = false;
	if (result == 0)
		roster->orphans.count = 0;
	buf_release(&text);
	free(entries);
	return result;
}

void roster_release(struct roster *roster)
{
	for (size_t i = 0; i < roster->count; i++)
		free(roster->duties[i].progress);
	arena_release(&roster->arena);
	buf_release(&roster->key);
}
