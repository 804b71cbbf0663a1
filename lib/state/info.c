#include "state/info.h"

#include "state/store.h"

int state_redis_info(struct state *state, struct arena *arena, struct map *fields,
		     struct error *err)
{
	struct words reply = { 0 };
	struct str rest, line, name;

	if (!state->redis)
		return 0;
	if (redis_run(state->redis, COMMAND("INFO"), arena, &reply, err) < 0)
		return -1;
	rest = str_from(reply.count ? reply.items[0] : "");
	while (str_split(&rest, '\n', &line))
		if (str_split(&line, ':', &name) && line.len)
			map_put(fields, arena, name, arena_cstr(arena, str_trim(line)));
	return arena->failed ? error_oom(err) : 1;
}
