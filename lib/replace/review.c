#include "replace/review.h"

#include <inttypes.h>

#include "base/map.h"
#include "clickhouse/rows.h"
#include "replace/pass.h"

void flags_push(struct flags *flags, struct arena *arena, struct flag flag)
{
	struct flag *slot = ARENA_PUSH(arena, flags->items, flags->count);

	if (slot)
		*slot = flag;
}

/* Two plain lists, which may match more pairs than are meant.  A list of pairs is slow to parse. */
static void add_condition(struct buf *sql, struct flags flags)
{
	buf_adds(sql, "project_id IN [");
	for (size_t i = 0; i < flags.count; i++)
		if (!i || flags.items[i].project != flags.items[i - 1].project)
			buf_printf(sql, "%s%" PRIu64, i ? ", " : "", flags.items[i].project);
	buf_adds(sql, "] AND group_id IN [");
	for (size_t i = 0; i < flags.count; i++)
		buf_printf(sql, "%s%" PRIu64, i ? ", " : "", flags.items[i].group);
	buf_addc(sql, ']');
}

static void add_query(struct buf *sql, const struct table *table, struct flags flags)
{
	struct buf condition = BUF_INIT;

	add_condition(&condition, flags);
	buf_adds(sql, "SELECT DISTINCT project_id, group_id");
	sql_add_live_rows(sql, table, &condition);
	buf_release(&condition);
}

static struct str pair_key(struct arena *arena, uint64_t project, uint64_t group)
{
	return arena_str(arena, (struct str){ (char *)(uint64_t[]){ project, group }, 16 });
}

static int find_groups(const struct reviewer *reviewer, struct flags flags, struct arena *arena,
		       struct map *found, struct error *err)
{
	struct ch_request request = { .repeatable = true,
				      .cancelled = reviewer->cancelled,
				      .arg = reviewer->arg };
	struct buf sql = BUF_INIT;
	struct ch_rows rows;
	int result;

	add_query(&sql, reviewer->table, flags);
	request.sql = buf_cstr(&sql);
	result = buf_check(&sql, err);
	for (size_t i = 0; !result && i < reviewer->shards.count; i++) {
		result = ch_run_rows(reviewer->shards.items[i], &request, arena, &rows, NULL, err);
		for (size_t row = 0; !result && row < rows.count; row++)
			map_put(found, arena,
				pair_key(arena, ch_cell_u64(&rows, row, 0),
					 ch_cell_u64(&rows, row, 1)),
				found);
	}
	buf_release(&sql);
	return result;
}

int review_find_alive(const struct reviewer *reviewer, struct flags flags, enum flag_kind kind,
		      struct arena *arena, struct flags *alive, struct error *err)
{
	struct flags asked = { 0 };
	struct map found = { 0 };

	for (size_t i = 0; i < flags.count; i++)
		if (flags.items[i].kind == kind)
			flags_push(&asked, arena, flags.items[i]);
	if (asked.count && find_groups(reviewer, asked, arena, &found, err) < 0)
		return -1;
	for (size_t i = 0; found.count && i < asked.count; i++)
		if (map_get(&found, pair_key(arena, asked.items[i].project, asked.items[i].group)))
			flags_push(alive, arena, asked.items[i]);
	return arena->failed ? error_oom(err) : 0;
}

/* Put each project's stale flags, which come sorted by project, in one list or the other. */
static void sort_out(struct flags flags, struct arena *arena, struct flags *few,
		     struct flags *excess)
{
	for (size_t start = 0, end; start < flags.count; start = end) {
		size_t stale = 0;

		for (end = start;
		     end < flags.count && flags.items[end].project == flags.items[start].project;
		     end++)
			stale += flags.items[end].kind == FLAG_STALE;
		for (size_t i = start; i < end; i++)
			if (flags.items[i].kind == FLAG_STALE)
				flags_push(stale > FLAGS_MAX_STALE ? excess : few, arena,
					   flags.items[i]);
	}
}

static int exchange(struct state *state, const char *name, struct flags wrong, struct arena *arena,
		    struct error *err)
{
	struct flags finals = { 0 };

	for (size_t i = 0; i < wrong.count; i++)
		if (!i || wrong.items[i].project != wrong.items[i - 1].project)
			flags_push(&finals, arena,
				   (struct flag){ wrong.items[i].project, 0, FLAG_FINAL,
						  "end_merge" });
	if (arena->failed)
		return error_oom(err);
	if (flags_set(state, name, finals, err) < 0 || flags_clear(state, name, wrong, err) < 0)
		return -1;
	return wrong.count > 0;
}

int review_flags(const struct reviewer *reviewer, struct state *state, const char *name,
		 struct ids projects, struct error *err)
{
	struct arena arena = ARENA_INIT;
	struct flags flags, few = { 0 }, wrong = { 0 };
	int result = flags_read(state, name, projects, &arena, &flags, err);

	if (!result) {
		sort_out(flags, &arena, &few, &wrong);
		result = review_find_alive(reviewer, few, FLAG_STALE, &arena, &wrong, err);
	}
	if (!result)
		result = exchange(state, name, wrong, &arena, err);
	arena_release(&arena);
	return result;
}
