#include "consume/parcel.h"

#include <stdlib.h>

#include "base/time.h"
#include "batch/block.h"
#include "ingest/accepted.h"

/* Weighing visits every column, so between weighings a message counts as its size and this. */
enum { MESSAGE_WEIGHT = 256, WEIGH_EVERY = 128 << 10, SUM_WEIGHT = 128 };

struct parcel *parcel_new(struct route *route, struct error *err)
{
	struct parcel *parcel = calloc(1, sizeof(*parcel));

	if (!parcel) {
		error_oom(err);
		return NULL;
	}
	parcel->route = route;
	if ((route->ingest && !(parcel->block = ingest_new_block(route->ingest, err))) ||
	    (route->sums_outcomes && !(parcel->sums = accepted_new(err)))) {
		parcel_free(parcel);
		return NULL;
	}
	return parcel;
}

static void release_contents(struct parcel *parcel)
{
	buf_release(&parcel->times);
	buf_release(&parcel->outcomes);
	arena_release(&parcel->arena);
}

void parcel_free(struct parcel *parcel)
{
	if (parcel->block)
		block_free(parcel->block);
	if (parcel->sums)
		accepted_free(parcel->sums);
	release_contents(parcel);
	free(parcel);
}

void parcel_free_all(struct parcel *parcel)
{
	for (struct parcel *next; parcel; parcel = next) {
		next = parcel->next;
		parcel_free(parcel);
	}
}

void parcel_reset(struct parcel *parcel)
{
	release_contents(parcel);
	if (parcel->block)
		block_rollback(parcel->block, 0);
	*parcel = (struct parcel){ .route = parcel->route,
				   .block = parcel->block,
				   .sums = parcel->sums,
				   .peak = parcel->peak };
}

bool parcel_is_abandoned(void *arg)
{
	struct parcel *parcel = arg;

	parcel->alive_ms = monotonic_ms();
	return parcel->abandoned;
}

static struct str copy(struct arena *arena, struct str s)
{
	return s.p ? arena_str(arena, s) : s;
}

static int keep(struct parcel *parcel, struct kept_list *list, const struct reading *got,
		const char *cause, struct error *err)
{
	struct arena *arena = &parcel->arena;
	struct kept *kept = ARENA_PUSH(arena, list->items, list->count);
	struct message_header *headers = NULL;
	struct message *message;

	if (!kept)
		return error_oom(err);
	*kept = (struct kept){ *got, cause ? arena_cstr(arena, str_from(cause)) : NULL };
	kept->reading.storage = copy(arena, got->storage);
	message = &kept->reading.message;
	message->payload = copy(arena, message->payload);
	message->key = copy(arena, message->key);
	if (message->topic != got->file)
		message->topic = arena_cstr(arena, str_from(message->topic));
	if (message->nheaders)
		headers = ARENA_ARRAY(arena, struct message_header, message->nheaders);
	for (size_t i = 0; headers && i < message->nheaders; i++)
		headers[i] = (struct message_header){ copy(arena, message->headers[i].name),
						      copy(arena, message->headers[i].value) };
	message->headers = headers;
	return arena->failed ? error_oom(err) : 0;
}

static int reject(struct parcel *parcel, const struct reading *got, const char *cause,
		  struct error *err)
{
	parcel->books.quarantined++;
	return keep(parcel, &parcel->rejects, got, cause, err);
}

int parcel_reject(struct parcel *parcel, struct kept *kept, const char *cause, struct error *err)
{
	struct kept *slot =
		ARENA_PUSH(&parcel->arena, parcel->rejects.items, parcel->rejects.count);

	kept->cause = arena_cstr(&parcel->arena, str_from(cause));
	if (!slot || !kept->cause)
		return error_oom(err);
	*slot = *kept;
	parcel->books.quarantined++;
	return 0;
}

