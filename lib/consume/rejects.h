/* The step of a delivery that deals with rejected messages. */
#ifndef CONSUME_REJECTS_H
#define CONSUME_REJECTS_H

#include "consume/delivery.h"

/* Keep those that have not been sent yet, copy them to the dead-letter topic, and report them. */
enum outcome send_rejects(struct delivery *delivery, struct parcel *parcel, struct error *err);

#endif
