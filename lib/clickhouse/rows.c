#include "clickhouse/rows.h"

#include "base/arena.h"
#include "base/number.h"

/* Undo TabSeparated's escapes. */
static const char *unescape(struct arena *arena, struct str cell)
{
	static const char letters[] = "bfnrt0", bytes[] = "\b\f\n\r\t\0";
	char *text = arena_cstr(arena, cell), *to = text;

	if (!text)
		return NULL;
	for (const char *from = text; *from; from++) {
		const char *letter = *from == '\\' && from[1] ? strchr(letters, *++from) : NULL;

		*to++ = letter ? bytes[letter - letters] : *from;
	}
	*to = '\0';
	return text;
}

static int split(struct str text, struct arena *arena, struct ch_rows *rows, struct error *err)
{
	size_t count = 0, start = 0;

	for (size_t i = 0; i < text.len; i++) {
		struct str cell = { text.p + start, i - start };
		const char **slot;

		if (text.p[i] != '\t' && text.p[i] != '\n')
			continue;
		slot = ARENA_PUSH(arena, rows->cells, count);
		if (!slot || (!str_is(cell, "\\N") && !(*slot = unescape(arena, cell))))
			return error_oom(err);
		if (text.p[i] == '\n' && !rows->count++)
			rows->width = count;
		start = i + 1;
	}
	if (count != rows->count * rows->width)
		return error_set(err, ST_SERVICE, "ClickHouse sent rows of unequal width");
	return 0;
}

int ch_run_rows(struct ch *ch, const struct ch_request *request, struct arena *arena,
		struct ch_rows *rows, struct ch_reply *reply, struct error *err)
{
	struct ch_request query = *request;
	struct buf text = BUF_INIT;
	int result;

	*rows = (struct ch_rows){ 0 };
	query.format = "TabSeparated";
	query.into = &text;
	query.write = NULL;
	query.repeatable = true;
	result = ch_run(ch, &query, reply, err) < 0 ? -1 : split(buf_str(&text), arena, rows, err);
	buf_release(&text);
	return result;
}

int ch_query_rows(struct ch *ch, const char *sql, struct arena *arena, struct ch_rows *rows,
		  struct error *err)
{
	return ch_run_rows(ch, &(struct ch_request){ .sql = sql }, arena, rows, NULL, err);
}

uint64_t ch_cell_u64(const struct ch_rows *rows, size_t row, size_t column)
{
	uint64_t value;

	return parse_u64(str_from(ch_cell(rows, row, column)), &value) ? value : 0;
}
