#include "lang/snql_from.h"

#include "lang/literal.h"

/* One arrow of a join, as it was written. */
struct link {
	struct from left;
	struct join join;
	bool placed;
};

static struct str take_word(struct scanner *s, const char *what)
{
	if (!char_is(scan_peek(s), CHAR_LETTER))
		scan_expected(s, what);
	return scan_take(s, char_run(s->p, s->end, CHARS_WORD));
}

double snql_parse_sample(struct scanner *s)
{
	struct expr *e;

	scan_need_space(s);
	e = literal_is_number(s) ? literal_number(s) : scan_expected(s, "a number");
	if (!e)
		return 0;
	if (e->kind == EXPR_INT ? e->negative : e->real < 0)
		scan_fail(s, e->at, NULL, "a sample cannot be negative");
	if (e->kind == EXPR_FLOAT)
		return e->real + 0.0;
	scan_allow(s, e->at, "a sample without a decimal point", "Add \".0\".");
	return (double)e->magnitude;
}

/* name ["SAMPLE" number] */
static struct from parse_name(struct scanner *s, enum from_kind kind)
{
	const char *start = s->p;
	const char *what = kind == FROM_ENTITY ? "the name of an entity" : "the name of a storage";
	bool quoted = !s->strict && scan_peek(s) == '`';
	struct from from = from_named(kind, quoted ? literal_name(s) : take_word(s, what));

	from.at = scan_span(s, start, s->last);
	if (kind == FROM_STORAGE && !chars_are(from.name, CHAR_LETTER))
		scan_allow(s, from.at, "digits in the name of a storage", NULL);
	if (scan_keyword(s, "SAMPLE"))
		from.sample = snql_parse_sample(s);
	return from;
}

/* "(" [alias ":"] name ")" */
static struct from parse_node(struct scanner *s, enum from_kind kind, bool aliased)
{
	const char *open = s->p;
	struct str alias = STR("");
	struct from from;

	scan_expect(s, '(');
	if (aliased) {
		scan_need_no_space(s);
		alias = take_word(s, "an alias");
		scan_need_no_space(s);
		scan_expect(s, ':');
	}
	from = parse_name(s, kind);
	from.alias = alias;
	scan_close(s, ')', open);
	return from;
}

static void expect_arrow_part(struct scanner *s, const char *part)
{
	if (str_starts((struct str){ s->p, (size_t)(s->end - s->p) }, part))
		scan_take(s, s->p + strlen(part));
	else
		scan_expected(s, "a relationship, as in -[name]->");
}

/* link = node "-[" relationship "]->" node */
static struct link parse_link(struct scanner *s)
{
	struct link link = { .left = parse_node(s, FROM_ENTITY, true) };
	struct str name;

	expect_arrow_part(s, "-[");
	scan_need_no_space(s);
	name = take_word(s, "the name of a relationship");
	scan_need_no_space(s);
	expect_arrow_part(s, "]->");
	link.join.left = link.left.alias;
	link.join.relationship = name;
	link.join.at = scan_span(s, name.p, name.p + name.len);
	link.join.right = parse_node(s, FROM_ENTITY, true);
	return link;
}

static const struct from *find_source(struct query *q, struct str alias)
{
	for (uint32_t i = 0; i <= q->njoins; i++)
		if (str_eq(query_source(q, i)->alias, alias))
			return query_source(q, i);
	return NULL;
}

/* The first link whose left is no link's right; in a cycle, the first of all. */
static const struct link *find_root(const struct link *links, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		size_t k = 0;

		while (k < count && !str_eq(links[k].join.right.alias, links[i].left.alias))
			k++;
		if (k == count)
			return &links[i];
	}
	return links;
}

/* Add the first link that can follow those already in q. */
static void place_link(struct scanner *s, struct query *q, struct link *links, size_t count)
{
	const struct link *stray = NULL;

	for (struct link *link = links; link < links + count; link++) {
		const struct from *left = find_source(q, link->left.alias);
		const struct from *right = &link->join.right;

		if (!link->placed && !left)
			stray = link;
		if (link->placed || !left)
			continue;
		if (!str_eq(left->name, link->left.name))
			scan_fail(s, link->left.at, NULL, "\"%.*s\" already stands for \"%.*s\"",
				  STR_ARG(left->alias), STR_ARG(left->name));
		if (find_source(q, right->alias))
			scan_fail(s, right->at,
				  "A join must be a tree, with an alias for each entity.",
				  "the join reaches \"%.*s\" twice", STR_ARG(right->alias));
		link->placed = scan_check(s, !query_add_join(s->arena, q, &link->join));
		return;
	}
	if (stray)
		scan_fail(s, stray->left.at, NULL,
			  "\"%.*s\" is not connected to the rest of the join",
			  STR_ARG(stray->left.alias));
}

/* join = link ("," link)* */
static void parse_join(struct scanner *s, struct query *q)
{
	struct link *links = NULL, *link;
	size_t count = 0;

	do {
		if (count == QUERY_MAX_JOINS)
			scan_fail(s, scan_here(s), NULL,
				  "query has more joins than the limit of %d", QUERY_MAX_JOINS);
		link = ARENA_PUSH(s->arena, links, count);
		if (!scan_check(s, link) || !link)
			return;
		*link = parse_link(s);
		if (scan_peek(s) == ',')
			scan_need_no_space(s);
	} while (scan_accept(s, ','));
	q->from = find_root(links, count)->left;
	for (size_t i = 0; i < count && !s->failed; i++)
		place_link(s, q, links, count);
}

static bool alias_is_next(const struct scanner *s)
{
	const char *word = scan_skip(s, s->p + 1);

	return scan_char(s, scan_skip(s, char_run(word, s->end, CHARS_WORD))) == ':';
}

void snql_parse_from(struct scanner *s, struct query *q)
{
	if (scan_keyword(s, "STORAGE"))
		q->from = parse_node(s, FROM_STORAGE, false);
	else if (scan_peek(s) != '(')
		scan_expected_among(s, "an entity in parentheses, as in (events)",
				    (const char *const[]){ "STORAGE", NULL });
	else if (alias_is_next(s))
		parse_join(s, q);
	else
		q->from = parse_node(s, FROM_ENTITY, false);
}
