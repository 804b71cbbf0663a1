#include "lang/clause.h"

#include "lang/literal.h"
#include "lang/sql_term.h"

static bool is_name(const struct expr *e)
{
	return e->kind == EXPR_COLUMN || e->kind == EXPR_SUBSCRIPT;
}

static const char *const keywords[] = { "SELECT", "BY",	   "GROUP",   "ARRAY",	     "WHERE",
					"HAVING", "ORDER", "LIMIT",   "OFFSET",	     "TOTALS",
					"AND",	  "OR",	   "AS",      "GRANULARITY", "ASC",
					"DESC",	  "LIKE",  "BETWEEN", NULL };

/*
 * No word is reserved, so in "SELECT a, WHERE b" the keyword reads as a column.  Blame it, rather
 * than the word after it.
 */
static void *expected_after(struct parser *p, const char *what)
{
	struct scanner *s = &p->s;
	const char *word = s->last;
	struct str last;

	while (word > s->start && char_is(word[-1], CHARS_COLUMN))
		word--;
	last = (struct str){ word, (size_t)(s->last - word) };
	for (const char *const *keyword = keywords; *keyword; keyword++)
		if (str_is(last, *keyword) && !str_ends(last, "SC") && !str_is(last, "TOTALS"))
			return scan_fail(s, scan_span(s, word, s->last), NULL,
					 "expected an expression, found \"%s\"", *keyword);
	if (p->sql)
		sql_refuse_unsupported(s);
	else if (scan_match(s, "FROM"))
		return scan_fail(s, scan_here(s),
				 "Name the entity first: MATCH (events) SELECT ...",
				 "SnQL has no FROM");
	return scan_expected_among(s, what, keywords);
}

/* item = value [alias] */
static struct selected parse_item(struct parser *p)
{
	struct scanner *s = &p->s;
	const char *from = s->p, *end;
	struct selected item = { .expr = parse_value(p) };
	struct expr *e = item.expr;

	if (!e)
		return item;
	end = s->last;
	item.name = p->sql ? sql_parse_alias(p) : parse_alias(p);
	if (item.name.len && p->form != FORM_COLUMN && p->form != FORM_SUBSCRIPT)
		scan_allow(s, scan_span(s, from, end), "an alias for this",
			   "Only a call or a column takes AS: write plus(a, b) for a + b.");
	/* To people, the AS in "a / count() AS b" names the quotient. */
	if (!s->strict && p->alias_end == s->last && p->aliased != e) {
		item.name = p->aliased->alias;
		p->aliased->alias = STR("");
	}
	if (!item.name.len)
		item.name = e->alias;
	if (!item.name.len) {
		item.name = p->form == FORM_COLUMN ? e->name
						   : (struct str){ from, (size_t)(end - from) };
		item.name_is_text = !is_name(e) || !str_eq(item.name, e->name);
	}
	if (!p->sql && !is_name(e) && !e->alias.len)
		e->alias = item.name;
	return item;
}

static void add_item(struct scanner *s, struct query *q, struct selected item)
{
	if (scan_check(s, !query_add_select(s->arena, q, item.name, item.expr)))
		q->select[q->nselect - 1] = item;
}

/* Where "*" ends if it is next, or in SQL "table.*"; else NULL. */
static const char *star_end(const struct parser *p)
{
	const char *star = p->sql ? char_run(p->s.p, p->s.end, CHARS_PATH) : p->s.p;

	return scan_char(&p->s, star) == '*' && (star == p->s.p || star[-1] == '.') ? star + 1
										    : NULL;
}

static struct selected parse_star(struct scanner *s, const char *end)
{
	struct str text;

	scan_allow(s, scan_here(s), "SELECT *", "Name the columns.");
	text = scan_take(s, end);
	return (struct selected){ text, scan_node(s, text.p, expr_star(s->arena)) };
}

void parse_select(struct parser *p, struct query *q)
{
	do
		add_item(&p->s, q, star_end(p) ? parse_star(&p->s, star_end(p)) : parse_item(p));
	while (scan_accept(&p->s, ','));
}

/* The items of BY are selected too, ahead of the others. */
static void parse_by(struct parser *p, struct query *q)
{
	struct selected *others = q->select;
	uint32_t nothers = q->nselect;

	q->select = NULL;
	q->nselect = 0;
	do
		add_item(&p->s, q, parse_item(p));
	while (scan_accept(&p->s, ','));
	for (uint32_t i = 0; i < q->nselect; i++)
		scan_check(&p->s, !exprs_push(p->s.arena, &q->group_by, q->select[i].expr));
	for (uint32_t i = 0; i < nothers; i++)
		add_item(&p->s, q, others[i]);
}

/* Values, of which strict SnQL takes only columns and, if last_form says so, subscripts. */
static void parse_values(struct parser *p, struct exprs *list, enum form last_form)
{
	do {
		struct expr *e = parse_value(p);

		if (e && (p->form < FORM_COLUMN || p->form > last_form))
			scan_allow(&p->s, e->at, "anything but a column here", NULL);
		scan_check(&p->s, !exprs_push(p->s.arena, list, e));
	} while (scan_accept(&p->s, ','));
}

static void parse_array_join(struct parser *p, struct query *q)
{
	parse_values(p, &q->array_join, FORM_SUBSCRIPT);
	if (q->array_join.len > QUERY_MAX_JOINS)
		scan_fail(&p->s, q->array_join.items[QUERY_MAX_JOINS]->at, NULL,
			  "ARRAY JOIN has more arrays than the limit of %d", QUERY_MAX_JOINS);
}

