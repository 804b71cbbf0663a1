#include "complete.h"

#include <stdlib.h>
#include <strings.h>

#include "base/compare.h"
#include "plan/model.h"
#include "run/tables.h"

static const char *const keywords[] = {
	"AND", "ARRAY JOIN", "AS",     "ASC",	 "BY",	   "DESC",  "GRANULARITY", "HAVING",
	"IN",  "IS",	     "LIKE",   "LIMIT",	 "MATCH",  "NOT",   "NULL",	   "OFFSET",
	"OR",  "ORDER BY",   "SAMPLE", "SELECT", "TOTALS", "WHERE",
};

struct search {
	struct planner *planner;
	const struct runner *runner;
	struct arena *arena;
	struct str word;
	struct words found;
};

static bool is_word_byte(char c)
{
	return ascii_is_word(c) || c == '.' || c == '@';
}

static struct str word_before(struct str text, size_t end)
{
	size_t start = end;

	while (start && is_word_byte(text.p[start - 1]))
		start--;
	return (struct str){ text.p + start, end - start };
}

/* As in "MATCH (events", "-> (g: groups" and "FROM events". */
static bool names_entity(struct str text, struct str word)
{
	struct str before = str_trim((struct str){ text.p, (size_t)(word.p - text.p) });
	struct str last = word_before(before, before.len);

	if (str_ends(before, ":"))
		return true;
	if (!str_ends(before, "("))
		return str_is_nocase(last, "from") || str_is_nocase(last, "describe") ||
		       str_is_nocase(last, "table");
	before = str_trim((struct str){ before.p, before.len - 1 });
	return str_is_nocase(word_before(before, before.len), "match");
}

static void offer(struct search *s, const char *name)
{
	const char **slot;

	if (!name || strncasecmp(name, s->word.p, s->word.len) != 0 || words_have(s->found, name))
		return;
	slot = ARENA_PUSH(s->arena, s->found.items, s->found.count);
	if (slot)
		*slot = name;
}

static void offer_keys(struct search *s, const struct scuba *table)
{
	struct scuba_keys keys = { 0 };
	struct error ignored;

	tables_keys(s->runner->db, table, true, s->arena, &keys, &ignored);
	for (size_t i = 0; i < keys.count; i++)
		if (word_before(keys.items[i].name, keys.items[i].name.len).len ==
		    keys.items[i].name.len) /* any other needs quotes */
			offer(s, keys.items[i].name.p);
}

static void offer_columns(struct search *s, struct str name)
{
	struct error ignored;
	const struct scuba *table;
	const struct model *model = planner_model(s->planner, name, &ignored);
	const struct view *view = model ? planner_view(s->planner, model, 0, &ignored) : NULL;

	for (size_t i = 0; view && i < view->columns.count; i++)
		offer(s, arena_cstr(s->arena, view->columns.entries[i].key));
	if (planner_find_table(s->planner, s->arena, name, &table, &ignored) > 0)
		offer_keys(s, table);
}

static void offer_entities(struct search *s)
{
	struct words entities = { 0 }, tables;
	struct error ignored;

	planner_entities(s->planner, s->arena, &entities, &ignored);
	planner_tables(s->planner, s->arena, &tables, &ignored);
	for (size_t i = 0; i < entities.count + tables.count; i++)
		offer(s, i < entities.count ? entities.items[i] : tables.items[i - entities.count]);
}

static void offer_clause_words(struct search *s, struct str text)
{
	for (size_t end = 1; end <= text.len; end++) {
		bool ends_word = end == text.len || !is_word_byte(text.p[end]);
		struct str word = ends_word ? word_before(text, end) : STR("");

		if (word.len && names_entity(text, word))
			offer_columns(s, word);
	}
	/* A column is the likelier wish, unless the word starts with a capital. */
	if (s->found.count && (!s->word.len || ascii_lower(*s->word.p) == *s->word.p))
		return;
	s->found.count = 0;
	for (size_t i = 0; i < ARRAY_SIZE(keywords); i++)
		offer(s, keywords[i]);
}

struct completion complete(struct planner *planner, const struct runner *runner,
			   struct arena *arena, struct str text, size_t cursor)
{
	struct search s = { planner, runner, arena, word_before(text, cursor) };
	struct str common;
	const char *last;

	if (names_entity(text, s.word))
		offer_entities(&s);
	else
		offer_clause_words(&s, text);
	if (!s.found.count)
		return (struct completion){ 0 };
	qsort(s.found.items, s.found.count, sizeof(*s.found.items), compare_cstr);
	last = s.found.items[s.found.count - 1];
	common = (struct str){ s.found.items[0], 0 };
	while (last[common.len] && last[common.len] == common.p[common.len])
		common.len++;
	return (struct completion){ s.word.len, s.found, arena_cstr(arena, common) };
}
