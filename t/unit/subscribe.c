/* The scheduling logic that does no I/O: ids, periods, watermarks and records. */
#include <stdlib.h>

#include "base/time.h"
#include "subscribe/commit_log.h"
#include "subscribe/progress.h"
#include "subscribe/watermark.h"
#include "unit.h"

enum { T0 = 1800000000, QUIET_MS = 5000, MOST_PARTITIONS = 4 };

static struct subscription with_id(const char *uuid)
{
	struct subscription sub = { .window = 60, .resolution = 60 };

	assert_true(subscription_set_id(&sub, STR("3"), str_from(uuid)));
	return sub;
}

/* The expected values are Python's: uuid.UUID and zlib.crc32. */
static void ids(void **state)
{
	struct subscription sub = with_id("C232AB00-9414-11EC-B3C8-9F6BDECED846");
	struct error err;

	(void)state;
	assert_string_equal(sub.id, "3/c232ab00941411ecb3c89f6bdeced846");
	assert_int_equal(subscription_created(&sub), 1645557742);
	assert_int_equal(subscription_modulo(&sub, 60), 50);
	assert_int_equal(project_hash(1), 2212294583);
	assert_int_equal(project_hash(123456789), 0xcbf43926);

	sub = with_id("919108f752d143209bacf847db4148a8");
	assert_int_equal(subscription_created(&sub), 0);
	assert_false(subscription_set_id(&sub, STR("0"), STR("919108f752d143209bacf847db4148a")));
	assert_false(subscription_set_id(&sub, STR("0"), STR("919108f752d143209bacf847db4148a80")));
	assert_false(subscription_set_id(&sub, STR("-1"), STR("919108f752d143209bacf847db4148a8")));

	time_pin(T0);
	assert_int_equal(subscription_new_id(&sub, 12, &err), 0);
	assert_int_equal(strlen(sub.id), 35);
	assert_int_equal(subscription_created(&sub), T0);
}

/* Upstream's rule, second by second: a tick covers the t with lower <= t < upper. */
static void periods_are_those_of_ticks(void **state)
{
	static const int64_t resolutions[] = { 1, 60, 60, 60, 61, 120, 3600 };
	uint64_t seed = 1;

	(void)state;
	for (int round = 0; round < 2000; round++) {
		struct subscription sub = { .resolution = resolutions[dice(&seed) % 7] };
		int64_t horizon = T0 + (int64_t)(dice(&seed) % 10000), next, jitter;
		struct cadence cadence;
		struct error err;

		assert_int_equal(subscription_new_id(&sub, 0, &err), 0);
		cadence = cadence_of(&sub, true);
		jitter = sub.resolution == 60 ? subscription_modulo(&sub, 60) : 0;
		next = period_after(&cadence, horizon);
		for (int tick = 0; tick < 20; tick++) {
			int64_t upper = horizon + (int64_t)(dice(&seed) % 200);

			for (; horizon < upper; horizon++) {
				if (horizon % sub.resolution != jitter)
					continue;
				assert_int_equal(next, horizon - jitter);
				assert_true(period_is_due(&cadence, next, upper));
				next += sub.resolution;
			}
			assert_false(period_is_due(&cadence, next, upper));
		}
	}
}

static void a_project_waits_for_its_old_partition_and_its_new(void **state)
{
	struct subscription sub = { .resolution = 60, .project = 1, .has_project = true };
	struct cadence cadence = cadence_of(&sub, false); /* of 4 partitions, it has the last */

	(void)state;
	assert_int_equal(horizon_for(&cadence, (struct horizons){ (int64_t[]){ 7, 1, 1, 9 }, 4 }),
			 7);
	assert_int_equal(horizon_for(&cadence, (struct horizons){ (int64_t[]){ 7, 1, 1, 5 }, 4 }),
			 5);
	assert_int_equal(horizon_for(&cadence, (struct horizons){ 0 }), 0);
	sub.has_project = false;
	cadence = cadence_of(&sub, false);
	assert_int_equal(horizon_for(&cadence, (struct horizons){ (int64_t[]){ 7, 1, 2, 9 }, 4 }),
			 1);
}

/* A topic, its consumer and a watermark, a second at a time. */
struct world {
	uint64_t seed;
	int64_t now, records;
	int count;
	struct model_partition {
		int64_t arrivals[4000], end, stored, committed;
		bool busy, consumed;
	} parts[MOST_PARTITIONS];
	struct watermark mark;
};

