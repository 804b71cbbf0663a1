#include "subscribe/deliver.h"

#include "base/metric.h"
#include "base/time.h"
#include "stream/writer.h"

enum {
	KEPT_DATA = 400, /* bytes of a result that its progress may hold */
	SENT_ALONE = 256 << 10, /* a message that Kafka might refuse must not take others with it */
	HEAVY_ATTEMPTS = 5,
	OUTAGE_RETRY_MS = 2000,
	LONGEST_RETRY_MS = 60000,
};

struct delivery {
	struct evaluation *e;
	struct duty *duty;
	struct progress progress; /* as it was */
	struct turn turn;
};

static void put(struct writer *writer, struct buf *text, enum announce_form form,
		struct delivery *d)
{
	buf_reset(text);
	announce(text, form, d->e, &d->turn);
	if (!text->failed)
		writer_put(writer, &(struct message){ buf_str(text), str_from(d->e->sub.id) });
}

/* Wait for the topic to take those that are done. */
static void flush(struct writer *topic, struct delivery *batch, size_t count)
{
	struct error err;

	if (writer_flush(topic, &err) == 0)
		return;
	for (size_t i = 0; i < count; i++) {
		struct evaluation *e = batch[i].e;

		if (e->verdict != VERDICT_DONE)
			continue;
		e->verdict =
			err.status == ST_REJECTED && count == 1 ? VERDICT_REFUSED : VERDICT_OUTAGE;
		e->err = err;
	}
}

static int produce(struct writer *topic, struct delivery *batch, size_t count, struct buf *text,
		   struct error *err)
{
	size_t flushed = 0;

	for (size_t i = 0; i < count && !text->failed; i++) {
		const struct evaluation *e = batch[i].e;
		size_t size = e->result.len + e->sub.query.len + batch[i].turn.started.len +
			      batch[i].turn.stopped.len;

		if (e->verdict != VERDICT_DONE)
			continue;
		if (size > SENT_ALONE)
			flush(topic, batch + flushed, i - flushed);
		put(topic, text, ANNOUNCE_JSON, &batch[i]);
		if (size > SENT_ALONE) {
			flush(topic, batch + i, 1);
			flushed = i + 1;
		}
	}
	flush(topic, batch + flushed, count - flushed);
	return buf_check(text, err);
}

static int print(const struct lane *lane, struct writer *lines, struct delivery *batch,
		 size_t count, struct buf *text, struct error *err)
{
	for (struct delivery *d = batch; d < batch + count && !text->failed; d++)
		if (d->e->verdict == VERDICT_DONE &&
		    (lane->options->every_result || turn_is_news(&d->turn) ||
		     (!lane->topic && !d->e->sub.when.len)))
			put(lines, text, lane->options->form, d);
	return buf_check(text, err) < 0 ? -1 : writer_flush(lines, err);
}

static void note_result(struct lane *lane, struct delivery *d)
{
	const struct evaluation *e = d->e;

	if (d->progress.failure.len)
		report(&lane->options->reporter, "%s: subscription %s works again", e->sub.entity,
		       e->sub.id);
	trouble_over(&lane->outage, &lane->options->reporter, e->sub.entity);
	d->progress = (struct progress){
		.next = e->end + e->sub.resolution,
		.last = e->end,
		.ran_at = time_now(),
		.rows = (int64_t)e->rows,
		.data = e->data.len <= KEPT_DATA ? e->data : STR(""),
		.holding = buf_str(&e->holding),
	};
}

