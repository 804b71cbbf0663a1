/* A job's life: opening, its loop, and how it stops; see job.h. */
#include "consume/job.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/time.h"

enum {
	BURST_MESSAGES = 1024,
	BURST_BYTES = 512 << 10,
	HANDOVER_MS = 5000, /* for batches on their way when the partitions are taken from us */
	STOP_TROUBLED_MS = 8000, /* for what is failing when we are told to stop */
	STOP_MS = 60000, /* for what is merely slow */
	SCOUT_MS = 1000,
	COURIERS = 2,
};

static struct reader *open_reader(struct job *job, const struct bookmarks *bookmarks,
				  struct error *err)
{
	const struct route *route = job->route;

	if (job->options->kafka)
		return reader_open_topic(job->options->kafka, &job->task->source, err);
	job->files = job->options->files;
	job->files.bookmarks = bookmarks;
	job->files.reporter = job->options->reporter;
	if (job->files.form == LINES_PLAIN && route &&
	    (route->sums_outcomes || ingest_is_binary(route->ingest)))
		job->files.form = LINES_BASE64;
	if (job->files.form == LINES_PLAIN && route && route->storage && route->storage->scuba)
		job->files.form = LINES_JSON;
	return reader_open_files(&job->files, err);
}

/* Files are stored in order, and so is what is emitted. */
static size_t count_couriers(const struct consume_options *options)
{
	if (!options->kafka || options->output != OUTPUT_CLICKHOUSE)
		return 1;
	if (options->concurrency)
		return (size_t)options->concurrency;
	return options->ntasks > 1 ? 1 : COURIERS;
}

int job_open(struct job *job, struct commons *commons, const struct consume_task *task,
	     const struct bookmarks *bookmarks, struct error *err)
{
	size_t count = count_couriers(commons->options);

	*job = (struct job){ commons, commons->options, task };
	if (gather_open(job, err) < 0 || !(job->reader = open_reader(job, bookmarks, err)))
		return -1;
	if (job->options->kafka)
		snprintf(job->name, sizeof(job->name), "%s (topic \"%s\")", job->route->name,
			 task->source.topic);
	else
		snprintf(job->name, sizeof(job->name), "%s",
			 job->route ? job->route->name : "replay");
	job->couriers = ARENA_ARRAY(&job->arena, struct courier, count);
	if (!job->couriers)
		return error_oom(err);
	while (job->ncouriers < count) {
		struct courier *courier = &job->couriers[job->ncouriers++];

		courier->reader = job->reader;
		if (delivery_init(&courier->delivery, job->options, task, commons->spare_bytes,
				  err) < 0 ||
		    courier_start(courier, err) < 0)
			return -1;
	}
	return 0;
}

void job_release(struct job *job)
{
	for (struct parcel *parcel = job->parcels; parcel; parcel = parcel->next)
		parcel->abandoned = true;
	for (size_t i = 0; i < job->ncouriers; i++) {
		courier_dismiss(&job->couriers[i]);
		delivery_release(&job->couriers[i].delivery);
	}
	reader_close(job->reader);
	parcel_free_all(job->parcels);
	parcel_free_all(job->spares);
	if (job->commons)
		job->commons->held_bytes -= job->held_bytes;
	for (size_t i = 0; i < job->routes.count; i++) {
		const struct route *route = job->routes.entries[i].value;

		if (route->ingest)
			ingest_close(route->ingest);
	}
	arena_release(&job->arena);
}

static void report_books(struct job *job)
{
	struct buf text = BUF_INIT;

	for (size_t i = 0; job->options->kafka && job->options->db && i < job->nlanes; i++) {
		struct books *books = &job->lanes[i].books;

		if (!books_read(books))
			continue;
		buf_reset(&text);
		books_describe(&text, books, "quarantined");
		report(&job->options->reporter, "%s: %s[%zu]: %s", job->route->name,
		       job->task->source.topic, i, buf_cstr(&text));
		*books = (struct books){ 0 };
	}
	buf_release(&text);
}

/* Finish what is on its way, if that is quick: upstream, as the next owner, would repeat it. */
static int hand_over(struct job *job, struct error *err)
{
	int64_t deadline = monotonic_ms() + HANDOVER_MS;
	int away;

	while ((away = dispatch_collect(job, err)) > 0 && monotonic_ms() < deadline)
		sleep_ms(5);
	gather_forget(job);
	job->dropped_begun &= job->commons->stopping; /* else it is the next owner's to finish */
	report_books(job);
	return away < 0 ? -1 : 0;
}

