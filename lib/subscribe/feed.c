#include "subscribe/feed.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/io.h"
#include "base/time.h"
#include "subscribe/commit_log.h"

#define DEFAULT_GROUP "snuba-subscription-executor"

/* Marks an offset of the group as ours. */
#define NOTE "subscribe 1"

enum {
	DEFAULT_DELAY = 5, /* seconds: longer than a row takes through a pipe and its batch */
	SURVEY_MS = 1000,
	LONGEST_SHARE_MS = 20000,
	RECORDS_A_POLL = 10000,
};

/* Only processes that run the same entities can share the work. */
static int name_member(struct feed *feed, struct error *err)
{
	const struct words *entities = &feed->options->entities;
	uint32_t kind = 0;
	uint64_t unique;

	for (size_t i = 0; i < entities->count; i++) {
		uint32_t hash = 0;

		for (const char *p = entities->items[i]; *p; p++)
			hash = hash * 31 + (unsigned char)*p;
		kind += hash;
	}
	if (io_random(&unique, sizeof(unique), err) < 0)
		return -1;
	snprintf(feed->name, sizeof(feed->name), "snuba-subscribe-%.200s-%08" PRIx32 "-%016" PRIx64,
		 feed->subject.storage, kind, unique);
	feed->kin_len = (size_t)(strrchr(feed->name, '-') - feed->name);
	return kafka_name_readers(feed->kafka, feed->name, err);
}

static int open_kafka(struct feed *feed, const char *followed, struct error *err)
{
	const struct scheduler_options *options = feed->options;
	struct topic_options log = {
		.topic = cstr_or(options->commit_log_topic, feed->subject.commit_log_topic),
		.group = cstr_or(options->group, DEFAULT_GROUP),
		.reset = options->reset,
	};

	feed->subject.storage = cstr_or(feed->subject.storage, feed->subject.entity);
	feed->subject.group = followed;
	feed->kafka = kafka_open(options->brokers, options->reporter, err);
	if (!feed->kafka || !(feed->watch = watch_open(feed->kafka, followed, err)))
		return -1;
	if (feed->subject.delay >= 0)
		feed->delay = feed->subject.delay;
	if (!log.topic || options->once)
		return 0;
	feed->has_log = feed->has_group = true;
	feed->leads = false;
	feed->share.count = 0;
	feed->group = log.group;
	if (name_member(feed, err) < 0)
		return -1;
	feed->log = reader_open_topic(feed->kafka, &log, err);
	return feed->log ? 0 : -1;
}

static int open_file(struct feed *feed, const char *followed, struct error *err)
{
	const struct scheduler_options *options = feed->options;

	feed->subject.group = followed;
	feed->group = cstr_or(options->group, "file");
	feed->has_log = feed->resumed = true;
	if (feed->subject.delay >= 0)
		feed->delay = feed->subject.delay;
	feed->file = (struct file_options){ &options->commit_log_path, 1, LINES_ENVELOPES,
					    .reporter = options->reporter };
	feed->log = reader_open_files(&feed->file, err);
	return feed->log ? 0 : -1;
}

/* A topic that is named on the command line stands for all of the catalog's. */
static int list_topics(struct feed *feed, const char *first, struct error *err)
{
	const struct scheduler_options *options = feed->options;
	const struct subject *subject = &feed->subject;
	const struct watermark blank = {
		options->global || (subject->global && !options->by_partition),
		feed->has_log ? options->patience_ms : 0,
	};
	int result = intake_add(&feed->intake, cstr_or(first, ""), blank, err);

	for (size_t i = 1; result == 0 && !options->topic && i < subject->ninputs; i++)
		result = intake_add(&feed->intake, subject->inputs[i].topic, blank, err);
	return result;
}

struct feed *feed_open(const struct scheduler_options *options, const struct subject *subject,
		       struct error *err)
{
	const char *followed = cstr_or(options->followed_group, subject->group);
	const char *topic = cstr_or(options->topic, subject->topic);
	struct feed *feed = malloc(sizeof(*feed));
	int result = 0;

	if (!feed) {
		error_oom(err);
		return NULL;
	}
	*feed = (struct feed){
		.options = options,
		.subject = *subject,
		.group = "clock",
		.delay = DEFAULT_DELAY,
		.share = { 0, 1 },
		.leads = true,
		.started_at = time_now(),
		.moved_ms = monotonic_ms(),
	};
	if (options->commit_log_path)
		result = open_file(feed, followed, err);
	else if (options->services.kafka && topic && followed)
		result = open_kafka(feed, followed, err);
	if (result < 0 || list_topics(feed, topic, err) < 0) {
		feed_close(feed);
		return NULL;
	}
	if (options->delay >= 0)
		feed->delay = options->delay;
	return feed;
}

