#include "stream/lag.h"

#include "stream/client.h"

typedef rd_kafka_topic_partition_list_t partition_list;

static rd_kafka_resp_err_t take_committed(rd_kafka_event_t *event, struct lag *lags, int count)
{
	rd_kafka_resp_err_t code = rd_kafka_event_error(event);
	const rd_kafka_group_result_t **groups;
	const partition_list *list;
	size_t ngroups = 0;

	if (code)
		return code;
	groups = rd_kafka_ListConsumerGroupOffsets_result_groups(
		rd_kafka_event_ListConsumerGroupOffsets_result(event), &ngroups);
	if (!ngroups)
		return RD_KAFKA_RESP_ERR__BAD_MSG;
	code = rd_kafka_error_code(rd_kafka_group_result_error(groups[0]));
	list = rd_kafka_group_result_partitions(groups[0]);
	for (int i = 0; !code && list && i < list->cnt; i++) {
		const rd_kafka_topic_partition_t *entry = &list->elems[i];

		code = entry->err;
		if (entry->partition >= 0 && entry->partition < count)
			lags[entry->partition].committed = entry->offset;
	}
	return code;
}

static rd_kafka_resp_err_t find_committed(rd_kafka_t *admin, const char *group,
					  const partition_list *list, struct lag *lags)
{
	rd_kafka_ListConsumerGroupOffsets_t *request =
		rd_kafka_ListConsumerGroupOffsets_new(group, list);
	rd_kafka_AdminOptions_t *options =
		rd_kafka_AdminOptions_new(admin, RD_KAFKA_ADMIN_OP_LISTCONSUMERGROUPOFFSETS);
	rd_kafka_queue_t *queue = rd_kafka_queue_new(admin);
	rd_kafka_resp_err_t code;
	rd_kafka_event_t *event;
	char why[512];

	rd_kafka_AdminOptions_set_request_timeout(options, 3 * KAFKA_TIMEOUT_MS, why, sizeof(why));
	rd_kafka_ListConsumerGroupOffsets(admin, &request, 1, options, queue);
	event = rd_kafka_queue_poll(queue, -1);
	code = take_committed(event, lags, list->cnt);
	rd_kafka_event_destroy(event);
	rd_kafka_queue_destroy(queue);
	rd_kafka_AdminOptions_destroy(options);
	rd_kafka_ListConsumerGroupOffsets_destroy(request);
	return code;
}

static rd_kafka_resp_err_t find_bounds(rd_kafka_t *admin, int64_t since_ms, partition_list *list,
				       struct lag *lags)
{
	const int64_t questions[] = { RD_KAFKA_OFFSET_BEGINNING, RD_KAFKA_OFFSET_END,
				      since_ms > 0 ? since_ms : 0 };
	rd_kafka_resp_err_t code = RD_KAFKA_RESP_ERR_NO_ERROR;

	for (const int64_t *when = questions; !code && when < questions + ARRAY_SIZE(questions);
	     when++) {
		code = kafka_find_offsets(admin, list, *when, KAFKA_TIMEOUT_MS);
		for (int i = 0; !code && i < list->cnt; i++) {
			struct lag *p = &lags[list->elems[i].partition];
			int64_t offset = list->elems[i].offset;

			if (*when == RD_KAFKA_OFFSET_BEGINNING)
				p->oldest = offset;
			else if (*when == RD_KAFKA_OFFSET_END)
				p->end = offset;
			else
				p->recent = offset < 0 || offset > p->end ? p->end : offset;
		}
	}
	return code;
}

int kafka_lag(struct kafka *kafka, const char *topic, const char *group, int64_t since_ms,
	      struct arena *arena, struct lag **lags, struct error *err)
{
	int count = kafka_partitions(kafka, topic, err); /* this also makes kafka->admin */
	rd_kafka_resp_err_t code;
	partition_list *list;

	if (count <= 0)
		return count;
	*lags = ARENA_ARRAY(arena, struct lag, (size_t)count);
	if (!*lags)
		return error_oom(err);
	list = rd_kafka_topic_partition_list_new(count);
	rd_kafka_topic_partition_list_add_range(list, topic, 0, count - 1);

	/* In this order, a group at work never seems to be past the end. */
	code = find_committed(kafka->admin, group, list, *lags);
	if (!code)
		code = find_bounds(kafka->admin, since_ms, list, *lags);
	rd_kafka_topic_partition_list_destroy(list);
	return code ? kafka_fail(kafka, code, err,
				 "cannot read the offsets of group \"%s\" in \"%s\"", group, topic)
		    : count;
}
