/*
 * The store in Redis.  A key is a hash.  What must happen in one step is a script.
 *
 * Flags are kept twice: under upstream's keys, so that its API honours them, and in a hash of ours,
 * because its API deletes those that are 12 hours old.  Reading gives both.
 */
#include <inttypes.h>

#include "base/number.h"
#include "state/store.h"

/* Redis does nothing else while a script runs, and a reply is awaited for two seconds only. */
enum { FLAGS_AT_ONCE = 2000 };

/* Lua's numbers are doubles, which hold microseconds exactly but do not print them so. */
#define PRELUDE \
	"local function digits(n) return string.format('%.0f', n) end\n" \
	"local time = redis.call('TIME')\n" \
	"local now = time[1] * 1e6 + time[2]\n"

/* ARGV[1] is the name of the flags.  Upstream's times are seconds, or once the word True. */
#define FLAGS_PRELUDE \
	PRELUDE \
	"local function keys(project)\n" \
	"  local tail = ARGV[1] .. ':' .. project\n" \
	"  return '" KEY_FLAGS "' .. tail,\n" \
	"    'project_needs_final:' .. tail, 'project_exclude_groups:' .. tail\n" \
	"end\n" \
	"local function stamp(seconds) return math.floor((tonumber(seconds) or 0) * 1e6 + 0.5) end\n"

/* Takes a field, and "=VALUE" or "-", for each entry. */
static const char write_script[] =
	"for i = 1, #ARGV, 2 do\n"
	"  if ARGV[i + 1] == '-' then redis.call('HDEL', KEYS[1], ARGV[i])\n"
	"  else redis.call('HSET', KEYS[1], ARGV[i], ARGV[i + 1]:sub(2)) end\n"
	"end\n";

/* Takes a generation and an owner. */
static const char claim_script[] = PRELUDE
	"if tonumber(redis.call('HGET', KEYS[1], 'generation') or 0) < tonumber(ARGV[1]) then\n"
	"  redis.call('HSET', KEYS[1], 'generation', ARGV[1], 'owner', ARGV[2], 'at', digits(now))\n"
	"end\n";

static const char lease_script[] =
	PRELUDE "local lease = redis.call('HMGET', KEYS[1], 'generation', 'at', 'owner')\n"
		"return lease[1] and {lease[1], digits((now - lease[2]) / 1000), lease[3]}\n";

/*
 * Takes projects, and gives a project, a field and a stamp for each flag.  Upstream marks the
 * groups of its last exclude_groups only by giving that type the same time.
 */
static const char read_script[] = FLAGS_PRELUDE
	"local out = {}\n"
	"for i = 2, #ARGV do\n"
	"  local ours, final, groups = keys(ARGV[i])\n"
	"  local found = {}\n"
	"  local function add(field, at) found[field] = math.max(found[field] or 0, at) end\n"
	"  local list = redis.call('HGETALL', ours)\n"
	"  for j = 1, #list, 2 do add(list[j], tonumber(list[j + 1])) end\n"
	"  local at = redis.call('GET', final)\n"
	"  if at then add('final:0', stamp(at)) end\n"
	"  list = redis.call('ZRANGE', groups, 0, -1, 'WITHSCORES')\n"
	"  at = #list > 0 and redis.call('ZSCORE', groups .. '-type', 'exclude_groups')\n"
	"  for j = 1, #list, 2 do\n"
	"    local hidden = found['hidden:' .. list[j]] or\n"
	"      (list[j + 1] == at and not found['stale:' .. list[j]])\n"
	"    add((hidden and 'hidden:' or 'stale:') .. list[j], stamp(list[j + 1]))\n"
	"  end\n"
	"  for field, at in pairs(found) do out[#out + 1] = {ARGV[i], field, digits(at)} end\n"
	"end\n"
	"return out\n";

/* Takes a project, a kind, a group and a cause for each flag. */
static const char set_script[] =
	FLAGS_PRELUDE "local seconds = string.format('%.6f', now / 1e6)\n"
		      "for i = 2, #ARGV, 4 do\n"
		      "  local ours, final, groups = keys(ARGV[i])\n"
		      "  local kind, group, cause = ARGV[i + 1], ARGV[i + 2], ARGV[i + 3]\n"
		      "  redis.call('HSET', ours, kind .. ':' .. group, digits(now))\n"
		      "  if kind == 'final' then\n"
		      "    redis.call('SET', final, seconds)\n"
		      "    redis.call('SET', final .. '-type', cause, 'EX', 43200)\n"
		      "  else\n"
		      "    redis.call('ZADD', groups, seconds, group)\n"
		      "    redis.call('PERSIST', groups)\n"
		      "    redis.call('ZADD', groups .. '-type', seconds, cause)\n"
		      "    redis.call('EXPIRE', groups .. '-type', 43200)\n"
		      "  end\n"
		      "end\n";

