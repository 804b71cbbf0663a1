#include "migrate/topics.h"

#include "catalog/storage.h"
#include "catalog/stream.h"

#define DAY "86400000"
#define WEEK "604800000"

/* What is NULL or false is left to the broker. */
struct topic_class {
	const char *names; /* separated by spaces */
	const char *retention_ms, *max_message_bytes, *segment_bytes;
	bool broker_time; /* messages are stamped when they arrive */
	bool commit_log;
};

static const struct topic_class commit_logs = { "", DAY, NULL, "104857600", .commit_log = true };
static const struct topic_class broker_defaults = { "" };

static const struct topic_class classes[] = {
	{ "events transactions", DAY, "25000000", .broker_time = true },
	{ "generic-events group-attributes", DAY, .broker_time = true },
	{ "snuba-metrics snuba-generic-metrics ingest-replay-events snuba-items", DAY, "10000000",
	  .broker_time = true },
	{ "snuba-queries processed-profiles snuba-lw-deletions-generic-events "
	  "snuba-lw-deletions-eap-items",
	  DAY, "50000000", .broker_time = true },
	{ "profiles-call-tree", DAY, "50000000" },
	{ "snuba-profile-chunks", DAY, "52428800" },
	{ "outcomes outcomes-billing snuba-llm-proxy-cost", DAY, NULL, "262144000" },
	{ "scheduled-subscriptions-events scheduled-subscriptions-transactions "
	  "scheduled-subscriptions-metrics scheduled-subscriptions-eap-items "
	  "events-subscription-results transactions-subscription-results "
	  "metrics-subscription-results generic-metrics-subscription-results "
	  "subscription-results-eap-items shared-resources-usage",
	  DAY },
	{ "event-replacements snuba-dead-letter-generic-events snuba-dead-letter-group-attributes",
	  WEEK },
	{ "snuba-dead-letter-metrics snuba-dead-letter-generic-metrics snuba-dead-letter-replays "
	  "snuba-dead-letter-items",
	  WEEK, "10000000" },
	{ "snuba-dead-letter-querylog", WEEK, "50000000" },
	{ "snuba-eap-spans-commit-log scheduled-subscriptions-eap-spans "
	  "eap-spans-subscription-results snuba-eap-mutations snuba-ourlogs" },
};

struct builder {
	struct arena *arena;
	struct topic_list *topics;
	int partitions, replicas;
};

static void add_topic(struct builder *b, struct str name, const struct topic_class *c)
{
	const struct topic_setting all[] = {
		{ "compression.type", c->retention_ms ? "lz4" : NULL },
		{ "retention.ms", c->retention_ms },
		{ "max.message.bytes", c->max_message_bytes },
		{ "segment.bytes", c->segment_bytes },
		{ "message.timestamp.type", c->broker_time ? "LogAppendTime" : NULL },
		{ "cleanup.policy", c->commit_log ? "compact,delete" : NULL },
		{ "min.compaction.lag.ms", c->commit_log ? "3600000" : NULL },
		{ "segment.ms", c->commit_log ? "3600000" : NULL },
	};
	struct topic_setting *settings =
		ARENA_ARRAY(b->arena, struct topic_setting, ARRAY_SIZE(all));
	struct new_topic *topic;

	if (!name.len || !settings)
		return;
	for (size_t i = 0; i < b->topics->count; i++)
		if (str_eq(name, str_from(b->topics->items[i].name)))
			return;
	topic = ARENA_PUSH(b->arena, b->topics->items, b->topics->count);
	if (!topic)
		return;
	*topic = (struct new_topic){ arena_cstr(b->arena, name), c->commit_log ? 1 : b->partitions,
				     b->replicas, settings };
	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		if (all[i].value)
			settings[topic->nsettings++] = all[i];
}

static void add_stream(struct builder *b, const struct stream *stream)
{
	for (size_t i = 0; i < stream->ninputs; i++)
		add_topic(b, str_from(stream->inputs[i].topic), &broker_defaults);
	add_topic(b, str_from(stream->commit_log_topic), &commit_logs);
	add_topic(b, str_from(stream->replacement_topic), &broker_defaults);
	add_topic(b, str_from(stream->dlq_topic), &broker_defaults);
}

int topics_wanted(struct arena *arena, struct catalog *catalog, int partitions, int replicas,
		  struct topic_list *topics, struct error *err)
{
	struct builder b = { arena, topics, partitions, replicas };
	struct words names = catalog_names(catalog, CATALOG_STORAGE);

	*topics = (struct topic_list){ 0 };
	for (size_t i = 0; i < ARRAY_SIZE(classes); i++)
		for (struct str rest = str_from(classes[i].names), name;
		     str_split(&rest, ' ', &name);)
			add_topic(&b, name, &classes[i]);
	for (size_t i = 0; i < names.count; i++) {
		const struct storage *storage = catalog_storage(catalog, names.items[i], err);
		const struct stream *stream;

		if (storage && !storage_is_writable(storage))
			continue;
		stream = storage ? storage_stream(catalog, storage, err) : NULL;
		if (!stream)
			return -1;
		add_stream(&b, stream);
	}
	return arena->failed ? error_oom(err) : 0;
}
