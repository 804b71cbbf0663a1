/* What a name means on a Scuba table. */
#include "base/number.h"
#include "plan/settle.h"

static const struct scuba_key *look_up(struct settler *s, struct str name)
{
	struct scuba_key *assumed;

	if (s->keys)
		return map_get(&s->by_name, name);
	assumed = ARENA_NEW(s->arena, struct scuba_key);
	if (assumed)
		*assumed =
			(struct scuba_key){ name, 1 << KEY_INT | 1 << KEY_FLOAT | 1 << KEY_STRING };
	return assumed;
}

bool is_row_time(struct settler *s, const struct expr *e)
{
	if (s->q->from.kind == FROM_QUERY)
		return false;
	if (expr_is_call(e, "row_time") || expr_is_column(e, SCUBA_ROW_TIME))
		return true;
	if (expr_is_column(e, "time") && s->q->granularity != QUERY_UNSET)
		return true;
	return (expr_is_column(e, "time") || expr_is_column(e, "timestamp")) &&
	       !map_get(&s->by_name, e->name);
}

/* headers[User-Agent] is a way to write headers.User-Agent with no quotes. */
const struct scuba_key *key_named(struct settler *s, const struct expr *e)
{
	const struct scuba_key *key;

	if (!is_column_or_subscript(e) || is_row_time(s, e))
		return NULL;
	if (e->table.len) {
		const struct passed *passed = map_get(&s->passed, e->name);

		return passed && passed->key.types ? &passed->key : NULL;
	}
	key = look_up(s, e->name);
	if (key || e->kind != EXPR_SUBSCRIPT)
		return key;
	return look_up(s, concat(s->arena, concat(s->arena, expr_subscript_base(e), STR(".")),
				 expr_subscript_key(e)));
}

static uint32_t position(struct exprs list, const struct expr *e)
{
	uint32_t i = 0;

	while (i < list.len && !expr_equal(list.items[i], e))
		i++;
	return i;
}

bool is_group_key(const struct settler *s, const struct expr *e)
{
	return expr_get(&s->group_keys, e);
}

/* Whether e is in double quotes and comes after a comparison, as in level = "error". */
static bool looks_like_string(const struct settler *s, const struct expr *e)
{
	struct str text = s->p->req->source.text;

	if (e->at.start >= text.len || text.p[e->at.start] != '"')
		return false;
	text = str_trim((struct str){ text.p, e->at.start });
	return str_ends(text, "=") || str_ends(text, "<>") || str_ends(text, "LIKE") ||
	       str_ends(text, "like");
}

static struct expr *no_key(struct settler *s, const struct expr *e)
{
	struct str inside = concat(s->arena, e->name, STR("."));
	struct suggest near = { .word = e->name };

	error_at(s->p->err, e->at, "table \"%s\" has no key \"%.*s\"", s->table->name,
		 STR_ARG(e->name));
	error_hint(s->p->err, "\"DESCRIBE %s\" lists its keys.", s->table->name);
	for (size_t i = 0; s->keys && i < s->keys->count; i++) {
		struct str name = s->keys->items[i].name;

		if (name.len >= inside.len && str_eq((struct str){ name.p, inside.len }, inside)) {
			error_hint(s->p->err,
				   "That is an object.  Name a key in it, such as \"%s\".", name.p);
			return NULL;
		}
		suggest_offer(&near, name);
	}
	suggest_hint(&near, s->p->err);
	if (looks_like_string(s, e))
		error_hint(s->p->err,
			   "Double quotes name a key.  A string takes single ones: '%.*s'.",
			   STR_ARG(e->name));
	return NULL;
}

static struct expr *row_time(struct settler *s, const struct expr *e)
{
	struct expr *time = expr_column(s->arena, TIME_COLUMN);

	if (!s->bucket || s->clause == CLAUSE_WHERE || !expr_is_column(e, "time"))
		return time;
	return time_bucket(s->arena, time, s->bucket);
}

/* The table is sorted by the rows' time, so that is far quicker to test than the key it came from.
 */
static struct expr *time_of_key(struct settler *s, const struct scuba_key *key)
{
	struct arena *arena = s->arena;
	struct expr *time = expr_column(arena, TIME_COLUMN);

	if (s->time_keys == 1)
		return time;
	return expr_call3(arena, "if",
			  expr_call2(arena, "equals", expr_column(arena, STR("time_key")),
				     expr_string(arena, key->name)),
			  time, key_value(arena, key, FORM_TIME));
}

/* tags[1] is the first element, as in ClickHouse.  Returns the array's key, or NULL. */
static const struct scuba_key *array_indexed(struct settler *s, const struct expr *e,
					     int64_t *index)
{
	const struct scuba_key *key =
		e->kind == EXPR_SUBSCRIPT ? look_up(s, expr_subscript_base(e)) : NULL;

	return key && key->types & KEY_ARRAYS && parse_i64(expr_subscript_key(e), index) ? key
											 : NULL;
}

