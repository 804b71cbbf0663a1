/* A thread that delivers one parcel at a time, so that its job can go on reading. */
#ifndef CONSUME_COURIER_H
#define CONSUME_COURIER_H

#include <pthread.h>

#include "consume/delivery.h"

struct courier {
	struct delivery delivery;
	struct reader *reader; /* is woken when an attempt ends */
	pthread_t thread;
	bool started;

	/* The job's thread alone changes these. */
	struct parcel *parcel; /* NULL while it is free */
	int64_t left_ms;

	pthread_mutex_t lock;
	pthread_cond_t called;
	bool busy, dismissed;
	enum outcome outcome;
	struct error err;
};

/* Its delivery and reader must be set. */
int courier_start(struct courier *courier, struct error *err);

/* Begin one attempt.  The courier must be free, and has the parcel until it is back. */
void courier_send(struct courier *courier, struct parcel *parcel);

/* If the attempt has ended, free the courier and return the parcel; outcome and err say how. */
struct parcel *courier_collect(struct courier *courier);

/* Wait for the attempt under way, if any, and end the thread. */
void courier_dismiss(struct courier *courier);

#endif
