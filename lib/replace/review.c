#include "replace/review.h"

#include <inttypes.h>

#include "base/map.h"
#include "base/sql.h"
#include "clickhouse/rows.h"
#include "replace/pass.h"

void flags_push(struct flags *flags, struct arena *arena, struct flag flag)
{
	struct flag *slot = ARENA_PUSH(arena, flags->items, flags->count);

	if (slot)
		*slot = flag;
}

/* Returns false if there is nothing to ask. */
static bool add_query(struct buf *sql, const struct table *table, struct flags flags,
		      enum flag_kind kind)
{
	size_t count = 0;

	buf_adds(sql, "SELECT DISTINCT project_id, group_id FROM ");
	sql_add_identifier(sql, table->local_name);
	buf_adds(sql, " FINAL WHERE NOT deleted AND (project_id, group_id) IN [");
	for (const struct flag *flag = flags.items; flag && flag < flags.items + flags.count;
	     flag++)
		if (flag->kind == kind)
			buf_printf(sql, "%s(%" PRIu64 ", %" PRIu64 ")", count++ ? ", " : "",
				   flag->project, flag->group);
	buf_adds(sql, "]" FINAL_SETTINGS);
	return count > 0;
}

static const char *pair_key(struct arena *arena, uint64_t project, uint64_t group)
{
	return arena_printf(arena, "%" PRIu64 " %" PRIu64, project, group);
}

int review_find_alive(const struct table *table, struct ch_list shards, struct flags flags,
		      enum flag_kind kind, struct arena *arena, struct flags *alive,
		      struct error *err)
{
	struct buf sql = BUF_INIT;
	bool needed = add_query(&sql, table, flags, kind);
	int result = buf_check(&sql, err);
	struct map found = { 0 };
	struct ch_rows rows;

	for (size_t i = 0; needed && !result && i < shards.count; i++) {
		result = ch_query_rows(shards.items[i], buf_cstr(&sql), arena, &rows, err);
		for (size_t row = 0; !result && row < rows.count; row++)
			map_put(&found, arena,
				str_from(pair_key(arena, ch_cell_u64(&rows, row, 0),
						  ch_cell_u64(&rows, row, 1))),
				&found);
	}
	buf_release(&sql);
	*alive = (struct flags){ 0 };
	for (size_t i = 0; found.count && i < flags.count; i++) {
		const struct flag *flag = &flags.items[i];

		if (flag->kind == kind &&
		    map_get(&found, str_from(pair_key(arena, flag->project, flag->group))))
			flags_push(alive, arena, *flag);
	}
	return !result && arena->failed ? error_oom(err) : result;
}

/* The flags are sorted by project. */
static void add_excess(struct flags flags, struct arena *arena, struct flags *wrong)
{
	for (size_t start = 0, end; start < flags.count; start = end) {
		size_t stale = 0;

		for (end = start;
		     end < flags.count && flags.items[end].project == flags.items[start].project;
		     end++)
			stale += flags.items[end].kind == FLAG_STALE;
		for (size_t i = start; stale > FLAGS_MAX_STALE && i < end; i++)
			if (flags.items[i].kind == FLAG_STALE)
				flags_push(wrong, arena, flags.items[i]);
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

int review_flags(struct state *state, const char *name, const struct table *table,
		 struct ch_list shards, struct ids projects, struct error *err)
{
	struct arena arena = ARENA_INIT;
	struct flags flags, wrong;
	int result = flags_read(state, name, projects, &arena, &flags, err);

	if (!result)
		result = review_find_alive(table, shards, flags, FLAG_STALE, &arena, &wrong, err);
	if (!result) {
		add_excess(flags, &arena, &wrong);
		result = exchange(state, name, wrong, &arena, err);
	}
	arena_release(&arena);
	return result;
}