static struct expr *value_of(struct settler *s, struct expr *e, const struct scuba_key *key,
			     enum form form)
{
	if (e->table.len)
		return key_convert(s->arena, key, e, form);
	if (form == FORM_TIME && key->is_time && !is_group_key(s, e))
		return time_of_key(s, key);
	return key_value(s->arena, key, form);
}

struct expr *settle_name(struct settler *s, struct expr *e, enum form want)
{
	struct arena *arena = s->arena;
	const struct scuba_key *key = key_named(s, e);
	uint32_t joined = position(s->q->array_join, e);
	int64_t index;

	if (is_row_time(s, e))
		return row_time(s, e);
	if (!key && e->table.len)
		return e;
	if (!key && (key = array_indexed(s, e, &index)))
		return expr_call2(arena, "arrayElementOrNull", key_value(arena, key, FORM_ARRAY),
				  expr_int(arena, index));
	if (!key)
		return no_key(s, e);
	if (joined < s->q->array_join.len && s->clause != CLAUSE_ARRAY_JOIN)
		return expr_column(arena, str_from(arena_printf(arena, "_snuba_joined%u", joined)));
	if ((want == FORM_NUMBER || want == FORM_SECONDS) && key->is_time &&
	    key_form(key) == FORM_TEXT)
		return expr_call2(arena, "coalesce", value_of(s, e, key, FORM_NUMBER),
				  expr_call1(arena, "toFloat64", value_of(s, e, key, FORM_TIME)));
	return value_of(s, e, key, want);
}

struct finder {
	struct settler *s;
	struct map shown; /* the keys that are columns of the result */
};

/* With no server, any name may be a key, so it is first taken for a column of the result. */
static struct expr *find_key(void *ctx, struct expr *e, bool refuse)
{
	const struct finder *f = ctx;
	const struct scuba_key *key = key_named(f->s, e);
	int64_t index;

	if (!f->s->keys && key)
		return refuse || map_get(&f->shown, e->name) ? e : NULL;
	if (key && e->kind == EXPR_SUBSCRIPT) {
		struct expr *column = expr_column(f->s->arena, key->name);

		if (column)
			column->at = e->at;
		return column;
	}
	if (key || array_indexed(f->s, e, &index) || is_row_time(f->s, e))
		return e;
	return refuse ? no_key(f->s, e) : NULL;
}

int bind_keys(struct settler *s)
{
	struct finder f = { s };

	for (uint32_t i = 0; !s->keys && i < s->q->nselect; i++)
		if (is_column_or_subscript(s->q->select[i].expr))
			map_put(&f.shown, s->arena, s->q->select[i].expr->name, s);
	return bind_columns(s->p, s->q, find_key, &f);
}

static enum walk find_time(void *ctx, struct expr *e)
{
	return !e->args.len && is_time(ctx, e) ? WALK_STOP : WALK_ON;
}

static enum walk find_aggregate(void *ctx, struct expr *e)
{
	const struct settler *s = ctx;

	return expr_is_call(e, "samples") || ((e->kind == EXPR_CALL || e->kind == EXPR_CURRIED) &&
					      function_class(&s->p->planner->functions, e->name) ==
						      FUNCTION_AGGREGATE)
		       ? WALK_STOP
		       : WALK_ON;
}

/* The row's time has several names, so ClickHouse is left to match those. */
static enum walk refuse_ungrouped(void *ctx, struct expr *e)
{
	struct settler *s = ctx;

	if (find_aggregate(s, e) == WALK_STOP || is_group_key(s, e))
		return WALK_SKIP;
	if (!is_column_or_subscript(e) ||
	    (is_time(s, e) && query_walk(s->q, CLAUSE_GROUP_BY, find_time, s)) ||
	    (e->kind == EXPR_SUBSCRIPT && s->q->group_by.len))
		return WALK_ON;
	error_at(s->p->err, e->at, "\"%.*s\" is neither grouped by nor inside an aggregate",
		 STR_ARG(e->name));
	error_hint(s->p->err,
		   "Group by it too, or pick one of its values with any(), min() or max().");
	return WALK_STOP;
}

int check_groups(struct settler *s)
{
	const unsigned later = CLAUSE_SELECT | CLAUSE_HAVING | CLAUSE_ORDER_BY | CLAUSE_LIMIT_BY;

	if (!s->q->group_by.len && !query_walk(s->q, later, find_aggregate, s))
		return 0;
	return query_walk(s->q, later, refuse_ungrouped, s) ? -1 : 0;
}
