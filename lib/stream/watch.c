#include "stream/watch.h"

#include <stdlib.h>

#include "stream/client.h"

enum { TIMEOUT_MS = 5000 };

struct watch {
	struct kafka *kafka;
	rd_kafka_t *handle; /* a consumer that never joins its group */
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
	*watch = (struct watch){ kafka, handle };
	rd_kafka_poll_set_consumer(handle);
	return watch;
}

void watch_close(struct watch *watch)
{
	if (!watch)
		return;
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
	rd_kafka_resp_err_t code;

	for (int i = 0; i < count; i++)
		if (which != RD_KAFKA_OFFSET_BEGINNING || offsets[i].committed < 0)
			rd_kafka_topic_partition_list_add(list, topic, i);
	if (which == RD_KAFKA_OFFSET_STORED)
		code = rd_kafka_committed(watch->handle, list, TIMEOUT_MS);
	else
		code = kafka_find_offsets(watch->handle, list, which, TIMEOUT_MS);
	for (int i = 0; i < list->cnt && !code; i++) {
		const rd_kafka_topic_partition_t *entry = &list->elems[i];

		code = entry->err;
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

static struct rank rank_in(const struct rd_kafka_group_info *group, const char *name,
			   size_t kin_len)
{
	struct rank rank = { 0 };
	bool found = false;

	for (int i = 0; i < group->member_cnt; i++) {
		const char *other = group->members[i].client_id;

		if (strncmp(other, name, kin_len) != 0)
			continue;
		rank.count++;
		rank.index += strcmp(other, name) < 0;
		found |= !strcmp(other, name);
	}
	return found ? rank : (struct rank){ 0 };
}

/* In librdkafka 2.0, rd_kafka_DescribeConsumerGroups() can abort after a broker was down. */
int watch_rank(struct watch *watch, const char *group, const char *name, size_t kin_len,
	       struct rank *rank, struct error *err)
{
	const struct rd_kafka_group_list *found;
	rd_kafka_resp_err_t code;
	bool stable;

	drop_events(watch);
	code = rd_kafka_list_groups(watch->handle, group, &found, TIMEOUT_MS);
	if (code && code != RD_KAFKA_RESP_ERR__PARTIAL)
		return kafka_fail(watch->kafka, code, err, "cannot describe group \"%s\"", group);
	stable = found->group_cnt && !found->groups->err && !strcmp(found->groups->state, "Stable");
	if (stable)
		*rank = rank_in(found->groups, name, kin_len);
	rd_kafka_group_list_destroy(found);
	return stable;
}