static bool chance(struct world *w, unsigned one_in)
{
	return dice(&w->seed) % one_in == 0;
}

static int64_t now_ms(const struct world *w)
{
	return (w->now - T0) * 1000;
}

/* A batch of nothing but rejects has no record, and a commit may lag. */
static void live(struct world *w, int i, bool calm)
{
	struct model_partition *p = &w->parts[i];

	p->busy = !calm && p->busy != chance(w, 30);
	p->consumed = calm || p->consumed != chance(w, 40);
	for (int n = 0; p->busy && n < 3; n++)
		if (chance(w, 2))
			p->arrivals[p->end++] = w->now;
	if (p->consumed && p->stored < p->end) {
		p->stored += calm ? p->end - p->stored
				  : 1 + (int64_t)(dice(&w->seed) % (uint64_t)(p->end - p->stored));
		if (i < w->mark.count && !chance(w, 10))
			watermark_record(&w->mark, i, w->records++, p->stored,
					 p->arrivals[p->stored - 1], now_ms(w));
	}
	if (p->consumed && (calm || chance(w, 2)))
		p->committed = p->stored;
}

static void pass_second(struct world *w, bool calm, int64_t *times)
{
	struct error err;

	w->now++;
	w->count += !calm && w->count < MOST_PARTITIONS && chance(w, 200);
	for (int i = 0; i < w->count; i++)
		live(w, i, calm);
	assert_int_equal(watermark_grow(&w->mark, w->count, now_ms(w), &err), 0);
	for (int i = 0; (calm || !chance(w, 5)) && i < w->count; i++)
		watermark_survey(&w->mark, i, w->parts[i].committed, w->parts[i].end, w->now,
				 now_ms(w));
	watermark_read(&w->mark, times);
}

static void assert_stored_before(const struct model_partition *p, int64_t time)
{
	assert_true(p->stored == p->end || p->arrivals[p->stored] >= time);
}

static void no_false_zero_and_no_silence(void **state)
{
	struct world *w = malloc(sizeof(*w));
	int64_t times[MOST_PARTITIONS];

	(void)state;
	for (uint64_t seed = 0; seed < 300; seed++) {
		*w = (struct world){ seed, T0, .count = 1,
				     .mark = { seed % 2, seed % 3 ? QUIET_MS : 0 } };
		for (int second = 0; second < 1000; second++) {
			pass_second(w, false, times);
			for (int i = 0; i < w->count; i++)
				for (int k = 0; k < w->count; k++)
					if (k == i || w->mark.global)
						assert_stored_before(&w->parts[k], times[i]);
		}
		for (int second = 0; second <= QUIET_MS / 1000; second++)
			pass_second(w, true, times);
		for (int i = 0; i < w->count; i++)
			assert_int_equal(times[i], w->now);
		assert_int_equal(watermark_stalled(&w->mark, 0, now_ms(w)), -1);
		watermark_release(&w->mark);
	}
	free(w);
}

static void a_stall_holds_the_idle_but_not_the_busy(void **state)
{
	struct watermark w = { .quiet_ms = QUIET_MS };
	int64_t times[3];
	struct error err;

	(void)state;
	assert_int_equal(watermark_grow(&w, 3, 0, &err), 0);
	watermark_record(&w, 0, 0, 10, T0, 0);
	for (int64_t s = 1; s <= 60; s++) {
		watermark_record(&w, 1, s, s, T0 + s - 20, s * 1000);
		watermark_survey(&w, 0, 10, 11, T0 + s, s * 1000);
		watermark_survey(&w, 1, s, s, T0 + s, s * 1000);
		watermark_survey(&w, 2, 0, 0, T0 + s, s * 1000);
		assert_int_equal(watermark_stalled(&w, 30000, s * 1000), s > 30 ? 0 : -1);
	}
	watermark_read(&w, times);
	assert_int_equal(times[0], T0);
	assert_int_equal(times[1], T0 + 40); /* a backlog before the topic is waited for */
	assert_int_equal(times[2], T0);
	watermark_release(&w);
}

