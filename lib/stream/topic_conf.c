#include "stream/topic_conf.h"

enum {
	PREFETCH_KBYTES = 8192,
	PREFETCH_MESSAGES = 20000,
	POLL_INTERVAL_MS = 300000,
	SESSION_MS = 30000,
	LOOK_FOR_PARTITIONS_MS = 10000,
};

/* For a consumer, message.max.bytes does nothing but bound fetch.max.bytes from below. */
#define LEAST_FETCH_BYTES "1000"

/* What exactly-once rests on.  Upstream's consumers offer these strategies too. */
static const char *const fixed[][2] = {
	{ "enable.auto.commit", "false" },
	{ "enable.auto.offset.store", "false" },
	{ "auto.offset.reset", "error" },
	{ "enable.partition.eof", "true" },
	{ "partition.assignment.strategy", "range,roundrobin" },
	{ "allow.auto.create.topics", "false" },
};

static int configure(rd_kafka_conf_t *conf, const struct topic_options *options,
		     struct prefetch *prefetch, struct error *err)
{
	int poll_ms =
		options->max_poll_interval_ms ? options->max_poll_interval_ms : POLL_INTERVAL_MS;
	int session_ms = poll_ms < SESSION_MS ? poll_ms : SESSION_MS;
	int kbytes = options->prefetch_kbytes ? options->prefetch_kbytes : PREFETCH_KBYTES;
	struct error unknown;

	prefetch->bytes = kbytes * INT64_C(1000);
	prefetch->messages =
		options->prefetch_messages ? options->prefetch_messages : PREFETCH_MESSAGES;
	prefetch->must_wake = kafka_suggest(conf, "fetch.queue.backoff.ms", 5, &unknown) < 0;
	rd_kafka_conf_set_events(conf, RD_KAFKA_EVENT_REBALANCE | RD_KAFKA_EVENT_ERROR);
	for (size_t i = 0; i < ARRAY_SIZE(fixed); i++)
		if (kafka_set(conf, fixed[i][0], fixed[i][1], err) < 0)
			return -1;
	if (options->instance_id &&
	    kafka_set(conf, "group.instance.id", options->instance_id, err) < 0)
		return -1;
	/* A fetch is measured compressed and unpacked whole, so it gets a part of the queue. */
	if (kafka_set(conf, "message.max.bytes", LEAST_FETCH_BYTES, err) < 0 ||
	    kafka_suggest(conf, "fetch.max.bytes", (kbytes + 7) / 8 * INT64_C(1000), err) < 0)
		return -1;
	if (kafka_set(conf, "group.id", options->group, err) < 0 ||
	    kafka_suggest(conf, "max.poll.interval.ms", poll_ms, err) < 0 ||
	    kafka_suggest(conf, "session.timeout.ms", session_ms, err) < 0 ||
	    kafka_suggest(conf, "heartbeat.interval.ms", (session_ms + 9) / 10, err) < 0 ||
	    kafka_suggest(conf, "topic.metadata.refresh.interval.ms", LOOK_FOR_PARTITIONS_MS, err) <
		    0 ||
	    kafka_suggest(conf, "queued.max.messages.kbytes", kbytes, err) < 0 ||
	    kafka_suggest(conf, "queued.min.messages", prefetch->messages, err) < 0)
		return -1;
	return 0;
}

rd_kafka_t *topic_consumer_new(struct kafka *kafka, const struct topic_options *options,
			       struct prefetch *prefetch, struct error *err)
{
	rd_kafka_conf_t *conf = rd_kafka_conf_dup(kafka->conf);

	if (configure(conf, options, prefetch, err) < 0) {
		rd_kafka_conf_destroy(conf);
		return NULL;
	}
	return kafka_new(RD_KAFKA_CONSUMER, conf, err);
}

/* False if the value is too long. */
static bool get(const rd_kafka_t *handle, const char *name, char *value, size_t size)
{
	size_t needed = size;

	value[0] = '\0';
	return rd_kafka_conf_get(rd_kafka_conf((rd_kafka_t *)handle), name, value, &needed) !=
		       RD_KAFKA_CONF_OK ||
	       needed <= size;
}

/* Setting the credentials to what they are is the one call that wakes brokers and does no more. */
void prefetch_wake(struct prefetch *prefetch, rd_kafka_t *handle)
{
	char user[1024], password[8192];

	prefetch->taken_bytes = prefetch->taken_messages = 0;
	if (prefetch->must_wake && get(handle, "sasl.username", user, sizeof(user)) &&
	    get(handle, "sasl.password", password, sizeof(password)))
		rd_kafka_error_destroy(rd_kafka_sasl_set_credentials(handle, user, password));
}
