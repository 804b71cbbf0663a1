/* The jobs of one process: their threads, their share of memory, and the watch over them. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/io.h"
#include "base/settings.h"
#include "base/time.h"
#include "catalog/cluster.h"
#include "consume/job.h"
#include "consume/resume.h"

#define MIB ((size_t)1 << 20)

enum {
	WATCH_MS = 250,
	BATCH_MESSAGES = 200000,
	/* In seconds of watching, so that a pause of the whole process does not count. */
	UNHEALTHY_AFTER = 30,
	CLOSED_AFTER = 10,
};

struct worker {
	struct job job;
	struct consumer *consumer;
	pthread_t thread;
	bool started;
	atomic_bool closing; /* set under the commons' lock: its reader may be gone */
	atomic_bool ended; /* or it has been given up */
	unsigned turns_seen, still_for;
};

struct consumer {
	struct commons commons;
	struct resume resume;
	int wake_fd;
	int64_t checked_ms;
	struct trouble health_trouble;
	struct error failure; /* the first, under the commons' lock */
	bool stuck;
	size_t nworkers;
	struct worker workers[];
};

/* A batch on its way takes twice its weight: once as columns, and once as it is sent. */
static void set_limits(struct commons *c)
{
	const struct consume_options *options = c->options;
	bool inserts = options->output == OUTPUT_CLICKHOUSE;
	size_t usual = !inserts		     ? 4 * MIB
		       : options->ntasks > 1 ? 8 * MIB
		       : options->kafka	     ? 16 * MIB
					     : 24 * MIB;

	if (inserts && options->tasks->storage && options->tasks->storage->scuba)
		usual = 64 * MIB; /* each batch costs several files for each key */
	c->batch_bytes = options->batch_bytes ? options->batch_bytes : usual;
	c->batch_messages = options->batch_messages ? options->batch_messages : BATCH_MESSAGES;
	c->job_bytes = c->batch_bytes * (options->kafka && options->ntasks == 1 ? 4 : 2);
	c->most_bytes = c->job_bytes * (options->ntasks > 1 ? 2 : 1);
	c->spare_bytes = options->ntasks > 1 ? MIB / 4 : c->job_bytes;
}

/* Whatever decides which rows a message gives, and where they go. */
static uint64_t recipe(struct catalog *catalog)
{
	const struct clusters *clusters = catalog_clusters(catalog);
	const char *texts[] = { PACKAGE_VERSION, setting("SENTRY_EVENT_RETENTION_DAYS", "") };
	uint64_t hash = catalog_fingerprint(catalog);

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		hash = XXH3_64bits_withSeed(texts[i], strlen(texts[i]), hash);
	for (size_t i = 0; i < clusters->count; i++)
		hash = XXH3_64bits_withSeed(&clusters->list[i].nshards, sizeof(unsigned), hash);
	return hash;
}

static void fail(struct consumer *consumer, const struct error *why)
{
	pthread_mutex_lock(&consumer->commons.lock);
	if (!consumer->failure.status)
		consumer->failure = *why;
	pthread_mutex_unlock(&consumer->commons.lock);
	consumer_stop(consumer);
}

static void *work(void *arg)
{
	struct worker *worker = arg;
	struct consumer *consumer = worker->consumer;
	struct error err = ERROR_INIT;

	if (job_run(&worker->job, &err) < 0)
		fail(consumer, &err);
	pthread_mutex_lock(&consumer->commons.lock);
	worker->closing = true;
	pthread_mutex_unlock(&consumer->commons.lock);
	job_release(&worker->job);
	worker->ended = true;
	eventfd_write(consumer->wake_fd, 1);
	return NULL;
}

static int open_jobs(struct consumer *consumer, struct error *err)
{
	const struct consume_options *options = consumer->commons.options;
	const struct storage *storage = options->tasks->storage;
	const struct bookmarks *bookmarks = options->resume ? &consumer->resume.bookmarks : NULL;

	if (consumer->wake_fd < 0)
		return error_errno(err, "cannot make an eventfd");
	if (bookmarks && resume_init(&consumer->resume, options->state,
				     storage ? storage->name : "", options->resume, err) < 0)
		return -1;
	for (size_t i = 0; i < options->ntasks; i++) {
		struct worker *worker = &consumer->workers[consumer->nworkers++];

		worker->consumer = consumer;
		if (job_open(&worker->job, &consumer->commons, &options->tasks[i], bookmarks, err) <
		    0)
			return -1;
	}
	return 0;
}

static int start_jobs(struct consumer *consumer, struct error *err)
{
	for (struct worker *w = consumer->workers; w < consumer->workers + consumer->nworkers;
	     w++) {
		errno = pthread_create(&w->thread, NULL, work, w);
		if (errno)
			return error_errno(err, "cannot start a thread");
		w->started = true;
	}
	return 0;
}

