#include "ingest/accepted.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/map.h"
#include "ingest/item.h"
#include "ingest/scalar.h"

enum { BUCKET_SECONDS = 60 };

/* The keys of maps, so they have no padding. */
struct bucket {
	uint64_t time, org_id, project_id, key_id, category;
};

struct span_id {
	uint64_t org_id, project_id, timestamp;
	struct uuid trace_id;
	char item_id[16];
};

struct sum {
	struct bucket bucket;
	uint64_t quantity;
};

struct accepted {
	struct arena arena, scratch; /* until the next drain, and for one message */
	struct map sums, spans;
};

struct accepted *accepted_new(struct error *err)
{
	struct accepted *accepted = calloc(1, sizeof(*accepted));

	if (!accepted)
		error_oom(err);
	return accepted;
}

void accepted_free(struct accepted *accepted)
{
	if (!accepted)
		return;
	arena_release(&accepted->arena);
	arena_release(&accepted->scratch);
	free(accepted);
}

/* Find a key, or add a zeroed object that starts with it.  NULL if memory runs out. */
static void *find_or_add(struct accepted *a, struct map *map, struct str key, size_t size)
{
	char *object = map_get(map, key);

	if (object)
		return object;
	object = arena_alloc(&a->arena, 1, size);
	if (!object)
		return NULL;
	memcpy(object, key.p, key.len);
	return map_put(map, &a->arena, (struct str){ object, key.len }, object) ? object : NULL;
}

static bool is_repeated_span(struct accepted *a, const struct item *item)
{
	struct span_id id = { item->organization_id, item->project_id,
			      (uint64_t)item->timestamp.seconds };
	size_t before = a->spans.count;

	if (item->type != ITEM_SPAN || item->item_id.len != sizeof(id.item_id))
		return false;
	if (!parse_uuid(item->trace_id, &id.trace_id))
		id.trace_id = (struct uuid){ 0 };
	memcpy(id.item_id, item->item_id.p, sizeof(id.item_id));
	return find_or_add(a, &a->spans, (struct str){ (const char *)&id, sizeof(id) },
			   sizeof(id)) &&
	       a->spans.count == before;
}

static struct bucket bucket_of(const struct item *item, size_t outcome, int64_t now)
{
	int64_t time = item->received.seconds;

	if (time < BUCKET_SECONDS || time > UINT32_MAX)
		time = now;
	return (struct bucket){ (uint64_t)(time - time % BUCKET_SECONDS), item->organization_id,
				item->project_id, item->key_id, item->outcomes[outcome].category };
}

/* Add the item's quantities, or take them back.  Returns how many could be added. */
static size_t add_outcomes(struct accepted *a, const struct item *item, size_t count, int64_t now,
			   bool undo)
{
	for (size_t i = 0; i < count; i++) {
		struct bucket bucket = bucket_of(item, i, now);
		struct sum *sum = find_or_add(a, &a->sums,
					      (struct str){ (const char *)&bucket, sizeof(bucket) },
					      sizeof(*sum));
		uint64_t quantity = item->outcomes[i].quantity;

		if (!sum || (!undo && quantity > UINT64_MAX - sum->quantity))
			return i;
		sum->quantity += undo ? -quantity : quantity;
	}
	return count;
}

enum ingest_kind accepted_add(struct accepted *accepted, const struct message *message, int64_t now,
			      struct error *err)
{
	struct item item;
	size_t added;

	arena_reset(&accepted->scratch);
	if (item_read(&accepted->scratch, message->payload, &item, err) < 0)
		return err->status == ST_REJECTED ? INGEST_INVALID : INGEST_FAILED;
	if (is_repeated_span(accepted, &item) || !item.noutcomes)
		return INGEST_SKIP;
	added = add_outcomes(accepted, &item, item.noutcomes, now, false);
	if (accepted->arena.failed) {
		error_oom(err);
		return INGEST_FAILED;
	}
	if (added == item.noutcomes)
		return INGEST_ROWS;
	add_outcomes(accepted, &item, added, now, true);
	error_set(err, ST_REJECTED, "a quantity takes its minute's sum beyond 2^64 - 1");
	return INGEST_INVALID;
}

size_t accepted_count(const struct accepted *accepted)
{
	return accepted->sums.count;
}

int accepted_drain(struct accepted *accepted, struct buf *out, struct error *err)
{
	for (size_t i = 0; i < accepted->sums.count; i++) {
		const struct sum *sum = accepted->sums.entries[i].value;
		const struct bucket *b = &sum->bucket;

		buf_adds(out, "{\"timestamp\":\"");
		time_add(out, (int64_t)b->time, 'T');
		buf_printf(out,
			   ".000000Z\",\"org_id\":%" PRIu64 ",\"project_id\":%" PRIu64
			   ",\"key_id\":%" PRIu64 ",\"outcome\":0,\"category\":%" PRIu64
			   ",\"quantity\":%" PRIu64 "}\n",
			   b->org_id, b->project_id, b->key_id, b->category, sum->quantity);
	}
	arena_reset(&accepted->arena);
	accepted->sums = accepted->spans = (struct map){ 0 };
	return buf_check(out, err);
}
