#include "replace/follow.h"

#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

#include "base/io.h"
#include "base/metric.h"
#include "base/time.h"
#include "clickhouse/quarantine.h"

enum {
	LINGER_MS = 50, /* for more messages to join a pass */
	MAX_WAIT_MS = 1000,
	RETRY_MS = 1000,
	MAX_BYTES = 4 << 20,
};

/* What has been read from one partition, or from all files, and is not yet dealt with. */
struct lane {
	int part;
	struct replacer *replacer;
	size_t count;
	struct position next;
	struct buf rejects;
	uint64_t rejects_hash;
};

struct follower {
	const struct follow_options *options;
	struct follow_counts *counts;
	struct arena arena;
	struct lane *lanes;
	size_t nlanes;
	size_t count, bytes; /* in all lanes */
	int64_t since_ms; /* of the oldest message in them */

	enum read_kind interruption; /* what reader_hold() has met, or READ_IDLE */
	struct error failure; /* with READ_FAILED */
	struct trouble trouble, health_trouble, tend_trouble;
	int64_t healthy_ms;
};

static struct metric messages = { "snuba_replace_messages_total",
				  METRIC_COUNTER,
				  "Replacement messages that were read.",
				  { "fate" } };
static struct metric passes = { "snuba_replace_pass_seconds", METRIC_HISTOGRAM,
				"Time to apply the messages that had gathered." };

static bool must_stop(const struct follower *f)
{
	return f->options->stop && *f->options->stop;
}

static void show_health(struct follower *f)
{
	struct error err;

	if (!f->options->health_path || monotonic_ms() - f->healthy_ms < 1000)
		return;
	f->healthy_ms = monotonic_ms();
	if (io_touch(f->options->health_path, &err) < 0)
		trouble_report(&f->health_trouble, 0, &f->options->reporter, "%s", err.message);
}

/* Stay in the group while waiting.  Returns true if the work in hand is no longer ours. */
static bool hold(struct follower *f, int timeout_ms)
{
	struct reading got;
	enum read_kind kind =
		f->interruption != READ_IDLE
			? f->interruption
			: reader_hold(f->options->reader, timeout_ms, &got, &f->failure);

	if (kind == READ_REVOKING || kind == READ_FAILED)
		f->interruption = kind;
	return f->interruption != READ_IDLE;
}

static bool is_cancelled(void *arg)
{
	struct follower *f = arg;

	if (!trouble_age_ms(&f->trouble))
		show_health(f);
	return hold(f, 0);
}

static struct lane *find_lane(struct follower *f, int part, struct error *err)
{
	const struct follow_options *options = f->options;
	struct lane *lane;

	for (lane = f->lanes; lane && lane < f->lanes + f->nlanes; lane++)
		if (lane->part == part || !options->topic)
			return lane;
	lane = ARENA_PUSH(&f->arena, f->lanes, f->nlanes);
	if (!lane) {
		error_oom(err);
		return NULL;
	}
	lane->part = part;
	lane->replacer = replacer_open(options->db, options->state, options->storage, err);
	if (lane->replacer && options->topic)
		*replacer_options(lane->replacer) = (struct replacer_options){
			.journal = arena_printf(&f->arena, "%s:%s:%d", options->topic->group,
						options->topic->topic, part),
			.patient = true,
			.cancelled = is_cancelled,
			.arg = f,
		};
	return lane->replacer ? lane : NULL;
}

static void reject(struct follower *f, struct lane *lane, const struct reading *got,
		   const struct error *cause)
{
	const struct message *message = &got->message;
	struct buf place = BUF_INIT;

	reading_add_place(&place, got);
	report(&f->options->reporter, "%s: %s%s%s", buf_cstr(&place), cause->message,
	       cause->hint[0] ? ".  " : "", cause->hint);
	buf_release(&place);
	quarantine_add(&lane->rejects, message, str_from(f->options->storage->name), cause->message,
		       time_now());
	lane->rejects_hash = XXH3_64bits_withSeed(message->payload.p, message->payload.len,
						  lane->rejects_hash + (uint64_t)message->offset);
	f->counts->rejected++;
}

/* With READ_BAD, err comes set. */
static int take(struct follower *f, enum read_kind kind, const struct reading *got,
		struct error *err)
{
	struct lane *lane = find_lane(f, got->part, err);

	if (!lane)
		return -1;
	if (kind == READ_BAD || replacer_add(lane->replacer, &got->message, err) < 0) {
		if (err->status != ST_REJECTED)
			return -1;
		reject(f, lane, got, err);
		error_clear(err);
		metric_note(&messages, "quarantined", NULL, 1);
	} else {
		metric_note(&messages, "accepted", NULL, 1);
	}
	if (!f->count++)
		f->since_ms = monotonic_ms();
	f->bytes += got->message.payload.len;
	f->counts->read++;
	lane->count++;
	lane->next = got->next;
	return 0;
}

static int explain(const struct follower *f, const struct lane *lane, struct error *err)
{
	struct buf text = BUF_INIT;
	int result = replacer_explain(lane->replacer, &text, err) < 0
			     ? -1
			     : f->options->explain(&text, err);

	buf_release(&text);
	return result;
}

