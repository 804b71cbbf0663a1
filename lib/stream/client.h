/* librdkafka's handles, made from the settings.  For lib/stream only. */
#ifndef STREAM_CLIENT_H
#define STREAM_CLIENT_H

#include <librdkafka/rdkafka.h>
#include <pthread.h>

#include "stream/kafka.h"

enum { KAFKA_TIMEOUT_MS = 10000 }; /* for one question to a broker */

struct kafka {
	rd_kafka_conf_t *conf; /* what every handle starts from */
	char *brokers;
	struct reporter reporter;

	pthread_mutex_t lock;
	pthread_cond_t delivered;
	rd_kafka_t *producer, *admin; /* made on first use */
	char last_error[512]; /* of those two, to say why a request timed out */
};

/* Set a property, whatever the user said. */
int kafka_set(rd_kafka_conf_t *conf, const char *name, const char *value, struct error *err);

/* Set a property, unless SNUBA_KAFKA_OPTIONS does. */
int kafka_suggest(rd_kafka_conf_t *conf, const char *name, int64_t value, struct error *err);

/* Make a handle.  It takes conf, even if it fails. */
rd_kafka_t *kafka_new(rd_kafka_type_t type, rd_kafka_conf_t *conf, struct error *err);

/* The one producer that all writers share.  Each message's opaque is a struct deliveries. */
rd_kafka_t *kafka_producer(struct kafka *kafka, struct error *err);

/* For questions and administration.  It never has a topic made by asking for it. */
rd_kafka_t *kafka_admin(struct kafka *kafka, struct error *err);

/* Guarded by the lock, and signalled through delivered. */
struct deliveries {
	size_t pending;
	rd_kafka_resp_err_t failure; /* the first */
};

/* Set err to "WHAT: CODE", with the last word from the connection if that says more. */
int kafka_fail(struct kafka *kafka, rd_kafka_resp_err_t code, struct error *err, const char *format,
	       ...) PRINTF_LIKE(4, 5);

/* Count a topic's partitions; 0 if it does not exist. */
rd_kafka_resp_err_t kafka_count_partitions(rd_kafka_t *handle, const char *topic, int timeout_ms,
					   int *count);

/* As that, but RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE if one of them has no leader. */
rd_kafka_resp_err_t kafka_check_leaders(rd_kafka_t *handle, const char *topic, int timeout_ms,
					int *count);

/*
 * Set each offset of the list to that of a time, or of RD_KAFKA_OFFSET_BEGINNING or _END.
 * rd_kafka_query_watermark_offsets() would ignore its timeout, before librdkafka 2.3.
 */
rd_kafka_resp_err_t kafka_find_offsets(rd_kafka_t *handle, rd_kafka_topic_partition_list_t *list,
				       int64_t when, int timeout_ms);

#endif