/* Takes a project, a kind, a group and a stamp for each flag. */
static const char clear_script[] = FLAGS_PRELUDE
	"for i = 2, #ARGV, 4 do\n"
	"  local ours, final, groups = keys(ARGV[i])\n"
	"  local kind, group, seen = ARGV[i + 1], ARGV[i + 2], tonumber(ARGV[i + 3])\n"
	"  if tonumber(redis.call('HGET', ours, kind .. ':' .. group) or 0) <= seen then\n"
	"    redis.call('HDEL', ours, kind .. ':' .. group)\n"
	"  end\n"
	"  if kind == 'final' then\n"
	"    if stamp(redis.call('GET', final)) <= seen then redis.call('DEL', final) end\n"
	"  elseif stamp(redis.call('ZSCORE', groups, group)) <= seen and\n"
	"      redis.call('HEXISTS', ours, 'hidden:' .. group) == 0 then\n"
	"    redis.call('ZREM', groups, group)\n"
	"  end\n"
	"end\n";

static int redis_read(struct state *state, const char *key, const char *field, struct arena *arena,
		      struct entries *entries, struct error *err)
{
	struct words reply = { 0 };

	if (field)
		redis_add(&reply, arena, "%s", field);
	if (redis_run(state->redis, field ? COMMAND("HGET", key, field) : COMMAND("HGETALL", key),
		      arena, &reply, err) < 0)
		return -1;
	for (size_t i = 0; i + 1 < reply.count; i += 2) {
		struct state_entry *entry = ARENA_PUSH(arena, entries->items, entries->count);

		if (!entry)
			return error_oom(err);
		*entry = (struct state_entry){ reply.items[i], reply.items[i + 1] };
	}
	return 0;
}

/* Its first argument is a key, or else the name of some flags. */
static struct words start_script(struct arena *arena, const char *script, bool is_key,
				 const char *first)
{
	struct words command = { 0 };

	redis_add(&command, arena, "EVAL");
	redis_add(&command, arena, "%s", script);
	redis_add(&command, arena, "%d", is_key);
	redis_add(&command, arena, "%s", first);
	return command;
}

static int redis_write(struct state *state, const char *key, const struct state_entry *entries,
		       size_t count, struct error *err)
{
	struct arena arena = ARENA_INIT;
	struct words command = start_script(&arena, write_script, true, key);
	int result;

	for (const struct state_entry *entry = entries; entry < entries + count; entry++) {
		redis_add(&command, &arena, "%s", entry->field);
		redis_add(&command, &arena, "%s%s", entry->value ? "=" : "-",
			  entry->value ? entry->value : "");
	}
	result = redis_run(state->redis, command, &arena, NULL, err);
	arena_release(&arena);
	return result;
}

/* Append the keys that match a pattern and start with a prefix.  SCAN may give one twice. */
static int scan(struct state *state, const char *pattern, const char *prefix, struct arena *arena,
		struct words *keys, struct error *err)
{
	const char *cursor = "0";
	struct map seen = { 0 };

	do {
		struct words reply = { 0 };

		if (redis_run(state->redis,
			      COMMAND("SCAN", cursor, "MATCH", pattern, "COUNT", "1000"), arena,
			      &reply, err) < 0)
			return -1;
		for (size_t i = 1; i < reply.count; i++) {
			struct str key = str_from(reply.items[i]);

			if (str_starts(key, prefix) && !map_get(&seen, key) &&
			    map_put(&seen, arena, key, key.p))
				redis_add(keys, arena, "%s", key.p);
		}
		cursor = reply.count ? reply.items[0] : "0";
	} while (strcmp(cursor, "0") != 0);
	return arena->failed ? error_oom(err) : 0;
}

static int redis_list_keys(struct state *state, const char *prefix, struct arena *arena,
			   struct words *keys, struct error *err)
{
	const char *pattern = arena_printf(arena, "%.*s*", (int)strcspn(prefix, "*?[\\"), prefix);

	return scan(state, pattern, prefix, arena, keys, err);
}

static int redis_claim(struct state *state, const char *name, uint64_t generation,
		       const char *owner, struct error *err)
{
	struct arena arena = ARENA_INIT;
	const char *key = arena_printf(&arena, KEY_LOCK "%s", name);
	const char *number = arena_printf(&arena, "%" PRIu64, generation);
	int result = redis_run(state->redis, COMMAND("EVAL", claim_script, "1", key, number, owner),
			       &arena, NULL, err);

	arena_release(&arena);
	return result;
}

