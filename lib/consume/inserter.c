#include "consume/inserter.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/io.h"
#include "base/time.h"
#include "batch/batch.h"
#include "catalog/scuba.h"
#include "consume/intent.h"
#include "consume/target.h"
#include "replace/replace.h"

enum { READ_BYTES = 1 << 20, RETRY_MS = 1000 };

/* Read until the buffer holds size bytes or the file ends.  It grows only as they really come. */
static int fill(struct buf *buf, size_t size, int fd, const char *name, struct error *err)
{
	while (buf->len < size) {
		size_t wanted = size - buf->len < READ_BYTES ? size - buf->len : READ_BYTES;
		char *to = buf_reserve(buf, wanted);
		ssize_t count = to ? read(fd, to, wanted) : 0;

		if (count < 0 && errno != EINTR)
			return error_errno(err, "cannot read %s", name);
		if (!count)
			break;
		buf->len += count > 0 ? (size_t)count : 0;
	}
	return buf_check(buf, err);
}

static const struct storage *fit_storage(struct inserter *in, const char *name, struct error *err)
{
	const struct storage *storage = map_get(&in->checked, str_from(name));
	struct ch_reply reply;

	if (storage)
		return storage;
	storage = scuba_or_storage(in->catalog, &in->arena, name, err);
	if (!storage || !storage_stream(in->catalog, storage, err) ||
	    target_check(in->db, storage, &reply, err) < 0)
		return NULL;
	map_put(&in->checked, &in->arena, str_from(storage->name), storage);
	return storage;
}

/* Returns 1 if it is stored now, and 0 if it was before.  After a failure, it may be repeated. */
static int try_store(struct inserter *in, const struct storage *storage, const char *id,
		     const char *token, struct error *err)
{
	struct insert insert = { buf_str(&in->native), token };
	char key[BATCH_NAME_MAX + 32], now[24];
	struct arena arena = ARENA_INIT;
	struct ch_reply reply;
	const char *when;
	int found;

	snprintf(key, sizeof(key), "snuba-c:batches:%s", storage->name);
	snprintf(now, sizeof(now), "%" PRId64, time_now());
	found = in->again ? 0 : state_get(in->state, key, id, &arena, &when, err);
	arena_release(&arena);
	if (found)
		return found < 0 ? -1 : 0;
	if (target_insert(in->db, storage, &insert, &reply, err) < 0 ||
	    state_put(in->state, key, id, now, err) < 0)
		return -1;
	return 1;
}

static int store(struct inserter *in, const struct batch *batch, struct error *err)
{
	const struct storage *storage = fit_storage(in, batch->storage, err);
	char id[TOKEN_SIZE], token[TOKEN_SIZE];
	unsigned char fresh[TOKEN_BYTES];
	struct trouble trouble = { 0 };
	int stored;

	if (!storage || (in->again && io_random(fresh, sizeof(fresh), err) < 0))
		return -1;
	token_format(batch->id, id);
	token_format(in->again ? fresh : batch->id, token);
	while ((stored = try_store(in, storage, id, token, err)) < 0) {
		if (err->status != ST_SERVICE ||
		    (in->patience_ms && trouble_age_ms(&trouble) > in->patience_ms))
			return -1;
		trouble_report(&trouble, err->code, &in->reporter, "%s: waiting: %s", storage->name,
			       err->message);
		sleep_ms(RETRY_MS);
	}
	trouble_over(&trouble, &in->reporter, storage->name);
	in->stored += stored;
	in->skipped += !stored;
	in->rows += stored ? batch->rows : 0;
	return 0;
}

int inserter_read(struct inserter *in, int fd, const char *name, struct error *err)
{
	bool in_step = true; /* so the next batch can be found */

	for (uint64_t number = 1; in_step; number++) {
		struct batch batch;
		size_t size = 0;

		buf_reset(&in->bytes);
		if (fill(&in->bytes, BATCH_HEAD_SIZE, fd, name, err) < 0)
			return -1;
		if (!in->bytes.len)
			break;
		in_step = batch_size(in->bytes.data, in->bytes.len, &size, err) == 0;
		if (!in_step || fill(&in->bytes, size, fd, name, err) < 0 ||
		    batch_read(in->bytes.data, in->bytes.len, &batch, &in->native, err) < 0 ||
		    store(in, &batch, err) < 0) {
			error_prefix(err, "%s: batch %" PRIu64, name, number);
			if (err->status != ST_REJECTED)
				return -1;
			report(&in->reporter, "%s%s%s", err->message, *err->hint ? ".  " : "",
			       err->hint);
			in->refused++;
		}
		error_clear(err);
		if (in->progress)
			in->progress(in);
	}
	return 0;
}

/* Even if every batch was skipped: the run that stored them may not have come this far. */
int inserter_finish(struct inserter *in, struct error *err)
{
	int result = 0;

	for (size_t i = 0; !result && i < in->checked.count; i++) {
		const struct storage *storage = in->checked.entries[i].value;
		struct replacer *replacer;

		if (!storage->replacements)
			continue;
		replacer = replacer_open(in->db, in->state, storage, err);
		result = replacer ? replacer_finish(replacer, err) : -1;
		replacer_close(replacer);
	}
	return result;
}

void inserter_release(struct inserter *in)
{
	buf_release(&in->bytes);
	buf_release(&in->native);
	arena_release(&in->arena);
}
