#include "subscribe/pool.h"

#include <errno.h>
#include <stdlib.h>

#include "base/wait.h"

/* An evaluation that has grown beyond this gives its memory back. */
enum { KEPT_BYTES = 128 << 10 };

struct pool {
	const struct runner *runner;
	struct evaluation all[POOL_SIZE];
	struct evaluations spare;
	size_t out;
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

static void *work(void *arg)
{
	struct pool *pool = arg;

	pthread_mutex_lock(&pool->lock);
	while (!pool->closing) {
		struct evaluation *e = STAILQ_FIRST(&pool->queue);

		if (!e) {
			pthread_cond_wait(&pool->work, &pool->lock);
			continue;
		}
		STAILQ_REMOVE_HEAD(&pool->queue, link);
		pthread_mutex_unlock(&pool->lock);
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
	pthread_mutex_lock(&pool->lock);
	STAILQ_INSERT_TAIL(&pool->queue, e, link);
	pool->unfinished++;
	pthread_mutex_unlock(&pool->lock);
	pthread_cond_signal(&pool->work);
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
