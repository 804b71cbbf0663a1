#include "replace/replace.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/time.h"
#include "clickhouse/codes.h"
#include "migrate/migrate.h"
#include "replace/journal.h"
#include "replace/pass.h"
#include "replace/review.h"

/* A longer pass saves few inserts, and costs each of its rows more. */
enum { PASS_MAX = 100, POLL_MS = 50 };

/* replacer_tend() rests at least this long, and this many times as long as it has worked. */
enum { TEND_MS = 3000, TEND_REST = 50 };

struct replacer {
	struct replacer_options options;
	struct clickhouse *db;
	struct state *state;
	const char *name; /* of the flags */
	struct target target;
	struct ch_list shards;
	struct journal journal;

	struct arena lasting;
	int64_t settled_ms; /* when all caches will have the flags; 0 if none was set */
	int64_t tend_ms; /* when replacer_tend() is due */

	struct arena arena; /* for the queue */
	struct replacement *queue;
	size_t count, done;
	size_t pass_max;
};

static int set_up(struct replacer *rp, const struct storage *storage, struct error *err)
{
	rp->name = storage->replacements;
	if (!rp->name || !storage_is_writable(storage)) {
		error_set(err, ST_USAGE, "storage \"%s\" takes no replacements", storage->name);
		return error_hint(err, "Only \"errors\" does.");
	}
	rp->target = (struct target){ storage->table, node_get(storage->node, "promoted_tags") };
	rp->pass_max = PASS_MAX;
	rp->tend_ms = monotonic_ms() + TEND_MS;
	return clickhouse_for_shards(rp->db, storage->set, CH_WRITER, &rp->lasting, &rp->shards,
				     err);
}

struct replacer *replacer_open(struct clickhouse *db, struct state *state,
			       const struct storage *storage, struct error *err)
{
	struct replacer *rp = calloc(1, sizeof(*rp));

	if (!rp) {
		error_oom(err);
		return NULL;
	}
	rp->db = db;
	rp->state = state;
	if (set_up(rp, storage, err) == 0)
		return rp;
	replacer_close(rp);
	return NULL;
}

void replacer_close(struct replacer *rp)
{
	if (!rp)
		return;
	arena_release(&rp->arena);
	arena_release(&rp->lasting);
	free(rp);
}

struct replacer_options *replacer_options(struct replacer *rp)
{
	return &rp->options;
}

void replacer_drop(struct replacer *rp)
{
	arena_reset(&rp->arena);
	rp->queue = NULL;
	rp->count = rp->done = 0;
	rp->pass_max = PASS_MAX;
}

int replacer_add(struct replacer *rp, const struct message *message, struct error *err)
{
	struct replacement r, *slot;

	if (replacement_parse(message->payload, &rp->arena, &r, err) < 0)
		return -1;
	if (!r.flags)
		return 0;
	r.id = journal_id(&r, message, rp->options.journal);
	slot = ARENA_PUSH(&rp->arena, rp->queue, rp->count);
	if (!slot)
		return error_oom(err);
	*slot = r;
	return 0;
}

/* A repeat keeps its flags, which a crash may have kept it from reviewing. */
static void disarm_repeats(struct replacer *rp)
{
	for (struct replacement *r = rp->queue + rp->done; r < rp->queue + rp->count; r++) {
		bool repeat = journal_has(&rp->journal, r->id);

		for (const struct replacement *before = rp->queue; r->id && before < r; before++)
			repeat |= before->id == r->id;
		if (repeat) {
			r->effect = EFFECT_NONE;
			r->id = 0;
		}
	}
}

static int set_flags(struct replacer *rp, size_t from, size_t to, struct error *err)
{
	struct arena arena = ARENA_INIT;
	struct flags flags = { 0 };
	int result;

	for (const struct replacement *r = rp->queue + from; r < rp->queue + to; r++) {
		struct flag flag = { .project = r->project, .kind = r->flag, .cause = r->type };

		if (r->flag == FLAG_FINAL)
			flags_push(&flags, &arena, flag);
		for (size_t i = 0; r->flag != FLAG_FINAL && i < r->groups.len; i++) {
			flag.group = r->groups.items[i];
			flags_push(&flags, &arena, flag);
		}
	}
	result = arena.failed ? error_oom(err) : flags_set(rp->state, rp->name, flags, err);
	arena_release(&arena);
	return result;
}

void replacer_settle(const struct replacer *rp)
{
	for (int64_t left; (left = rp->settled_ms - monotonic_ms()) > 0;)
		sleep_ms(left);
}

/*
 * An insert outlives a client that is killed, and its repeat must not overlap it: both would find
 * the same rows.  So all of them have one id, which a server gives to one query at a time.
 */
static int insert(struct replacer *rp, struct ch *shard, const char *sql, struct error *err)
{
	const struct replacer_options *options = &rp->options;
	const struct ch_setting settings[] = {
		{ "query_id", replacer_query_id(&rp->arena, shard, rp->target.table) },
		{ "max_ast_elements", "1000000" },
	};
	const struct ch_request request = {
		.sql = sql,
		.settings = settings,
		.nsettings = ARRAY_SIZE(settings),
		.repeatable = true,
		.cancelled = options->cancelled,
		.arg = options->arg,
	};

	if (!settings->value)
		return error_oom(err);
	while (ch_run(shard, &request, NULL, err) < 0) {
		if (err->code != CH_QUERY_ID_IN_USE ||
		    (options->cancelled && options->cancelled(options->arg)))
			return -1;
		error_clear(err);
		sleep_ms(POLL_MS);
	}
	return 0;
}

const char *replacer_query_id(struct arena *arena, const struct ch *shard,
			      const struct table *table)
{
	return arena_printf(arena, "snuba-replace %s.%s", ch_database(shard), table->local_name);
}

