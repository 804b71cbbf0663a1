#include "subscribe/scheduler.h"

#include "base/io.h"
#include "base/map.h"
#include "base/time.h"
#include "stream/writer.h"
#include "subscribe/deliver.h"
#include "subscribe/registry.h"

enum { TICK_MS = 200, RETRY_MS = 2000, HEALTH_MS = 1000 };

/* An entity that is to have a lane. */
struct candidate {
	const char *entity;
	bool is_upstreams; /* else it is tried again: a Scuba table appears with its next row */
	struct trouble trouble;
};

struct scheduler {
	const struct scheduler_options *options;
	struct arena arena;
	struct map feeds; /* by storage, or by entity if it has none */
	struct map lanes, candidates; /* by entity */
	struct pool *pool;
	struct writer *lines;
	int64_t search_ms, health_ms;
	struct trouble bad_search;
};

/* Visit the values of a map that are not NULL. */
#define MAP_EACH(type, item, map) \
	for (size_t i_ = 0; i_ < (map).count; i_++) \
		for (type *item = (map).entries[i_].value; item; item = NULL)

static int add_lane(struct scheduler *s, struct candidate *candidate, struct error *err)
{
	const struct scheduler_options *options = s->options;
	struct subject subject;
	void **feed, **lane;

	if (subject_load(&options->services, candidate->entity, &subject, err) < 0)
		return -1;
	if (lane_check(options, candidate->entity, err) < 0) {
		candidate->is_upstreams = err->status == ST_REJECTED;
		return -1;
	}
	feed = map_slot(&s->feeds, &s->arena,
			str_from(subject.storage ? subject.storage : subject.entity));
	lane = map_slot(&s->lanes, &s->arena, str_from(subject.entity));
	if (!feed || !lane)
		return error_oom(err);
	if (s->feeds.count > 1 &&
	    (options->commit_log_path || options->commit_log_topic || options->topic))
		return error_set(
			err, ST_USAGE,
			"a topic or a commit log is given, so name only entities of one storage");
	if ((!*feed && !(*feed = feed_open(options, &subject, err))) ||
	    !(*lane = lane_open(&subject, *feed, err)))
		return -1;
	return 0;
}

static struct candidate *add_candidate(struct scheduler *s, const char *entity)
{
	struct candidate *candidate = ARENA_NEW(&s->arena, struct candidate);

	if (!candidate || !(candidate->entity = arena_cstr(&s->arena, str_from(entity))))
		return NULL;
	return map_put(&s->candidates, &s->arena, str_from(candidate->entity), candidate)
		       ? candidate
		       : NULL;
}

/* An entity that was not asked for by name is left out while it cannot be run. */
static int add_lanes(struct scheduler *s, struct arena *scratch, struct error *err)
{
	const struct scheduler_options *options = s->options;
	struct words names = options->entities;

	if (!names.count &&
	    registry_entities(options->services.runner.state, scratch, &names, err) < 0)
		return -1;
	for (size_t i = 0; i < names.count; i++) {
		struct candidate *candidate = map_get(&s->candidates, str_from(names.items[i]));

		if (map_get(&s->lanes, str_from(names.items[i])) ||
		    (candidate && candidate->is_upstreams))
			continue;
		if (!candidate && !(candidate = add_candidate(s, names.items[i])))
			return error_oom(err);
		if (add_lane(s, candidate, err) == 0) {
			trouble_over(&candidate->trouble, &options->reporter, candidate->entity);
			continue;
		}
		if (options->entities.count || err->status != ST_REJECTED)
			return -1;
		trouble_report(&candidate->trouble, 0, &options->reporter, "%s", err->message);
		error_clear(err);
	}
	return 0;
}

static int search(struct scheduler *s, struct error *err)
{
	const struct scheduler_options *options = s->options;
	struct arena scratch = ARENA_INIT;
	int result = add_lanes(s, &scratch, err);

	arena_release(&scratch);
	s->search_ms = monotonic_ms() + (result < 0 ? RETRY_MS : options->reload_ms);
	if (result == 0)
		trouble_over(&s->bad_search, &options->reporter, "the state store");
	if (result == 0 || err->status != ST_SERVICE || options->once)
		return result;
	trouble_report(&s->bad_search, 0, &options->reporter, "waiting: %s", err->message);
	error_clear(err);
	return 0;
}

