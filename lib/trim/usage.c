#include <stdlib.h>

#include "base/map.h"
#include "clickhouse/rows.h"
#include "trim/trim.h"

struct tally {
	struct usage *items;
	size_t count;
	struct map counted; /* "NODE TABLE", since clusters may share a node */
};

static int add_shard(struct ch *shard, struct arena *arena, struct tally *tally, struct error *err)
{
	struct ch_rows rows;

	if (ch_query_rows(shard,
			  "SELECT database, table, sum(rows), sum(bytes_on_disk) FROM system.parts"
			  " WHERE active AND rows > 0 AND database IN (currentDatabase(), 'system')"
			  " GROUP BY database, table",
			  arena, &rows, err) < 0)
		return -1;
	for (size_t row = 0; row < rows.count; row++) {
		const char *database = ch_cell(&rows, row, 0), *table = ch_cell(&rows, row, 1);
		struct str key =
			str_from(arena_printf(arena, "%s %s.%s", ch_name(shard), database, table));
		const char *name = strcmp(database, "system")
					   ? table
					   : arena_printf(arena, "system.%s", table);
		size_t i = 0;

		if (arena->failed)
			break;
		if (map_get(&tally->counted, key) || !map_put(&tally->counted, arena, key, name))
			continue;
		while (i < tally->count && strcmp(tally->items[i].table, name) != 0)
			i++;
		if (i == tally->count && !ARENA_PUSH(arena, tally->items, tally->count))
			break;
		tally->items[i].table = name;
		tally->items[i].rows += ch_cell_u64(&rows, row, 2);
		tally->items[i].bytes += ch_cell_u64(&rows, row, 3);
	}
	return arena->failed ? error_oom(err) : 0;
}

static int largest_first(const void *a, const void *b)
{
	const struct usage *x = a, *y = b;

	return x->bytes == y->bytes ? strcmp(x->table, y->table) : x->bytes < y->bytes ? 1 : -1;
}

int trim_usage(struct clickhouse *db, struct arena *arena, struct usage **usage, size_t *count,
	       struct error *err)
{
	const struct clusters *clusters = clickhouse_clusters(db);
	struct tally tally = { 0 };

	for (const struct cluster *c = clusters->list; c < clusters->list + clusters->count; c++)
		for (size_t shard = 0; !c->replica_of && shard < c->nshards; shard++)
			if (add_shard(clickhouse_for_shard(db, c, shard, CH_WRITER, err), arena,
				      &tally, err) < 0)
				return -1;
	if (tally.count)
		qsort(tally.items, tally.count, sizeof(*tally.items), largest_first);
	*usage = tally.items;
	*count = tally.count;
	return 0;
}
