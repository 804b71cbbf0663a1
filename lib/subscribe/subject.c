#include "subscribe/subject.h"

#include "plan/model.h"

static int read_rules(struct catalog *catalog, struct subject *subject, struct error *err)
{
	static const char *const groupings[] = { "any", "none", "confined", NULL };
	const struct node *document =
		catalog_document(catalog, CATALOG_RULES, "subscriptions", err);
	const struct node *rules = node_get(node_get(document, "entities"), subject->entity);
	int by = BY_ANY;
	const struct node_field fields[] = {
		{ "max_selected", .integer = &subject->max_selected },
		{ "by", .choice = &by, .choices = groupings },
		{ "organization", .flag = &subject->organization },
		{ "storage", .text = &subject->storage },
		{ 0 },
	};

	if (!document || (rules && node_read(NULL, rules, fields, err) < 0))
		return -1;
	subject->sentrys = rules;
	subject->by = by;
	return 0;
}

static int read_stream(const struct stream *stream, struct subject *subject, struct error *err)
{
	static const char *const modes[] = { "partition", "global", NULL };
	static const char *const clocks[] = { "orig_message_ts", "received_p99", NULL };
	int global = 1, by_received = 0;
	const struct node_field fields[] = {
		{ "subscription_scheduler_mode", .choice = &global, .choices = modes },
		{ "subscription_synchronization_timestamp", .choice = &by_received,
		  .choices = clocks },
		{ "subscription_delay_seconds", .integer = &subject->delay },
		{ "subscription_result_topic", .text = &subject->result_topic },
	};

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		const struct node *value = node_get(stream->node, fields[i].key);

		if (value && node_read_value(NULL, value, &fields[i], err) < 0)
			return -1;
	}
	subject->global = global;
	subject->by_received = by_received;
	subject->commit_log_topic = stream->commit_log_topic;
	subject->inputs = stream->inputs;
	subject->ninputs = stream->ninputs;
	if (stream->ninputs) {
		subject->topic = stream->inputs->topic;
		subject->group = stream->inputs->group;
	}
	return 0;
}

static int find_stream(struct catalog *catalog, const struct entity *entity,
		       struct subject *subject, struct error *err)
{
	const struct storage *storage;
	const struct stream *stream;

	for (size_t i = 0; i < entity->nstorages && !subject->storage; i++) {
		if (!(storage = catalog_storage(catalog, entity->storages[i].name, err)))
			return -1;
		if (storage_is_writable(storage))
			subject->storage = storage->name;
	}
	if (!subject->storage)
		return 0;
	storage = catalog_storage(catalog, subject->storage, err);
	stream = storage ? storage_stream(catalog, storage, err) : NULL;
	return stream ? read_stream(stream, subject, err) : -1;
}

int subject_load(const struct services *services, const char *entity, struct subject *subject,
		 struct error *err)
{
	struct arena scratch = ARENA_INIT;
	const struct scuba *table;
	int found = planner_find_table(services->planner, &scratch, str_from(entity), &table, err);
	const struct model *model =
		found ? NULL : planner_model(services->planner, str_from(entity), err);

	arena_release(&scratch);
	*subject = (struct subject){ entity, SCUBA_ROW_TIME, .global = true, .delay = -1 };
	if (!model)
		return found > 0 ? 0 : -1;
	*subject = (struct subject){ .entity = model->entity->name,
				     .time_column = model->entity->time_column,
				     .global = true,
				     .delay = -1 };
	if (read_rules(services->catalog, subject, err) < 0)
		return -1;
	return find_stream(services->catalog, model->entity, subject, err);
}
