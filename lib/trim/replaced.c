/*
 * Old versions of replaced rows, and the flags that hide them.  The flags are read first, then the
 * old versions found, then merged away.  So by the end those flags have nothing left to hide, and a
 * replacement that has come meanwhile has set its own again, which keeps them from being cleared.
 */
#include <inttypes.h>

#include "base/sql.h"
#include "catalog/storage.h"
#include "replace/pass.h"
#include "replace/replace.h"
#include "replace/review.h"
#include "trim/survey.h"

/* The flags of one storage.  A list of these ends in one with no name. */
struct flagged {
	const char *name;
	const struct stock *stock;
	struct flags flags;
};

/* The flags are sorted by project. */
static int count_versions(struct trim *trim, const struct holding *holding, struct flags flags,
			  bool final, struct ch_rows *rows, struct error *err)
{
	trim_sql(trim, "SELECT _partition_id, count() FROM %s%s WHERE project_id IN [",
		 holding->stock->name, final ? " FINAL" : "");
	for (size_t i = 0; i < flags.count; i++)
		if (!i || flags.items[i].project != flags.items[i - 1].project)
			buf_printf(&trim->sql, "%s%" PRIu64, i ? ", " : "", flags.items[i].project);
	buf_adds(&trim->sql, "] GROUP BY 1" FINAL_SETTINGS);
	return trim_query(trim, holding->ch, rows, err);
}

/* Rows that come or go between the two counts can only cause a needless merge. */
static int find_in(struct trim *trim, struct holding *holding, struct flags flags,
		   struct error *err)
{
	struct ch_rows newest, all;

	if (count_versions(trim, holding, flags, true, &newest, err) < 0 ||
	    count_versions(trim, holding, flags, false, &all, err) < 0)
		return -1;
	for (size_t i = 0; i < all.count; i++) {
		struct partition *partition = holding_partition(holding, ch_cell(&all, i, 0));
		uint64_t versions = ch_cell_u64(&all, i, 1), rows = 0;

		for (size_t j = 0; j < newest.count; j++)
			if (!strcmp(ch_cell(&newest, j, 0), ch_cell(&all, i, 0)))
				rows = ch_cell_u64(&newest, j, 1);
		if (!partition) { /* it is newer than the survey */
			partition =
				ARENA_PUSH(&trim->arena, holding->partitions, holding->npartitions);
			if (!partition)
				return error_oom(err);
			partition->id = partition->name = ch_cell(&all, i, 0);
			partition->rows = versions;
		}
		partition->replaced = versions >= rows ? versions - rows : 1;
	}
	return 0;
}

struct flagged *trim_find_replaced(struct trim *trim, struct error *err)
{
	struct words names = catalog_names(trim->catalog, CATALOG_STORAGE);
	struct flagged *list = ARENA_ARRAY(&trim->arena, struct flagged, names.count + 1),
		       *next = list;

	if (!list)
		error_oom(err);
	for (size_t i = 0; list && i < names.count; i++) {
		const struct storage *storage = catalog_storage(trim->catalog, names.items[i], err);

		if (!storage)
			return NULL;
		if (!storage->replacements || !storage_is_writable(storage))
			continue;
		*next = (struct flagged){ storage->replacements, trim_stock(trim, storage->table) };
		if (flags_read(trim->state, next->name, (struct ids){ 0 }, &trim->arena,
			       &next->flags, err) < 0)
			return NULL;
		ARRAY_EACH (holding, next->stock->holdings, next->stock->nholdings)
			if (next->flags.count && find_in(trim, holding, next->flags, err) < 0)
				return NULL;
		next++;
	}
	return list;
}

/* Returns 1 if a replacer is at work: its rows are still to come, and need its flags. */
static int is_busy(struct trim *trim, const struct stock *stock, struct error *err)
{
	struct ch_rows rows;

	ARRAY_EACH (holding, stock->holdings, stock->nholdings) {
		const char *id = replacer_query_id(&trim->arena, holding->ch, stock->table);

		if (!id)
			return error_oom(err);
		trim_sql(trim, "SELECT 1 FROM system.processes WHERE query_id = ");
		sql_add_string(&trim->sql, id);
		if (trim_query(trim, holding->ch, &rows, err) < 0)
			return -1;
		if (rows.count)
			return 1;
	}
	return 0;
}

/* A hidden group's flag stays for as long as the group has rows. */
static int clear(struct trim *trim, const struct flagged *flagged, struct error *err)
{
	const struct table *table = flagged->stock->table;
	struct flags alive = { 0 }, spent = { 0 };
	struct reviewer reviewer = { table };
	size_t kept = 0;
	int busy;

	if (clickhouse_for_shards(trim->db, table->storage_set, CH_WRITER, &trim->arena,
				  &reviewer.shards, err) < 0 ||
	    review_find_alive(&reviewer, flagged->flags, FLAG_HIDDEN, &trim->arena, &alive, err) <
		    0)
		return -1;
	ARRAY_EACH (flag, flagged->flags.items, flagged->flags.count) {
		if (kept < alive.count && flag->kind == FLAG_HIDDEN &&
		    flag->project == alive.items[kept].project &&
		    flag->group == alive.items[kept].group)
			kept++;
		else
			flags_push(&spent, &trim->arena, *flag);
	}
	if (trim->arena.failed)
		return error_oom(err);
	busy = is_busy(trim, flagged->stock, err);
	return busy ? busy : flags_clear(trim->state, flagged->name, spent, err);
}

int trim_clear_flags(struct trim *trim, const struct flagged *list, struct error *err)
{
	for (; list->name; list++)
		if (list->flags.count && clear(trim, list, err) < 0)
			return -1;
	return 0;
}
