#include "trim/survey.h"

#include <inttypes.h>

#include "base/map.h"
#include "base/sql.h"
#include "catalog/type.h"

void trim_sql(struct trim *trim, const char *format, ...)
{
	va_list args;

	buf_reset(&trim->sql);
	va_start(args, format);
	buf_vprintf(&trim->sql, format, args);
	va_end(args);
}

int trim_query(struct trim *trim, struct ch *ch, struct ch_rows *rows, struct error *err)
{
	const char *sql = buf_cstr(&trim->sql);

	return trim->sql.failed ? error_oom(err) : ch_query_rows(ch, sql, &trim->arena, rows, err);
}

/* A statement returns when every replica has done it. */
int trim_exec(struct trim *trim, struct ch *ch, struct error *err)
{
	static const struct ch_setting settings[] = {
		{ "mutations_sync", "2" },
		{ "alter_sync", "2" },
		{ "optimize_throw_if_noop", "1" },
	};
	const struct ch_request request = { .sql = buf_cstr(&trim->sql),
					    .settings = settings,
					    .nsettings = ARRAY_SIZE(settings),
					    .repeatable = true };

	return trim->sql.failed ? error_oom(err) : ch_run(ch, &request, NULL, err);
}

/* ClickHouse would wait for ever for the room to rewrite a part, with a tenth to spare. */
int trim_mutate(struct trim *trim, const struct holding *holding, struct error *err)
{
	const struct ch_setting table = { "param_table", holding->stock->table->local_name };
	const struct ch_request request = {
		.sql = "SELECT formatReadableSize(max(bytes_on_disk) * 1.1 AS needed) FROM system.parts"
		       " WHERE active AND database = currentDatabase() AND table = {table:String}"
		       " HAVING needed > (SELECT max(unreserved_space) FROM system.disks)",
		.settings = &table,
		.nsettings = 1,
		.repeatable = true,
	};
	struct ch_rows lack;

	if (ch_run_rows(holding->ch, &request, &trim->arena, &lack, NULL, err) < 0)
		return -1;
	if (!lack.count)
		return trim_exec(trim, holding->ch, err);
	error_set(err, ST_SERVICE, "removing rows needs %s of free space, which the disk lacks",
		  ch_cell(&lack, 0, 0));
	return error_hint(
		err, "Free that much, or wait until dropped parts are gone, and run this again.");
}

struct partition *holding_partition(const struct holding *holding, const char *id)
{
	ARRAY_EACH (partition, holding->partitions, holding->npartitions)
		if (!strcmp(partition->id, id))
			return partition;
	return NULL;
}

struct stock *trim_stock(const struct trim *trim, const struct table *table)
{
	ARRAY_EACH (stock, trim->stocks, trim->nstocks)
		if (!strcmp(stock->table->local_name, table->local_name))
			return stock;
	return NULL;
}

const char *holding_doomed(struct trim *trim, const struct holding *holding)
{
	const struct stock *stock = holding->stock;
	const char *sql = stock->cutoff ? arena_printf(&trim->arena, "(%s OR %s < %" PRId64 ")",
						       holding->expired, stock->time, stock->cutoff)
					: holding->expired;

	return sql ? sql : "0";
}

/* The first column of times that an expression names. */
static const struct column *time_column(const struct table *table, const char *expr)
{
	for (const char *at = expr; at && *at; at++) {
		ARRAY_EACH (column, table->columns, table->ncolumns) {
			enum type_kind kind = type_base(column->type)->kind;
			size_t len = strlen(column->name);

			if ((kind == TYPE_DATE || kind == TYPE_DATETIME ||
			     kind == TYPE_DATETIME64) &&
			    (at == expr || !ascii_is_word(at[-1])) &&
			    !strncmp(at, column->name, len) && !ascii_is_word(at[len]))
				return column;
		}
	}
	return NULL;
}

static const char *quoted(struct trim *trim, const char *before, const char *name,
			  const char *after)
{
	trim_sql(trim, "%s", before);
	sql_add_identifier(&trim->sql, name);
	buf_adds(&trim->sql, after);
	trim->arena.failed |= trim->sql.failed;
	return arena_cstr(&trim->arena, buf_str(&trim->sql));
}

/*
 * The retention is the server's TTL, not the catalog's: an operator may have made it longer.  One
 * that does more than delete at a time (TO DISK, WHERE, GROUP BY, several rules) is left to
 * ClickHouse.
 */
static const char *expiry(struct trim *trim, const char *engine)
{
	static const char *const elaborate[] = { " TO ", " WHERE ", " GROUP BY ", " RECOMPRESS " };
	const char *start = strstr(engine, " TTL "), *end;
	int depth = 0;

	if (!start)
		return "0";
	start += strlen(" TTL ");
	for (end = start; *end && !str_starts(str_from(end), " SETTINGS "); end++) {
		depth += (*end == '(') - (*end == ')');
		for (size_t i = 0; i < ARRAY_SIZE(elaborate); i++)
			if (str_starts(str_from(end), elaborate[i]) || (!depth && *end == ','))
				return "0";
	}
	/* As in ClickHouse, a time of 0 means never. */
	return arena_printf(&trim->arena,
			    "(toInt64(toDateTime64(%.*s, 0)) BETWEEN 1 AND %" PRId64 ")",
			    (int)(end - start), start, trim->options->now);
}

