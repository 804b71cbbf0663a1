/* Waiting on a condition for a limited time. */
#ifndef BASE_WAIT_H
#define BASE_WAIT_H

#include <pthread.h>
#include <stdbool.h>
#include <time.h>

/* How often one who waits asks whether its caller has given up. */
enum { CANCEL_POLL_MS = 100 };

/* False if the time ran out. */
static inline bool wait_for(pthread_cond_t *cond, pthread_mutex_t *lock, long ms)
{
	struct timespec until;

	clock_gettime(CLOCK_MONOTONIC, &until);
	until.tv_nsec += ms % 1000 * 1000000;
	until.tv_sec += ms / 1000 + until.tv_nsec / 1000000000;
	until.tv_nsec %= 1000000000;
	return pthread_cond_clockwait(cond, lock, CLOCK_MONOTONIC, &until) == 0;
}

#endif
