/* MQL's formulas and series. */
#include "base/number.h"
#include "lang/literal.h"
#include "lang/mql.h"
#include "lang/mql_filter.h"

struct mql_parser {
	struct scanner s;
	struct mql *mql;
};

static struct expr *parse_sum(struct mql_parser *p);

/* number = digits ["." digits]; always a float */
static struct expr *parse_number(struct scanner *s)
{
	const char *from = s->p, *end = char_run(from, s->end, CHAR_DIGIT);
	double value;

	if (scan_char(s, end) == '.' && ascii_is_digit(scan_char(s, end + 1)))
		end = char_run(end + 1, s->end, CHAR_DIGIT);
	if (!parse_double(scan_take(s, end), &value))
		return scan_fail(s, scan_span(s, from, end), NULL, "the number is too large");
	return scan_node(s, from, expr_float(s->arena, value));
}

/* The series from first on are those of the expression just parsed; filters and groups go to all.
 */

static bool count_copies(struct mql_parser *p, uint32_t first, const struct expr *e)
{
	size_t series = p->mql->nseries - first;

	return series < 2 || scan_count(&p->s, (series - 1) * e->size, e->at);
}

static void parse_filter(struct mql_parser *p, uint32_t first)
{
	struct expr *filter = mql_parse_filter(&p->s);

	if (!filter || !count_copies(p, first, filter))
		return;
	for (uint32_t i = first; i < p->mql->nseries; i++)
		scan_check(&p->s,
			   !expr_terms(p->s.arena, filter, "and", &p->mql->series[i].filters));
}

static void add_group(struct scanner *s, struct exprs *groups, struct expr *tag)
{
	for (uint32_t i = 0; i < groups->len; i++)
		if (expr_equal(groups->items[i], tag))
			return;
	if (groups->len == MQL_MAX_GROUPS)
		scan_fail(s, tag->at, NULL, "a series has more groups than the limit of %d",
			  MQL_MAX_GROUPS);
	scan_check(s, !exprs_push(s->arena, groups, tag));
}

/* groups = "by" (tag | "(" tag ("," tag)* ")") */
static void parse_groups(struct mql_parser *p, uint32_t first, bool replace)
{
	struct scanner *s = &p->s;
	const char *open;
	bool listed;

	if (!str_starts((struct str){ s->p, (size_t)(s->end - s->p) }, "by") &&
	    (s->strict || !scan_match(s, "BY")))
		return;
	scan_take(s, s->p + strlen("by"));
	open = s->p;
	listed = scan_accept(s, '(');
	for (uint32_t i = first; replace && i < p->mql->nseries; i++)
		p->mql->series[i].groups.len = 0;
	do {
		struct expr *tag = mql_parse_tag(s);

		if (!tag || !count_copies(p, first, tag))
			return;
		for (uint32_t i = first; i < p->mql->nseries; i++)
			add_group(s, &p->mql->series[i].groups, tag);
	} while (listed && scan_accept(s, ','));
	if (listed)
		scan_close(s, ')', open);
}

bool mql_is_mri(struct str name)
{
	for (const char *mark = ":/@"; *mark; mark++) {
		const char *at = name.len ? memchr(name.p, *mark, name.len) : NULL;

		if (!at || at == name.p)
			return false;
		name = str_after(name, (size_t)(at + 1 - name.p));
	}
	return name.len;
}

/* The length of the metric that is next, or 0 if an expression is next. */
static size_t metric_length(const struct scanner *s)
{
	static const char stops[] = "(){}[]\"`,";
	const char *end = s->p;
	struct str name;

	if (scan_peek(s) == '`') {
		end = literal_end(s->p, s->end);
		return end ? (size_t)(end - s->p) : 0;
	}
	if (!char_is(scan_peek(s), CHAR_LETTER))
		return 0;
	while (end < s->end && !memchr(stops, *end, sizeof(stops) - 1) &&
	       (s->strict || !space_length(end, s->end)))
		end++;
	name = str_trim((struct str){ s->p, (size_t)(end - s->p) });
	if (mql_is_mri(name))
		return name.len;
	end = char_run(s->p, s->end, CHARS_PATH);
	return scan_char(s, scan_skip(s, end)) == '(' ? 0 : (size_t)(end - s->p);
}

