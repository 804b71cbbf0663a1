/* Finding the periods of a lane that are due. */
#include "base/time.h"
#include "subscribe/lane.h"

/*
 * Beside a commit log, a subscription starts where the others have come to, as upstream's do.
 * Otherwise it starts when it was made, or with the latest period if that one is earlier.  An old
 * one that meets a new scheduler has had its past from another.
 */
static int64_t first_period(const struct lane *lane, const struct duty *duty, int64_t horizon)
{
	const struct cadence *cadence = &duty->cadence;
	int64_t created = subscription_created(duty->sub);
	int64_t latest = period_after(cadence, horizon) - cadence->resolution;

	if (lane->feed->has_log)
		return period_after(cadence, lane->schedule.settled);
	if (!created || (lane->first_ever && created < horizon - SECONDS_A_DAY))
		return latest;
	return earlier(latest, period_after(cadence, created + 1));
}

/* Give it a start if it has none, and pass over the periods that are not to run. */
static int advance(struct lane *lane, struct duty *duty, int64_t horizon, int64_t stale_before,
		   struct error *err)
{
	const struct cadence *cadence = &duty->cadence;
	int64_t next = duty->next ? duty->next : first_period(lane, duty, horizon), fresh;
	struct arena arena = ARENA_INIT;
	struct progress progress;
	int result;

	next = period_after(cadence, later(next + cadence->jitter, lane->schedule.floor));
	fresh = period_after(cadence, earlier(stale_before, horizon));
	if (fresh > next)
		lane->skipped += (fresh - next) / cadence->resolution;
	result = progress_read(&arena, duty->progress, &progress, err);
	progress.next = later(next, fresh);
	if (result == 0)
		result = duty_set(duty, &progress, err);
	arena_release(&arena);
	lane->news = true;
	return result;
}

static bool may_dispatch(const struct lane *lane)
{
	const struct feed *feed = lane->feed;

	if (!lane->share.count || lane->share.count != feed->share.count ||
	    lane->led != feed->leads || monotonic_ms() < lane->paused_ms)
		return false;
	return !feed->has_log || (lane->schedule.settled && (feed->origin || !feed->leads));
}

int lane_dispatch(struct lane *lane, struct pool *pool, size_t most, struct error *err)
{
	const struct scheduler_options *options = lane->options;
	int64_t stale_before = options->stale ? time_now() - options->stale : 0;
	int64_t outdated = later(stale_before, lane->schedule.floor), now_ms = monotonic_ms();
	struct horizons horizons =
		lane->feed->leads ? lane->feed->horizons : lane->schedule.horizons;
	struct roster *roster = &lane->roster;

	for (size_t left = may_dispatch(lane) ? roster->count : 0; left && most; left--) {
		size_t at = lane->cursor < roster->count ? lane->cursor : 0;
		struct duty *duty = &roster->duties[at];
		int64_t horizon = horizon_for(&duty->cadence, horizons);
		struct evaluation *e;

		lane->cursor = at + 1;
		if (!horizon || !period_is_due(&duty->cadence, duty->next, horizon) || duty->busy ||
		    duty->retry_ms > now_ms || duty->slot % lane->share.count != lane->share.index)
			continue;
		if ((!duty->next || period_is_due(&duty->cadence, duty->next, outdated)) &&
		    advance(lane, duty, horizon, stale_before, err) < 0)
			return -1;
		if (!period_is_due(&duty->cadence, duty->next, horizon))
			continue;
		if (!(e = pool_take(pool))) {
			lane->cursor = at;
			break;
		}
		evaluation_plan(e, &options->services, &lane->subject, duty->sub, duty->next);
		e->owner = lane;
		duty->busy = true;
		most--;
		pool_submit(pool, e);
	}
	return 0;
}
