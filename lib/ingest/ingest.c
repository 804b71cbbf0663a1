#include "ingest/ingest.h"

#include <stdlib.h>

#include "base/settings.h"
#include "base/suggest.h"
#include "batch/object.h"
#include "ingest/processor.h"
#include "ingest/put.h"

const struct dialect rust_dialect = { true, JSON_SKIP_BAD_UTF8 | JSON_SKIP_LONE_SURROGATES };
const struct dialect rust_checked_dialect = { true, JSON_CHECK_RANGE };
const struct dialect python_dialect = { false, JSON_CHECK_RANGE | JSON_ALLOW_NONFINITE };

static const struct processor *const processors[] = {
	&counters_processor,	    &errors_processor,	 &group_assignee_processor,
	&grouped_message_processor, &items_processor,	 &metrics_processor,
	&outcomes_processor,	    &querylog_processor, &replays_processor,
	&search_issues_processor,   &sessions_processor, &transactions_processor,
	&scuba_processor,
};

static const struct processor *find_processor(const struct stream *stream, struct error *err)
{
	struct suggest near = { .word = str_from(stream->processor) };

	if (!stream->processor)
		return &mapping_processor;
	for (size_t i = 0; i < ARRAY_SIZE(processors); i++) {
		if (!strcmp(processors[i]->name, stream->processor))
			return processors[i];
		suggest_offer(&near, str_from(processors[i]->name));
	}
	node_error(node_get(stream->node, "processor"), err, "there is no processor \"%s\"",
		   stream->processor);
	error_hint(err, "With no processor, each column is filled from the field of its name.");
	suggest_hint(&near, err);
	return NULL;
}

int ingest_add_column(struct ingest *in, const char *name, size_t *index, struct error *err)
{
	const struct column *column = table_column(in->table, name), **slot;
	struct suggest near = { .word = str_from(name) };

	if (!column) {
		for (size_t i = 0; i < in->table->ncolumns; i++)
			suggest_offer(&near, str_from(in->table->columns[i].name));
		error_set(err, ST_USAGE, "table \"%s\" has no column \"%s\"", in->table->name,
			  name);
		return suggest_hint(&near, err);
	}
	if (!column_is_insertable(column))
		return error_set(err, ST_USAGE, "column \"%s\" is computed, and cannot be filled",
				 name);
	for (*index = 0; *index < in->ncolumns; ++*index)
		if (in->columns[*index] == column)
			return 0;
	slot = ARENA_PUSH(&in->arena, in->columns, in->ncolumns);
	if (!slot)
		return error_oom(err);
	*slot = column;
	return 0;
}

static int prepare(struct ingest *in, struct error *err)
{
	const struct processor *p = in->processor;
	struct block *trial;
	size_t index;

	in->dialect = p->dialect;
	for (size_t i = 0; i < p->ncolumns; i++)
		if (ingest_add_column(in, p->columns[i], &index, err) < 0)
			return -1;
	if ((p->nshapes && shapes_compile(in, p->shapes, p->nshapes, err) < 0) ||
	    (p->open && p->open(in, err) < 0))
		return -1;
	in->ttl = ttl_parse(in->table->ttl, in->columns, in->ncolumns);
	trial = ingest_new_block(in, err);
	block_free(trial);
	return trial ? reader_init(&in->reader, in->dialect, err) : -1;
}

struct ingest *ingest_open(const struct stream *stream, const struct table *table,
			   struct error *err)
{
	const struct processor *processor = find_processor(stream, err);
	int64_t retention = 90;
	struct ingest *in;

	if (!processor ||
	    setting_int("SENTRY_EVENT_RETENTION_DAYS", 1, MAX_RETENTION_DAYS, &retention, err) < 0)
		return NULL;
	in = malloc(sizeof(*in));
	if (!in) {
		error_oom(err);
		return NULL;
	}
	*in = (struct ingest){
		.processor = processor,
		.stream = stream,
		.table = table,
		.default_retention = retention,
	};
	if (prepare(in, err) == 0)
		return in;
	if (err->status != ST_SERVICE)
		node_blame(stream->node, err);
	ingest_close(in);
	return NULL;
}