static int deliver_all(struct scheduler *s, struct evaluations *done, struct error *err)
{
	struct evaluation *e;
	int result = 0;

	MAP_EACH (struct lane, lane, s->lanes)
		if (!STAILQ_EMPTY(done))
			result |= lane_deliver(lane, done, s->lines, err);
	while ((e = STAILQ_FIRST(done))) {
		STAILQ_REMOVE_HEAD(done, link);
		pool_give_back(s->pool, e);
	}
	return result;
}

static int drain(struct scheduler *s, struct error *err)
{
	struct evaluations done;

	pool_cancel(s->pool, &done);
	return deliver_all(s, &done, err);
}

static void settle_feed(struct scheduler *s, struct feed *feed)
{
	int64_t settled = INT64_MAX;

	MAP_EACH (struct lane, lane, s->lanes)
		if (lane->feed == feed)
			settled = earlier(settled, lane->saved_settled);
	if (settled && settled != INT64_MAX)
		feed_settle(feed, settled);
}

static int save_feed(struct scheduler *s, struct feed *feed, struct error *err)
{
	int result = 0;

	MAP_EACH (struct lane, lane, s->lanes)
		if (lane->feed == feed && lane_save(lane, err) < 0)
			result = error_prefix(err, "%s: cannot save the progress",
					      lane->subject.entity);
	settle_feed(s, feed);
	return result;
}

static int poll_feed(struct scheduler *s, struct feed *feed, struct error *err)
{
	int result = feed_poll(feed, err);
	struct error unsaved;

	if (result <= 0)
		return result;
	if (drain(s, err) < 0)
		return -1;
	if (save_feed(s, feed, &unsaved) < 0)
		report(&s->options->reporter, "%s", unsaved.message);
	return feed_poll(feed, err) < 0 ? -1 : 0;
}

static int touch_health_file(struct scheduler *s, struct error *err)
{
	const char *path = s->options->health_path;

	if (!path || monotonic_ms() < s->health_ms)
		return 0;
	s->health_ms = monotonic_ms() + HEALTH_MS;
	return io_touch(path, err);
}

/* Returns 1 to go on, 0 when nothing more can come due, or -1. */
static int step(struct scheduler *s, struct error *err)
{
	bool ended = s->options->once || (s->options->commit_log_path && s->feeds.count);
	struct evaluations done;

	if (touch_health_file(s, err) < 0 || (monotonic_ms() >= s->search_ms && search(s, err) < 0))
		return -1;
	MAP_EACH (struct feed, feed, s->feeds) {
		if (poll_feed(s, feed, err) < 0)
			return -1;
		ended &= feed->ended;
	}
	MAP_EACH (struct lane, lane, s->lanes) {
		if (lane_tend(lane, err) < 0 ||
		    lane_dispatch(lane, s->pool, POOL_SIZE / s->lanes.count + 1, err) < 0)
			return -1;
		ended &= !lane->outage.since_ms && !lane->bad_store.since_ms;
	}
	MAP_EACH (struct feed, feed, s->feeds)
		settle_feed(s, feed);
	if (ended && pool_is_idle(s->pool))
		return 0;
	pool_collect(s->pool, TICK_MS, &done);
	return deliver_all(s, &done, err) < 0 ? -1 : 1;
}

/* Progress is saved even after a failure, whose error is the one that is kept. */
static int finish(struct scheduler *s, int result, struct error *err)
{
	bool incomplete = false;
	struct error later_err;

	if (drain(s, result < 0 ? &later_err : err) < 0)
		result = -1;
	MAP_EACH (struct feed, feed, s->feeds)
		if (save_feed(s, feed, result < 0 ? &later_err : err) < 0)
			result = -1;
	MAP_EACH (struct lane, lane, s->lanes)
		incomplete |= lane->incomplete;
	MAP_EACH (struct candidate, candidate, s->candidates)
		incomplete |= candidate->trouble.since_ms != 0;
	if (result == 0 && incomplete && !*s->options->stop)
		return error_set(err, ST_REJECTED, "not every subscription has run");
	return result < 0 ? -1 : 0;
}

int scheduler_run(const struct scheduler_options *options, struct error *err)
{
	struct scheduler s = { options };
	int result = -1;

	s.lines = writer_open_file(options->results_path ? options->results_path : "-", err);
	if (s.lines && (s.pool = pool_open(&options->services.runner, options->threads, err))) {
		while ((result = step(&s, err)) > 0 && !*options->stop)
			;
		result = finish(&s, result, err);
	}
	pool_close(s.pool);
	MAP_EACH (struct lane, lane, s.lanes)
		lane_close(lane);
	MAP_EACH (struct feed, feed, s.feeds)
		feed_close(feed);
	writer_close(s.lines);
	arena_release(&s.arena);
	return result;
}
