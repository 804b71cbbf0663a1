#include "subscribe/lane.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/time.h"
#include "stream/writer.h"
#include "subscribe/registry.h"

enum {
	SYNC_MS = 2000, /* between savings of progress */
	HEARTBEAT_MS = 10000, /* the same when there is none */
};

int lane_check(const struct scheduler_options *options, const char *entity, struct error *err)
{
	struct arena arena = ARENA_INIT;
	struct subscriptions list;
	const char *example = NULL;
	size_t count = 0;
	int result = registry_list(options->services.runner.state, entity, &arena, &list, err);

	for (size_t i = 0; result == 0 && i < list.count; i++)
		if (list.items[i].rpc && !count++)
			example = list.items[i].id;
	if (count) {
		error_set(
			err, ST_REJECTED,
			"not taking over \"%s\": it has %zu subscription%s of the type \"rpc\", such "
			"as %s, which would fall silent",
			entity, count, count == 1 ? "" : "s", example);
		result = error_hint(err, "Only upstream can run those; keep its scheduler for this "
					 "entity.");
	}
	arena_release(&arena);
	return result;
}

struct lane *lane_open(const struct subject *subject, struct feed *feed, struct error *err)
{
	const struct scheduler_options *options = feed->options;
	const char *topic = options->result_topic;
	struct lane *lane = malloc(sizeof(*lane));

	if (!lane) {
		error_oom(err);
		return NULL;
	}
	*lane = (struct lane){
		.options = options,
		.subject = *subject,
		.feed = feed,
		.late = feed->origin,
		.roster = { options->services.runner.state, subject->entity, feed->has_log },
		.heard_ms = monotonic_ms(),
	};
	if (!topic && feed->has_group && !options->results_path)
		topic = subject->result_topic;
	if (!topic || (lane->topic = writer_open_topic(options->services.kafka, topic, err)))
		return lane;
	free(lane);
	return NULL;
}

void lane_close(struct lane *lane)
{
	state_unlock(lane->lock);
	writer_close(lane->topic);
	roster_release(&lane->roster);
	arena_release(&lane->arena);
	buf_release(&lane->stall);
	free(lane);
}

static int hold_lock(struct lane *lane, struct error *err)
{
	char name[512];

	if (lane->lock && state_lock_check(lane->lock, err) == 0)
		return 0;
	error_clear(err);
	state_unlock(lane->lock);
	lane->share.count = 0;
	snprintf(name, sizeof(name), "subscribe:%s:%s", lane->subject.entity, lane->feed->group);
	lane->lock = state_lock(lane->roster.state, name, 0, err);
	return lane->lock ? 0 : -1;
}

/* The leader's horizons are its feed's, and the other members' are the ones that it has stored. */
static int read_schedule(struct lane *lane, const char *text, struct error *err)
{
	struct schedule before = lane->schedule, *now = &lane->schedule;
	int result;

	arena_reset(&lane->arena);
	result = schedule_read(&lane->arena, text ? arena_cstr(&lane->arena, str_from(text)) : NULL,
			       now, err);
	now->floor = later(now->floor, before.floor);
	now->settled = later(now->settled, before.settled);
	if (now->seen_at != before.seen_at)
		lane->heard_ms = monotonic_ms();
	return result;
}

/* Where the log's offset is not one that we left, another scheduler has run up to there. */
static void take_origin(struct lane *lane)
{
	const struct feed *feed = lane->feed;
	struct schedule *schedule = &lane->schedule;

	if (!feed->has_log || !feed->leads || !feed->origin)
		return;
	if (!feed->resumed)
		schedule->floor = later(schedule->floor, feed->origin);
	if (!schedule->settled)
		schedule->settled = lane->late ? horizons_least(feed->horizons) : feed->origin;
	schedule->settled = later(schedule->settled, schedule->floor);
}

/* The roster must have been loaded since the horizon was what it is, lest it lack a new one. */
static void settle(struct lane *lane)
{
	struct schedule *schedule = &lane->schedule;
	int64_t settled = horizons_least(lane->feed->horizons);

	for (size_t i = 0; i < lane->roster.count; i++) {
		const struct duty *duty = &lane->roster.duties[i];

		if (!duty->failing)
			settled = earlier(settled, duty->next + duty->cadence.jitter);
	}
	if (schedule->settled)
		schedule->settled = later(schedule->settled, settled);
}

static int reload(struct lane *lane, struct error *err)
{
	struct roster *roster = &lane->roster;
	const struct feed *feed = lane->feed;

	if (roster_load(roster, feed->group, err) < 0 ||
	    read_schedule(lane, roster->schedule, err) < 0)
		return -1;
	if (!lane->reload_ms)
		lane->first_ever = !roster->schedule;
	if (feed->leads)
		settle(lane);
	if (feed->has_group && feed->share.count && feed->share.count != lane->share.count)
		report(&lane->options->reporter, "%s: running share %u of %u in group \"%s\"",
		       lane->subject.entity, feed->share.index + 1, feed->share.count, feed->group);
	lane->share = feed->share;
	lane->led = feed->leads;
	if (!feed->leads)
		lane->saved_settled = 0;
	lane->reload_ms = monotonic_ms() + lane->options->reload_ms;
	lane->incomplete |= roster->faults > 0;
	if (roster->faults)
		trouble_report(&lane->bad_records, (int)roster->faults, &lane->options->reporter,
			       "%s: %zu subscription%s cannot run, such as %s: %s",
			       lane->subject.entity, roster->faults, roster->faults == 1 ? "" : "s",
			       roster->faulty->id, roster->faulty->fault);
	return 0;
}

