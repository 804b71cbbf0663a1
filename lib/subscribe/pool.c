#include "subscribe/pool.h"

#include <errno.h>
#include <stdlib.h>

#include "base/time.h"
#include "base/wait.h"
#include "state/flags.h"

/* An evaluation that has grown beyond this gives its memory back. */
enum { KEPT_BYTES = 128 << 10 };

/* Projects: about as many as can run while their flags stay in the cache. */
enum { LOOK_AHEAD = 96 };

struct pool {
	const struct runner *runner;
	struct evaluation all[POOL_SIZE];
	struct evaluations spare, submitted;
	size_t out, nsubmitted;
	atomic_bool cancel;

	pthread_mutex_t lock; /* guards what follows */
	pthread_cond_t work, finished;
	struct evaluations queue, done;
	size_t unfinished, ndone;
	bool closing;

	int nthreads;
	pthread_t threads[];
};

static bool is_worth_collecting(const struct pool *pool)
{
	return pool->ndone && (!pool->unfinished || pool->ndone >= POOL_SIZE / 2);
}

static bool has_project(struct ids projects, uint64_t project)
{
	for (size_t i = 0; i < projects.len; i++)
		if (projects.items[i] == project)
			return true;
	return false;
}

/* The projects of this evaluation and those behind it, unless their flags were read just now. */
static struct ids look_ahead(struct evaluation *first, uint64_t room[LOOK_AHEAD])
{
	const char *name = first->plan ? first->plan->replacements : NULL;
	struct ids projects = { room };
	int64_t now_ms = monotonic_ms();

	if (!name || now_ms - first->foreseen_ms < FLAGS_CACHE_MS)
		return projects;
	for (struct evaluation *e = first; e && projects.len < LOOK_AHEAD;
	     e = STAILQ_NEXT(e, link)) {
		if (!e->plan || !e->plan->replacements || strcmp(e->plan->replacements, name) != 0)
			continue;
		e->foreseen_ms = now_ms;
		if (e->sub.has_project && !has_project(projects, e->sub.project))
			room[projects.len++] = e->sub.project;
	}
	return projects;
}

/* Fill the cache of flags in one round trip.  A failure shows again in each evaluation. */
static void read_flags(const struct pool *pool, struct evaluation *e, struct ids projects)
{
	struct replaced unused;
	struct error ignored = ERROR_INIT;

	flags_for_query(pool->runner->state, e->plan->replacements, projects, &e->arena, &unused,
			&ignored);
}

static void *work(void *arg)
{
	struct pool *pool = arg;

	/* ClickHouse sends a reply in many pieces.  This keeps us from interrupting it for each. */
	pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){ 0 });
	pthread_mutex_lock(&pool->lock);
	while (!pool->closing) {
		struct evaluation *e = STAILQ_FIRST(&pool->queue);
		uint64_t room[LOOK_AHEAD];
		struct ids projects;

		if (!e) {
			pthread_cond_wait(&pool->work, &pool->lock);
			continue;
		}
		projects = look_ahead(e, room);
		STAILQ_REMOVE_HEAD(&pool->queue, link);
		pthread_mutex_unlock(&pool->lock);
		if (projects.len > 1 && !pool->cancel)
			read_flags(pool, e, projects);
		evaluation_run(e, pool->runner, &pool->cancel);
		pthread_mutex_lock(&pool->lock);
		STAILQ_INSERT_TAIL(&pool->done, e, link);
		pool->unfinished--;
		pool->ndone++;
		if (is_worth_collecting(pool))
			pthread_cond_signal(&pool->finished);
	}
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

struct pool *pool_open(const struct runner *runner, int threads, struct error *err)
{
	struct pool *pool = calloc(1, sizeof(*pool) + (size_t)threads * sizeof(pthread_t));

	if (!pool) {
		error_oom(err);
		return NULL;
	}
	pool->runner = runner;
	STAILQ_INIT(&pool->spare);
	STAILQ_INIT(&pool->submitted);
	STAILQ_INIT(&pool->queue);
	STAILQ_INIT(&pool->done);
	for (size_t i = 0; i < POOL_SIZE; i++)
		STAILQ_INSERT_TAIL(&pool->spare, &pool->all[i], link);
	pthread_mutex_init(&pool->lock, NULL);
	pthread_cond_init(&pool->work, NULL);
	pthread_cond_init(&pool->finished, NULL);
	for (; pool->nthreads < threads; pool->nthreads++) {
		errno = pthread_create(&pool->threads[pool->nthreads], NULL, work, pool);
		if (errno) {
			error_errno(err, "cannot start a thread");
			pool_close(pool);
			return NULL;
		}
	}
	return pool;
}

void pool_close(struct pool *pool)
{
	if (!pool)
		return;
	pool->cancel = true;
	pthread_mutex_lock(&pool->lock);
	pool->closing = true;
	pthread_cond_broadcast(&pool->work);
	pthread_mutex_unlock(&pool->lock);
	for (int i = 0; i < pool->nthreads; i++)
		pthread_join(pool->threads[i], NULL);
	for (size_t i = 0; i < POOL_SIZE; i++)
		evaluation_release(&pool->all[i]);
	pthread_cond_destroy(&pool->finished);
	pthread_cond_destroy(&pool->work);
	pthread_mutex_destroy(&pool->lock);
	free(pool);
}

struct evaluation *pool_take(struct pool *pool)
{
	struct evaluation *e = STAILQ_FIRST(&pool->spare);

	if (e) {
		STAILQ_REMOVE_HEAD(&pool->spare, link);
		pool->out++;
	}
	return e;
}

void pool_submit(struct pool *pool, struct evaluation *e)
{
	e->foreseen_ms = 0;
	STAILQ_INSERT_TAIL(&pool->submitted, e, link);
	pool->nsubmitted++;
}

/* With the lock held. */
static void start_submitted(struct pool *pool)
{
	for (size_t i = 0; i < pool->nsubmitted && i < (size_t)pool->nthreads; i++)
		pthread_cond_signal(&pool->work);
	STAILQ_CONCAT(&pool->queue, &pool->submitted);
	pool->unfinished += pool->nsubmitted;
	pool->nsubmitted = 0;
}

static void hand_over(struct pool *pool, struct evaluations *done)
{
	STAILQ_INIT(done);
	STAILQ_CONCAT(done, &pool->done);
	pool->ndone = 0;
}

void pool_collect(struct pool *pool, int timeout_ms, struct evaluations *done)
{
	pthread_mutex_lock(&pool->lock);
	start_submitted(pool);
	if (timeout_ms && !is_worth_collecting(pool))
		wait_for(&pool->finished, &pool->lock, timeout_ms);
	hand_over(pool, done);
	pthread_mutex_unlock(&pool->lock);
}

void pool_give_back(struct pool *pool, struct evaluation *e)
{
	if (e->arena.held + e->result.cap > KEPT_BYTES)
		evaluation_release(e);
	STAILQ_INSERT_HEAD(&pool->spare, e, link);
	pool->out--;
}

void pool_cancel(struct pool *pool, struct evaluations *done)
{
	pool->cancel = true;
	pthread_mutex_lock(&pool->lock);
	start_submitted(pool);
	while (pool->unfinished)
		pthread_cond_wait(&pool->finished, &pool->lock);
	hand_over(pool, done);
	pthread_mutex_unlock(&pool->lock);
	pool->cancel = false;
}

bool pool_is_idle(const struct pool *pool)
{
	return !pool->out;
}
