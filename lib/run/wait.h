/* Waiting on a condition for a limited time. */
#ifndef RUN_WAIT_H
#define RUN_WAIT_H

#include <pthread.h>
#include <time.h>

/* How often a waiting query asks whether its caller has given up. */
enum { CANCEL_POLL_MS = 100 };

static inline void wait_for(pthread_cond_t *cond, pthread_mutex_t *lock, long ms)
{
	struct timespec until;

	clock_gettime(CLOCK_MONOTONIC, &until);
	until.tv_nsec += ms % 1000 * 1000000;
	until.tv_sec += ms / 1000 + until.tv_nsec / 1000000000;
	until.tv_nsec %= 1000000000;
	pthread_cond_clockwait(cond, lock, CLOCK_MONOTONIC, &until);
}

#endif