void feed_close(struct feed *feed)
{
	if (!feed)
		return;
	reader_close(feed->log);
	watch_close(feed->watch);
	kafka_close(feed->kafka);
	intake_release(&feed->intake);
	arena_release(&feed->scratch);
	buf_release(&feed->stall);
	free(feed->horizons.items);
	free(feed);
}

static void forget(struct feed *feed)
{
	intake_forget(&feed->intake);
	feed->trail.count = feed->horizons.count = 0;
	feed->surveyed_at = feed->survey_ms = 0;
}

static void start_leading(struct feed *feed, const struct reading *got)
{
	forget(feed);
	feed->leads = true;
	feed->resumed = !strcmp(got->note, NOTE);
	feed->committed = got->next.at;
	feed->origin = 0;
	feed->caught_up = false;
	feed->share_ms = feed->share_step_ms = 0;
	feed->started_at = time_now();
	feed->moved_ms = monotonic_ms();
}

/* To watch any other topic than the one that the group really reads would prove it idle. */
static struct watermark *follow_topic(struct feed *feed, struct str name)
{
	struct intake_topic *first = feed->intake.topics, *known = intake_find(&feed->intake, name);

	if (known)
		return &known->watermark;
	if (feed->watch && name.len) {
		snprintf(first->name, sizeof(first->name), "%.*s", STR_ARG(name));
		report(&feed->options->reporter,
		       "%s: the commit log says that group \"%s\" reads topic \"%s\"",
		       feed->subject.storage, feed->subject.group, first->name);
		forget(feed);
	}
	return &first->watermark;
}

static int take_record(struct feed *feed, const struct message *message, struct error *err)
{
	int64_t now_ms = monotonic_ms(), time, written = time_now();
	struct commit_record record;
	struct watermark *watermark;

	arena_reset(&feed->scratch);
	if (commit_record_read(message, &feed->scratch, &record, err) < 0)
		return -1;
	if (record.group.len && feed->subject.group && !str_is(record.group, feed->subject.group))
		return 0;
	watermark = follow_topic(feed, record.topic);
	if (watermark_grow(watermark, record.partition + 1, now_ms, err) < 0)
		return -1;

	/* One message from a wrong clock must not close the windows of the future. */
	if (message->time_ms)
		written = earlier(written, message->time_ms / 1000);
	time = earlier(feed->subject.by_received ? record.received : record.appended, written + 1);
	watermark_record(watermark, record.partition, message->offset, record.offset, time, now_ms);
	trail_add(&feed->trail, &feed->intake.topics->watermark);
	return 0;
}

static void pass_over(struct feed *feed, const struct reading *got, struct error *why)
{
	struct buf place = BUF_INIT;

	reading_add_place(&place, got);
	trouble_report(&feed->bad_records, 0, &feed->options->reporter,
		       "%s: passing over what is no record of a commit log: %s", buf_cstr(&place),
		       why->message);
	error_clear(why);
	buf_release(&place);
}

static int read_log(struct feed *feed, struct error *err)
{
	struct reading got;

	for (int i = 0; i < RECORDS_A_POLL && !feed->ended; i++) {
		enum read_kind kind = reader_next(feed->log, 0, &got, err);

		if (kind == READ_FAILED)
			return -1;
		if (kind == READ_BAD ||
		    (kind == READ_MESSAGE && take_record(feed, &got.message, err) < 0))
			pass_over(feed, &got, err);
		if (kind == READ_START && feed->has_group && got.part == 0)
			start_leading(feed, &got);
		if (kind == READ_REVOKING)
			return 1;
		feed->ended = kind == READ_END;
		feed->caught_up |= feed->has_group ? kind == READ_CAUGHT_UP
						   : kind == READ_IDLE || kind == READ_END;
		if (kind == READ_IDLE)
			break;
	}
	return 0;
}

static void survey(struct feed *feed)
{
	int64_t time = time_now();

	arena_reset(&feed->scratch);
	error_clear(&feed->survey_failure);
	if (intake_survey(&feed->intake, feed->watch, time, &feed->scratch,
			  &feed->survey_failure) == 0)
		feed->surveyed_at = time;
	feed->survey_ms = monotonic_ms() + SURVEY_MS;
}