static int add_invalid(struct parcel *parcel, const struct reading *got,
		       const struct ingest_result *made, struct error *err)
{
	struct buf cause = BUF_INIT;
	int result;

	if (made->misdirected && parcel->rules.shares_input) {
		parcel->books.skipped++;
		error_clear(err);
		return 0;
	}
	buf_adds(&cause, err->message);
	if (err->at.start || err->at.len)
		buf_printf(&cause, " (at byte %zu)", err->at.start + 1);
	error_clear(err);
	result = buf_check(&cause, err) < 0 ? -1 : reject(parcel, got, buf_cstr(&cause), err);
	buf_release(&cause);
	return result;
}

static int add_replacement(struct parcel *parcel, const struct reading *got, const char *key,
			   struct error *err)
{
	struct reading keyed = *got;

	if (!parcel->rules.takes_replacements)
		return reject(parcel, got,
			      "this replacement has nowhere to go: give --replacements FILE", err);
	keyed.message.key = str_from(key);
	parcel->books.forwarded++;
	return keep(parcel, &parcel->replacements, &keyed, NULL, err);
}

static inline int add_rows(struct parcel *parcel, const struct reading *got,
			   const struct ingest_result *made, struct error *err)
{
	parcel->books.stored++;
	parcel->books.rows += made->rows;
	parcel->books.rows_expired += made->rows_past_ttl;
	clocks_add(&parcel->books.clocks, &made->clocks);
	if (parcel->rules.keeps_times && made->received)
		buf_add(&parcel->times, &made->received, sizeof(made->received));
	if (parcel->rules.keeps_messages && parcel->block)
		return keep(parcel, &parcel->stored, got, NULL, err);
	return 0;
}

static void weigh(struct parcel *parcel)
{
	size_t made =
		parcel->block ? block_bytes(parcel->block) : parcel->books.stored * SUM_WEIGHT;

	if (made > parcel->peak)
		parcel->peak = made;
	parcel->weighed = made + parcel->arena.held + parcel->times.len;
	parcel->unweighed = 0;
}

static inline void advance(struct parcel *parcel, const struct reading *got)
{
	parcel->end = got->next;
	parcel->last_time_ms = got->message.time_ms;
	parcel->books.bytes += got->message.payload.len;
	parcel->unweighed += got->message.payload.len + MESSAGE_WEIGHT;
	if (parcel->unweighed >= WEIGH_EVERY)
		weigh(parcel);
}

void parcel_skip(struct parcel *parcel, const struct reading *got)
{
	parcel->books.skipped++;
	advance(parcel, got);
}

static inline enum ingest_kind process(struct parcel *parcel, const struct message *message,
				       struct ingest_result *made, struct error *err)
{
	int64_t clock = parcel->intent.clock;

	if (parcel->block)
		return ingest_message(parcel->route->ingest, parcel->block, message, clock, made,
				      err);
	*made = (struct ingest_result){ 0 };
	return accepted_add(parcel->sums, message, clock, err);
}

int parcel_add(struct parcel *parcel, struct reading *got, const char *cause, struct error *err)
{
	struct ingest_result made;
	int result = 0;

	if (!got->message.time_ms)
		got->message.time_ms = parcel->intent.clock * 1000;
	switch (cause ? INGEST_INVALID : process(parcel, &got->message, &made, err)) {
	case INGEST_ROWS:
		if (parcel->replacements.count && parcel->rules.ends_at_replacements) {
			block_rollback(parcel->block, parcel->books.rows);
			return 0;
		}
		result = add_rows(parcel, got, &made, err);
		break;
	case INGEST_EXPIRED:
		parcel->books.expired++;
		parcel->books.skipped++;
		break;
	case INGEST_SKIP:
		parcel->books.skipped++;
		break;
	case INGEST_REPLACEMENT:
		result = add_replacement(parcel, got, made.key, err);
		break;
	case INGEST_INVALID:
		result = cause ? reject(parcel, got, cause, err)
			       : add_invalid(parcel, got, &made, err);
		break;
	case INGEST_FAILED:
		return -1;
	}
	advance(parcel, got);
	return result < 0 ? -1 : 1;
}
