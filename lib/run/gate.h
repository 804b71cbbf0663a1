/*
 * Limits on the queries that run at once.  One that would exceed a limit waits in a short queue,
 * in order of arrival, but does not hold up later ones that fit.  Any thread may call these.
 */
#ifndef RUN_GATE_H
#define RUN_GATE_H

#include <pthread.h>
#include <sys/queue.h>

#include "run/run.h"

enum limit { LIMIT_OVERALL, LIMIT_REFERRER, LIMIT_PROJECT, LIMITS };

/* Atomic, so that a gate's limits can be read without its lock. */
struct limits {
	_Atomic int64_t running[LIMITS];
	_Atomic int64_t waiting, wait_ms;
};

/* A query's place at the gate.  Set the first two fields. */
struct ticket {
	struct str referrer; /* if empty, that limit does not apply */
	uint64_t project; /* likewise if 0 */

	bool admitted;
	pthread_cond_t turn;
	TAILQ_ENTRY(ticket) link;
};

struct gate {
	struct limits limits;
	pthread_mutex_t lock;
	TAILQ_HEAD(, ticket) running, waiting;
	int64_t nwaiting;
};

void gate_init(struct gate *gate, const struct limits *limits);

/* Queries that run stay; those that wait are let in if they now fit. */
void gate_set_limits(struct gate *gate, const struct limits *limits);

struct gate_load {
	int64_t running, waiting;
};

struct gate_load gate_load(struct gate *gate);

/*
 * Wait for the ticket's turn, which gate_leave() must end.  A refusal has the kind "rate-limited",
 * and the enum limit that was reached as its code.
 */
int gate_enter(struct gate *gate, struct ticket *ticket, const struct run_options *options,
	       struct error *err);
void gate_leave(struct gate *gate, struct ticket *ticket);

#endif
