/*
 * Threads and locks that ThreadSanitizer cannot see, made of those that it can: flockfile(), and
 * C11's, which librdkafka uses.  In glibc, C11's types have the layout of POSIX's.
 */
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

struct start {
	thrd_start_t run;
	void *arg;
};

static int result(int error)
{
	return !error ? thrd_success : error == ETIMEDOUT ? thrd_timedout : thrd_error;
}

static void *begin(void *arg)
{
	struct start start = *(struct start *)arg;

	free(arg);
	return (void *)(intptr_t)start.run(start.arg);
}

int thrd_create(thrd_t *thread, thrd_start_t run, void *arg)
{
	struct start *start = malloc(sizeof(*start));

	if (!start)
		return thrd_nomem;
	*start = (struct start){ run, arg };
	return result(pthread_create(thread, NULL, begin, start));
}

int thrd_join(thrd_t thread, int *status)
{
	void *value = NULL;
	int error = pthread_join(thread, &value);

	if (status)
		*status = (int)(intptr_t)value;
	return result(error);
}

void call_once(once_flag *flag, void (*run)(void))
{
	pthread_once((pthread_once_t *)flag, run);
}

int mtx_init(mtx_t *mutex, int type)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	if (type & mtx_recursive)
		pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
	return result(pthread_mutex_init((pthread_mutex_t *)mutex, &attributes));
}

int mtx_lock(mtx_t *mutex)
{
	return result(pthread_mutex_lock((pthread_mutex_t *)mutex));
}

int mtx_unlock(mtx_t *mutex)
{
	return result(pthread_mutex_unlock((pthread_mutex_t *)mutex));
}

void mtx_destroy(mtx_t *mutex)
{
	pthread_mutex_destroy((pthread_mutex_t *)mutex);
}

int cnd_wait(cnd_t *condition, mtx_t *mutex)
{
	return result(pthread_cond_wait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex));
}

int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *until)
{
	return result(pthread_cond_timedwait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex,
					     until));
}

static pthread_mutex_t streams = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void flockfile(FILE *stream)
{
	(void)stream;
	pthread_mutex_lock(&streams);
}

void funlockfile(FILE *stream)
{
	(void)stream;
	pthread_mutex_unlock(&streams);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
