#include "run/gate.h"

#include <inttypes.h>

#include "base/time.h"
#include "base/wait.h"

void gate_init(struct gate *gate, const struct limits *limits)
{
	*gate = (struct gate){ *limits, PTHREAD_MUTEX_INITIALIZER };
	TAILQ_INIT(&gate->running);
	TAILQ_INIT(&gate->waiting);
}

/* The limit that keeps a ticket out, or LIMITS if none does. */
static enum limit obstacle(const struct gate *gate, const struct ticket *t)
{
	int64_t counts[LIMITS] = { 0 };
	enum limit limit = LIMIT_OVERALL;

	for (const struct ticket *other = TAILQ_FIRST(&gate->running); other;
	     other = TAILQ_NEXT(other, link)) {
		counts[LIMIT_OVERALL]++;
		counts[LIMIT_REFERRER] += t->referrer.len && str_eq(t->referrer, other->referrer);
		counts[LIMIT_PROJECT] += t->project && t->project == other->project;
	}
	while (limit < LIMITS && counts[limit] < gate->limits.running[limit])
		limit++;
	return limit;
}

static void admit(struct gate *gate, struct ticket *t)
{
	t->admitted = true;
	TAILQ_INSERT_TAIL(&gate->running, t, link);
}

static void dequeue(struct gate *gate, struct ticket *t)
{
	TAILQ_REMOVE(&gate->waiting, t, link);
	gate->nwaiting--;
}

/* Returns true if the caller gave up. */
static bool wait_in_queue(struct gate *gate, struct ticket *t, const struct run_options *options)
{
	int64_t deadline = monotonic_ms() + gate->limits.wait_ms;
	bool cancelled = false;

	pthread_cond_init(&t->turn, NULL);
	TAILQ_INSERT_TAIL(&gate->waiting, t, link);
	gate->nwaiting++;
	while (!t->admitted && !cancelled && monotonic_ms() < deadline) {
		wait_for(&t->turn, &gate->lock, CANCEL_POLL_MS);
		cancelled = !t->admitted && options->cancelled && options->cancelled(options->arg);
	}
	if (!t->admitted)
		dequeue(gate, t);
	pthread_cond_destroy(&t->turn);
	return cancelled;
}

static int refuse(const struct gate *gate, const struct ticket *t, enum limit limit,
		  struct error *err)
{
	error_set(err, ST_SERVICE, "the limit of %" PRId64 " concurrent queries is reached",
		  gate->limits.running[limit]);
	if (limit == LIMIT_REFERRER)
		error_prefix(err, "referrer \"%.*s\"", STR_ARG(t->referrer));
	if (limit == LIMIT_PROJECT)
		error_prefix(err, "project %" PRIu64, t->project);
	err->kind = "rate-limited";
	err->code = (int)limit;
	return -1;
}

int gate_enter(struct gate *gate, struct ticket *ticket, const struct run_options *options,
	       struct error *err)
{
	bool cancelled = false;
	enum limit limit;

	ticket->admitted = false;
	pthread_mutex_lock(&gate->lock);
	limit = obstacle(gate, ticket);
	if (limit == LIMITS)
		admit(gate, ticket);
	else if (gate->nwaiting < gate->limits.waiting)
		cancelled = wait_in_queue(gate, ticket, options);
	pthread_mutex_unlock(&gate->lock);
	if (ticket->admitted)
		return 0;
	return cancelled ? run_cancelled(err) : refuse(gate, ticket, limit, err);
}

static void admit_waiting(struct gate *gate)
{
	for (struct ticket *t = TAILQ_FIRST(&gate->waiting), *next; t; t = next) {
		enum limit limit = obstacle(gate, t);

		next = TAILQ_NEXT(t, link);
		if (limit == LIMIT_OVERALL)
			break;
		if (limit == LIMITS) {
			dequeue(gate, t);
			admit(gate, t);
			pthread_cond_signal(&t->turn);
		}
	}
}

void gate_leave(struct gate *gate, struct ticket *ticket)
{
	pthread_mutex_lock(&gate->lock);
	TAILQ_REMOVE(&gate->running, ticket, link);
	admit_waiting(gate);
	pthread_mutex_unlock(&gate->lock);
}

void gate_set_limits(struct gate *gate, const struct limits *limits)
{
	pthread_mutex_lock(&gate->lock);
	for (enum limit limit = 0; limit < LIMITS; limit++)
		gate->limits.running[limit] = limits->running[limit];
	gate->limits.waiting = limits->waiting;
	gate->limits.wait_ms = limits->wait_ms;
	admit_waiting(gate);
	pthread_mutex_unlock(&gate->lock);
}

struct gate_load gate_load(struct gate *gate)
{
	struct gate_load load = { 0 };

	pthread_mutex_lock(&gate->lock);
	for (const struct ticket *t = TAILQ_FIRST(&gate->running); t; t = TAILQ_NEXT(t, link))
		load.running++;
	load.waiting = gate->nwaiting;
	pthread_mutex_unlock(&gate->lock);
	return load;
}
