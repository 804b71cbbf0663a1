/* Asking the brokers about topics, and making them. */
#include "stream/client.h"

static rd_kafka_resp_err_t look_up(rd_kafka_t *handle, const char *topic, int timeout_ms,
				   bool needs_leaders, int *count)
{
	rd_kafka_topic_t *asked = rd_kafka_topic_new(handle, topic, NULL);
	const struct rd_kafka_metadata *answer;
	rd_kafka_resp_err_t code;

	*count = 0;
	if (!asked)
		return rd_kafka_last_error();
	code = rd_kafka_metadata(handle, 0, asked, &answer, timeout_ms);
	rd_kafka_topic_destroy(asked);
	if (code)
		return code;
	if (answer->topic_cnt) {
		code = answer->topics->err;
		*count = answer->topics->partition_cnt;
	}
	for (int i = 0; needs_leaders && i < *count; i++)
		if (answer->topics->partitions[i].leader < 0)
			code = RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE;
	rd_kafka_metadata_destroy(answer);
	return code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART ? RD_KAFKA_RESP_ERR_NO_ERROR : code;
}

rd_kafka_resp_err_t kafka_count_partitions(rd_kafka_t *handle, const char *topic, int timeout_ms,
					   int *count)
{
	return look_up(handle, topic, timeout_ms, false, count);
}

rd_kafka_resp_err_t kafka_check_leaders(rd_kafka_t *handle, const char *topic, int timeout_ms,
					int *count)
{
	return look_up(handle, topic, timeout_ms, true, count);
}

rd_kafka_resp_err_t kafka_find_offsets(rd_kafka_t *handle, rd_kafka_topic_partition_list_t *list,
				       int64_t when, int timeout_ms)
{
	rd_kafka_resp_err_t code = RD_KAFKA_RESP_ERR_NO_ERROR;

	for (int i = 0; i < list->cnt; i++)
		list->elems[i].offset = when;
	if (list->cnt)
		code = rd_kafka_offsets_for_times(handle, list, timeout_ms);
	for (int i = 0; i < list->cnt && !code; i++) {
		code = list->elems[i].err;
		if (!code && when < 0 && list->elems[i].offset < 0)
			code = RD_KAFKA_RESP_ERR_OFFSET_NOT_AVAILABLE;
	}
	return code;
}

int kafka_partitions(struct kafka *kafka, const char *topic, struct error *err)
{
	rd_kafka_t *admin = kafka_admin(kafka, err);
	rd_kafka_resp_err_t code;
	int count;

	if (!admin)
		return -1;
	code = kafka_count_partitions(admin, topic, KAFKA_TIMEOUT_MS, &count);
	return code ? kafka_fail(kafka, code, err, "cannot look up topic \"%s\"", topic) : count;
}

static int read_creation(struct kafka *kafka, rd_kafka_event_t *event, const char *name,
			 struct error *err)
{
	const rd_kafka_topic_result_t **results;
	rd_kafka_resp_err_t code = rd_kafka_event_error(event);
	size_t count = 0;

	if (code)
		return kafka_fail(kafka, code, err, "cannot create topic \"%s\"", name);
	results = rd_kafka_CreateTopics_result_topics(rd_kafka_event_CreateTopics_result(event),
						      &count);
	code = count ? rd_kafka_topic_result_error(results[0]) : RD_KAFKA_RESP_ERR_NO_ERROR;
	if (code && code != RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS)
		return error_set(err, ST_SERVICE, "cannot create topic \"%s\": %s", name,
				 rd_kafka_topic_result_error_string(results[0]));
	return !code;
}

int kafka_create_topic(struct kafka *kafka, const struct new_topic *topic, struct error *err)
{
	rd_kafka_t *admin = kafka_admin(kafka, err);
	rd_kafka_AdminOptions_t *options;
	rd_kafka_NewTopic_t *request;
	rd_kafka_queue_t *queue;
	rd_kafka_event_t *event;
	char why[512];
	int result;

	if (!admin)
		return -1;
	request = rd_kafka_NewTopic_new(topic->name, topic->partitions, topic->replicas, why,
					sizeof(why));
	if (!request)
		return error_set(err, ST_USAGE, "topic \"%s\": %s", topic->name, why);
	for (size_t i = 0; i < topic->nsettings; i++)
		rd_kafka_NewTopic_set_config(request, topic->settings[i].name,
					     topic->settings[i].value);
	options = rd_kafka_AdminOptions_new(admin, RD_KAFKA_ADMIN_OP_CREATETOPICS);
	rd_kafka_AdminOptions_set_request_timeout(options, 3 * KAFKA_TIMEOUT_MS, why, sizeof(why));
	rd_kafka_AdminOptions_set_operation_timeout(options, 2 * KAFKA_TIMEOUT_MS, why,
						    sizeof(why));
	queue = rd_kafka_queue_new(admin);
	rd_kafka_CreateTopics(admin, &request, 1, options, queue);
	event = rd_kafka_queue_poll(queue, -1);
	result = read_creation(kafka, event, topic->name, err);
	rd_kafka_event_destroy(event);
	rd_kafka_queue_destroy(queue);
	rd_kafka_AdminOptions_destroy(options);
	rd_kafka_NewTopic_destroy(request);
	return result;
}