void ingest_close(struct ingest *ingest)
{
	if (!ingest)
		return;
	reader_release(&ingest->reader);
	buf_release(&ingest->text);
	arena_release(&ingest->arena);
	free(ingest);
}

struct block *ingest_new_block(const struct ingest *ingest, struct error *err)
{
	struct block *block = block_new(ingest->columns, ingest->ncolumns, err);

	if (!block || !ingest->object || block_add_object(block, ingest->object, err) == 0)
		return block;
	block_free(block);
	return NULL;
}

bool ingest_is_binary(const struct ingest *ingest)
{
	return !ingest->layouts && !ingest->processor->reads_text;
}

/* Each row may repeat most of its message.  Weighing takes time, so start once that may matter. */
static bool weigh_row(struct ingest *in, size_t row)
{
	size_t before = in->weighed;

	if (row * in->message->payload.len < MESSAGE_MAX_BYTES / 16)
		return true;
	in->weighed = block_bytes(in->block);
	return !before || count_repeat(in, in->weighed - before);
}

bool end_row(struct ingest *in)
{
	size_t row = in->block->rows - in->first_row;

	if (in->stopped || (row && !weigh_row(in, row)))
		return false;
	if (row >= INGEST_MAX_ROWS)
		return reject(in, NULL, "the message holds more than %d rows", INGEST_MAX_ROWS);
	in->stopped = block_end_row(in->block, in->err) < 0;
	return !in->stopped;
}

static bool passes(const struct stream_filter *filter, const struct message *message)
{
	for (size_t i = 0; i < message->nheaders; i++)
		if (str_is(message->headers[i].name, filter->header))
			return str_is(message->headers[i].value, filter->equals);
	return !filter->skip_when_absent;
}

static enum ingest_kind run(struct ingest *in)
{
	struct str payload = in->message->payload;
	struct value *record = NULL;

	if (payload.len > MESSAGE_MAX_BYTES)
		return reject(in, NULL, "the message is longer than 64 MiB"), INGEST_INVALID;
	if (in->layouts && !(record = read_message(&in->reader, in->layouts, payload)))
		return INGEST_INVALID;
	return in->processor->run(in, record);
}

/* Running out of memory, and then a fault in the JSON, may be the cause of any other trouble. */
static enum ingest_kind judge(struct ingest *in, enum ingest_kind kind)
{
	struct json *json = &in->reader.json;

	if (unlikely(in->reader.arena.failed || in->text.failed || in->block->failed)) {
		error_oom(in->err);
		return INGEST_FAILED;
	}
	if (unlikely(json->fault)) {
		error_at(in->err, (struct span){ json->fault_at, 1 }, "%s", json->fault);
		return INGEST_INVALID;
	}
	if (unlikely(in->stopped))
		return INGEST_INVALID;
	return kind == INGEST_ROWS && in->block->rows == in->first_row ? INGEST_SKIP : kind;
}

enum ingest_kind ingest_message(struct ingest *ingest, struct block *block,
				const struct message *message, int64_t now,
				struct ingest_result *result, struct error *err)
{
	enum ingest_kind kind;

	*result = (struct ingest_result){ 0 };
	if (ingest->stream->filter.header && !passes(&ingest->stream->filter, message))
		return INGEST_SKIP;
	ingest->message = message;
	ingest->roomy = (uintptr_t)message->payload.p;
	ingest->roomy_len =
		message->payload.len > VECTOR_SHORT ? message->payload.len - VECTOR_SHORT : 0;
	ingest->now = now;
	ingest->block = block;
	ingest->out = block->vectors;
	ingest->first_row = block->rows;
	ingest->result = result;
	ingest->err = err;
	ingest->repeated = ingest->weighed = 0;
	ingest->stopped = false;
	reader_reset(&ingest->reader);
	buf_reset(&ingest->text);
	kind = judge(ingest, run(ingest));
	if (kind != INGEST_ROWS) {
		block_rollback(block, ingest->first_row);
		result->received = 0;
		return kind;
	}
	result->rows = block->rows - ingest->first_row;
	result->rows_past_ttl = ttl_count(&ingest->ttl, block, ingest->first_row, now);
	return kind;
}