static void parse_group_by(struct parser *p, struct query *q)
{
	parse_values(p, &q->group_by, FORM_SUBSCRIPT);
}

static void parse_where(struct parser *p, struct query *q)
{
	q->where = parse_condition(p);
}

static void parse_having(struct parser *p, struct query *q)
{
	q->having = parse_condition(p);
}

static void parse_order_by(struct parser *p, struct query *q)
{
	struct scanner *s = &p->s;

	do {
		struct expr *e = parse_value(p);
		bool descending = scan_keyword(s, "DESC");

		if (!descending && !scan_keyword(s, "ASC") && s->strict)
			expected_after(p, "ASC or DESC");
		if (p->sql && !scan_keyword(s, "NULLS LAST") && scan_keyword(s, "NULLS FIRST"))
			scan_check(s, !query_add_order(s->arena, q,
						       parse_template(s, "isNull($1)",
								      EXPRS(scan_reuse(s, e))),
						       true));
		scan_check(s, !query_add_order(s->arena, q, e, descending));
	} while (scan_accept(s, ','));
}

static int64_t parse_count(struct scanner *s)
{
	const char *from = s->p;
	struct expr *e = literal_is_number(s) ? literal_number(s) : scan_expected(s, "a number");
	int64_t count = 0;

	if (e && (!expr_to_int(e, &count) || count < 0))
		scan_fail(s, e->at, NULL,
			  "expected a whole number from 0 to 2^63 - 1, found \"%.*s\"",
			  (int)e->at.len, from);
	return count;
}

/* "LIMIT" count "BY" columns, or "LIMIT" count, or both in that order; in SQL, "LIMIT" skipped ","
 * count */
static void parse_limit(struct parser *p, struct query *q)
{
	struct scanner *s = &p->s;
	int64_t count = parse_count(s);

	if (p->sql && scan_accept(s, ',')) {
		q->offset = count;
		count = parse_count(s);
	}
	if (!scan_keyword(s, "BY")) {
		q->limit = count;
		return;
	}
	scan_need_space(s);
	q->limit_by_count = count;
	parse_values(p, &q->limit_by, FORM_COLUMN);
	if (scan_keyword(s, "LIMIT")) {
		scan_need_space(s);
		q->limit = parse_count(s);
	}
}

static void parse_offset(struct parser *p, struct query *q)
{
	q->offset = parse_count(&p->s);
}

static void parse_granularity(struct parser *p, struct query *q)
{
	q->granularity = parse_count(&p->s);
}

static void parse_totals(struct parser *p, struct query *q)
{
	struct scanner *s = &p->s;
	const char *yes = scan_match(s, "TRUE"), *no = scan_match(s, "FALSE");

	q->totals = !no;
	if (yes || no)
		scan_take(s, yes ? yes : no);
	else if (s->strict)
		scan_expected(s, "true or false");
}

/* In the order of strict SnQL.  People may use any. */
static const struct clause_syntax {
	const char *keyword;
	void (*parse)(struct parser *p, struct query *q);
} clauses[] = {
	{ "SELECT", parse_select },	    { "BY", parse_by },
	{ "ARRAY JOIN", parse_array_join }, { "WHERE", parse_where },
	{ "GROUP BY", parse_group_by },	    { "HAVING", parse_having },
	{ "ORDER BY", parse_order_by },	    { "LIMIT", parse_limit },
	{ "OFFSET", parse_offset },	    { "GRANULARITY", parse_granularity },
	{ "TOTALS", parse_totals },
};

/* Parse one clause if one is next, and add it to the set seen. */
static bool parse_clause(struct parser *p, struct query *q, unsigned *seen)
{
	struct scanner *s = &p->s;
	const char *from = s->p;
	struct span at;
	unsigned i = 0;

	while (!scan_keyword(s, clauses[i].keyword))
		if (++i == ARRAY_SIZE(clauses))
			return false;
	at = scan_span(s, from, s->last);
	if (*seen & 1U << i)
		scan_fail(s, at, NULL, "%s is given twice", clauses[i].keyword);
	if (clauses[i].parse == parse_group_by)
		scan_allow(s, at, "GROUP BY", "Write BY, right after the list of SELECT.");
	if (*seen >> i || (i && !*seen))
		scan_allow(
			s, at, "this clause here",
			"The order is SELECT, BY, ARRAY JOIN, WHERE, HAVING, ORDER BY, LIMIT BY, LIMIT, OFFSET, GRANULARITY, TOTALS.");
	*seen |= 1U << i;
	scan_need_space(s);
	clauses[i].parse(p, q);
	return true;
}

void parse_clauses(struct parser *p, struct query *q)
{
	struct scanner *s = &p->s;
	unsigned seen = q->nselect > 0;

	while (parse_clause(p, q, &seen))
		;
	if (!(seen & 1))
		scan_expected_among(s, "SELECT", keywords);
	else if (s->p < s->end && *s->p != (p->sql ? ')' : '}'))
		expected_after(p, "a clause or the end of the query");
}

struct query *start_query(struct scanner *s, int depth)
{
	struct query *q = query_new(s->arena, from_named(FROM_ENTITY, STR("")));

	if (depth > QUERY_MAX_DEPTH)
		return scan_fail(s, scan_here(s), NULL,
				 "queries are nested deeper than the limit of %d", QUERY_MAX_DEPTH);
	return scan_check(s, q) ? q : NULL;
}
