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
	return position(s->q->group_by, e) < s->q->group_by.len;
}

static struct expr *no_key(struct settler *s, const struct expr *e)
{
	struct str inside = concat(s->arena, e->name, STR("."));
	struct suggest near = { .word = e->name };

	error_at(s->err, e->at, "table \"%s\" has no key \"%.*s\"", s->table->name,
		 STR_ARG(e->name));
	error_hint(s->err, "\"DESCRIBE %s\" lists its keys.", s->table->name);
	for (size_t i = 0; s->keys && i < s->keys->count; i++) {
		struct str name = s->keys->items[i].name;

		if (name.len >= inside.len && str_eq((struct str){ name.p, inside.len }, inside)) {
			error_hint(s->err, "That is an object.  Name a key in it, such as \"%s\".",
				   name.p);
			return NULL;
		}
		suggest_offer(&near, name);
	}
	suggest_hint(&near, s->err);
	return NULL;
}

static struct expr *row_time(struct settler *s, const struct expr *e)
{
	struct expr *time = expr_column(s->arena, TIME_COLUMN);

	if (!s->bucket || s->in_where || !expr_is_column(e, "time"))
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

/* tags[1] is the first element, as in ClickHouse. */
static struct expr *element(struct settler *s, const struct expr *e)
{
	const struct scuba_key *key = look_up(s, expr_subscript_base(e));
	int64_t index;

	if (!key || !(key->types & KEY_ARRAYS) || !parse_i64(expr_subscript_key(e), &index))
		return no_key(s, e);
	return expr_call2(s->arena, "arrayElementOrNull", key_value(s->arena, key, FORM_ARRAY),
			  expr_int(s->arena, index));
}

struct expr *settle_name(struct settler *s, struct expr *e, enum form want)
{
	const struct scuba_key *key = key_named(s, e);
	uint32_t joined = position(s->q->array_join, e);

	if (is_row_time(s, e))
		return row_time(s, e);
	if (!key)
		return e->kind == EXPR_SUBSCRIPT ? element(s, e) : no_key(s, e);
	if (joined < s->q->array_join.len)
		return expr_column(s->arena,
				   str_from(arena_printf(s->arena, "_snuba_joined%u", joined)));
	if (want == FORM_TIME && key->is_time && !is_group_key(s, e))
		return time_of_key(s, key);
	return key_value(s->arena, key, want);
}
