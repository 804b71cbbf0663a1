#include "subscribe/review.h"

#include <inttypes.h>

#include "base/map.h"
#include "base/time.h"
#include "base/utf8.h"

/* A scheduler that runs is seen much more often than this. */
enum { SILENT_SECONDS = 60 };

const char *const review_states[] = { "ok", "firing", "never run", "overdue", "failing" };

/* What one scheduler has stored. */
struct ledger {
	const char *key, *group;
	struct schedule schedule;
	struct map progress; /* text, by id */
};

static int find_ledger(struct state *state, const char *entity, const char *wanted,
		       struct arena *arena, struct ledger *ledger, struct error *err)
{
	const char *prefix = arena_printf(arena, PROGRESS_KEY "%s:", entity);
	struct words keys;

	if (!prefix)
		return error_oom(err);
	if (state_keys(state, prefix, arena, &keys, err) < 0)
		return -1;
	for (size_t i = 0; i < keys.count; i++) {
		struct ledger found = { keys.items[i], keys.items[i] + strlen(prefix) };
		const char *text = NULL;

		if (wanted && strcmp(wanted, found.group) != 0)
			continue;
		if (state_get(state, found.key, SCHEDULE_FIELD, arena, &text, err) < 0 ||
		    schedule_read(arena, text, &found.schedule, err) < 0)
			return -1;
		if (!ledger->key || found.schedule.seen_at > ledger->schedule.seen_at)
			*ledger = found;
	}
	return 0;
}

static int read_ledger(struct state *state, struct arena *arena, struct ledger *ledger,
		       struct error *err)
{
	struct state_entry *entries;
	size_t count = 0;

	if (ledger->key && state_list(state, ledger->key, arena, &entries, &count, err) < 0)
		return -1;
	for (size_t i = 0; i < count; i++)
		if (!map_put(&ledger->progress, arena, str_from(entries[i].field),
			     entries[i].value))
			return error_oom(err);
	return 0;
}

static enum review_state judge(const struct review *r, int64_t grace)
{
	if (r->sub->fault || r->progress.failure.len)
		return REVIEW_FAILING;
	if (!r->progress.last)
		return REVIEW_NEVER_RUN;
	if (time_now() > r->due + grace)
		return REVIEW_OVERDUE;
	return r->progress.holding.len ? REVIEW_FIRING : REVIEW_OK;
}

int review_add(struct state *state, const struct review_options *options,
	       const struct subscription *subs, size_t count, struct arena *arena,
	       struct reviews *reviews, struct error *err)
{
	struct ledger *ledger = ARENA_NEW(arena, struct ledger);

	if (!ledger)
		return error_oom(err);
	if (count && (find_ledger(state, subs->entity, options->group, arena, ledger, err) < 0 ||
		      read_ledger(state, arena, ledger, err) < 0))
		return -1;
	for (const struct subscription *sub = subs; count--; sub++) {
		struct review *r = ARENA_PUSH(arena, reviews->items, reviews->count);

		if (!r)
			return error_oom(err);
		*r = (struct review){ sub, .group = ledger->group, .schedule = &ledger->schedule };
		if (progress_read(arena, map_get(&ledger->progress, str_from(sub->id)),
				  &r->progress, err) < 0)
			return -1;
		if (r->progress.next)
			r->due = r->progress.next + r->schedule->delay +
				 cadence_of(sub, r->schedule->jitter).jitter;
		r->state = judge(r, options->grace);
	}
	return 0;
}

static void begin(struct buf *out, const char *label)
{
	buf_printf(out, "\n%-10s", label);
}

static void add_time(struct buf *out, const char *before, int64_t time)
{
	buf_adds(out, before);
	time_add(out, time, ' ');
}

/* A line for each line of the text. */
static void add_lines(struct buf *out, const char *label, struct str text)
{
	for (struct str line; text.len && str_split(&text, '\n', &line); label = "") {
		begin(out, label);
		utf8_add_printable(out, line);
	}
}

static void add_definition(struct buf *out, const struct subscription *sub)
{
	add_lines(out, "query:", sub->query);
	add_lines(out, "when:", sub->when);
	begin(out, "runs:");
	buf_adds(out, "on ");
	utf8_add_printable(out, str_from(sub->entity));
	if (sub->has_project)
		buf_printf(out, ", for project %" PRIu64, sub->project);
	buf_adds(out, ", every ");
	time_add_duration(out, sub->resolution);
	buf_adds(out, ", over the last ");
	time_add_duration(out, sub->window);
}

static void add_last_run(struct buf *out, const struct progress *p)
{
	begin(out, "last run:");
	if (!p->last) {
		buf_adds(out, "never");
		return;
	}
	add_time(out, "", p->ran_at);
	add_time(out, ", for the window that ends at ", p->last);
	add_lines(out, "result:", p->data);
	if (!p->data.len) {
		begin(out, "result:");
		buf_printf(out, "%" PRId64 " row%s, too long to keep", p->rows,
			   p->rows == 1 ? "" : "s");
	}
	if (!str_is(p->holding, "{}\n"))
		add_lines(out, "holds in:", p->holding);
}

static void add_wait(struct buf *out, const struct review *r)
{
	const struct schedule *schedule = r->schedule;
	struct cadence cadence = cadence_of(r->sub, schedule->jitter);
	int64_t horizon = horizon_for(&cadence, schedule->horizons), now = time_now();

	begin(out, "waiting:");
	if (!r->group) {
		buf_adds(out, "for a scheduler; start \"snuba-subscribe run\"");
	} else if (schedule->stall.len && now - schedule->seen_at <= SILENT_SECONDS) {
		buf_adds(out, "stalled: ");
		utf8_add_printable(out, schedule->stall);
	} else if (r->due > now) {
		add_time(out, "for the clock to reach ", r->due);
	} else if (now - schedule->seen_at > SILENT_SECONDS) {
		add_time(out, "for a scheduler; none has run since ", schedule->seen_at);
		add_lines(out, "stalled:", schedule->stall);
	} else if (!horizon) {
		buf_adds(out, "for the first word of how far the data is stored");
	} else if (!r->due) {
		buf_adds(out, "for the scheduler to read the subscriptions again");
	} else if (period_is_due(&cadence, r->progress.next, horizon)) {
		buf_adds(out, r->progress.attempts ? "to be tried again" : "for its turn");
	} else {
		add_time(out, "for the data to be stored up to ", r->due);
		add_time(out, "; it is up to ", horizon + schedule->delay);
	}
}

void review_explain(struct buf *out, const struct review *r)
{
	buf_printf(out, "%s: %s", r->sub->id, review_states[r->state]);
	if (r->sub->fault) {
		add_lines(out, "failure:", str_from(r->sub->fault));
	} else {
		add_definition(out, r->sub);
		add_last_run(out, &r->progress);
		add_lines(out, "failure:", r->progress.failure);
		if (r->progress.next) {
			begin(out, "next:");
			add_time(out, "the window that ends at ", r->progress.next);
		}
		add_wait(out, r);
	}
	buf_addc(out, '\n');
}