static int store(const struct follower *f, struct lane *lane, struct error *err)
{
	const struct follow_options *options = f->options;
	int64_t started_ms = monotonic_ms();
	char token[64];

	snprintf(token, sizeof(token), "replace:%d:%" PRIx64, lane->part, lane->rejects_hash);
	if (buf_check(&lane->rejects, err) < 0 ||
	    (lane->rejects.len &&
	     quarantine_store(options->catalog, options->db, buf_str(&lane->rejects),
			      options->topic ? token : NULL, NULL, err) < 0))
		return -1;
	buf_reset(&lane->rejects);
	if (replacer_apply(lane->replacer, err) < 0)
		return -1;
	metric_note(&passes, NULL, NULL, (double)(monotonic_ms() - started_ms) / 1000);
	return 0;
}

static bool is_hopeless(const struct follower *f, const struct error *err)
{
	const struct topic_options *topic = f->options->topic;
	int64_t patience = topic ? topic->patience_ms : FOLLOW_PATIENCE_MS;
	enum ch_failure failure = ch_failure_of(err->code);

	if (!topic && failure != CH_TRANSIENT)
		return true;
	return err->status == ST_USAGE || failure == CH_DENIED || must_stop(f) ||
	       (patience && trouble_age_ms(&f->trouble) > patience);
}

/* Returns 0 when it is stored, 1 if the partition was taken away first, or -1. */
static int insist(struct follower *f, struct lane *lane, struct error *err)
{
	const struct reporter *reporter = &f->options->reporter;

	while (f->interruption == READ_IDLE && store(f, lane, err) < 0) {
		int64_t until = monotonic_ms() + RETRY_MS;

		if (f->interruption == READ_IDLE) {
			if (is_hopeless(f, err))
				return -1;
			trouble_report(&f->trouble, err->code, reporter, "%s; trying again",
				       err->message);
		}
		error_clear(err);
		while (monotonic_ms() < until && !hold(f, RETRY_MS / 10))
			;
	}
	if (f->interruption != READ_IDLE)
		return 1;
	trouble_over(&f->trouble, reporter, "replacing");
	return 0;
}

static int flush_lane(struct follower *f, struct lane *lane, struct error *err)
{
	enum commit_result committed;
	int result;

	if (f->options->explain)
		return explain(f, lane, err);
	result = insist(f, lane, err);
	if (result || !f->options->topic)
		return result;
	committed = reader_commit(f->options->reader, lane->part, &lane->next, NULL, NULL, err);
	if (committed == COMMIT_FAILED)
		return -1;
	error_clear(err);
	return committed != COMMIT_DONE;
}

static void drop(struct follower *f)
{
	for (struct lane *lane = f->lanes; lane && lane < f->lanes + f->nlanes; lane++) {
		replacer_drop(lane->replacer);
		buf_reset(&lane->rejects);
		lane->count = lane->rejects_hash = 0;
	}
	f->count = f->bytes = 0;
	f->interruption = READ_IDLE;
}

/* What is dropped unfinished was not committed, and so is read again. */
static int flush(struct follower *f, struct error *err)
{
	int result = 0;

	for (size_t i = 0; !result && i < f->nlanes; i++)
		if (f->lanes[i].count)
			result = flush_lane(f, &f->lanes[i], err);
	if (f->interruption == READ_FAILED) {
		*err = f->failure;
		return -1;
	}
	drop(f);
	return result < 0 ? -1 : 0;
}

static bool is_due(const struct follower *f, enum read_kind kind)
{
	int64_t age = monotonic_ms() - f->since_ms;

	return f->count &&
	       (kind == READ_END || f->count >= REPLACER_QUEUE_MAX || f->bytes >= MAX_BYTES ||
		age >= (kind == READ_IDLE ? LINGER_MS : MAX_WAIT_MS));
}

/* No message waits for this, so a failure is only reported. */
static int tend(struct follower *f, struct error *err)
{
	struct error failure = ERROR_INIT;

	if (f->count || f->options->explain || replacer_tend(f->lanes->replacer, &failure) == 0)
		return 0;
	if (f->interruption != READ_IDLE)
		return flush(f, err);
	trouble_report(&f->tend_trouble, failure.code, &f->options->reporter,
		       "cannot look for events in emptied groups: %s", failure.message);
	return 0;
}

static int follow(struct follower *f, struct error *err)
{
	enum read_kind kind;
	struct reading got;

	do {
		show_health(f);
		if (must_stop(f))
			reader_finish(f->options->reader);
		kind = reader_next(f->options->reader, f->count ? LINGER_MS : MAX_WAIT_MS / 4, &got,
				   err);
		if (kind == READ_FAILED ||
		    ((kind == READ_MESSAGE || kind == READ_BAD) && take(f, kind, &got, err) < 0))
			return -1;
		if (kind == READ_REVOKING)
			drop(f);
		if ((is_due(f, kind) && flush(f, err) < 0) ||
		    (kind != READ_END && tend(f, err) < 0))
			return -1;
	} while (kind != READ_END);
	replacer_settle(f->lanes->replacer);
	return 0;
}

int replace_follow(const struct follow_options *options, struct follow_counts *counts,
		   struct error *err)
{
	struct follower f = { .options = options, .counts = counts };
	/* A wrong storage shows at once, and not with the first message. */
	int result = find_lane(&f, 0, err) ? follow(&f, err) : -1;

	for (size_t i = 0; i < f.nlanes; i++) {
		replacer_close(f.lanes[i].replacer);
		buf_release(&f.lanes[i].rejects);
	}
	arena_release(&f.arena);
	return result;
}
