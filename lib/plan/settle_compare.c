/* Comparisons on a Scuba table, whose two sides must take one form. */
#include <inttypes.h>

#include "base/number.h"
#include "base/time.h"
#include "lang/literal.h"
#include "lang/snql.h"
#include "plan/settle.h"

/* A smaller number beside a time may be a count of days. */
enum { LEAST_UNIX_TIME = 100000000 };

/* A year or a month stands for its start. */
static bool text_spells_time(struct arena *arena, struct str text, struct instant *time)
{
	if (text.len == strlen("2026") || text.len == strlen("2026-01"))
		text = concat(arena, text, text.len == strlen("2026") ? STR("-01-01") : STR("-01"));
	if (time_parse(text, time) || time_parse_logged(text, time))
		return true;
	time->nsec = 0;
	return literal_time(text, &time->sec);
}

static bool spells_time(struct arena *arena, const struct expr *e, struct instant *time)
{
	if (e->kind == EXPR_STRING)
		return text_spells_time(arena, e->string, time);
	return e->kind == EXPR_INT && !e->negative && e->magnitude >= LEAST_UNIX_TIME &&
	       time_parse_logged(str_from(arena_printf(arena, "%" PRIu64, e->magnitude)), time);
}

/* A literal that is compared with something of another form takes that one, if it can. */
static struct expr *restate(struct settler *s, struct expr *e, enum form form)
{
	struct arena *arena = s->arena;
	struct instant time;
	int64_t integer;
	double real;

	if (e->kind == EXPR_BOOL && form == FORM_TEXT)
		return expr_string(arena, e->boolean ? STR("true") : STR("false"));
	if (form == FORM_TIME && spells_time(arena, e, &time))
		return expr_call2(
			arena, "fromUnixTimestamp64Micro",
			expr_call1(arena, "toInt64",
				   expr_int(arena, time.sec * 1000000 + time.nsec / 1000)),
			expr_string(arena, STR("UTC")));
	if (form == FORM_NUMBER && expr_is_call(e, "toIntervalSecond") && e->args.len == 1)
		return e->args.items[0];
	if (e->kind != EXPR_STRING)
		return e;
	if (form == FORM_NUMBER && parse_i64(e->string, &integer))
		return expr_int(arena, integer);
	if (form == FORM_NUMBER && parse_double(e->string, &real))
		return expr_float(arena, real);
	return e;
}

/* Restate each literal of a comparison's side.  *all is cleared if a string is left. */
static struct expr *restate_side(struct settler *s, struct expr *e, enum form form, bool *all)
{
	struct exprs items = { 0 };

	if (!is_list(e)) {
		e = restate(s, e, form);
		*all &= e && e->kind != EXPR_STRING;
		return e;
	}
	for (uint32_t i = 0; i < e->args.len; i++)
		if (exprs_push(s->arena, &items, restate_side(s, e->args.items[i], form, all)) < 0)
			return NULL;
	return expr_with_args(s->arena, e, items);
}

/* The form to which the literals on the other side are restated. */
static enum form subject_form(struct settler *s, const struct expr *subject,
			      const struct expr *other)
{
	enum form form = is_list(subject) ? FORM_ANY : form_of(s, subject),
		  beside = form_of(s, other);

	if (form == FORM_NUMBER && (beside == FORM_NUMBER || beside == FORM_INTEGER))
		return form;
	return form && is_time(s, subject) ? FORM_TIME : form;
}

/* The form of both sides, once the literals are restated. */
static enum form sides_form(struct settler *s, struct expr *subject, struct expr *other)
{
	enum form form = is_list(subject) ? FORM_ANY : common_form(s, EXPRS(subject, other));

	return form == FORM_TEXT && (is_time(s, subject) || is_time(s, other)) ? FORM_TIME : form;
}

struct expr *settle_comparison(struct settler *s, struct expr *e, enum comparison c)
{
	bool flipped = expr_is_literal(e->args.items[0]), all = true;
	struct expr *subject = e->args.items[flipped], *other = e->args.items[!flipped], *restated;
	enum form form = subject_form(s, subject, other);

	if (form == FORM_ARRAY && !flipped && !is_list(other) == !is_membership(c) &&
	    !is_array_joined(s->q, subject) && form_of(s, other) != FORM_ARRAY)
		return each_element(s->arena, c < CMP_NE ? STR("arrayExists") : STR("arrayAll"),
				    settle_expr(s, subject, FORM_ARRAY), c,
				    settle_expr(s, other, FORM_ANY));
	if (!(restated = restate_side(s, other, form, &all)))
		return NULL;
	if (c == CMP_LIKE || c == CMP_NOT_LIKE ||
	    (!all && (form != FORM_TIME || !is_ordering(c)) &&
	     (key_named(s, subject) || form_of(s, subject) == FORM_TEXT))) {
		other = form == FORM_TEXT ? restated : other;
		form = FORM_TEXT;
	} else if (!all && form == FORM_TIME) {
		error_at(s->p->err, other->at, "this is not a time, such as '2026-01-31 12:30'");
		return NULL;
	} else {
		other = restated;
		form = sides_form(s, subject, other);
	}
	subject = settle_expr(s, subject, form);
	other = settle_expr(s, other, form);
	if (form == FORM_TIME && is_membership(c)) /* IN does not convert a day, as "=" does */
		subject = snql_build(s->arena, "toDateTime64($1, 6, 'UTC')", EXPRS(subject));
	return expr_with_args(s->arena, e, flipped ? EXPRS(other, subject) : EXPRS(subject, other));
}
