#include "subscribe/backtest.h"

#include <inttypes.h>

#include "base/time.h"
#include "subscribe/period.h"
#include "subscribe/pool.h"

struct replay {
	struct backtest *test;
	struct pool *pool;
	int64_t first, step, submitted;
	struct evaluation *finished[POOL_SIZE]; /* by the number of its period */
	struct buf held;
};

static int blame_period(const struct evaluation *e, struct error *err)
{
	struct buf time = BUF_INIT;

	*err = e->err;
	time_add(&time, e->end, ' ');
	error_prefix(err, "the period that ends at %s", buf_cstr(&time));
	buf_release(&time);
	return -1;
}

static int show(struct replay *r, struct evaluation *e, struct error *err)
{
	struct turn turn;

	if (e->verdict != VERDICT_DONE)
		return blame_period(e, err);
	if (turn_find(e, buf_str(&r->held), &turn, err) < 0)
		return -1;
	buf_reset(&r->held);
	buf_add_str(&r->held, buf_str(&e->holding));
	r->test->done++;
	r->test->fired += turn.nstarted > 0;
	r->test->held += e->holding.len > 0;
	return buf_check(&r->held, err) < 0 ? -1 : r->test->show(r->test, e, &turn, err);
}

static int show_finished(struct replay *r, struct error *err)
{
	struct evaluation *e, **slot;
	struct evaluations done;

	pool_collect(r->pool, 100, &done);
	STAILQ_FOREACH(e, &done, link)
	r->finished[(e->end - r->first) / r->step % POOL_SIZE] = e;
	while (*(slot = &r->finished[r->test->done % POOL_SIZE])) {
		if (show(r, *slot, err) < 0)
			return -1;
		pool_give_back(r->pool, *slot);
		*slot = NULL;
	}
	return 0;
}

int backtest_run(struct backtest *test, const struct services *services,
		 const struct subject *subject, const struct subscription *sub, struct error *err)
{
	struct cadence cadence = cadence_of(sub, false);
	struct replay r = { test, .first = period_after(&cadence, test->since + 1),
			    .step = cadence.resolution };
	struct evaluation *e;
	int result = 0;

	test->periods = (period_after(&cadence, test->until + 1) - r.first) / r.step;
	if (test->periods > BACKTEST_MAX_PERIODS)
		return error_set(err, ST_REJECTED,
				 "that is %" PRId64 " periods, and the limit is %d", test->periods,
				 BACKTEST_MAX_PERIODS);
	if (!(r.pool = pool_open(&services->runner, test->threads, err)))
		return -1;
	while (result == 0 && test->done < test->periods) {
		while (r.submitted < test->periods && (e = pool_take(r.pool))) {
			evaluation_plan(e, services, subject, sub,
					r.first + r.submitted++ * r.step);
			pool_submit(r.pool, e);
		}
		result = show_finished(&r, err);
	}
	pool_close(r.pool);
	buf_release(&r.held);
	return result;
}
