#include "consume/resume.h"

static enum commit_result save(void *arg, const char *name, const char *value, struct error *err)
{
	struct resume *resume = arg;

	if (state_lock_check(resume->lock, err) < 0 ||
	    state_put(resume->state, resume->key, name, value, err) < 0)
		return COMMIT_LATER;
	return COMMIT_DONE;
}

int resume_init(struct resume *resume, struct state *state, const char *storage, const char *name,
		struct error *err)
{
	struct arena *arena = &resume->arena;
	const char **names, **values;
	struct state_entry *entries;
	size_t count;

	*resume = (struct resume){ .state = state };
	resume->key = arena_printf(arena, "snuba-c:resume:%s:%s", storage, name);
	if (!resume->key)
		return error_oom(err);
	resume->lock = state_lock(state, strchr(resume->key, ':') + 1, 0, err);
	if (!resume->lock || state_list(state, resume->key, arena, &entries, &count, err) < 0)
		return -1;
	names = ARENA_ARRAY(arena, const char *, count + 1);
	values = ARENA_ARRAY(arena, const char *, count + 1);
	if (!names || !values)
		return error_oom(err);
	for (size_t i = 0; i < count; i++) {
		names[i] = entries[i].field;
		values[i] = entries[i].value;
	}
	resume->bookmarks = (struct bookmarks){ names, values, count, save, resume };
	return 0;
}

void resume_release(struct resume *resume)
{
	state_unlock(resume->lock);
	arena_release(&resume->arena);
}