static const char *too_old(struct trim *trim, const struct governed *governed)
{
	if (!governed->policy.max_age)
		return "0";
	return arena_printf(&trim->arena, "(time < toDateTime64(%" PRId64 ", 0))",
			    trim_time_ago(trim, governed->policy.max_age));
}

static int count_rows(struct trim *trim, struct holding *holding, struct error *err)
{
	const struct stock *stock = holding->stock;
	const char *time = stock->time ? stock->time : "0";
	struct ch_rows rows;

	trim_sql(trim,
		 "SELECT _partition_id, count(), countIf(%s), min(%s), max(%s) FROM %s GROUP BY 1",
		 holding->expired, time, time, stock->name);
	if (trim_query(trim, holding->ch, &rows, err) < 0)
		return error_prefix(err, "%s", stock->table->local_name);
	for (size_t i = 0; i < rows.count; i++) {
		struct partition *partition = holding_partition(holding, ch_cell(&rows, i, 0));

		if (!partition)
			continue;
		partition->rows = ch_cell_u64(&rows, i, 1);
		partition->expired = ch_cell_u64(&rows, i, 2);
		partition->oldest = (int64_t)ch_cell_u64(&rows, i, 3);
		partition->newest = (int64_t)ch_cell_u64(&rows, i, 4);
	}
	/* So far this was all rows of a partition with a mask. */
	ARRAY_EACH (partition, holding->partitions, holding->npartitions)
		if (partition->hidden)
			partition->hidden = partition->hidden > partition->rows
						    ? partition->hidden - partition->rows
						    : 1;
	return 0;
}

static int list_partitions(struct trim *trim, struct ch *ch, struct ch_rows *rows,
			   struct error *err)
{
	trim_sql(trim, "SELECT table, any(engine_full), partition_id, any(partition),"
		       " sum(bytes_on_disk), sum(rows) * max(has_lightweight_delete)"
		       " FROM system.parts AS p JOIN (SELECT name AS table, engine_full"
		       " FROM system.tables WHERE database = currentDatabase()) AS t USING (table)"
		       " WHERE database = currentDatabase() AND active AND rows > 0"
		       " GROUP BY table, partition_id ORDER BY table, partition_id");
	return trim_query(trim, ch, rows, err);
}

static int survey_holding(struct trim *trim, struct holding *holding, struct map *listings,
			  struct error *err)
{
	struct str key = { (const char *)&holding->ch, sizeof(holding->ch) };
	struct ch_rows *rows = map_get(listings, key);

	if (!rows) {
		rows = ARENA_NEW(&trim->arena, struct ch_rows);
		if (!rows || !map_put(listings, &trim->arena, key, rows))
			return error_oom(err);
		if (list_partitions(trim, holding->ch, rows, err) < 0)
			return -1;
	}
	for (size_t i = 0; i < rows->count; i++) {
		struct partition *partition;

		if (strcmp(ch_cell(rows, i, 0), holding->stock->table->local_name) != 0)
			continue;
		if (!holding->expired)
			holding->expired = holding->stock->governed
						   ? too_old(trim, holding->stock->governed)
						   : expiry(trim, ch_cell(rows, i, 1));
		partition = ARENA_PUSH(&trim->arena, holding->partitions, holding->npartitions);
		if (!partition || !holding->expired)
			return error_oom(err);
		*partition = (struct partition){ ch_cell(rows, i, 2), ch_cell(rows, i, 3),
						 .bytes = ch_cell_u64(rows, i, 4),
						 .hidden = ch_cell_u64(rows, i, 5) };
	}
	return holding->npartitions ? count_rows(trim, holding, err) : 0;
}

static int survey_stock(struct trim *trim, struct stock *stock, struct map *listings,
			struct error *err)
{
	const struct table *table = stock->table;
	const struct column *time = time_column(table, table->ttl);
	struct ch_list shards;

	if (!time)
		time = time_column(table, table->partition_by);
	stock->name = quoted(trim, "", table->local_name, "");
	stock->time = time ? quoted(trim, "toInt64(toDateTime64(", time->name, ", 0))") : NULL;
	if (clickhouse_for_shards(trim->db, table->storage_set, CH_WRITER, &trim->arena, &shards,
				  err) < 0)
		return -1;
	stock->holdings = ARENA_ARRAY(&trim->arena, struct holding, shards.count);
	if (trim->arena.failed)
		return error_oom(err);
	for (size_t i = 0; i < shards.count; i++) {
		stock->holdings[stock->nholdings++] = (struct holding){ stock, shards.items[i] };
		if (survey_holding(trim, &stock->holdings[i], listings, err) < 0)
			return -1;
	}
	return 0;
}

int trim_survey(struct trim *trim, struct error *err)
{
	struct map listings = { 0 }; /* of each shard's partitions */
	struct tables tables = { 0 };

	if (!trim->options->table && catalog_tables(trim->catalog, &trim->arena, &tables, err) < 0)
		return -1;
	trim->nstocks = 0;
	trim->stocks = ARENA_ARRAY(&trim->arena, struct stock, tables.count + trim->ngoverned);
	if (!trim->stocks)
		return error_oom(err);
	ARRAY_EACH (table, tables.items, tables.count)
		trim->stocks[trim->nstocks++].table = *table;
	ARRAY_EACH (g, trim->governed, trim->ngoverned)
		trim->stocks[trim->nstocks++] = (struct stock){ g->table->storage.table, g };
	ARRAY_EACH (stock, trim->stocks, trim->nstocks)
		if (survey_stock(trim, stock, &listings, err) < 0)
			return -1;
	return 0;
}
