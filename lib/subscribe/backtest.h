/* Running a subscription over the past.  Nothing is stored. */
#ifndef SUBSCRIBE_BACKTEST_H
#define SUBSCRIBE_BACKTEST_H

#include "subscribe/announce.h"

enum { BACKTEST_MAX_PERIODS = 1000000 };

struct backtest {
	int64_t since, until; /* it runs the periods with since < end <= until */
	int threads;

	/* Called for each period, in order. */
	int (*show)(struct backtest *test, struct evaluation *e, const struct turn *turn,
		    struct error *err);

	/* Set as it goes. */
	int64_t periods, done;
	int64_t fired; /* periods in which the condition started to hold in some group */
	int64_t held; /* periods in which it held in any */
};

/* It ends at the first period that fails. */
int backtest_run(struct backtest *test, const struct services *services,
		 const struct subject *subject, const struct subscription *sub, struct error *err);

#endif
