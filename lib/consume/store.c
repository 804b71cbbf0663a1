#include "consume/store.h"

#include "base/io.h"
#include "base/time.h"
#include "clickhouse/codes.h"
#include "consume/delivery.h"

enum { PAUSED_MS = 20000, RETRY_MS = 100 };

/* Make the messages into a list of parcels: a new one starts after each run of replacements. */
static int pack(struct parcel **link, struct route *route, struct parcel_rules rules,
		const struct message *messages, size_t count, struct error *err)
{
	for (size_t i = 0; i < count; link = &(*link)->next) {
		struct parcel *parcel = *link = parcel_new(route, err);
		int taken = 1;

		if (!parcel || io_random(parcel->intent.token, TOKEN_BYTES, err) < 0)
			return -1;
		parcel->intent.clock = time_now();
		parcel->rules = rules;
		for (; i < count && taken > 0; i += taken > 0)
			taken = parcel_add(parcel, &(struct reading){ .message = messages[i] },
					   NULL, err);
		if (taken < 0)
			return -1;
		if (parcel->rejects.count)
			return error_set(err, ST_REJECTED, "%s", parcel->rejects.items->cause);
	}
	return 0;
}

/* snuba-migrate pauses the inserts into a table by making them fail with "too many parts". */
static enum outcome send_one(struct delivery *delivery, struct parcel *parcel, struct error *err)
{
	int64_t deadline = monotonic_ms() + PAUSED_MS;
	enum outcome outcome;

	while ((outcome = deliver(delivery, parcel, err)) == OUTCOME_LATER &&
	       err->code == CH_TOO_MANY_PARTS && monotonic_ms() < deadline) {
		error_clear(err);
		sleep_ms(RETRY_MS);
	}
	return outcome;
}

static int send_all(struct delivery *delivery, struct parcel *parcel, struct error *err)
{
	for (; parcel; parcel = parcel->next) {
		if (send_one(delivery, parcel, err) != OUTCOME_DELIVERED)
			return -1;
		if (parcel->rejects.count)
			return error_set(err, ST_REJECTED, "%s", parcel->rejects.items->cause);
	}
	return delivery_finish(delivery, err);
}

int consume_store(struct catalog *catalog, struct clickhouse *db, struct state *state,
		  const struct storage *storage, const struct message *messages, size_t count,
		  struct error *err)
{
	const struct consume_options options = { catalog, .db = db, .state = state };
	const struct parcel_rules rules = { .takes_replacements = true,
					    .ends_at_replacements = true };
	const struct stream *stream = storage_stream(catalog, storage, err);
	struct route route = { storage->name, storage, .checked = true };
	const struct consume_task task = { storage };
	struct parcel *parcels = NULL;
	struct delivery delivery;
	int result = -1;

	route.ingest = stream ? ingest_open(stream, storage->table, err) : NULL;
	if (!route.ingest)
		return -1;
	if (delivery_init(&delivery, &options, &task, SIZE_MAX, err) == 0 &&
	    pack(&parcels, &route, rules, messages, count, err) == 0)
		result = send_all(&delivery, parcels, err);
	delivery_release(&delivery);
	parcel_free_all(parcels);
	ingest_close(route.ingest);
	return result;
}
