#include "stream/health.h"

#include <stdio.h>

#include "base/time.h"

enum {
	ASK_TIMEOUT_MS = 1000,
	CHECK_MS = 20000,
	CHECK_IN_TROUBLE_MS = 5000,
	JOIN_MS = 15000,
};

enum cause { CAUSE_OTHER, CAUSE_NO_TOPIC, CAUSE_NO_LEADER };

void health_init(struct health *h, const struct membership *member)
{
	*h = (struct health){ member, .checked_ms = monotonic_ms() };
	snprintf(h->subject, sizeof(h->subject), "topic \"%s\" (group \"%s\")",
		 member->options->topic, member->options->group);
}

static bool is_refusal(rd_kafka_resp_err_t code)
{
	return code == RD_KAFKA_RESP_ERR__AUTHENTICATION || code == RD_KAFKA_RESP_ERR__SSL ||
	       code == RD_KAFKA_RESP_ERR_SASL_AUTHENTICATION_FAILED ||
	       code == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED ||
	       code == RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED ||
	       code == RD_KAFKA_RESP_ERR_INVALID_SESSION_TIMEOUT;
}

static bool is_rebalance(rd_kafka_resp_err_t code)
{
	return code == RD_KAFKA_RESP_ERR_REBALANCE_IN_PROGRESS ||
	       code == RD_KAFKA_RESP_ERR_ILLEGAL_GENERATION ||
	       code == RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID ||
	       code == RD_KAFKA_RESP_ERR__ASSIGNMENT_LOST;
}

static bool is_missing(rd_kafka_resp_err_t code)
{
	return code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART ||
	       code == RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC ||
	       code == RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION;
}

/* A text of NULL repeats the last one. */
static void wait_out(struct health *h, struct trouble *trouble, int cause, const char *text)
{
	if (text)
		snprintf(h->last_trouble, sizeof(h->last_trouble), "%s", text);
	trouble_report(trouble, cause, h->member->reporter, "%s: waiting: %s", h->subject,
		       h->last_trouble);
}

int health_error(struct health *h, rd_kafka_resp_err_t code, const char *text, struct error *err)
{
	char why[512];

	if (rd_kafka_fatal_error(h->member->handle, why, sizeof(why)))
		return error_set(err, ST_SERVICE, "%s: %s", h->subject, why);
	if (is_refusal(code) && !h->has_started)
		return error_set(err, ST_SERVICE, "%s: %s", h->subject, text);
	if (is_missing(code))
		wait_out(h, &h->reading, CAUSE_NO_TOPIC, "the topic does not exist");
	else if (!is_rebalance(code) && code != RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN)
		wait_out(h, &h->reading, CAUSE_OTHER, text);
	return 0;
}

/* librdkafka says nothing of a group that has no coordinator, or never ends its rebalance. */
void health_joining(struct health *h, int64_t since_ms)
{
	if (!h->reading.since_ms && monotonic_ms() - since_ms > JOIN_MS)
		wait_out(h, &h->reading, CAUSE_OTHER,
			 "the group has yet to share out the partitions");
}

void health_started(struct health *h)
{
	trouble_over(&h->reading, h->member->reporter, h->subject);
	h->has_started = true;
}

void health_committed(struct health *h, rd_kafka_resp_err_t code)
{
	char text[256];

	if (!code) {
		trouble_over(&h->committing, h->member->reporter, h->subject);
	} else if (!is_rebalance(code)) {
		snprintf(text, sizeof(text), "cannot commit: %s", rd_kafka_err2str(code));
		wait_out(h, &h->committing, CAUSE_OTHER, text);
	}
}

/* librdkafka says neither that a partition has no leader, nor when trouble ends. */
static void ask_broker(struct health *h)
{
	const struct membership *member = h->member;
	int count;
	rd_kafka_resp_err_t code =
		kafka_check_leaders(member->handle, member->options->topic, ASK_TIMEOUT_MS, &count);

	if (code == RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE)
		wait_out(h, &h->reading, CAUSE_NO_LEADER, "a partition has no leader");
	else if (!code && count)
		trouble_over(&h->reading, member->reporter, h->subject);
}

int health_check(struct health *h, bool is_reading, struct error *err)
{
	int64_t age = trouble_age_ms(h->reading.since_ms ? &h->reading : &h->committing);
	int64_t patience_ms = h->member->options->patience_ms;

	if (patience_ms && age > patience_ms)
		return error_set(err, ST_SERVICE, "%s: gave up after %d s: %s", h->subject,
				 (int)(age / 1000), h->last_trouble);
	if (monotonic_ms() - h->checked_ms < (h->reading.since_ms ? CHECK_IN_TROUBLE_MS : CHECK_MS))
		return 0;
	if (is_reading)
		ask_broker(h);
	if (h->reading.since_ms)
		wait_out(h, &h->reading, h->reading.cause, NULL);
	h->checked_ms = monotonic_ms();
	return 0;
}
