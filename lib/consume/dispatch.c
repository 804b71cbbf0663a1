/*
 * From sealed parcels to committed ones; see job.h.  Before every attempt, the parcel's start is
 * committed with its intent.  After its delivery, its end is.  A partition's parcels go one by one.
 */
#include "base/metric.h"
#include "base/time.h"
#include "consume/job.h"

enum {
	IDLE_MS = 1000,
	FIRST_BACKOFF_MS = 100,
	LAST_BACKOFF_MS = 3000,
	SLOW_MS = 30000,
	WARY_MS = 600000,
	SLOW = -1, /* a cause of trouble */
	LEAST_BYTES = 2 << 20, /* that a job may hold, however much the others do */
	MOST_WAITING = 64, /* sealed parcels, however light */
};

static void note_trouble(struct job *job, int cause, const struct error *why)
{
	job->last_trouble = *why;
	trouble_report(&job->trouble, cause, &job->options->reporter, "%s: waiting: %s%s%s",
		       job->name, why->message, *why->hint ? ".  " : "", why->hint);
}

static int wait_out(struct job *job, const struct error *why, struct error *err)
{
	int64_t patience = job->options->patience_ms;

	note_trouble(job, why->code, why);
	job->backoff_ms = job->backoff_ms ? job->backoff_ms * 2 : FIRST_BACKOFF_MS;
	if (job->backoff_ms > LAST_BACKOFF_MS)
		job->backoff_ms = LAST_BACKOFF_MS;
	job->retry_ms = monotonic_ms() + job->backoff_ms;
	if (!patience || trouble_age_ms(&job->trouble) <= patience)
		return 0;
	*err = *why;
	err->status = ST_SERVICE;
	return error_prefix(err, "%s: gave up after %d s", job->name,
			    (int)(trouble_age_ms(&job->trouble) / 1000));
}

/* Returns 1 once it is stored.  After 0, any parcel may be gone. */
static int commit(struct job *job, const struct parcel *parcel, struct error *err)
{
	bool done = parcel->state == PARCEL_DELIVERED;
	struct error why = ERROR_INIT;
	char note[INTENT_SIZE] = "";

	if (parcel->part < 0)
		return 1;
	if (!done)
		intent_format(&parcel->intent, note);
	switch (reader_commit(job->reader, parcel->part, done ? &parcel->end : &parcel->first,
			      &parcel->end, note, &why)) {
	case COMMIT_DONE:
		return 1;
	case COMMIT_LATER:
		return wait_out(job, &why, err);
	case COMMIT_LOST:
		gather_forget(job);
		return 0;
	case COMMIT_FAILED:
		break;
	}
	*err = why;
	return -1;
}

static int64_t flush_ms(const struct job *job)
{
	int64_t least = job->options->min_batch_ms;

	return least > job->flush_ms ? least : job->flush_ms;
}

static void count_parcel(const struct parcel *parcel)
{
	static struct metric messages = { "snuba_consume_messages_total",
					  METRIC_COUNTER,
					  "Messages that were dealt with and committed.",
					  { "storage", "fate" } };
	static struct metric rows = {
		"snuba_consume_rows_total", METRIC_COUNTER, "Rows that were stored.", { "storage" }
	};
	static struct metric seconds = { "snuba_consume_batch_seconds",
					 METRIC_HISTOGRAM,
					 "Time from a batch's first message to its commit.",
					 { "storage" } };
	static struct metric last = { "snuba_consume_last_message_timestamp_seconds",
				      METRIC_GAUGE,
				      "Kafka's timestamp on the last message that was committed.",
				      { "storage" } };
	const struct books *books = &parcel->books;
	const char *storage = parcel->route->name;

	metric_note(&messages, storage, "stored", (double)books->stored);
	metric_note(&messages, storage, "skipped", (double)books->skipped);
	metric_note(&messages, storage, "forwarded", (double)books->forwarded);
	metric_note(&messages, storage, "quarantined", (double)books->quarantined);
	metric_note(&rows, storage, NULL, (double)books->rows);
	if (!books_read(books))
		return;
	metric_note(&seconds, storage, NULL, (double)(monotonic_ms() - parcel->opened_ms) / 1000);
	if (parcel->last_time_ms > 0)
		metric_note(&last, storage, NULL, (double)parcel->last_time_ms / 1000);
}

/* As commit(). */
static int settle(struct job *job, struct parcel *parcel, struct error *err)
{
	int result = commit(job, parcel, err);

	if (result <= 0)
		return result;
	if (parcel->part >= 0)
		books_add(&job->lanes[parcel->part].books, &parcel->books);
	pthread_mutex_lock(&job->commons->lock);
	books_add(&job->commons->books, &parcel->books);
	pthread_mutex_unlock(&job->commons->lock);
	count_parcel(parcel);
	gather_retire(job, parcel);
	trouble_over(&job->trouble, &job->options->reporter, job->name);
	job->backoff_ms = job->retry_ms = 0;
	return 1;
}

static int welcome(struct job *job, const struct courier *courier, struct parcel *parcel,
		   struct error *err)
{
	parcel->state = PARCEL_SEALED;
	if (parcel->abandoned) {
		gather_retire(job, parcel);
		return 0;
	}
	if (courier->outcome == OUTCOME_AGAIN || courier->outcome == OUTCOME_NEEDS_MESSAGES)
		job->wary_until_ms = monotonic_ms() + WARY_MS;
	switch (courier->outcome) {
	case OUTCOME_DELIVERED:
		parcel->state = PARCEL_DELIVERED;
		return settle(job, parcel, err);
	case OUTCOME_AGAIN:
		return 0;
	case OUTCOME_LATER:
		return wait_out(job, &courier->err, err);
	case OUTCOME_NEEDS_MESSAGES:
		reader_restart(job->reader);
		gather_forget(job);
		return 0;
	case OUTCOME_FAILED:
		break;
	}
	*err = courier->err;
	if (err->status == ST_REJECTED)
		err->status = ST_SERVICE;
	return -1;
}

