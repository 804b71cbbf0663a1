#include "consume/sift.h"

#include "batch/block.h"
#include "consume/probe.h"

struct sifter {
	struct parcel *parcel;
	struct ingest *ingest;
	struct probe *probe;
	struct buf native;
	int found;
};

/* Fill a block from those of the parcel's stored messages that have not been rejected since. */
static int build(struct sifter *s, struct block *block, size_t from, size_t to, struct books *books,
		 struct error *err)
{
	struct ingest_result made;

	block_rollback(block, 0);
	books->stored = books->rows = books->rows_expired = 0;
	for (const struct kept *kept = s->parcel->stored.items + from; from < to; from++, kept++) {
		if (kept->cause)
			continue;
		if (ingest_message(s->ingest, block, &kept->reading.message,
				   s->parcel->intent.clock, &made, err) != INGEST_ROWS)
			return error_oom(err);
		books->stored++;
		books->rows += made.rows;
		books->rows_expired += made.rows_past_ttl;
	}
	return 0;
}

static int set_aside(struct sifter *s, size_t from, size_t to, const char *cause, struct error *err)
{
	for (struct kept *kept = s->parcel->stored.items + from; from < to; from++, kept++) {
		if (kept->cause)
			continue;
		if (parcel_reject(s->parcel, kept, cause, err) < 0)
			return -1;
		s->found++;
	}
	return 0;
}

/* Messages whose halves both pass are at fault together, as when a view's sum overflows. */
static int bisect(struct sifter *s, struct block *block, size_t from, size_t to, struct error *err)
{
	size_t middle = from + (to - from) / 2;
	int passed, found = s->found;
	struct error refusal;
	struct books books;

	if (parcel_is_abandoned(s->parcel))
		return error_set(err, ST_SERVICE, "the batch was given up");
	buf_reset(&s->native);
	if (build(s, block, from, to, &books, err) < 0 ||
	    block_write_native(block, &s->native, err) < 0)
		return -1;
	passed = books.stored ? probe_try(s->probe, buf_str(&s->native), err) : 1;
	if (passed)
		return passed < 0 ? -1 : 0;
	refusal = *err;
	if (to - from > 1) {
		if (bisect(s, block, from, middle, err) < 0 ||
		    bisect(s, block, middle, to, err) < 0)
			return -1;
		error_prefix(&refusal, "refused together with its neighbours, though not alone");
	}
	return s->found > found ? 0 : set_aside(s, from, to, refusal.message, err);
}

int sift(struct parcel *parcel, struct catalog *catalog, struct clickhouse *db,
	 struct ch_reply *reply, struct error *err)
{
	const struct storage *storage = parcel->route->storage;
	const struct stream *stream = storage_stream(catalog, storage, err);
	struct sifter s = { parcel, stream ? ingest_open(stream, storage->table, err) : NULL };
	size_t count = parcel->stored.count;
	int result = -1;

	if (!s.ingest)
		return -1;
	s.probe = probe_open(db, storage, reply, err);
	if (s.probe) {
		result = bisect(&s, parcel->block, 0, count, err);
		if (build(&s, parcel->block, 0, count, &parcel->books, err) < 0) {
			reply->failure = CH_OK; /* no passing trouble: the block is short of rows */
			result = -1;
		}
	}
	probe_close(s.probe);
	ingest_close(s.ingest);
	buf_release(&s.native);
	return result < 0 ? -1 : s.found;
}
