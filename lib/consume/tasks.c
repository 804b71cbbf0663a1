#include "consume/tasks.h"

#include "catalog/stream.h"

/* As self-hosted Sentry names them. */
#define OUTCOMES_GROUP "accepted_outcomes"
#define OUTCOMES_TOPIC "outcomes-billing"

/* Many jobs share the memory that one would have. */
enum { SHARED_PREFETCH_KBYTES = 1024, SHARED_PREFETCH_MESSAGES = 2000 };

struct builder {
	struct arena *arena;
	const struct task_wishes *wishes;
	struct task_list *tasks;
};

const struct storage *tasks_storage(struct catalog *catalog, const char *name, struct error *err)
{
	const struct storage *storage = catalog_storage(catalog, name, err);

	if (storage && storage_stream(catalog, storage, err))
		return storage;
	if (err->status == ST_REJECTED)
		err->status = ST_USAGE;
	return NULL;
}

const struct storage *tasks_table(struct arena *arena, struct catalog *catalog,
				  const struct task_wishes *wishes, struct error *err)
{
	const struct scuba *table =
		scuba_new(catalog, arena, str_from(wishes->table), &wishes->fields, err);

	if (!table && err->status == ST_REJECTED)
		err->status = ST_USAGE;
	return table ? &table->storage : NULL;
}

static int check_unshared(const struct task_list *tasks, const struct consume_task *task,
			  struct error *err)
{
	for (const struct consume_task *other = tasks->items; other < task; other++)
		if (!strcmp(other->source.topic, task->source.topic) &&
		    !strcmp(other->source.group, task->source.group)) {
			error_set(
				err, ST_USAGE,
				"\"%s\" and \"%s\" would both read topic \"%s\" as group \"%s\", and each get only part of it",
				other->storage->name, task->storage->name, task->source.topic,
				task->source.group);
			return error_hint(err, "Give each a process and a group of its own.");
		}
	return 0;
}

static int add_task(struct builder *b, const struct storage *storage, const struct stream *stream,
		    struct stream_input input, bool sums_outcomes, struct error *err)
{
	struct consume_task *task = ARENA_PUSH(b->arena, b->tasks->items, b->tasks->count);
	const struct task_wishes *wishes = b->wishes;

	if (!task)
		return error_oom(err);
	*task = (struct consume_task){ storage, sums_outcomes, wishes->source };
	task->source.topic = cstr_or(wishes->source.topic, input.topic);
	task->source.group = cstr_or(wishes->source.group, input.group);
	if (!wishes->source.group && input.from_earliest)
		task->source.reset = RESET_EARLIEST;
	if (!task->source.topic) {
		error_set(err, ST_USAGE, "storage \"%s\" has no topic", storage->name);
		return error_hint(err, "Name one with --raw-events-topic.");
	}
	if (sums_outcomes) {
		task->outcomes_topic = cstr_or(wishes->outcomes_topic, OUTCOMES_TOPIC);
	} else {
		task->commit_log_topic =
			cstr_or(wishes->commit_log_topic, stream->commit_log_topic);
		task->replacement_topic =
			cstr_or(wishes->replacement_topic, stream->replacement_topic);
		task->dead_letter_topic = stream->dlq_topic;
	}
	return check_unshared(b->tasks, task, err);
}

static int add_storage(struct builder *b, const struct storage *storage,
		       const struct stream *stream, struct error *err)
{
	const struct task_wishes *wishes = b->wishes;
	struct stream_input first =
		stream->ninputs ? stream->inputs[0] : (struct stream_input){ 0 };
	size_t before = b->tasks->count;

	if (wishes->source.group)
		return add_task(b, storage, stream, first, wishes->sums_outcomes, err);
	for (size_t i = 0; i < stream->ninputs && !(i && wishes->source.topic); i++)
		if (stream->inputs[i].group &&
		    add_task(b, storage, stream, stream->inputs[i], false, err) < 0)
			return -1;
	if (wishes->nstorages && b->tasks->count == before) {
		error_set(err, ST_USAGE, "the catalog gives storage \"%s\" no consumer group",
			  storage->name);
		return error_hint(err, "Name one with --consumer-group.");
	}
	first.group = OUTCOMES_GROUP;
	if (!wishes->nstorages && !strcmp(storage->name, ITEMS_STORAGE))
		return add_task(b, storage, stream, first, true, err);
	return 0;
}

int tasks_for_kafka(struct arena *arena, struct catalog *catalog, const struct task_wishes *wishes,
		    struct task_list *tasks, struct error *err)
{
	struct words all = catalog_names(catalog, CATALOG_STORAGE);
	struct builder b = { arena, wishes, tasks };
	size_t named = wishes->nstorages;

	*tasks = (struct task_list){ 0 };
	if (wishes->table) {
		const struct storage *table = tasks_table(arena, catalog, wishes, err);

		return table ? add_task(&b, table, table->inline_stream,
					(struct stream_input){ wishes->table }, false, err)
			     : -1;
	}
	for (size_t i = 0; i < (named ? named : all.count); i++) {
		const struct storage *storage =
			named ? tasks_storage(catalog, wishes->storages[i], err)
			      : catalog_storage(catalog, all.items[i], err);
		const struct stream *stream;

		if (storage && !storage_is_writable(storage))
			continue;
		stream = storage ? storage_stream(catalog, storage, err) : NULL;
		if (!stream || add_storage(&b, storage, stream, err) < 0)
			return -1;
	}
	for (size_t i = 0; tasks->count > 1 && i < tasks->count; i++) {
		struct topic_options *source = &tasks->items[i].source;

		if (!source->prefetch_kbytes)
			source->prefetch_kbytes = SHARED_PREFETCH_KBYTES;
		if (!source->prefetch_messages)
			source->prefetch_messages = SHARED_PREFETCH_MESSAGES;
	}
	return 0;
}
