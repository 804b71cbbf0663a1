/* The checks of the state store, and of the subscriptions that it holds. */
#include <inttypes.h>

#include "base/number.h"
#include "base/time.h"
#include "doctor/exam.h"
#include "state/info.h"
#include "subscribe/registry.h"
#include "subscribe/review.h"

static uint64_t number_in(const struct map *info, const char *name)
{
	uint64_t number = 0;

	parse_u64(str_from(map_get(info, str_from(name))), &number);
	return number;
}

static bool says(const struct map *info, const char *name, const char *start)
{
	return str_starts(str_from(map_get(info, str_from(name))), start);
}

static void judge_redis(struct exam *exam, const struct map *info)
{
	static const struct remedy keep = { SEVERITY_WARNING, "Let it evict only keys that expire.",
					    "redis-cli config set maxmemory-policy volatile-lru" };
	static const struct remedy save = { SEVERITY_ERROR,
					    "Give it room on its disk, and have it save again.",
					    "redis-cli bgsave" };
	static const struct remedy promote = {
		SEVERITY_ERROR, "Point REDIS_HOST at the primary, or promote this one.",
		"redis-cli replicaof no one"
	};
	uint64_t limit = number_in(info, "maxmemory"), used = number_in(info, "used_memory");
	struct remedy grow = { SEVERITY_ERROR, "Give it more memory." };

	grow.command =
		arena_printf(exam->arena, "redis-cli config set maxmemory %" PRIu64, 2 * used);
	if (limit && says(info, "maxmemory_policy", "allkeys"))
		exam_find(exam, "Redis", keep, "under the policy %s, it may evict subscriptions",
			  (const char *)map_get(info, STR("maxmemory_policy")));
	if (limit && used >= limit - limit / 20 && says(info, "maxmemory_policy", "noeviction"))
		exam_find(exam, "Redis", grow,
			  "its memory is %" PRIu64 "%% full, and then writes fail",
			  100 * used / limit);
	if (says(info, "rdb_last_bgsave_status", "err") ||
	    says(info, "aof_last_write_status", "err"))
		exam_find(exam, "Redis", save, "its last save failed");
	if (says(info, "role", "slave"))
		exam_find(exam, "Redis", promote, "it is a replica, and takes no writes");
}

/* Any use of the store finds out whether the database records the other form. */
static void check_form(struct exam *exam)
{
	struct error err = ERROR_INIT;
	const char *value;

	if (state_get(exam->patient->state, "snuba-c:doctor", "", exam->arena, &value, &err) >= 0 ||
	    err.status != ST_USAGE)
		return;
	exam->down |= NEEDS_STATE;
	exam->diagnosis->skipped[exam->check] = NULL;
	exam_find(exam, "REDIS_HOST",
		  (struct remedy){ SEVERITY_ERROR, err.hint, "man snuba-state" }, "%s",
		  err.message);
}

int check_redis(struct exam *exam, struct error *err)
{
	static const struct remedy reach = {
		SEVERITY_ERROR,
		"Start it, or correct REDIS_HOST, REDIS_PORT, REDIS_PASSWORD and REDIS_SSL.",
		"systemctl start redis-server"
	};
	struct map info = { 0 };
	int found = state_redis_info(exam->patient->state, exam->arena, &info, err);

	if (found < 0) {
		exam->down |= NEEDS_STATE;
		exam_find(exam, "Redis", reach, "%s", err->message);
		return 0;
	}
	if (found)
		judge_redis(exam, &info);
	else
		exam->diagnosis->skipped[exam->check] = "REDIS_HOST is not set";
	if (!(exam->down & NEEDS_CLICKHOUSE))
		check_form(exam);
	return 0;
}

/* Those for /rpc are upstream's to run, and a new one has until its first period is late. */
static bool is_excused(const struct review *r, int64_t grace)
{
	int64_t first = subscription_created(r->sub) + r->sub->resolution;

	return r->sub->rpc ||
	       (r->state == REVIEW_NEVER_RUN && time_now() <= later(r->due, first) + grace);
}

static void prescribe(struct exam *exam, const struct review *r, struct remedy *remedy)
{
	bool silent =
		!r->group || time_now() - r->schedule->seen_at > exam->options->grace_ms / 1000;

	if (!silent || r->state == REVIEW_FAILING) {
		remedy->advice = "See what the first of them is waiting for, or why it fails.";
		remedy->command = arena_printf(exam->arena, "snuba-subscribe why %s",
					       exam_quote(exam, r->sub->id));
		return;
	}
	remedy->advice =
		"No scheduler of ours is running.  Unless upstream's has this entity, start one.";
	if (!r->group)
		remedy->command = "snuba-subscribe run";
	else if (!strcmp(r->group, "clock"))
		remedy->command = "snuba-subscribe run --clock";
	else
		remedy->command =
			arena_printf(exam->arena, "snuba-subscribe run --consumer-group %s",
				     exam_quote(exam, r->group));
}

/* One finding sums up an entity's subscriptions in one state. */
static void sum_up(struct exam *exam, struct reviews reviews, enum review_state state)
{
	struct remedy remedy = { state == REVIEW_NEVER_RUN ? SEVERITY_WARNING : SEVERITY_ERROR };
	const struct review *first = NULL;
	size_t count = 0;

	for (size_t i = 0; i < reviews.count; i++)
		if (reviews.items[i].state == state &&
		    !is_excused(&reviews.items[i], exam->options->grace_ms / 1000) && !count++)
			first = &reviews.items[i];
	if (!count)
		return;
	prescribe(exam, first, &remedy);
	exam_find(exam, first->sub->entity, remedy, "%s: %zu of %zu subscriptions",
		  review_states[state], count, reviews.count);
}

int check_subscriptions(struct exam *exam, struct error *err)
{
	const struct review_options how = { .grace = exam->options->grace_ms / 1000 };
	struct state *store = exam->patient->state;
	struct words entities;

	if (registry_entities(store, exam->arena, &entities, err) < 0)
		return -1;
	for (size_t i = 0; i < entities.count; i++) {
		struct reviews reviews = { 0 };
		struct subscriptions subs;

		if (registry_list(store, entities.items[i], exam->arena, &subs, err) < 0 ||
		    review_add(store, &how, subs.items, subs.count, exam->arena, &reviews, err) < 0)
			return -1;
		for (enum review_state state = REVIEW_NEVER_RUN; state <= REVIEW_FAILING; state++)
			sum_up(exam, reviews, state);
	}
	return 0;
}
