#include "migrate/ledger.h"

#include "base/time.h"

/* A new format takes a new name. */
#define KEY "snuba-c:migrate"
#define MADE_FIELD "made-v1"
#define STEP_PREFIX "step:"

/* A line is KIND, TABLE and NAME; for the kind "rename", the new name follows. */
static struct str make_line(struct arena *arena, const char *kind, const char *table,
			    const char *name)
{
	return str_from(arena_printf(arena, "%s\t%s\t%s", kind, table, name));
}

static void add(struct ledger *ledger, struct map *set, struct str line)
{
	map_put(set, ledger->arena, line, ledger);
}

static void read_made(struct ledger *ledger, struct str text)
{
	for (struct str line; str_split(&text, '\n', &line);) {
		const char *tab = memrchr(line.p, '\t', line.len);

		if (!tab)
			continue;
		add(ledger, &ledger->stored, line);
		if (str_starts(line, "rename\t"))
			map_put(&ledger->renames, ledger->arena,
				(struct str){ line.p, tab - line.p },
				arena_cstr(ledger->arena, str_after(line, tab + 1 - line.p)));
	}
}

int ledger_read(struct ledger *ledger, struct state *state, struct error *err)
{
	struct state_entry *entries;
	size_t count;

	if (state_list(state, KEY, ledger->arena, &entries, &count, err) < 0)
		return -1;
	for (size_t i = 0; i < count; i++) {
		struct str field = str_from(entries[i].field);

		if (str_is(field, MADE_FIELD))
			read_made(ledger, str_from(entries[i].value));
		else if (str_starts(field, STEP_PREFIX))
			add(ledger, &ledger->steps, str_after(field, strlen(STEP_PREFIX)));
	}
	return 0;
}

static void want(struct ledger *ledger, const char *kind, const char *table, const char *name)
{
	add(ledger, &ledger->wanted, make_line(ledger->arena, kind, table, name));
}

void ledger_want(struct ledger *ledger, const struct table *t)
{
	add(ledger, &ledger->tables, str_from(t->local_name));
	for (size_t i = 0; i < t->ncolumns; i++)
		want(ledger, "column", t->local_name, t->columns[i].name);
	for (size_t i = 0; i < t->nindexes; i++)
		want(ledger, "index", t->local_name, t->indexes[i].name);
	for (size_t i = 0; i < t->nviews; i++)
		want(ledger, "view", t->local_name, t->views[i].name);
	for (size_t i = 0; i < t->nsettings; i++)
		if (strcmp(t->settings[i].name, "index_granularity") != 0) /* it cannot be reset */
			want(ledger, "setting", t->local_name, t->settings[i].name);
	for (const struct table_step *s = t->steps; s && s < t->steps + t->nsteps; s++) {
		bool whole = s->kind == STEP_RENAME_TABLE;

		if (s->kind != STEP_SQL)
			want(ledger, "rename", whole ? s->from : t->local_name,
			     arena_printf(ledger->arena, "%s\t%s", whole ? "" : s->from,
					  whole ? t->local_name : s->to));
	}
}

bool ledger_is_retired(struct ledger *ledger, const char *kind, const char *table, const char *name)
{
	struct str line = make_line(ledger->arena, kind, table, name);

	if (!map_get(&ledger->stored, line) || map_get(&ledger->wanted, line))
		return false;
	add(ledger, &ledger->retired, line);
	return true;
}

const char *ledger_renamed(const struct ledger *ledger, const char *table, const char *column)
{
	return map_get(&ledger->renames, make_line(ledger->arena, "rename", table, column));
}

/* Whether a stored line that the catalog lacks may still be needed. */
static bool is_kept(const struct ledger *ledger, struct str line)
{
	struct str rest = line, kind, table;

	str_split(&rest, '\t', &kind);
	str_split(&rest, '\t', &table);
	return str_is(kind, "rename") || !map_get(&ledger->tables, table) ||
	       map_get(&ledger->retired, line);
}

bool ledger_is_stale(const struct ledger *ledger)
{
	size_t nwanted = 0;

	for (size_t i = 0; i < ledger->stored.count; i++) {
		struct str line = ledger->stored.entries[i].key;

		if (map_get(&ledger->wanted, line))
			nwanted++;
		else if (!is_kept(ledger, line))
			return true;
	}
	return nwanted < ledger->wanted.count;
}

int ledger_write(const struct ledger *ledger, struct state *state, struct error *err)
{
	struct buf text = BUF_INIT;
	int status;

	for (size_t i = 0; i < ledger->stored.count; i++) {
		struct str line = ledger->stored.entries[i].key;

		if (!map_get(&ledger->wanted, line) && is_kept(ledger, line))
			buf_printf(&text, "%.*s\n", STR_ARG(line));
	}
	for (size_t i = 0; i < ledger->wanted.count; i++)
		buf_printf(&text, "%.*s\n", STR_ARG(ledger->wanted.entries[i].key));
	buf_cstr(&text);
	status = buf_check(&text, err);
	if (status == 0)
		status = state_put(state, KEY, MADE_FIELD, text.data, err);
	buf_release(&text);
	return status;
}

bool ledger_step_is_done(const struct ledger *ledger, const char *step)
{
	return map_get(&ledger->steps, str_from(step));
}

int ledger_finish_step(struct state *state, const char *step, struct error *err)
{
	struct buf field = BUF_INIT, when = BUF_INIT;
	int status = -1;

	buf_printf(&field, STEP_PREFIX "%s", step);
	time_add(&when, time_now(), ' ');
	if (buf_check(&field, err) == 0)
		status = state_put(state, KEY, buf_cstr(&field), buf_cstr(&when), err);
	buf_release(&field);
	buf_release(&when);
	return status;
}