/* A pass that needs too much memory is left undone, to be tried in shorter ones. */
static int run_pass(struct replacer *rp, struct pass pass, struct error *err)
{
	struct buf sql = BUF_INIT;
	int result = 0;

	if (pass_changes_rows(pass)) {
		pass_add_insert(&sql, &rp->target, pass);
		result = buf_check(&sql, err);
		for (size_t i = 0; !result && i < rp->shards.count; i++)
			result = insert(rp, rp->shards.items[i], buf_cstr(&sql), err);
		buf_release(&sql);
	}
	if (result < 0 && err->code == CH_MEMORY_LIMIT_EXCEEDED && rp->pass_max > 1) {
		rp->pass_max /= 10;
		error_clear(err);
		return 0;
	}
	if (result < 0) {
		migrate_rescue(rp->db, err);
		return -1;
	}
	for (size_t i = 0; i < pass.count; i++)
		journal_add(&rp->journal, pass.items[i].id);
	if (rp->options.journal &&
	    journal_save(&rp->journal, rp->state, rp->options.journal, err) < 0)
		return -1;
	rp->done += pass.count;
	return 0;
}

static struct pass next_pass(const struct replacer *rp)
{
	return pass_take(rp->queue + rp->done, rp->count - rp->done, rp->pass_max);
}

/*
 * Flags go up before the rows change.  Those of a pass are set again just before and after it,
 * because snuba-trim may have cleared them meanwhile, finding nothing to hide.
 */
static int run_queue(struct replacer *rp, struct error *err)
{
	if (set_flags(rp, 0, rp->count, err) < 0)
		return -1;
	rp->settled_ms = monotonic_ms() + FLAGS_CACHE_MS;
	if (rp->options.patient)
		replacer_settle(rp);
	while (rp->done < rp->count) {
		size_t previous = rp->done;

		if (run_pass(rp, next_pass(rp), err) < 0 ||
		    set_flags(rp, previous, rp->done + next_pass(rp).count, err) < 0)
			return -1;
	}
	return 0;
}

static int review(struct replacer *rp, struct ids projects, struct error *err)
{
	const struct reviewer reviewer = { rp->target.table, rp->shards, rp->options.cancelled,
					   rp->options.arg };
	int changed = review_flags(&reviewer, rp->state, rp->name, projects, err);

	if (changed > 0)
		rp->settled_ms = monotonic_ms() + FLAGS_CACHE_MS;
	return changed < 0 ? -1 : 0;
}

static int review_queue(struct replacer *rp, struct error *err)
{
	struct ids projects = { ARENA_ARRAY(&rp->arena, uint64_t, rp->count) };

	if (!projects.items)
		return error_oom(err);
	for (size_t i = 0; i < rp->count; i++) {
		size_t known = 0;

		while (known < projects.len && projects.items[known] != rp->queue[i].project)
			known++;
		if (known == projects.len)
			projects.items[projects.len++] = rp->queue[i].project;
	}
	return review(rp, projects, err);
}

int replacer_apply(struct replacer *rp, struct error *err)
{
	const char *journal = rp->options.journal;

	if (rp->count) {
		if (journal && journal_load(&rp->journal, rp->state, journal, err) < 0)
			return -1;
		disarm_repeats(rp);
		if (run_queue(rp, err) < 0 || review_queue(rp, err) < 0) {
			/* The messages have passed our checks, so they are not what was refused. */
			err->status = err->status == ST_REJECTED ? ST_SERVICE : err->status;
			return -1;
		}
	}
	replacer_drop(rp);
	return 0;
}

int replacer_tend(struct replacer *rp, struct error *err)
{
	int64_t start = monotonic_ms(), rest;

	if (start < rp->tend_ms)
		return 0;
	if (review(rp, (struct ids){ 0 }, err) < 0) {
		rp->tend_ms = monotonic_ms() + TEND_MS;
		return -1;
	}
	rest = (monotonic_ms() - start) * TEND_REST;
	rp->tend_ms = monotonic_ms() + (rest > TEND_MS ? rest : TEND_MS);
	return 0;
}

int replacer_finish(struct replacer *rp, struct error *err)
{
	/* A load with no replacements in it does not fail for want of the state store. */
	if (review(rp, (struct ids){ 0 }, err) < 0) {
		if (rp->settled_ms)
			return -1;
		error_clear(err);
	}
	replacer_settle(rp);
	return 0;
}

static int count_rows(struct replacer *rp, struct pass pass, uint64_t *total, struct error *err)
{
	struct buf sql = BUF_INIT;
	uint64_t rows = 0;
	int result;

	pass_add_count(&sql, &rp->target, pass);
	result = buf_check(&sql, err);
	for (size_t i = 0; !result && i < rp->shards.count; i++) {
		result = ch_query_u64(rp->shards.items[i], buf_cstr(&sql), &rows, err);
		*total += rows;
	}
	buf_release(&sql);
	return result;
}

int replacer_explain(struct replacer *rp, struct buf *out, struct error *err)
{
	disarm_repeats(rp);
	for (size_t i = 0; i < rp->count; i++) {
		const struct replacement *r = &rp->queue[i];
		struct pass pass = { r, 1 };
		uint64_t rows = 0;

		if (r->effect != EFFECT_NONE && count_rows(rp, pass, &rows, err) < 0)
			return -1;
		buf_printf(out, "-- %s in project %" PRIu64 ": %" PRIu64 " row%s\n", r->type,
			   r->project, rows, rows == 1 ? "" : "s");
		if (r->effect != EFFECT_NONE) {
			pass_add_insert(out, &rp->target, pass);
			buf_adds(out, ";\n");
		}
		journal_add(&rp->journal, r->id);
	}
	replacer_drop(rp);
	return buf_check(out, err);
}
