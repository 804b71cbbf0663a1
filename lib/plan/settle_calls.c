/* Calls on a Scuba table: each argument in the form that its function takes. */
#include "plan/settle.h"

static struct expr *call_with(struct arena *arena, const struct expr *call, uint32_t i,
			      struct expr *arg)
{
	struct exprs args = { 0 };

	for (uint32_t k = 0; k < call->args.len; k++)
		if (exprs_push(arena, &args, k == i ? arg : call->args.items[k]) < 0)
			return NULL;
	return expr_with_args(arena, call, args);
}

/*
 * Strings that spell numbers, or the rows' times, are in the order of those, and count first.
 * e is min() or max() of a key of text, and call is the same settled.
 */
static struct expr *extreme_of_text(struct settler *s, const struct expr *e, struct expr *call)
{
	struct arena *arena = s->arena;
	struct expr *key = e->args.items[0];
	struct exprs args = { 0 };
	const char *name = arena_printf(arena, "argM%.*s", STR_ARG(str_after(e->name, 1)));

	exprs_push(arena, &args, call->args.items[0]);
	exprs_push(arena, &args, settle_expr(s, key, is_time(s, key) ? FORM_TIME : FORM_NUMBER));
	for (uint32_t i = 1; i < call->args.len; i++)
		exprs_push(arena, &args, call->args.items[i]);
	return expr_call2(arena, "coalesce", expr_call(arena, str_from(name), args), call);
}

/* The same for the second argument of argMin() or argMax(). */
static struct expr *at_extreme(struct settler *s, const struct expr *e, struct expr *call)
{
	struct expr *by = e->args.items[1];

	if (!key_named(s, by) || form_of(s, by) != FORM_TEXT)
		return call;
	if (is_time(s, by))
		return call_with(s->arena, call, 1, settle_expr(s, by, FORM_TIME));
	if (form_of(s, e->args.items[0]) == FORM_ARRAY) /* it is never NULL */
		return call;
	return expr_call2(s->arena, "coalesce",
			  call_with(s->arena, call, 1, settle_expr(s, by, FORM_NUMBER)), call);
}

/* Any key may be NULL, which a cast must let through. */
static struct expr *cast_or_null(struct arena *arena, struct expr *call)
{
	const struct expr *type = call->args.items[1];

	if (type->kind != EXPR_STRING ||
	    name_among(type->string, "Nullable LowCardinality Array Map Tuple JSON Dynamic"))
		return call;
	return call_with(
		arena, call, 1,
		expr_string(arena, concat(arena, concat(arena, STR("Nullable("), type->string),
					  STR(")"))));
}

/* ClickHouse's functions of text count bytes, and SQL's count characters. */
static bool counts_characters(struct settler *s, const struct expr *e)
{
	if (e->kind != EXPR_CALL || !e->args.len)
		return false;
	if (name_among(e->name, "length$ reverse$"))
		return form_of(s, e->args.items[0]) == FORM_TEXT;
	return name_among(e->name, "lower$ upper$ substr$ substring$ left$ right$ position$");
}

/* ClickHouse's own sums of 64-bit integers wrap. */
static struct expr *widen(struct settler *s, const struct expr *call, const struct scuba_key *key,
			  struct expr *value)
{
	if (!key || key->types & ~(1U << KEY_INT | 1U << KEY_UINT))
		return value;
	if (expr_is_call(call, "sum") || expr_is_call(call, "sumIf"))
		return expr_call1(s->arena, "toInt128", value);
	if (expr_is_call(call, "avg") || expr_is_call(call, "avgIf"))
		return expr_call1(s->arena, "toFloat64", value);
	return value;
}

/* The form in which a call takes the arguments that its signature names. */
static enum form form_taken(struct settler *s, const struct expr *e, enum form want)
{
	const struct signature *signature = signature_of(e);

	if (expr_is_call(e, "minus") && common_form(s, e->args) == FORM_TEXT)
		return FORM_SECONDS;
	if (!signature->passes && !is_list(e))
		return signature->takes;
	if (signature->passes && has_kind(e->args, EXPR_STRING))
		return FORM_TEXT;
	if (want && want != FORM_ARRAY && !is_group_key(s, e))
		return want;
	return is_list(e) ? FORM_ANY : form_of(s, e);
}