struct consumer *consumer_start(const struct consume_options *options, struct error *err)
{
	struct consumer *consumer =
		calloc(1, sizeof(*consumer) + options->ntasks * sizeof(struct worker));

	if (!consumer) {
		error_oom(err);
		return NULL;
	}
	consumer->commons.options = options;
	consumer->commons.recipe = recipe(options->catalog);
	pthread_mutex_init(&consumer->commons.lock, NULL);
	set_limits(&consumer->commons);
	consumer->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (open_jobs(consumer, err) < 0 || start_jobs(consumer, err) < 0) {
		consumer->commons.stopping = true;
		consumer_close(consumer);
		return NULL;
	}
	return consumer;
}

void consumer_stop(struct consumer *consumer)
{
	consumer->commons.stopping = true;
	eventfd_write(consumer->wake_fd, 1);
}

static void wake_jobs(struct consumer *consumer)
{
	pthread_mutex_lock(&consumer->commons.lock);
	for (size_t i = 0; i < consumer->nworkers; i++)
		if (!consumer->workers[i].closing)
			reader_wake(consumer->workers[i].job.reader);
	pthread_mutex_unlock(&consumer->commons.lock);
}

/* The probe deletes the file, and fails if it finds none. */
static void show_health(struct consumer *consumer)
{
	const struct consume_options *options = consumer->commons.options;
	struct error err;

	if (io_touch(options->health_path, &err) < 0)
		trouble_report(&consumer->health_trouble, 0, &options->reporter, "%s", err.message);
}

/* A job that is only closing has nothing left to lose, and librdkafka 2.0 can hang there. */
static void check_pulse(struct worker *w)
{
	const struct consume_options *options = w->consumer->commons.options;
	unsigned turns = w->job.turns + w->closing;
	struct error why;

	w->still_for = w->ended || turns != w->turns_seen ? 0 : w->still_for + 1;
	w->turns_seen = turns;
	if (w->closing) {
		if (w->still_for < CLOSED_AFTER)
			return;
	} else if (options->watchdog_ms && w->still_for * INT64_C(1000) >= options->watchdog_ms) {
		error_set(&why, ST_SERVICE, "%s: its thread has hung for %u s", w->job.name,
			  w->still_for);
		fail(w->consumer, &why);
	} else {
		if (w->still_for == UNHEALTHY_AFTER && options->watchdog_ms)
			report(&options->reporter, "%s: waiting: its thread has not moved for %d s",
			       w->job.name, UNHEALTHY_AFTER);
		return;
	}
	w->consumer->stuck = true;
	w->ended = true;
}

static void check_pulses(struct consumer *consumer)
{
	bool healthy = true;

	for (size_t i = 0; i < consumer->nworkers; i++) {
		check_pulse(&consumer->workers[i]);
		healthy &= consumer->workers[i].still_for < UNHEALTHY_AFTER;
	}
	if (healthy && !consumer->stuck && consumer->commons.options->health_path)
		show_health(consumer);
}

int consumer_watch(struct consumer *consumer, struct error *err)
{
	eventfd_t count;

	if (monotonic_ms() - consumer->checked_ms >= 1000) {
		consumer->checked_ms = monotonic_ms();
		check_pulses(consumer);
	}
	if (poll(&(struct pollfd){ consumer->wake_fd, POLLIN }, 1, WATCH_MS) > 0 &&
	    eventfd_read(consumer->wake_fd, &count) == 0)
		wake_jobs(consumer);
	for (size_t i = 0; i < consumer->nworkers; i++)
		if (!consumer->workers[i].ended)
			return 1;
	pthread_mutex_lock(&consumer->commons.lock);
	*err = consumer->failure;
	pthread_mutex_unlock(&consumer->commons.lock);
	return err->status ? -1 : 0;
}

struct books consumer_books(struct consumer *consumer)
{
	struct books books;

	pthread_mutex_lock(&consumer->commons.lock);
	books = consumer->commons.books;
	pthread_mutex_unlock(&consumer->commons.lock);
	return books;
}

bool consumer_close(struct consumer *consumer)
{
	if (consumer->stuck)
		return false;
	for (struct worker *w = consumer->workers; w < consumer->workers + consumer->nworkers; w++)
		if (w->started)
			pthread_join(w->thread, NULL);
		else
			job_release(&w->job);
	resume_release(&consumer->resume);
	if (consumer->wake_fd >= 0)
		close(consumer->wake_fd);
	pthread_mutex_destroy(&consumer->commons.lock);
	free(consumer);
	return true;
}
