/* What becomes of finished evaluations: results go out, and then progress is noted. */
#ifndef SUBSCRIBE_DELIVER_H
#define SUBSCRIBE_DELIVER_H

#include "subscribe/lane.h"

/*
 * Deal with those of the list that are the lane's.  Lines go to the writer.  This fails only if
 * the scheduler cannot go on; what Kafka does not take is run again later.
 */
int lane_deliver(struct lane *lane, const struct evaluations *done, struct writer *lines,
		 struct error *err);

#endif