static void an_offset_of_an_earlier_topic_proves_nothing(void **state)
{
	struct watermark w = { 0 };
	struct error err;
	int64_t time;

	(void)state;
	assert_int_equal(watermark_grow(&w, 1, 0, &err), 0);
	watermark_survey(&w, 0, 500, 3, T0, 0);
	watermark_survey(&w, 0, 500, 3, T0 + 1, 1000);
	watermark_read(&w, &time);
	assert_int_equal(time, 0);
	assert_int_equal(watermark_grow(&w, WATERMARK_MAX_PARTITIONS + 1, 0, &err), -1);
	watermark_release(&w);
}

/* From the offset that is taken, each partition's first record is no later than the time. */
static void the_trail_covers_every_partition(void **state)
{
	struct watermark w = { 0 };
	struct trail trail = { 0 };
	struct error err;

	(void)state;
	assert_int_equal(watermark_grow(&w, 3, 0, &err), 0);
	for (int64_t at = 0; at < 9000; at++) {
		watermark_record(&w, (int)(at % 3), at, at, T0 + at, 0);
		trail_add(&trail, &w);
	}
	assert_int_equal(trail_take(&trail, T0 - 1), -1);
	assert_in_range(trail_take(&trail, T0 + 8990), 8900, 8988);
	assert_int_equal(trail_take(&trail, T0 + 8990), -1);
	assert_int_equal(trail_take(&trail, T0 + 9000), 8997);
	watermark_release(&w);
}

static int read_record(const char *key, const char *value, struct commit_record *record)
{
	struct message_header time = { STR("orig_message_ts"), STR("2027-01-15T08:00:00.250000Z") };
	struct message message = { str_from(value), str_from(key), &time, 1 };
	struct error err;

	return commit_record_read(&message, NULL, record, &err);
}

static void commit_records(void **state)
{
	const char *value = "{\"offset\":5,\"orig_message_ts\":1700000000.1,\"received_p99\":null}";
	struct commit_record r;

	(void)state;
	assert_int_equal(read_record("events:2:a:b", value, &r), 0);
	assert_str(r.topic, "events");
	assert_str(r.group, "a:b");
	assert_true(r.partition == 2 && r.offset == 5);
	assert_true(r.appended == 1700000001 && r.received == 1700000001);
	assert_int_equal(read_record("events:2:g", "17", &r), 0);
	assert_true(r.offset == 17 && r.received == T0 + 1);
	assert_int_equal(read_record("events:x:g", value, &r), -1);
	assert_int_equal(read_record("events:2", value, &r), -1);
	assert_int_equal(read_record("events:2:g", "{\"offset\":5}", &r), -1);
}

/* These texts are stored, so every later release must read them. */
static void stored_progress(void **state)
{
	const char *progress = "{\"version\":1,\"next\":120,\"last\":60,\"ran_at\":65,\"rows\":1,"
			       "\"data\":\"[{\\\"n\\\":NaN}]\",\"holding\":\"{}\\n\","
			       "\"failure\":\"no\",\"attempts\":2}";
	const char *schedule = "{\"version\":1,\"seen_at\":9,\"delay\":30,\"jitter\":true,"
			       "\"horizons\":[7,0],\"stall\":\"why\",\"floor\":3,\"settled\":4}";
	struct arena arena = ARENA_INIT;
	struct buf out = BUF_INIT;
	struct progress p;
	struct schedule s;
	struct error err;

	(void)state;
	assert_int_equal(progress_read(&arena, progress, &p, &err), 0);
	assert_int_equal(p.next, 120);
	progress_write(&out, &p);
	assert_str(buf_str(&out), progress);
	buf_reset(&out);
	assert_int_equal(schedule_read(&arena, schedule, &s, &err), 0);
	assert_int_equal(s.horizons.count, 2);
	schedule_write(&out, &s);
	assert_str(buf_str(&out), schedule);
	assert_int_equal(progress_read(&arena, "{\"version\":2}", &p, &err), -1);
	buf_release(&out);
	arena_release(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ids),
		cmocka_unit_test(periods_are_those_of_ticks),
		cmocka_unit_test(a_project_waits_for_its_old_partition_and_its_new),
		cmocka_unit_test(no_false_zero_and_no_silence),
		cmocka_unit_test(a_stall_holds_the_idle_but_not_the_busy),
		cmocka_unit_test(an_offset_of_an_earlier_topic_proves_nothing),
		cmocka_unit_test(the_trail_covers_every_partition),
		cmocka_unit_test(commit_records),
		cmocka_unit_test(stored_progress),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
