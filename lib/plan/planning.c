#include "plan/planning.h"

#include "lang/snql.h"

/* Append the lines of text that the other text lacks. */
static void add_difference(struct buf *out, const char *mark, struct str text, struct str other)
{
	struct arena arena = ARENA_INIT;
	struct map others = { 0 };

	for (struct str line; str_split(&other, '\n', &line);)
		out->failed |= !map_put(&others, &arena, line, &others);
	for (struct str line; text.len && str_split(&text, '\n', &line);)
		if (!map_get(&others, line))
			buf_printf(out, "%s%.*s\n", mark, STR_ARG(line));
	arena_release(&arena);
}

int after(struct planning *p, const char *stage, int result)
{
	struct buf *out = p->options.explain;
	struct str before = buf_str(&p->shown);
	struct buf text = BUF_INIT;

	if (result < 0 || !out)
		return result;
	snql_print(&text, p->plan->query, SNQL_LINES);
	if (!str_eq(buf_str(&text), before)) {
		buf_printf(out, "== %s\n", stage);
		add_difference(out, "- ", before, buf_str(&text));
		add_difference(out, before.len ? "+ " : "  ", buf_str(&text), before);
	}
	buf_release(&p->shown);
	p->shown = text;
	return text.failed ? -1 : result;
}

bool optimizing(const struct planning *p, const char *name)
{
	for (unsigned i = 0; p->options.without >> i; i++)
		if (p->options.without >> i & 1 && !strcmp(plan_optimizers[i], name))
			return false;
	return true;
}

int as_clickhouse(struct planning *p, int code)
{
	p->err->kind = "clickhouse";
	p->err->code = code;
	return -1;
}

struct str column_name(const struct expr *e)
{
	return e->kind == EXPR_SUBSCRIPT ? expr_subscript_base(e) : e->name;
}

int no_column(struct planning *p, const struct expr *e, const char *kind, struct str source,
	      const struct map *known)
{
	struct suggest near = { .word = column_name(e) };

	for (size_t i = 0; i < known->count; i++)
		suggest_offer(&near, known->entries[i].key);
	error_at(p->err, e->at, "%s%s%.*s%s has no column \"%.*s\"", kind, source.len ? " \"" : "",
		 STR_ARG(source), source.len ? "\"" : "", STR_ARG(near.word));
	if (e->kind == EXPR_COLUMN && str_ends(e->name, "]"))
		return error_hint(p->err,
				  "On Sentry's routes a key has only letters, digits and _.:-");
	return suggest_hint(&near, p->err);
}

struct expr *with_table(struct arena *arena, struct expr *e, struct str table)
{
	if (!e || str_eq(e->table, table))
		return e;
	e = expr_copy(arena, e);
	if (e)
		e->table = table;
	return e;
}

bool is_array_joined(const struct query *q, const struct expr *column)
{
	const char *dot = memchr(column->name.p, '.', column->name.len);
	struct str group = { column->name.p, dot ? (size_t)(dot - column->name.p) : 0 };

	for (uint32_t i = 0; i < q->array_join.len; i++) {
		const struct expr *joined = q->array_join.items[i];

		if (joined->kind == EXPR_COLUMN && str_eq(joined->table, column->table) &&
		    (str_eq(joined->name, column->name) || str_eq(joined->name, group)))
			return true;
	}
	return false;
}

struct search {
	const struct functions *functions; /* NULL to find arrayJoin() */
	enum function_class class;
	struct expr *found;
};

static enum walk search_node(void *ctx, struct expr *e)
{
	struct search *s = ctx;

	if (e->kind != EXPR_CALL && e->kind != EXPR_CURRIED)
		return WALK_ON;
	if (s->functions ? function_class(s->functions, e->name) != s->class
			 : !str_is(e->name, "arrayJoin"))
		return WALK_ON;
	s->found = e;
	return WALK_STOP;
}

struct expr *find_call(const struct planning *p, struct expr *e, enum function_class class)
{
	struct search s = { &p->planner->functions, class, NULL };

	return e && expr_walk(e, search_node, &s) ? s.found : NULL;
}

struct expr *find_array_join(struct expr *e)
{
	struct search s = { 0 };

	return e && expr_walk(e, search_node, &s) ? s.found : NULL;
}

struct str concat(struct arena *arena, struct str a, struct str b)
{
	char *joined = arena_bytes(arena, a.len + b.len + 1);

	if (!joined)
		return STR("");
	if (a.len)
		memcpy(joined, a.p, a.len);
	if (b.len)
		memcpy(joined + a.len, b.p, b.len);
	return (struct str){ joined, a.len + b.len };
}

struct keyed {
	uint64_t hash;
	const struct expr *expr;
	void *value;
};

void **expr_slot(struct map *map, struct arena *arena, const struct expr *e)
{
	struct keyed *new = ARENA_NEW(arena, struct keyed);

	if (!new)
		return NULL;
	for (*new = (struct keyed){ expr_hash(e), e };; new->hash++) {
		struct str key = { (const char *)&new->hash, sizeof(new->hash) };
		struct keyed **slot = (struct keyed **)map_slot(map, arena, key);

		if (!slot)
			return NULL;
		if (!*slot)
			*slot = new;
		if (*slot == new || expr_equal((*slot)->expr, e))
			return &(*slot)->value;
	}
}

void *expr_get(const struct map *map, const struct expr *e)
{
	const struct keyed *found = NULL;

	for (uint64_t hash = map->count ? expr_hash(e) : 0; map->count; hash++) {
		found = map_get(map, (struct str){ (const char *)&hash, sizeof(hash) });
		if (!found || expr_equal(found->expr, e))
			break;
	}
	return found ? found->value : NULL;
}

int expr_set(struct map *map, struct arena *arena, struct exprs list)
{
	*map = (struct map){ 0 };
	for (uint32_t i = 0; i < list.len; i++) {
		void **slot = expr_slot(map, arena, list.items[i]);

		if (!slot)
			return -1;
		*slot = list.items[i];
	}
	return 0;
}