/* series = metric [filter] [groups] */
static struct expr *parse_series(struct mql_parser *p, const char *end, struct expr *aggregate)
{
	struct scanner *s = &p->s;
	uint32_t index = p->mql->nseries;
	struct span at = scan_span(s, s->p, end);
	struct str metric = scan_take(s, end);
	struct mql_series *series;

	if (str_starts(metric, "`"))
		metric = (struct str){ metric.p + 1, metric.len - 2 };
	if (!mql_is_mri(metric))
		scan_allow(s, at, "a metric's public name",
			   "Write its MRI: c:sessions/session@none.");
	if (index == MQL_MAX_SERIES)
		scan_fail(s, at, NULL, "formula has more series than the limit of %d",
			  MQL_MAX_SERIES);
	series = ARENA_PUSH(s->arena, p->mql->series, p->mql->nseries);
	if (!scan_check(s, series && aggregate) || !series)
		return NULL;
	*series = (struct mql_series){ aggregate, metric, at };
	parse_filter(p, index);
	parse_groups(p, index, true);
	return expr_argument(s->arena, STR("series"));
}

/* Whether a list of plain parameters is next, and another "(" follows it. */
static bool params_are_next(const struct scanner *s)
{
	const char *p = s->p + 1;

	while (p && p < s->end && *p != ')' && *p != '(' && *p != '{')
		p = *p == '"' ? literal_end(p, s->end) : p + 1;
	return p && scan_char(s, p) == ')' && scan_char(s, p + 1) == '(';
}

/* params = "(" [(number | string) ("," (number | string))*] ")" */
static struct exprs parse_params(struct scanner *s)
{
	struct exprs params = EXPRS_NONE;

	scan_accept(s, '(');
	if (scan_peek(s) != ')')
		do
			scan_check(s,
				   !exprs_push(s->arena, &params,
					       ascii_is_digit(scan_peek(s)) ? parse_number(s)
									    : mql_parse_string(s)));
		while (scan_accept(s, ','));
	scan_expect(s, ')');
	return params;
}

static struct expr *new_call(struct arena *arena, struct str name, const struct exprs *params,
			     struct exprs args)
{
	return params ? expr_curried(arena, name, *params, args) : expr_call(arena, name, args);
}

/* function = name [params] "(" (series | sum ("," sum)*) ")" [groups] */
static struct expr *parse_function(struct mql_parser *p)
{
	struct scanner *s = &p->s;
	struct str name = scan_take(s, char_run(s->p, s->end, CHARS_WORD));
	uint32_t first = p->mql->nseries;
	struct exprs list, *params = NULL, args = EXPRS_NONE;
	const char *open;
	size_t len;
	struct expr *e;

	scan_need_no_space(s);
	if (params_are_next(s)) {
		list = parse_params(s);
		params = &list;
	}
	open = s->p;
	scan_expect(s, '(');
	if ((len = metric_length(s))) {
		struct expr *value = scan_node(s, name.p, expr_column(s->arena, STR("value")));

		e = scan_node(s, name.p, new_call(s->arena, name, params, EXPRS(value)));
		if (e)
			e->at.len = name.len;
		e = parse_series(p, s->p + len, e);
	} else {
		do
			scan_check(s, !exprs_push(s->arena, &args, parse_sum(p)));
		while (scan_accept(s, ','));
		if (args.len > 1 && scan_peek(s) == ')')
			scan_need_no_space(s);
		e = new_call(s->arena, name, params, args);
	}
	scan_close(s, ')', open);
	e = scan_node(s, name.p, e);
	parse_groups(p, first, true);
	return e;
}