/* A period is given up only if it cannot be had.  A run from cron leaves retries to the next. */
static void note_failure(struct lane *lane, struct delivery *d)
{
	const struct evaluation *e = d->e;
	struct progress *p = &d->progress;
	bool give_up = e->verdict == VERDICT_REFUSED ||
		       (e->verdict == VERDICT_HEAVY && p->attempts + 1 >= HEAVY_ATTEMPTS);

	if (!p->failure.len || (lane->options->once && !d->duty->retry_ms) ||
	    (give_up && e->verdict == VERDICT_HEAVY)) {
		struct buf time = BUF_INIT;

		time_add(&time, e->end, ' ');
		report(&lane->options->reporter,
		       "%s: subscription %s fails for %s, which is %s: %s", e->sub.entity,
		       e->sub.id, buf_cstr(&time), give_up ? "given up" : "tried again",
		       e->err.message);
		buf_release(&time);
	}
	lane->incomplete = true;
	p->failure = str_from(e->err.message);
	p->attempts = give_up ? 0 : p->attempts + 1;
	d->duty->retry_ms = monotonic_ms();
	if (give_up)
		p->next = e->end + e->sub.resolution;
	else if (lane->options->once)
		d->duty->retry_ms = INT64_MAX;
	else
		d->duty->retry_ms += earlier(500 << earlier(p->attempts, 10), LONGEST_RETRY_MS);
}

static int note_outage(struct lane *lane, const struct evaluation *e, struct error *err)
{
	if (lane->options->once) {
		*err = e->err;
		err->status = ST_SERVICE;
		return -1;
	}
	lane->outage_cause = e->err;
	lane->paused_ms = monotonic_ms() + OUTAGE_RETRY_MS;
	trouble_report(&lane->outage, 0, &lane->options->reporter, "%s: waiting: %s", e->sub.entity,
		       e->err.message);
	return 0;
}

static void count_run(const struct evaluation *e)
{
	static struct metric runs = { "snuba_subscribe_runs_total",
				      METRIC_COUNTER,
				      "Attempts at a period of a subscription.",
				      { "entity", "result" } };
	static struct metric last = { "snuba_subscribe_last_period_timestamp_seconds",
				      METRIC_GAUGE,
				      "The end of the period that was delivered last.",
				      { "entity" } };
	bool done = e->verdict == VERDICT_DONE;

	metric_note(&runs, e->sub.entity, "done", done);
	metric_note(&runs, e->sub.entity, "failed", !done);
	if (done)
		metric_note(&last, e->sub.entity, NULL, (double)e->end);
}

static int note(struct lane *lane, struct delivery *d, struct error *err)
{
	if (d->e->verdict == VERDICT_CANCELLED)
		return 0;
	count_run(d->e);
	if (d->e->verdict == VERDICT_OUTAGE)
		return note_outage(lane, d->e, err);
	if (d->e->verdict == VERDICT_DONE)
		note_result(lane, d);
	else
		note_failure(lane, d);
	lane->news = true;
	return duty_set(d->duty, &d->progress, err);
}

/* What has been removed meanwhile, or run by another process, is dropped. */
static int gather(struct lane *lane, const struct evaluations *done, struct delivery *batch,
		  size_t *count, struct error *err)
{
	struct evaluation *e;

	STAILQ_FOREACH(e, done, link)
	{
		struct duty *duty = e->owner == lane ? roster_find(&lane->roster, e->sub.id) : NULL;
		struct delivery *d = &batch[*count];

		if (duty)
			duty->busy = false;
		if (!duty || duty->next != e->end)
			continue;
		*d = (struct delivery){ e, duty };
		if (progress_read(&e->arena, duty->progress, &d->progress, err) < 0 ||
		    turn_find(e, d->progress.holding, &d->turn, err) < 0)
			return -1;
		++*count;
	}
	return 0;
}

int lane_deliver(struct lane *lane, const struct evaluations *done, struct writer *lines,
		 struct error *err)
{
	struct delivery batch[POOL_SIZE];
	struct buf text = BUF_INIT;
	size_t count = 0;
	int result = gather(lane, done, batch, &count, err);

	if (result == 0 && count && lane->topic)
		result = produce(lane->topic, batch, count, &text, err);
	if (result == 0)
		result = print(lane, lines, batch, count, &text, err);
	buf_release(&text);
	if (result < 0)
		return -1;
	for (size_t i = 0; i < count; i++)
		result |= note(lane, &batch[i], err);
	return result;
}