static int on_event(struct job *job, enum read_kind kind, struct reading *got, struct error *err)
{
	struct error fault;

	switch (kind) {
	case READ_MESSAGE:
		return gather_message(job, got, NULL, err);
	case READ_BAD:
		fault = *err;
		return gather_message(job, got, fault.message, err);
	case READ_START:
		return gather_start(job, got, err);
	case READ_CAUGHT_UP:
		return gather_caught_up(job, got, err);
	case READ_RESTARTING:
		gather_forget(job);
		return 0;
	case READ_REVOKING:
		return hand_over(job, err);
	case READ_END:
		job->ended = true;
		return 0;
	case READ_IDLE:
		return 0;
	case READ_FAILED:
		break;
	}
	return -1;
}

/* Read for a moment.  A failure of the reader ends the input, and is put in failure. */
static int read_some(struct job *job, struct error *failure, struct error *err)
{
	int wait_ms = dispatch_wait_ms(job), left = BURST_MESSAGES;
	bool reads = !job->ended && dispatch_has_room(job);
	enum read_kind kind;
	struct reading got;
	size_t bytes = 0;

	do {
		kind = (reads ? reader_next : reader_hold)(job->reader, wait_ms, &got, err);
		if (kind == READ_FAILED && !job->options->kafka) {
			*failure = *err;
			kind = READ_END;
		}
		if (on_event(job, kind, &got, err) < 0)
			return -1;
		wait_ms = 0;
		bytes += kind == READ_MESSAGE ? got.message.payload.len : 0;
	} while (kind == READ_START ||
		 (kind == READ_MESSAGE && !job->pause && --left && bytes < BURST_BYTES));
	return 0;
}

/* Whether all is committed, but for a batch that was being rebuilt when the input ended. */
static bool is_done(const struct job *job)
{
	for (const struct parcel *parcel = job->parcels; parcel; parcel = parcel->next)
		if (parcel->state != PARCEL_OPEN || !parcel->rebuilt)
			return false;
	return job->ended;
}

static bool has_unfinished(const struct job *job)
{
	return job->dropped_begun || gather_is_rebuilding(job);
}

static int give_up(const struct job *job, struct error *err)
{
	const char *why = job->trouble.since_ms ? job->last_trouble.message : "it was cut short";

	error_set(err, ST_SERVICE, "%s: stopped with a batch unfinished: %s", job->name, why);
	if (job->options->kafka || job->options->resume)
		error_hint(err, "The next run finishes it.");
	return -1;
}

/* A batch that was begun is finished first, so that upstream can take over after a clean stop. */
static int keep_stopping(struct job *job, int64_t since_ms, struct error *err)
{
	bool unfinished = job->options->kafka && has_unfinished(job);
	struct parcel *first = job->parcels;
	int64_t waited = monotonic_ms() - since_ms;

	if (!unfinished)
		reader_finish(job->reader);
	/* With nothing read, a check of the tables that keeps failing need not hold us. */
	if (!unfinished && first && first->part < 0 && job->trouble.since_ms) {
		first->abandoned = true;
		if (first->state != PARCEL_AWAY)
			gather_retire(job, first);
	}
	if (waited > STOP_MS ||
	    (waited > STOP_TROUBLED_MS && (job->trouble.since_ms || job->dropped_begun)))
		return give_up(job, err);
	return 0;
}

/* A followed file may fall quiet before the replacer has looked at its last events. */
static bool needs_scout(const struct job *job)
{
	const struct storage *storage = job->task->storage;

	return !job->parcels && !job->ended && job->files.follow && job->options->db && storage &&
	       storage->replacements && monotonic_ms() - job->scouted_ms >= SCOUT_MS;
}

static int loop(struct job *job, struct error *failure, struct error *err)
{
	int64_t stop_ms = 0;

	for (;; job->turns++) {
		if (job->commons->stopping && !stop_ms)
			stop_ms = monotonic_ms();
		if (!stop_ms && needs_scout(job) && gather_scout(job, err) < 0)
			return -1;
		if (dispatch(job, err) < 0 || (stop_ms && keep_stopping(job, stop_ms, err) < 0))
			return -1;
		if (is_done(job) && job->options->kafka && has_unfinished(job))
			return give_up(job, err);
		if (is_done(job))
			return delivery_finish(&job->couriers->delivery, err);
		if (read_some(job, failure, err) < 0)
			return -1;
	}
}

/* Without a saved position, only this tells the user where to take up again. */
static void report_progress_made(const struct job *job)
{
	const struct parcel *parcel = job->parcels;

	if (parcel && parcel->file && job->options->db && !job->options->resume)
		report(&job->options->reporter,
		       "%s:%" PRId64 ": lines from here on may not be stored", parcel->file,
		       parcel->first_line);
}

int job_run(struct job *job, struct error *err)
{
	struct error failure = ERROR_INIT;
	int result = loop(job, &failure, err);

	report_books(job);
	if (result < 0)
		report_progress_made(job);
	else
		*err = failure;
	return err->status ? -1 : 0;
}
