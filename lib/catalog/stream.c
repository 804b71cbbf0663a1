#include "catalog/stream.h"

static const char *const resets[] = { "latest", "earliest", NULL };

static int add_input(struct arena *arena, struct stream *stream, struct stream_input input,
		     struct error *err)
{
	struct stream_input *slot = ARENA_PUSH(arena, stream->inputs, stream->ninputs);

	if (!slot)
		return error_oom(err);
	*slot = input;
	return 0;
}

static int read_filter(struct arena *arena, const struct node *node, struct stream_filter *filter,
		       struct error *err)
{
	static const char *const actions[] = { "process", "skip", NULL };
	int skip = 0;
	const struct node_field fields[] = {
		{ "header", true, .text = &filter->header },
		{ "equals", true, .text = &filter->equals },
		{ "when_absent", .choice = &skip, .choices = actions },
		{ 0 },
	};
	int result = node ? node_read(arena, node, fields, err) : 0;

	filter->skip_when_absent = skip;
	return result;
}

/* Snuba's two classes of filter, both of which skip a message that lacks the header. */
static int read_pre_filter(struct arena *arena, const struct node *node,
			   struct stream_filter *filter, struct error *err)
{
	static const char *const classes[] = { "KafkaHeaderSelectFilter",
					       "CdcTableNameMessageFilter", NULL };
	const struct node *args = NULL;
	int class = 0;
	const struct node_field fields[] = {
		{ "type", true, .choice = &class, .choices = classes },
		{ "args", true, .map = &args },
		{ 0 },
	};
	const struct node_field arguments[][3] = {
		{ { "header_key", true, .text = &filter->header },
		  { "header_value", true, .text = &filter->equals } },
		{ { "postgres_table", true, .text = &filter->equals } },
	};

	if (!node)
		return 0;
	if (filter->header)
		return node_error(node, err,
				  "a stream has \"header_filter\" or \"pre_filter\", not both");
	*filter = (struct stream_filter){ .header = "table", .skip_when_absent = true };
	return node_read(arena, node, fields, err) < 0
		       ? -1
		       : node_read(arena, args, arguments[class], err);
}

static int read_stream(struct arena *arena, struct stream *s, struct error *err)
{
	const struct node *filter = NULL, *pre_filter = NULL;
	const char *topic = NULL, *group = NULL;
	struct words more_topics = { 0 };
	int earliest = 0;
	const struct node_field fields[] = {
		{ "version" },
		{ "kind" },
		{ "name" },
		{ "processor", .text = &s->processor },
		{ "fields", .map = &s->fields },
		{ "only_listed", .flag = &s->only_listed },
		{ "strict", .flag = &s->strict },
		{ "rows", .text = &s->rows },
		{ "received", .text = &s->received },
		{ "header_filter", .map = &filter },
		{ "pre_filter", .map = &pre_filter },
		{ "default_topic", .text = &topic },
		{ "more_topics", .words = &more_topics },
		{ "consumer_group", .text = &group },
		{ "auto_offset_reset", .choice = &earliest, .choices = resets },
		{ "commit_log_topic", .text = &s->commit_log_topic },
		{ "replacement_topic", .text = &s->replacement_topic },
		{ "dlq_topic", .text = &s->dlq_topic },
		{ "subscription_scheduler_mode" },
		{ "subscription_synchronization_timestamp" },
		{ "subscription_delay_seconds" },
		{ "subscription_scheduled_topic" },
		{ "subscription_result_topic" },
		{ 0 },
	};

	if (node_read(arena, s->node, fields, err) < 0 ||
	    read_filter(arena, filter, &s->filter, err) < 0 ||
	    read_pre_filter(arena, pre_filter, &s->filter, err) < 0)
		return -1;
	if (s->processor && (s->fields || s->only_listed || s->strict || s->rows || s->received))
		return node_error(node_get(s->node, "processor"), err,
				  "a stream has a processor or a mapping of fields, not both");
	if (!topic && (group || more_topics.count))
		return node_error(s->node, err, "the key \"default_topic\" is missing");
	for (size_t i = 0; topic && i <= more_topics.count; i++) {
		struct stream_input input = { i ? more_topics.items[i - 1] : topic, group,
					      earliest };

		if (add_input(arena, s, input, err) < 0)
			return -1;
	}
	return 0;
}

const struct stream *stream_load(struct catalog *catalog, const struct node *node,
				 struct error *err)
{
	struct stream *stream = ARENA_NEW(catalog_arena(catalog), struct stream);

	if (!stream) {
		error_oom(err);
		return NULL;
	}
	stream->node = node;
	return read_stream(catalog_arena(catalog), stream, err) < 0 ? NULL : stream;
}

static const void *load(struct catalog *catalog, const struct node *document, struct error *err)
{
	return stream_load(catalog, document, err);
}

const struct stream *catalog_stream(struct catalog *catalog, const char *name, struct error *err)
{
	return catalog_get(catalog, CATALOG_STREAM, name, load, err);
}
