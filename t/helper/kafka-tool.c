/*
 * What the tests need of Kafka that kcat cannot do.  DEFAULT_BROKERS names the broker.
 *
 *	create TOPIC PARTITIONS
 *	grow TOPIC PARTITIONS
 *	expire TOPIC PARTITION OFFSET	delete the messages before this one
 *	offsets TOPIC GROUP		print "PARTITION OFFSET NOTE" for each
 *	commit TOPIC GROUP PARTITION OFFSET NOTE
 *	mock TOPIC PARTITIONS		run librdkafka's mock broker, and print its address
 *
 * The mock obeys lines of input: "API_KEY ERROR..." fails that many requests, and "leader BROKER"
 * gives partition 0 to broker 1, or to -1 for none.
 */
#include <inttypes.h>
#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>
#include <stdio.h>
#include <stdlib.h>

#include "stream/offsets.h"

enum { TIMEOUT_MS = 60000 };

static struct kafka *kafka;
static rd_kafka_t *handle;
static struct error err;

static int number(const char *text)
{
	return (int)strtol(text, NULL, 10);
}

static int check(rd_kafka_resp_err_t code)
{
	return code ? error_set(&err, ST_SERVICE, "%s", rd_kafka_err2str(code)) : 0;
}

static int connect_as(const char *group)
{
	rd_kafka_conf_t *conf = rd_kafka_conf_dup(kafka->conf);

	kafka_set(conf, "group.id", group, &err);
	handle = kafka_new(RD_KAFKA_CONSUMER, conf, &err);
	return handle ? 0 : -1;
}

static int await_answer(rd_kafka_queue_t *queue)
{
	rd_kafka_event_t *event = rd_kafka_queue_poll(queue, -1);
	int result = check(rd_kafka_event_error(event));

	rd_kafka_event_destroy(event);
	rd_kafka_queue_destroy(queue);
	return result;
}

static int create(char **args)
{
	return kafka_create_topic(kafka, &(struct new_topic){ args[0], number(args[1]), 1 }, &err);
}

static int grow(char **args)
{
	rd_kafka_NewPartitions_t *request =
		rd_kafka_NewPartitions_new(args[0], number(args[1]), NULL, 0);
	rd_kafka_queue_t *queue = rd_kafka_queue_new(handle);

	rd_kafka_CreatePartitions(handle, &request, 1, NULL, queue);
	rd_kafka_NewPartitions_destroy(request);
	return await_answer(queue);
}

static int expire(char **args)
{
	rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(1);
	rd_kafka_queue_t *queue = rd_kafka_queue_new(handle);
	rd_kafka_DeleteRecords_t *request;

	rd_kafka_topic_partition_list_add(list, args[0], number(args[1]))->offset = number(args[2]);
	request = rd_kafka_DeleteRecords_new(list);
	rd_kafka_DeleteRecords(handle, &request, 1, NULL, queue);
	rd_kafka_DeleteRecords_destroy(request);
	rd_kafka_topic_partition_list_destroy(list);
	return await_answer(queue);
}

static int offsets(char **args)
{
	rd_kafka_topic_partition_list_t *list;
	int count, result;

	if (check(kafka_count_partitions(handle, args[0], TIMEOUT_MS, &count)) < 0)
		return -1;
	list = rd_kafka_topic_partition_list_new(count);
	rd_kafka_topic_partition_list_add_range(list, args[0], 0, count - 1);
	result = check(rd_kafka_committed(handle, list, TIMEOUT_MS));
	for (const rd_kafka_topic_partition_t *e = list->elems; !result && e < list->elems + count;
	     e++)
		printf("%d %" PRId64 "%s%.*s\n", e->partition, e->offset,
		       e->metadata_size ? " " : "", (int)e->metadata_size,
		       e->metadata ? (const char *)e->metadata : "");
	rd_kafka_topic_partition_list_destroy(list);
	return result;
}

static int commit(char **args)
{
	const struct topic_options options = { args[0], args[1] };

	return check(offsets_commit(&(struct membership){ handle, &options }, number(args[2]),
				    number(args[3]), args[4]));
}

static int mock(char **args)
{
	rd_kafka_mock_cluster_t *cluster = rd_kafka_mock_cluster_new(handle, 1);
	char line[1024], *word;

	rd_kafka_mock_topic_create(cluster, args[0], number(args[1]), 1);
	puts(rd_kafka_mock_cluster_bootstraps(cluster));
	fflush(stdout);
	while (fgets(line, sizeof(line), stdin) && strtok(line, " \n"))
		while ((word = strtok(NULL, " \n")))
			if (!strcmp(line, "leader"))
				rd_kafka_mock_partition_set_leader(cluster, args[0], 0,
								   number(word));
			else
				rd_kafka_mock_push_request_errors(cluster, (int16_t)number(line), 1,
								  number(word));
	rd_kafka_mock_cluster_destroy(cluster);
	return 0;
}

static const struct command {
	const char *name;
	int nargs;
	int (*run)(char **args);
	bool in_group;
} commands[] = {
	{ "create", 2, create },	 { "grow", 2, grow },		{ "expire", 3, expire },
	{ "offsets", 2, offsets, true }, { "commit", 5, commit, true }, { "mock", 2, mock },
};

int main(int argc, char **argv)
{
	const struct command *command = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (argc == commands[i].nargs + 2 && !strcmp(argv[1], commands[i].name))
			command = &commands[i];
	if (!command)
		error_set(&err, ST_USAGE, "unknown command, or wrong arguments");
	else if ((kafka = kafka_open(command->run == mock ? "" : NULL, (struct reporter){ 0 },
				     &err)) &&
		 connect_as(command->in_group ? argv[3] : "kafka-tool") == 0)
		command->run(argv + 2);
	if (handle)
		rd_kafka_destroy(handle);
	kafka_close(kafka);
	if (err.status)
		fprintf(stderr, "kafka-tool: %s\n", err.message);
	return (int)err.status;
}
