/* From what a job reads to sealed parcels; see job.h. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/io.h"
#include "base/time.h"
#include "batch/block.h"
#include "catalog/scuba.h"
#include "consume/job.h"

/* All consumers of a topic together send at most four unfilled batches a second. */
enum { FLUSH_MS = 1000, FLUSH_MS_A_PARTITION = 250 };

static struct route *add_route(struct job *job, struct str name, const struct storage *storage,
			       struct error *err)
{
	struct route *route = ARENA_NEW(&job->arena, struct route);
	const struct stream *stream;

	name = arena_str(&job->arena, name);
	if (!route || !name.p || !map_put(&job->routes, &job->arena, name, route)) {
		error_oom(err);
		return NULL;
	}
	route->name = name.p;
	route->number = (int)job->routes.count - 1;
	if (!storage)
		return route;
	route->storage = storage;
	stream = storage_stream(job->options->catalog, storage, err);
	route->ingest = stream ? ingest_open(stream, storage->table, err) : NULL;
	return route->ingest ? route : NULL;
}

/* Envelopes that name no storage which can be written share a route that leads nowhere. */
static struct route *route_by_name(struct job *job, struct str name, struct error *err)
{
	struct route *route = map_get(&job->routes, name);
	const struct storage *storage = NULL;
	struct buf text = BUF_INIT;

	if (route)
		return route;
	buf_add_str(&text, name);
	if (catalog_has(job->options->catalog, CATALOG_STORAGE, buf_cstr(&text)) ||
	    str_starts(name, SCUBA_PREFIX))
		storage =
			scuba_or_storage(job->options->catalog, &job->arena, buf_cstr(&text), err);
	buf_release(&text);
	if (storage && storage_is_writable(storage))
		return add_route(job, name, storage, err);
	return name.len ? route_by_name(job, STR(""), err) : add_route(job, name, NULL, err);
}

static void append(struct job *job, struct parcel *parcel)
{
	struct parcel **link = &job->parcels;

	while (*link)
		link = &(*link)->next;
	*link = parcel;
}

static void set_flush_time(struct job *job, int nparts)
{
	int64_t asked = job->options->batch_ms ? job->options->batch_ms : FLUSH_MS;
	int64_t fair = nparts > 1 ? (int64_t)nparts * FLUSH_MS_A_PARTITION : 0;

	job->flush_ms = asked > fair ? asked : fair;
}

static struct parcel *take_spare(struct job *job, struct route *route, struct error *err)
{
	struct parcel *parcel;

	while ((parcel = job->spares)) {
		job->spares = parcel->next;
		parcel->next = NULL;
		if (parcel->route == route)
			return parcel;
		parcel_free(parcel);
	}
	return parcel_new(route, err);
}

int gather_scout(struct job *job, struct error *err)
{
	struct parcel *scout = take_spare(job, job->route, err);

	if (!scout)
		return -1;
	scout->part = -1;
	scout->state = PARCEL_SEALED;
	append(job, scout);
	job->scouted_ms = monotonic_ms();
	return 0;
}

int gather_open(struct job *job, struct error *err)
{
	const struct consume_task *task = job->task;

	set_flush_time(job, 1);
	if (!task->storage)
		return 0;
	job->route = task->sums_outcomes
			     ? add_route(job, STR("accepted_outcomes"), NULL, err)
			     : add_route(job, str_from(task->storage->name), task->storage, err);
	if (!job->route)
		return -1;
	job->route->sums_outcomes = task->sums_outcomes;
	return job->options->output == OUTPUT_CLICKHOUSE ? gather_scout(job, err) : 0;
}

static struct lane *lane_of(struct job *job, int part, struct error *err)
{
	while ((size_t)part >= job->nlanes)
		if (!ARENA_PUSH(&job->arena, job->lanes, job->nlanes)) {
			error_oom(err);
			return NULL;
		}
	return &job->lanes[part];
}

static void report_doubt(const struct job *job, int part, int64_t from, int64_t to, const char *why)
{
	if (job->options->kafka)
		report(&job->options->reporter,
		       "%s[%d]: offsets %" PRId64 " to %" PRId64 " are in doubt: %s",
		       job->task->source.topic, part, from, to - 1, why);
	else
		report(&job->options->reporter,
		       "%s: bytes %" PRId64 " to %" PRId64 " are in doubt: %s",
		       job->options->resume, from, to - 1, why);
}