/* Just after a rebalance the answer may be an old one, so ask again, ever more seldom. */
static void find_share(struct feed *feed)
{
	const struct reporter *to = &feed->options->reporter;
	struct error err;
	int known =
		watch_rank(feed->watch, feed->group, feed->name, feed->kin_len, &feed->share, &err);

	if (known < 0)
		trouble_report(&feed->bad_group, 0, to, "waiting: %s", err.message);
	else
		trouble_over(&feed->bad_group, to, feed->group);
	feed->share_step_ms = known > 0 && feed->share.count
				      ? earlier(2 * feed->share_step_ms, LONGEST_SHARE_MS)
				      : 0;
	feed->share_step_ms = later(feed->share_step_ms, SURVEY_MS / 2);
	feed->share_ms = monotonic_ms() + feed->share_step_ms;
}

static void ask_kafka(struct feed *feed)
{
	if (feed->leads && monotonic_ms() >= feed->survey_ms)
		survey(feed);
	if (feed->has_group && monotonic_ms() >= feed->share_ms)
		find_share(feed);
}

/* What is known of the partitions says nothing of the time after they were last counted. */
static int find_horizons(struct feed *feed, struct error *err)
{
	const struct watermark *first = &feed->intake.topics->watermark;
	bool by_clock = !feed->watch && !feed->log;
	size_t count = by_clock ? 1 : (size_t)first->count;
	int64_t before = horizons_least(feed->horizons), most = 0;
	int64_t limit = feed->options->once ? feed->started_at
			: feed->watch	    ? feed->surveyed_at
					    : time_now();
	int64_t *times = reallocarray(feed->horizons.items, count + 1, sizeof(*times));

	if (!times)
		return error_oom(err);
	times[0] = limit + 1;
	intake_read(&feed->intake, times);
	for (size_t i = 0; i < count; i++) {
		times[i] = later(earlier(times[i], limit + 1) - feed->delay, 0);
		most = later(most, times[i]);
	}
	feed->horizons = (struct horizons){ times, first->global && count ? 1 : count };
	if (horizons_least(feed->horizons) != before || before + feed->delay >= limit)
		feed->moved_ms = monotonic_ms();
	if (!feed->origin && most && (feed->caught_up || !feed->has_log)) {
		int64_t logged = watermark_first(first);

		feed->origin = (logged ? logged : feed->started_at) - feed->delay;
	}
	if (feed->options->once && !feed->has_log)
		feed->ended = horizons_least(feed->horizons) + feed->delay >= feed->started_at;
	return 0;
}

static void find_stall(struct feed *feed)
{
	int64_t patience_ms = feed->options->patience_ms, least = horizons_least(feed->horizons);

	if (feed->survey_failure.status) {
		buf_adds(&feed->stall, feed->survey_failure.message);
	} else if (!intake_explain_stall(&feed->intake, feed->subject.group, patience_ms,
					 &feed->stall) &&
		   feed->has_log && least &&
		   monotonic_ms() - feed->moved_ms > 2 * patience_ms + SURVEY_MS) {
		buf_adds(&feed->stall, "the commit log's clock stands at ");
		time_add(&feed->stall, least + feed->delay, ' ');
	}
}

int feed_poll(struct feed *feed, struct error *err)
{
	int result;

	if (feed->revoked) {
		forget(feed);
		feed->revoked = feed->leads = false;
		feed->share.count = 0;
		feed->share_ms = monotonic_ms() + SURVEY_MS;
		feed->share_step_ms = 0;
	}
	result = feed->log ? read_log(feed, err) : 0;
	feed->revoked = result > 0;
	if (result)
		return result;
	if (feed->watch && !feed->ended)
		ask_kafka(feed);
	buf_reset(&feed->stall);
	if (!feed->leads)
		return 0;
	if (find_horizons(feed, err) < 0)
		return -1;
	find_stall(feed);
	feed->ended |= feed->options->once && feed->stall.len;
	return 0;
}

void feed_settle(struct feed *feed, int64_t horizon)
{
	struct position done = { later(trail_take(&feed->trail, horizon + feed->delay),
				       feed->committed) };
	struct error ignored; /* the reader has reported it, and starts over */

	if (!feed->has_group || !feed->leads || !feed->origin ||
	    (feed->resumed && done.at == feed->committed))
		return;
	feed->leads = reader_commit(feed->log, 0, &done, NULL, NOTE, &ignored) == COMMIT_DONE;
	feed->resumed = true;
	feed->committed = done.at;
}
