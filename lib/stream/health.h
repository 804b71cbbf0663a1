/*
 * What keeps a topic's reader from reading: it is reported and waited out, unless it will not pass.
 * For lib/stream only.
 */
#ifndef STREAM_HEALTH_H
#define STREAM_HEALTH_H

#include "stream/offsets.h"

struct health {
	const struct membership *member;
	char subject[320];
	bool has_started; /* so the credentials were right once */
	int64_t checked_ms;
	struct trouble reading, committing;
	char last_trouble[512];
};

void health_init(struct health *health, const struct membership *member);

/* Take an error from librdkafka.  Returns -1 if it is final. */
int health_error(struct health *health, rd_kafka_resp_err_t code, const char *text,
		 struct error *err);

/* Take the news that the reader has been joining since then, has its offsets, or has committed. */
void health_joining(struct health *health, int64_t since_ms);
void health_started(struct health *health);
void health_committed(struct health *health, rd_kafka_resp_err_t code);

/* Call this often; now and then it asks a broker.  Returns -1 once patience has run out. */
int health_check(struct health *health, bool is_reading, struct error *err);

#endif