/* Elsewhere a courier may wait for long: for the reader of a pipe, or to apply replacements. */
static bool has_hung(const struct job *job, const struct parcel *parcel)
{
	const struct consume_options *options = job->options;

	return options->kafka && options->db && options->watchdog_ms &&
	       monotonic_ms() - parcel->alive_ms > options->watchdog_ms;
}

int dispatch_collect(struct job *job, struct error *err)
{
	int away = 0;

	for (struct courier *c = job->couriers; c < job->couriers + job->ncouriers; c++) {
		struct parcel *parcel = courier_collect(c);
		struct error slow;

		if (parcel && welcome(job, c, parcel, err) < 0)
			return -1;
		if (!c->parcel)
			continue;
		away++;
		if (has_hung(job, c->parcel))
			return error_set(err, ST_SERVICE,
					 "%s: the thread that delivers has hung for %d s",
					 job->name, (int)(job->options->watchdog_ms / 1000));
		if (job->options->db && monotonic_ms() - c->left_ms > SLOW_MS) {
			error_set(&slow, ST_SERVICE, "a batch has been on its way for over %d s",
				  SLOW_MS / 1000);
			note_trouble(job, SLOW, &slow);
		}
	}
	return away;
}

/* Whether no earlier parcel of its partition is left. */
static bool is_first(const struct job *job, const struct parcel *parcel)
{
	const struct parcel *other = job->parcels;

	while (other->part != parcel->part)
		other = other->next;
	return other == parcel;
}

static struct courier *free_courier(const struct job *job)
{
	for (size_t i = 0; i < job->ncouriers; i++)
		if (!job->couriers[i].parcel)
			return &job->couriers[i];
	return NULL;
}

static bool may_seal(const struct job *job, const struct parcel *parcel)
{
	return parcel->state == PARCEL_OPEN && !parcel->rebuilt && is_first(job, parcel);
}

/* The parcel to see to next.  An open one goes on growing until there is a courier to take it. */
static struct parcel *choose(const struct job *job, int64_t now)
{
	struct parcel *due = NULL, *heaviest = NULL;

	for (struct parcel *parcel = job->parcels; parcel; parcel = parcel->next) {
		if (parcel->state == PARCEL_DELIVERED ||
		    (parcel->state == PARCEL_SEALED && is_first(job, parcel)))
			return parcel;
		if (!may_seal(job, parcel))
			continue;
		if (!due && (job->ended || now - parcel->opened_ms >= flush_ms(job)))
			due = parcel;
		if (!heaviest || parcel_weight(parcel) > parcel_weight(heaviest))
			heaviest = parcel;
	}
	return due || job->held_bytes <= job->allowed_bytes / 2 ? due : heaviest;
}

static void weigh_all(struct job *job)
{
	struct commons *commons = job->commons;
	size_t held = 0, others;

	for (const struct parcel *parcel = job->parcels; parcel; parcel = parcel->next)
		held += parcel_weight(parcel);
	others = atomic_fetch_add(&commons->held_bytes, held - job->held_bytes) - job->held_bytes;
	job->held_bytes = held;
	job->allowed_bytes = others + LEAST_BYTES < commons->most_bytes
				     ? commons->most_bytes - others
				     : LEAST_BYTES;
	if (job->allowed_bytes > commons->job_bytes)
		job->allowed_bytes = commons->job_bytes;
}

int dispatch(struct job *job, struct error *err)
{
	int result = dispatch_collect(job, err) < 0 ? -1 : 1;
	int64_t now = monotonic_ms();
	struct courier *courier;
	struct parcel *parcel;

	weigh_all(job);
	while (result > 0 && now >= job->retry_ms && (courier = free_courier(job)) &&
	       (parcel = choose(job, now))) {
		if (parcel->state == PARCEL_OPEN)
			gather_seal(job, parcel);
		if (parcel->state == PARCEL_DELIVERED) {
			result = settle(job, parcel, err);
		} else if ((result = commit(job, parcel, err)) > 0) {
			parcel->begun = true;
			parcel->state = PARCEL_AWAY;
			courier_send(courier, parcel);
		}
	}
	job->pause = false;
	return result < 0 ? -1 : 0;
}

/* With nothing on its way, reading must go on: a batch being rebuilt cannot be cut short. */
bool dispatch_has_room(const struct job *job)
{
	size_t waiting = 0;

	for (const struct parcel *parcel = job->parcels; parcel; parcel = parcel->next) {
		if (parcel->part < 0)
			return false;
		waiting += parcel->state != PARCEL_OPEN;
	}
	if (!waiting && monotonic_ms() >= job->retry_ms)
		return true;
	return job->held_bytes < job->allowed_bytes && waiting < MOST_WAITING;
}

int dispatch_wait_ms(const struct job *job)
{
	int64_t now = monotonic_ms(), until = now + IDLE_MS;

	if (job->retry_ms > now)
		return (int)((job->retry_ms < until ? job->retry_ms : until) - now);
	for (const struct parcel *p = free_courier(job) ? job->parcels : NULL; p; p = p->next)
		if (may_seal(job, p) && p->opened_ms + flush_ms(job) < until)
			until = p->opened_ms + flush_ms(job);
	return until > now ? (int)(until - now) : 0;
}
