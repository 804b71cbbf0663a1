#include "migrate/backfill.h"

#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

#include "catalog/sqltext.h"
#include "clickhouse/rows.h"

/* It takes its columns and keys from the target.  Its parts keep their names, however many. */
#define STAGE_ENGINE \
	"ENGINE = MergeTree SETTINGS max_bytes_to_merge_at_max_space_in_pool = 0," \
	" parts_to_delay_insert = 1e9, parts_to_throw_insert = 1e9, max_parts_in_total = 1e9," \
	" allow_nullable_key = 1"

struct backfill {
	struct arena arena;
	struct ch *ch;
	backfill_sender *send;
	void *arg;
	struct str target, source; /* the statement is INSERT INTO, and then these */
	const char *stage; /* a plain word */
};

static uint64_t hash_of(const char *text)
{
	return XXH3_64bits(text, strlen(text));
}

void backfill_prefix(const char *step, char prefix[STAGE_NAME_SIZE])
{
	snprintf(prefix, STAGE_NAME_SIZE, "snuba_step_%016" PRIx64 "_", hash_of(step));
}

static bool read_insert(struct backfill *b, struct str sql)
{
	if (!sql_accept(&sql, "INSERT INTO") || sql_accept(&sql, "FUNCTION") ||
	    sql_accept(&sql, "TABLE FUNCTION"))
		return false;
	sql_accept(&sql, "TABLE");
	b->source = sql;
	if (!sql_name(&b->arena, &b->source))
		return false;
	b->target = (struct str){ sql.p, sql.len - b->source.len };
	return true;
}

static PRINTF_LIKE(4, 5) int run(struct backfill *b, const char *token, struct error *err,
				 const char *format, ...)
{
	const char *sql;
	va_list args;

	va_start(args, format);
	sql = arena_vprintf(&b->arena, format, args);
	va_end(args);
	return b->arena.failed ? error_oom(err) : b->send(b->arg, sql, token, err);
}

static int ask(struct backfill *b, const char *sql, struct ch_rows *rows, struct error *err)
{
	const struct ch_setting stage = { "param_stage", b->stage };
	const struct ch_request request = { sql, NULL, &stage, 1, .repeatable = true };

	return ch_run_rows(b->ch, &request, &b->arena, rows, NULL, err);
}

/* The stage gets its name only when it is whole. */
static int fill(struct backfill *b, struct error *err)
{
	const char *stage = b->stage;
	struct ch_rows found;

	if (run(b, NULL, err, "DROP TABLE IF EXISTS %s_new SYNC", stage) < 0 ||
	    ask(b,
		"SELECT 1 FROM system.tables WHERE database = currentDatabase() AND name = {stage:String}",
		&found, err) < 0)
		return -1;
	if (found.count)
		return 0;
	if (run(b, NULL, err, "CREATE TABLE %s_new AS %.*s " STAGE_ENGINE, stage,
		STR_ARG(b->target)) < 0 ||
	    run(b, NULL, err, "INSERT INTO %s_new %.*s", stage, STR_ARG(b->source)) < 0)
		return -1;
	return run(b, NULL, err, "RENAME TABLE %s_new TO %s", stage, stage);
}

/* A part that has been copied is dropped, so the step needs room for its rows only once. */
static int drain(struct backfill *b, struct error *err)
{
	struct ch_rows parts;

	if (ask(b,
		"SELECT name FROM system.parts WHERE database = currentDatabase()"
		" AND table = {stage:String} AND active AND rows > 0 ORDER BY min_block_number",
		&parts, err) < 0)
		return -1;
	for (size_t i = 0; i < parts.count; i++) {
		const char *part = ch_cell(&parts, i, 0);

		if (run(b, arena_printf(&b->arena, "%s:%s", b->stage, part), err,
			"INSERT INTO %.*s SELECT * FROM %s WHERE _part = '%s'", STR_ARG(b->target),
			b->stage, part) < 0 ||
		    run(b, NULL, err, "ALTER TABLE %s DROP PART '%s'", b->stage, part) < 0)
			return -1;
	}
	return 0;
}

int backfill_run(struct ch *ch, const char *step, const char *sql, backfill_sender *send, void *arg,
		 struct error *err)
{
	struct backfill b = { .ch = ch, .send = send, .arg = arg };
	char prefix[STAGE_NAME_SIZE];
	int result;

	/* A statement that was mended after a failure must not find the old one's rows. */
	backfill_prefix(step, prefix);
	b.stage = arena_printf(&b.arena, "%s%016" PRIx64, prefix, hash_of(sql));
	if (!read_insert(&b, str_from(sql)) || !b.stage)
		result = run(&b, NULL, err, "%s", sql);
	else
		result = fill(&b, err) < 0 ? -1 : drain(&b, err);
	arena_release(&b.arena);
	return result;
}