/* Say so if carrying out an intent might not come to the same as its first try. */
static void review_intent(const struct job *job, const struct lane *lane, const struct reading *got)
{
	const char *why = NULL;

	if (job->task->sums_outcomes)
		why = "their outcomes may have been sent already";
	else if (lane->intent.recipe != job->commons->recipe)
		why = "their batch was begun with another release, catalog or cluster";
	else if (time_now() - lane->intent.clock > SECONDS_A_DAY)
		why = "their batch was begun so long ago that ClickHouse may have forgotten it";
	if (why)
		report_doubt(job, got->part, got->next.at, lane->intent.end, why);
}

int gather_start(struct job *job, const struct reading *got, struct error *err)
{
	struct lane *lane = lane_of(job, got->part, err);
	int found = 0;

	if (!lane)
		return -1;
	if (job->options->output == OUTPUT_CLICKHOUSE &&
	    (found = intent_parse(got->note, &lane->intent, err)) < 0)
		return error_prefix(err, "%s", job->name);
	job->dropped_begun = false;
	lane->started = true;
	lane->position = got->next;
	lane->has_intent = found && lane->intent.end > got->next.at;
	if (lane->has_intent)
		review_intent(job, lane, got);
	if (lane->has_intent && job->options->kafka && got->end < lane->intent.end) {
		/* It would wait for new messages, and then send those under the old token. */
		report_doubt(job, got->part, got->next.at, lane->intent.end,
			     "the topic was cut or made anew after their batch was begun");
		lane->intent.end = got->end;
		lane->has_intent = got->end > got->next.at;
	}
	set_flush_time(job, got->nparts);
	return 0;
}

static struct parcel *open_parcel(struct job *job, const struct reading *got, struct route *route,
				  struct error *err)
{
	struct lane *lane = &job->lanes[got->part];
	struct parcel *parcel = take_spare(job, route, err);

	if (!parcel)
		return NULL;
	append(job, parcel);
	lane->open = parcel;
	parcel->part = got->part;
	parcel->file = got->file;
	parcel->first_line = got->next.line_number;
	parcel->first = lane->position;
	parcel->opened_ms = monotonic_ms();
	parcel->rules = delivery_rules(&job->couriers->delivery, route);
	parcel->rules.keeps_messages |= parcel->opened_ms < job->wary_until_ms;
	if (lane->has_intent) {
		lane->has_intent = false;
		parcel->rebuilt = parcel->begun = true;
		parcel->intent = lane->intent;
		return parcel;
	}
	parcel->intent = (struct intent){ .clock = time_now(), .recipe = job->commons->recipe };
	return io_random(parcel->intent.token, TOKEN_BYTES, err) < 0 ? NULL : parcel;
}

void gather_seal(struct job *job, struct parcel *parcel)
{
	struct lane *lane = &job->lanes[parcel->part];

	parcel->state = PARCEL_SEALED;
	parcel->intent.end = parcel->end.at;
	lane->position = parcel->end;
	lane->open = NULL;
	job->pause = true;
}

static inline bool is_full(const struct job *job, const struct parcel *parcel)
{
	if (parcel->rebuilt)
		return parcel->end.at >= parcel->intent.end;
	return parcel_weight(parcel) >= job->commons->batch_bytes ||
	       books_read(&parcel->books) >= job->commons->batch_messages ||
	       parcel->books.rows >= BLOCK_MAX_ROWS - INGEST_MAX_ROWS ||
	       parcel->replacements.count >= REPLACER_QUEUE_MAX;
}

/* End the rebuilding of a batch whose last messages are gone: what follows must not join it. */
static void reach(struct job *job, struct lane *lane, int64_t at)
{
	if (lane->has_intent && at >= lane->intent.end)
		lane->has_intent = false;
	if (lane->open && lane->open->rebuilt && at >= lane->open->intent.end)
		gather_seal(job, lane->open);
}

static bool is_for_another(struct job *job, const struct reading *got)
{
	if (!got->storage.len || !job->route || str_is(got->storage, job->route->name))
		return false;
	if (!job->saw_other_storage)
		report(&job->options->reporter,
		       "skipping envelopes for other storages, such as \"%.*s\"",
		       STR_ARG(got->storage));
	job->saw_other_storage = true;
	return true;
}

