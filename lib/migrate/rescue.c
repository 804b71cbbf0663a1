#include "migrate/rescue.h"

#include "base/number.h"
#include "clickhouse/codes.h"
#include "migrate/apply.h"
#include "migrate/planner.h"

/* A field is a cluster, the number of its node and a table, with tabs between. */
#define KEY "snuba-c:paused-v1"

int rescue_note(struct state *state, const struct change *change, struct error *err)
{
	const struct cluster *cluster = change->site->cluster;
	const char *undo = change->phase == PHASE_PAUSE ? change->pause->undo : NULL;
	struct buf field = BUF_INIT;
	int result;

	buf_printf(&field, "%s\t%td\t%s", cluster->name, change->site->node - cluster->nodes,
		   change->object);
	buf_cstr(&field);
	result = buf_check(&field, err) < 0 ? -1 : state_put(state, KEY, field.data, undo, err);
	buf_release(&field);
	return result;
}

/* Take a field's cluster and node off its front.  False if the clusters file has no such node. */
static bool find_site(const struct clusters *clusters, struct str *field, struct site *site)
{
	struct str name, number;
	uint64_t node;

	if (!str_split(field, '\t', &name) || !str_split(field, '\t', &number) ||
	    !parse_u64(number, &node))
		return false;
	for (const struct cluster *c = clusters->list; c < clusters->list + clusters->count; c++)
		if (str_is(name, c->name) && node < c->nnodes)
			*site = (struct site){ c, &c->nodes[node] };
	return site->node;
}

/* Returns 1 if the table is paused, 0 if not, or -1. */
static int still_lasts(struct arena *arena, struct ch *ch, const char *table, struct error *err)
{
	const struct ch_setting name = { "param_table", table };
	const struct ch_request request = {
		.sql = "SELECT create_table_query FROM system.tables"
		       " WHERE database = currentDatabase() AND name = {table:String}",
		.settings = &name,
		.nsettings = 1,
		.repeatable = true,
	};
	struct ch_rows rows;

	if (ch_run_rows(ch, &request, arena, &rows, NULL, err) < 0)
		return -1;
	if (rows.count && is_paused(shape_parse(arena, table, ch_cell(&rows, 0, 0))))
		return 1;
	return arena->failed ? error_oom(err) : 0;
}

/* If ClickHouse refuses an old view, the table stays paused, for "up" to make the new one. */
static int undo(struct arena *arena, struct change change, struct str script,
		const struct migrate_options *options, struct error *err)
{
	enum outcome outcome = OUTCOME_DONE;

	for (struct str line; outcome == OUTCOME_DONE && str_split(&script, '\n', &line);) {
		change.phase = script.len ? PHASE_VIEWS : PHASE_RESUME;
		if (!(change.sql[0] = arena_cstr(arena, line)))
			return error_oom(err);
		outcome = apply_change(&change, options, err);
	}
	if (outcome == OUTCOME_FAILED)
		return -1;
	error_clear(err);
	return 0;
}

static int rescue(struct arena *arena, struct clickhouse *db, const struct state_entry *record,
		  const struct migrate_options *options, struct error *err)
{
	struct str table = str_from(record->field);
	struct site site = { 0 };
	int lasts;

	if (!find_site(clickhouse_clusters(db), &table, &site))
		return 0;
	if (!(site.ch = clickhouse_for_node(db, site.cluster, site.node, CH_WRITER, err)))
		return -1;
	site.name = site_name(arena, site.node, site.ch);
	site.database = ch_database(site.ch);
	if ((lasts = still_lasts(arena, site.ch, table.p, err)) <= 0)
		return lasts;
	return undo(arena, (struct change){ &site, .object = table.p, .what = "ending its pause" },
		    str_from(record->value), options, err);
}

int rescue_all(struct clickhouse *db, struct state *state, const struct migrate_options *options,
	       struct error *err)
{
	struct arena arena = ARENA_INIT;
	struct state_entry *records;
	size_t count = 0;
	int result = state_list(state, KEY, &arena, &records, &count, err);

	for (size_t i = 0; !result && i < count; i++)
		if (rescue(&arena, db, &records[i], options, err) < 0 ||
		    state_delete(state, KEY, records[i].field, err) < 0)
			result = -1;
	arena_release(&arena);
	return result;
}

/* The caller reports its own failure and tries again, which brings it here again. */
void migrate_rescue(struct clickhouse *db, const struct error *failure)
{
	struct arena arena = ARENA_INIT;
	struct error next_time = ERROR_INIT;
	struct state *state =
		failure->code == CH_TOO_MANY_PARTS ? state_open_clickhouse(db, &next_time) : NULL;
	struct state_lock *lock = NULL;
	struct state_entry *records;
	size_t count = 0;

	if (state && state_list(state, KEY, &arena, &records, &count, &next_time) == 0 && count &&
	    (lock = state_lock(state, MIGRATE_LOCK, 0, &next_time)))
		rescue_all(db, state, &(struct migrate_options){ 0 }, &next_time);
	state_unlock(lock);
	state_close(state);
	arena_release(&arena);
}
