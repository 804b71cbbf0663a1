/* Threads that run evaluations.  Only the thread that opened the pool may call it. */
#ifndef SUBSCRIBE_POOL_H
#define SUBSCRIBE_POOL_H

#include "subscribe/evaluation.h"

/* How many evaluations can be out at a time. */
enum { POOL_SIZE = 256 };

struct pool;

struct pool *pool_open(const struct runner *runner, int threads, struct error *err);

/* NULL is allowed. */
void pool_close(struct pool *pool);

/* An evaluation to plan and submit, or NULL if all are out. */
struct evaluation *pool_take(struct pool *pool);

/* It starts at the next pool_collect().  One whose planning failed comes back with that verdict. */
void pool_submit(struct pool *pool, struct evaluation *e);

/*
 * Move the finished evaluations to done, after waiting up to timeout_ms for all, or half a pool,
 * to finish.  Give each back when it has been dealt with.
 */
void pool_collect(struct pool *pool, int timeout_ms, struct evaluations *done);
void pool_give_back(struct pool *pool, struct evaluation *e);

/* Cut short all that is submitted, and collect it. */
void pool_cancel(struct pool *pool, struct evaluations *done);

/* Whether all have been given back. */
bool pool_is_idle(const struct pool *pool);

#endif