/* Where no position is kept, envelopes for each storage fill batches of their own. */
static bool has_lane_for_each_route(const struct job *job)
{
	return !job->route && job->options->db && !job->options->resume && !job->files.follow;
}

int gather_message(struct job *job, struct reading *got, const char *cause, struct error *err)
{
	struct route *route = job->route ? job->route : route_by_name(job, got->storage, err);
	struct lane *lane;
	int taken = 0;

	if (!route)
		return -1;
	if (has_lane_for_each_route(job))
		got->part = route->number;
	if (!(lane = lane_of(job, got->part, err)))
		return -1;
	if (!cause && !route->ingest && !route->sums_outcomes)
		cause = "the envelope names no storage that can be written: give --storage";
	reach(job, lane, got->at);
	while (!taken) {
		if (lane->open && lane->open->route != route)
			gather_seal(job, lane->open);
		if (!lane->open && !open_parcel(job, got, route, err))
			return -1;
		if (is_for_another(job, got)) {
			parcel_skip(lane->open, got);
			taken = 1;
		} else if ((taken = parcel_add(lane->open, got, cause, err)) < 0) {
			return -1;
		}
		if (!taken || is_full(job, lane->open))
			gather_seal(job, lane->open);
	}
	return 0;
}

/* The markers of transactions have offsets too, and a group that stops before them seems to lag. */
static int pass_markers(struct job *job, struct lane *lane, const struct reading *got,
			struct error *err)
{
	if (lane->has_intent || got->next.at <= lane->position.at)
		return 0;
	if (!lane->open && !open_parcel(job, got, job->route, err))
		return -1;
	lane->open->end = got->next;
	return 0;
}

int gather_caught_up(struct job *job, const struct reading *got, struct error *err)
{
	struct lane *lane = (size_t)got->part < job->nlanes ? &job->lanes[got->part] : NULL;

	if (lane && job->options->kafka) {
		reach(job, lane, got->next.at);
		return pass_markers(job, lane, got, err);
	}
	if (lane && lane->open)
		gather_seal(job, lane->open);
	return 0;
}

/* A block keeps the memory of its largest use, so each lane may have a spare of only its share. */
static bool is_worth_keeping(const struct job *job, const struct parcel *parcel)
{
	size_t lanes = 0, spares = 0;

	for (size_t i = 0; job->options->kafka && i < job->nlanes; i++)
		lanes += job->lanes[i].started;
	for (const struct parcel *spare = job->spares; spare; spare = spare->next)
		spares++;
	return parcel->state == PARCEL_DELIVERED && spares <= lanes + 1 &&
	       parcel->peak <= job->commons->spare_bytes / (lanes ? lanes : 1);
}

static void unlink_parcel(struct job *job, const struct parcel *parcel)
{
	for (struct parcel **link = &job->parcels; *link; link = &(*link)->next)
		if (*link == parcel) {
			*link = parcel->next;
			return;
		}
}

void gather_retire(struct job *job, struct parcel *parcel)
{
	unlink_parcel(job, parcel);
	if (!is_worth_keeping(job, parcel)) {
		parcel_free(parcel);
		return;
	}
	parcel_reset(parcel);
	parcel->next = job->spares;
	job->spares = parcel;
}

void gather_forget(struct job *job)
{
	for (struct parcel *parcel = job->parcels, *next; parcel; parcel = next) {
		next = parcel->next;
		if (parcel->part < 0)
			continue;
		job->dropped_begun |= parcel->begun && !parcel->abandoned;
		if (parcel->state == PARCEL_AWAY)
			parcel->abandoned = true;
		else
			gather_retire(job, parcel);
	}
	for (size_t i = 0; i < job->nlanes; i++)
		job->lanes[i] = (struct lane){ .books = job->lanes[i].books };
	job->ended = false;
}

bool gather_is_rebuilding(const struct job *job)
{
	for (const struct lane *lane = job->lanes; lane < job->lanes + job->nlanes; lane++)
		if (lane->has_intent || (lane->open && lane->open->rebuilt))
			return true;
	return false;
}