/* target = function | "(" sum ")" */
static struct expr *parse_target(struct mql_parser *p)
{
	struct scanner *s = &p->s;
	const char *from = s->p;
	size_t len = metric_length(s);
	struct expr *e;

	if (len)
		return scan_fail(s, scan_span(s, from, from + len),
				 "Write sum(...) or another around it.",
				 "a metric needs an aggregate");
	if (char_is(scan_peek(s), CHAR_LETTER))
		return parse_function(p);
	if (scan_peek(s) == '`')
		return scan_fail(s, scan_here(s), NULL, "this quote is never closed");
	if (scan_peek(s) == '$')
		return scan_fail(s, scan_here(s), NULL, "variables are not supported");
	if (!scan_accept(s, '('))
		return scan_expected(s, "an aggregate such as sum(...), or a number");
	e = parse_sum(p);
	scan_close(s, ')', from);
	return e;
}

/* factor = ["-"] (number | quoted string | target [filter] [groups]) */
static struct expr *parse_factor(struct mql_parser *p)
{
	struct scanner *s = &p->s;
	const char *from = s->p;
	uint32_t first = p->mql->nseries;
	bool minus = scan_accept(s, '-');
	struct expr *e = NULL;

	if (minus)
		scan_need_no_space(s);
	if (ascii_is_digit(scan_peek(s))) {
		e = parse_number(s);
	} else if (scan_peek(s) == '"' && !minus) {
		e = mql_parse_string(s);
	} else if (scan_enter(s)) {
		e = parse_target(p);
		s->depth--;
		parse_filter(p, first);
		parse_groups(p, first, false);
	}
	if (!e || !minus)
		return e;
	return scan_node(s, from,
			 e->kind == EXPR_FLOAT ? expr_float(s->arena, -e->real)
					       : expr_call1(s->arena, "negate", e));
}

/* product = factor (("*" | "/") factor)* */
static struct expr *parse_product(struct mql_parser *p)
{
	const char *from = p->s.p;
	struct expr *e = parse_factor(p);
	bool times;

	while ((times = scan_accept(&p->s, '*')) || scan_accept(&p->s, '/'))
		e = scan_node(
			&p->s, from,
			expr_call2(p->s.arena, times ? "multiply" : "divide", e, parse_factor(p)));
	return e;
}

/* sum = product (("+" | "-") product)* */
static struct expr *parse_sum(struct mql_parser *p)
{
	const char *from = p->s.p;
	struct expr *e = parse_product(p);
	bool plus;

	for (;;) {
		scan_refuse_dashes(&p->s, false);
		if (!(plus = scan_accept(&p->s, '+')) && !scan_accept(&p->s, '-'))
			return e;
		e = scan_node(&p->s, from,
			      expr_call2(p->s.arena, plus ? "plus" : "minus", e, parse_product(p)));
	}
}

struct mql *mql_parse(struct arena *arena, struct str text, bool strict, struct error *err)
{
	struct mql_parser p = { .mql = ARENA_NEW(arena, struct mql) };
	struct scanner *s = &p.s;

	scan_init(s, arena, text, strict, err);
	if (!scan_check(s, p.mql) || !p.mql)
		return NULL;
	scan_need_no_space(s);
	p.mql->formula = parse_sum(&p);
	if (s->p < s->end && memchr(s->last, '\n', (size_t)(s->p - s->last)))
		scan_fail(s, scan_here(s), "Put \";\" between queries.", "expected an operator");
	if (s->p < s->end)
		scan_expected_among(s, "an operator, \"by\" or the end of the query",
				    (const char *const[]){ "by", NULL });
	if (scan_spaced(s))
		scan_allow(s, scan_span(s, s->last, s->p), "white space here", NULL);
	if (!p.mql->nseries)
		scan_fail(s, scan_span(s, s->start, s->last), NULL, "the query names no metric");
	return scan_finish(s) < 0 ? NULL : p.mql;
}
