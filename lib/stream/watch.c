#include "stream/watch.h"

#include <stdlib.h>

#include "stream/client.h"

enum { TIMEOUT_MS = 5000 };

struct watch {
	struct kafka *kafka;
	rd_kafka_t *handle; /* a consumer that never joins its group */
	rd_kafka_queue_t *answers;
};

struct watch *watch_open(struct kafka *kafka, const char *group, struct error *err)
{
	rd_kafka_conf_t *conf = rd_kafka_conf_dup(kafka->conf);
	struct watch *watch;
	rd_kafka_t *handle;

	if (kafka_set(conf, "group.id", group, err) < 0 ||
	    kafka_set(conf, "enable.auto.commit", "false", err) < 0 ||
	    kafka_set(conf, "allow.auto.create.topics", "false", err) < 0 ||
	    kafka_set(conf, "isolation.level", "read_uncommitted", err) < 0) {
		rd_kafka_conf_destroy(conf);
		return NULL;
	}
	if (!(handle = kafka_new(RD_KAFKA_CONSUMER, conf, err)))
		return NULL;
	if (!(watch = malloc(sizeof(*watch)))) {
		rd_kafka_destroy(handle);
		error_oom(err);
		return NULL;
	}
	*watch = (struct watch){ kafka, handle, rd_kafka_queue_new(handle) };
	rd_kafka_poll_set_consumer(handle);
	return watch;
}

void watch_close(struct watch *watch)
{
	if (!watch)
		return;
	rd_kafka_queue_destroy(watch->answers);
	rd_kafka_destroy(watch->handle);
	free(watch);
}

/* Each question reports its own failure, so the events that tell of them are not needed. */
static void drop_events(struct watch *watch)
{
	rd_kafka_message_t *event;

	while ((event = rd_kafka_consumer_poll(watch->handle, 0)))
		rd_kafka_message_destroy(event);
}

/* Ask for RD_KAFKA_OFFSET_STORED, _BEGINNING or _END of each partition. */
static rd_kafka_resp_err_t ask(struct watch *watch, const char *topic, int64_t which,
			       struct partition_offsets *offsets, int count)
{
	rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(count);
	rd_kafka_resp_err_t code = RD_KAFKA_RESP_ERR_NO_ERROR;

	for (int i = 0; i < count; i++)
		if (which != RD_KAFKA_OFFSET_BEGINNING || offsets[i].committed < 0)
			rd_kafka_topic_partition_list_add(list, topic, i)->offset = which;
	if (which == RD_KAFKA_OFFSET_STORED)
		code = rd_kafka_committed(watch->handle, list, TIMEOUT_MS);
	else if (list->cnt)
		code = rd_kafka_offsets_for_times(watch->handle, list, TIMEOUT_MS);
	for (int i = 0; i < list->cnt && !code; i++) {
		const rd_kafka_topic_partition_t *entry = &list->elems[i];

		code = entry->err;
		if (!code && which != RD_KAFKA_OFFSET_STORED && entry->offset < 0)
			code = RD_KAFKA_RESP_ERR_OFFSET_NOT_AVAILABLE;
		if (which == RD_KAFKA_OFFSET_END)
			offsets[entry->partition].end = entry->offset;
		else
			offsets[entry->partition].committed = entry->offset;
	}
	rd_kafka_topic_partition_list_destroy(list);
	return code;
}

int watch_offsets(struct watch *watch, const char *topic, struct arena *arena,
		  struct partition_offsets **list, struct error *err)
{
	static const int64_t questions[] = { RD_KAFKA_OFFSET_STORED, RD_KAFKA_OFFSET_BEGINNING,
					     RD_KAFKA_OFFSET_END };
	rd_kafka_resp_err_t code;
	int count;

	drop_events(watch);
	code = kafka_count_partitions(watch->handle, topic, TIMEOUT_MS, &count);
	if (!(*list = ARENA_ARRAY(arena, struct partition_offsets, (size_t)count + 1)))
		return error_oom(err);
	for (size_t i = 0; i < ARRAY_SIZE(questions) && count && !code; i++)
		code = ask(watch, topic, questions[i], *list, count);
	if (code)
		return kafka_fail(watch->kafka, code, err,
				  "cannot read the offsets of topic \"%s\"", topic);
	return count;
}

int kafka_name_readers(struct kafka *kafka, const char *name, struct error *err)
{
	return kafka_set(kafka->conf, "client.id", name, err);
}

static struct rank rank_in(const rd_kafka_ConsumerGroupDescription_t *group, const char *name,
			   size_t kin_len)
{
	struct rank rank = { 0 };
	bool found = false;

	for (size_t i = 0; i < rd_kafka_ConsumerGroupDescription_member_count(group); i++) {
		const char *other = rd_kafka_MemberDescription_client_id(
			rd_kafka_ConsumerGroupDescription_member(group, i));

		if (!other || strncmp(other, name, kin_len) != 0)
			continue;
		rank.count++;
		rank.index += strcmp(other, name) < 0;
		found |= !strcmp(other, name);
	}
	return found ? rank : (struct rank){ 0 };
}

int watch_rank(struct watch *watch, const char *group, const char *name, size_t kin_len,
	       struct rank *rank, struct error *err)
{
	rd_kafka_AdminOptions_t *options =
		rd_kafka_AdminOptions_new(watch->handle, RD_KAFKA_ADMIN_OP_DESCRIBECONSUMERGROUPS);
	const rd_kafka_ConsumerGroupDescription_t **found = NULL;
	rd_kafka_resp_err_t code;
	rd_kafka_event_t *event;
	bool stable = false;
	size_t count = 0;
	char why[256];

	drop_events(watch);
	rd_kafka_AdminOptions_set_request_timeout(options, TIMEOUT_MS, why, sizeof(why));
	rd_kafka_DescribeConsumerGroups(watch->handle, &group, 1, options, watch->answers);
	event = rd_kafka_queue_poll(watch->answers, -1);
	code = rd_kafka_event_error(event);
	if (!code)
		found = rd_kafka_DescribeConsumerGroups_result_groups(
			rd_kafka_event_DescribeConsumerGroups_result(event), &count);
	if (count) {
		code = rd_kafka_error_code(rd_kafka_ConsumerGroupDescription_error(*found));
		stable = !code && rd_kafka_ConsumerGroupDescription_state(*found) ==
					  RD_KAFKA_CONSUMER_GROUP_STATE_STABLE;
	}
	if (stable)
		*rank = rank_in(*found, name, kin_len);
	rd_kafka_event_destroy(event);
	rd_kafka_AdminOptions_destroy(options);
	if (code)
		return kafka_fail(watch->kafka, code, err, "cannot describe group \"%s\"", group);
	return stable;
}