static int save(struct lane *lane, struct error *err)
{
	const struct feed *feed = lane->feed;
	struct schedule schedule = {
		.seen_at = time_now(),
		.delay = feed->delay,
		.jitter = feed->has_log,
		.horizons = feed->horizons,
		.stall = buf_str(&lane->stall),
		.floor = lane->schedule.floor,
		.settled = lane->schedule.settled,
	};
	bool leads = feed->leads && lane->led;

	/* Until the floor is known, the others must not go by the horizons. */
	if (feed->has_log && !feed->origin)
		schedule.horizons.count = 0;
	if (roster_save(&lane->roster, leads ? &schedule : NULL, err) < 0)
		return -1;
	lane->saved_ms = monotonic_ms();
	lane->news = false;
	if (leads && schedule.horizons.count)
		lane->saved_settled = schedule.settled;
	if (lane->skipped)
		report(&lane->options->reporter,
		       "%s: skipped %" PRId64 " periods that were due over %" PRId64 " s ago",
		       lane->subject.entity, lane->skipped, lane->options->stale);
	lane->skipped = 0;
	return 0;
}

static int sync_store(struct lane *lane, struct error *err)
{
	struct arena arena = ARENA_INIT;
	const char *text = NULL;
	int result = 0;

	lane->sync_ms = monotonic_ms() + SYNC_MS;
	if (lane->news || lane->share.count > 1 || monotonic_ms() - lane->saved_ms >= HEARTBEAT_MS)
		result = save(lane, err);
	if (result == 0 && !lane->feed->leads &&
	    (state_get(lane->roster.state, buf_cstr(&lane->roster.key), SCHEDULE_FIELD, &arena,
		       &text, err) < 0 ||
	     read_schedule(lane, text, err) < 0))
		result = -1;
	arena_release(&arena);
	return result;
}

static int use_store(struct lane *lane, struct error *err)
{
	const struct feed *feed = lane->feed;
	int64_t now_ms = monotonic_ms();

	if (!feed->has_group && hold_lock(lane, err) < 0)
		return -1;
	if ((now_ms >= lane->reload_ms || feed->leads != lane->led ||
	     feed->share.count != lane->share.count || feed->share.index != lane->share.index) &&
	    reload(lane, err) < 0)
		return -1;
	take_origin(lane);
	return now_ms >= lane->sync_ms ? sync_store(lane, err) : 0;
}

static void find_stall(struct lane *lane)
{
	const struct reporter *to = &lane->options->reporter;
	const struct feed *feed = lane->feed;
	bool silent =
		monotonic_ms() - lane->heard_ms > lane->options->patience_ms + 2 * HEARTBEAT_MS;
	bool was_stalled = lane->stall.len;

	buf_reset(&lane->stall);
	if (feed->leads) {
		buf_add_str(&lane->stall, buf_str(&feed->stall));
		lane->heard_ms = monotonic_ms();
	} else if (silent && !feed->share.count) {
		buf_printf(&lane->stall, "this process has no share in group \"%s\"", feed->group);
	} else if (silent) {
		buf_printf(
			&lane->stall,
			"no word from the member of group \"%s\" that reads the commit log, which "
			"may be upstream's scheduler, or one that runs other entities",
			feed->group);
	}
	if (lane->stall.len)
		trouble_report(&lane->stalled, 0, to, "%s: stalled: %s", lane->subject.entity,
			       buf_cstr(&lane->stall));
	else if (feed->share.count)
		trouble_over(&lane->stalled, to, lane->subject.entity);
	lane->incomplete |= lane->stall.len > 0;
	if (!lane->stall.len && lane->outage.since_ms)
		buf_adds(&lane->stall, lane->outage_cause.message);
	lane->news |= was_stalled != (lane->stall.len > 0);
}

int lane_tend(struct lane *lane, struct error *err)
{
	const struct reporter *to = &lane->options->reporter;

	find_stall(lane);
	if (monotonic_ms() < lane->retry_ms)
		return 0;
	if (use_store(lane, err) == 0) {
		trouble_over(&lane->bad_store, to, "the state store");
		return 0;
	}
	if (err->status != ST_SERVICE || lane->options->once)
		return error_prefix(err, "%s", lane->subject.entity);
	trouble_report(&lane->bad_store, 0, to, "%s: waiting: %s", lane->subject.entity,
		       err->message);
	error_clear(err);
	lane->retry_ms = monotonic_ms() + SYNC_MS;
	lane->sync_ms = 0;
	return 0;
}

int lane_save(struct lane *lane, struct error *err)
{
	if (!lane->roster.key.len || (!lane->feed->has_group && !lane->share.count))
		return 0;
	if (lane->feed->has_log && lane->feed->leads && reload(lane, err) < 0)
		return -1;
	take_origin(lane);
	return save(lane, err);
}