static int redis_read_lease(struct state *state, const char *name, struct arena *arena,
			    struct lease *lease, struct error *err)
{
	const char *key = arena_printf(arena, KEY_LOCK "%s", name);
	struct words reply = { 0 };

	if (redis_run(state->redis, COMMAND("EVAL", lease_script, "1", key), arena, &reply, err) <
	    0)
		return -1;
	if (reply.count == 3) {
		parse_u64(str_from(reply.items[0]), &lease->generation);
		parse_u64(str_from(reply.items[1]), &lease->age_ms);
		lease->owner = reply.items[2];
	}
	return 0;
}

/* Add each project that may have a key of flags, ours or upstream's, once. */
static int add_all_projects(struct state *state, const char *name, struct arena *arena,
			    struct words *command, struct error *err)
{
	struct words keys = { 0 };
	struct map seen = { 0 };

	if (scan(state, arena_printf(arena, "*:%s:*[0-9]", name), "", arena, &keys, err) < 0)
		return -1;
	for (size_t i = 0; i < keys.count; i++) {
		struct str project = str_from(strrchr(keys.items[i], ':') + 1);
		uint64_t id;

		if (parse_u64(project, &id) && !map_get(&seen, project) &&
		    map_put(&seen, arena, project, project.p))
			redis_add(command, arena, "%s", project.p);
	}
	return 0;
}

static int redis_read_flags(struct state *state, const char *name, struct ids projects,
			    size_t limit, struct arena *arena, struct flags *flags,
			    struct error *err)
{
	struct words command = start_script(arena, read_script, false, name), reply = { 0 };

	(void)limit;
	if (state_guard(state, false, err) < 0)
		return -1;
	for (size_t i = 0; i < projects.len; i++)
		redis_add(&command, arena, "%" PRIu64, projects.items[i]);
	if ((!projects.len && add_all_projects(state, name, arena, &command, err) < 0) ||
	    redis_run(state->redis, command, arena, &reply, err) < 0)
		return -1;
	for (size_t i = 0; i + 2 < reply.count; i += 3) {
		struct flag *flag = ARENA_PUSH(arena, flags->items, flags->count);

		if (!flag)
			return error_oom(err);
		parse_u64(str_from(reply.items[i]), &flag->project);
		flag_from_field(str_from(reply.items[i + 1]), flag);
		parse_u64(str_from(reply.items[i + 2]), &flag->stamp);
	}
	return 0;
}

static int change_some(struct state *state, const char *script, const char *name,
		       struct flags flags, struct error *err)
{
	struct arena arena = ARENA_INIT;
	struct words command = start_script(&arena, script, false, name);
	int result;

	for (const struct flag *flag = flags.items; flag < flags.items + flags.count; flag++) {
		redis_add(&command, &arena, "%" PRIu64, flag->project);
		redis_add(&command, &arena, "%s", flag_kinds[flag->kind]);
		redis_add(&command, &arena, "%" PRIu64, flag->group);
		if (script == set_script)
			redis_add(&command, &arena, "%s", flag->cause);
		else
			redis_add(&command, &arena, "%" PRIu64, flag->stamp);
	}
	result = redis_run(state->redis, command, &arena, NULL, err);
	arena_release(&arena);
	return result;
}

static int change_flags(struct state *state, const char *script, const char *name,
			struct flags flags, struct error *err)
{
	for (size_t done = 0; done < flags.count; done += FLAGS_AT_ONCE) {
		size_t left = flags.count - done;
		struct flags some = { flags.items + done,
				      left < FLAGS_AT_ONCE ? left : FLAGS_AT_ONCE };

		if (change_some(state, script, name, some, err) < 0)
			return -1;
	}
	return 0;
}

static int redis_set_flags(struct state *state, const char *name, struct flags flags,
			   struct error *err)
{
	return change_flags(state, set_script, name, flags, err);
}

static int redis_clear_flags(struct state *state, const char *name, struct flags flags,
			     struct error *err)
{
	return change_flags(state, clear_script, name, flags, err);
}

const struct store redis_store = {
	.name = "Redis",
	.read = redis_read,
	.write = redis_write,
	.list_keys = redis_list_keys,
	.claim = redis_claim,
	.read_lease = redis_read_lease,
	.read_flags = redis_read_flags,
	.set_flags = redis_set_flags,
	.clear_flags = redis_clear_flags,
};