/* The converter to the one type that ClickHouse wants of the values which e picks from, or NULL. */
static const char *common_type(struct settler *s, const struct expr *e, enum form takes)
{
	const struct signature *signature = signature_of(e);

	if (!signature->passes || signature->args == FIRST)
		return NULL;
	if (takes == FORM_NUMBER && is_float(s, e))
		return "toFloat64";
	return takes == FORM_TEXT && (has_kind(e->args, EXPR_INT) || has_kind(e->args, EXPR_FLOAT))
		       ? "toString"
		       : NULL;
}

static struct expr *settle_arguments(struct settler *s, struct expr *e, enum form takes)
{
	const char *converter = common_type(s, e, takes);
	unsigned named = is_list(e) ? ALL : signature_of(e)->args;
	struct exprs args = { 0 };

	for (uint32_t i = 0; i < e->args.len; i++) {
		bool taken = is_among(named, i, e->args.len);
		enum form form = taken ? takes : FORM_ANY;
		struct expr *arg = settle_expr(s, e->args.items[i],
					       is_shifted_time(s, e, i) ? FORM_TIME : form);

		if (taken && converter)
			arg = expr_call1(s->arena, converter, arg);
		if (taken && str_starts(e->name, "splitBy")) /* ClickHouse 25.8 cannot split NULL */
			arg = expr_call2(s->arena, "ifNull", arg, expr_string(s->arena, STR("")));
		if (!i)
			arg = widen(s, e, key_named(s, e->args.items[0]), arg);
		if (exprs_push(s->arena, &args, arg) < 0)
			return NULL;
	}
	return expr_with_args(s->arena, e, args);
}

static struct expr *settle_call(struct settler *s, struct expr *e, enum form takes)
{
	struct expr *call = settle_arguments(s, e, takes);

	if (!call)
		return NULL;
	if (is_extreme(e) && key_named(s, e->args.items[0]) && takes == FORM_TEXT)
		return extreme_of_text(s, e, call);
	if (e->args.len >= 2 && name_among(e->name, "argMin$ argMax$ argMinIf$ argMaxIf$"))
		return at_extreme(s, e, call);
	if (expr_is_call(e, "cast") && e->args.len == 2)
		return cast_or_null(s->arena, call);
	if (s->p->req->language == LANGUAGE_SQL && counts_characters(s, e))
		call->name =
			concat(s->arena, str_is(e->name, "substr") ? STR("substring") : e->name,
			       STR("UTF8"));
	return call;
}

/* Text that a function makes counts as a number where one is due, as that of a key does. */
static struct expr *settle_result(struct settler *s, struct expr *e, enum form want)
{
	static const struct scuba_key text = { .types = 1 << KEY_STRING };
	const struct signature *signature = signature_of(e);
	enum form takes = form_taken(s, e, want);
	struct expr *call = settle_call(s, e, takes);

	return want != FORM_TIME && (signature->passes ? takes : signature->yields) == FORM_TEXT
		       ? key_convert(s->arena, &text, call, want)
		       : call;
}

/* An array that a row lacks reads as an empty one, so only the stored value can tell. */
static const struct scuba_key *tested_array(struct settler *s, const struct expr *e)
{
	const struct scuba_key *key;

	if (e->args.len != 1 || (!expr_is_call(e, "isNull") && !expr_is_call(e, "isNotNull") &&
				 !expr_is_call(e, "count")))
		return NULL;
	key = key_named(s, e->args.items[0]);
	return key && key_form(key) == FORM_ARRAY && !e->args.items[0]->table.len &&
			       !is_group_key(s, e->args.items[0]) &&
			       !is_array_joined(s->q, e->args.items[0])
		       ? key
		       : NULL;
}

struct expr *settle_expr(struct settler *s, struct expr *e, enum form want)
{
	struct arena *arena = s->arena;
	const struct scuba_key *array;
	struct expr *stored;

	if (is_column_or_subscript(e) || is_row_time(s, e))
		return settle_name(s, e, want);
	if (expr_is_call(e, "row_weight"))
		return expr_column(arena, WEIGHT_COLUMN);
	if (comparison_of(e))
		return settle_comparison(s, e, comparison_of(e));
	if (!(array = tested_array(s, e)))
		return e->args.len ? settle_result(s, e, want) : e;
	stored = key_as_stored(arena, array);
	if (expr_is_call(e, "count"))
		return expr_call1(arena, "countIf", expr_call1(arena, "isNotNull", stored));
	return expr_with_args(arena, e, EXPRS(stored));
}
