/* What must hold for any message whatever.  The unit test and the fuzzer both try these. */
#ifndef T_UNIT_INGEST_LAWS_H
#define T_UNIT_INGEST_LAWS_H

#include <stdlib.h>

#include "base/json_read.h"
#include "batch/batch.h"
#include "catalog/scuba.h"
#include "catalog/storage.h"
#include "ingest/ingest.h"

/* The samples are a few minutes older than this. */
enum { SAMPLES_NOW = 1798761600 };

struct subject {
	struct ingest *ingest;
	struct block *block;
	struct arena arena;
};

static inline bool subject_open(struct subject *s, struct catalog *catalog, const char *name,
				struct error *err)
{
	const struct storage *storage;
	const struct stream *stream;

	*s = (struct subject){ 0 };
	storage = scuba_or_storage(catalog, &s->arena, name, err);
	stream = storage ? storage_stream(catalog, storage, err) : NULL;
	s->ingest = stream ? ingest_open(stream, storage->table, err) : NULL;
	s->block = s->ingest ? ingest_new_block(s->ingest, err) : NULL;
	return s->block;
}

static inline void subject_close(struct subject *s)
{
	block_free(s->block);
	ingest_close(s->ingest);
	arena_release(&s->arena);
}

/* The payload is copied to memory of just its size, so that the sanitizer sees a read past it. */
static inline enum ingest_kind subject_add(struct subject *s, struct str payload,
					   struct ingest_result *result, struct error *err)
{
	static const struct message_header tables[] = {
		{ { "table", 5 }, { "sentry_groupedmessage", 21 } },
		{ { "table", 5 }, { "sentry_groupasignee", 19 } },
	};
	char *copy = malloc(payload.len + !payload.len);
	struct message message = { { copy, payload.len }, .headers = tables, .nheaders = 1 };
	enum ingest_kind kind;

	if (!copy)
		abort();
	memcpy(copy, payload.p, payload.len);
	message.headers += memmem(payload.p, payload.len, "asignee", 7) != NULL;
	kind = ingest_message(s->ingest, s->block, &message, SAMPLES_NOW, result, err);
	free(copy);
	return kind;
}

static inline bool is_json(struct str text, unsigned options)
{
	struct arena arena = ARENA_INIT;
	struct error err;
	struct json j;

	json_init(&j, text, &arena);
	j.options = options;
	j.max_depth += 8; /* a row nests what a message held */
	json_skip(&j);
	arena_release(&arena);
	return json_finish(&j, &err) == 0;
}

/* The rows are lines of JSON, and come out of a batch as they went in. */
static inline const char *broken_law_of_output(const struct block *block, struct str native)
{
	struct buf text = BUF_INIT, unpacked = BUF_INIT;
	struct batch batch = { "name" };
	const char *broken = NULL;
	struct str rest, line;
	struct error err;
	size_t lines = 0;

	block_write_json(block, &text, &err);
	for (rest = buf_str(&text); rest.len && str_split(&rest, '\n', &line);)
		lines += is_json(line, JSON_ALLOW_NONFINITE);
	if (lines != block->rows)
		broken = "a row is not a line of JSON";
	buf_reset(&text);
	if (batch_write(&batch, block, &text, &err) < 0 ||
	    batch_read(text.data, text.len, &batch, &unpacked, &err) < 0 ||
	    !str_eq(buf_str(&unpacked), native))
		broken = "a batch does not hold the block";
	buf_release(&text);
	buf_release(&unpacked);
	return broken;
}

/* Add a message to the block, twice over, and say which law that broke, or return NULL. */
static inline const char *broken_law(struct subject *s, struct str payload)
{
	enum { LENIENT = JSON_SKIP_BAD_UTF8 | JSON_SKIP_LONE_SURROGATES | JSON_ALLOW_NONFINITE };
	struct buf before = BUF_INIT, first = BUF_INIT, second = BUF_INIT;
	size_t rows = s->block->rows;
	struct ingest_result result;
	enum ingest_kind kind;
	const char *broken;
	struct error err;

	block_write_native(s->block, &before, &err);
	kind = subject_add(s, payload, &result, &err);
	block_write_native(s->block, &first, &err);
	broken = broken_law_of_output(s->block, buf_str(&first));
	if (kind == INGEST_FAILED || s->block->rows != rows + result.rows ||
	    (kind == INGEST_ROWS) != (result.rows > 0))
		broken = "the result is not what happened";
	if (kind != INGEST_ROWS && !str_eq(buf_str(&before), buf_str(&first)))
		broken = "a message with no rows changed the block";
	if (kind == INGEST_INVALID && (!*err.message || err.at.start > payload.len))
		broken = "a rejection has no cause, or a place outside the message";
	if (kind != INGEST_INVALID && kind != INGEST_SKIP && !ingest_is_binary(s->ingest) &&
	    !is_json(str_skip_bom(payload), LENIENT))
		broken = "what is not JSON was taken";
	block_rollback(s->block, rows);
	if (subject_add(s, payload, &result, &err) != kind ||
	    block_write_native(s->block, &second, &err) < 0 ||
	    !str_eq(buf_str(&first), buf_str(&second)))
		broken = "a second try differs from the first";
	buf_release(&before);
	buf_release(&first);
	buf_release(&second);
	return broken;
}

#endif
