#include "lang/clause.h"
#include "lang/snql.h"
#include "lang/snql_from.h"
#include "query/walk.h"

/* query = "MATCH" ("{" query "}" | from) clause+ */
static struct query *parse_query(struct parser *p, int depth)
{
	struct scanner *s = &p->s;
	const char *from = s->p, *open;
	struct query *q = start_query(s, depth);

	if (!q)
		return NULL;
	if (!scan_keyword(s, "MATCH"))
		return scan_expected_among(s, "MATCH", (const char *const[]){ "MATCH", NULL });
	scan_need_space(s);
	open = s->p;
	if (scan_accept(s, '{')) {
		q->from = from_query(parse_query(p, depth + 1));
		scan_close(s, '}', open);
		q->from.at = scan_span(s, open, s->last);
	} else {
		snql_parse_from(s, q);
	}
	parse_clauses(p, q);
	q->at = scan_span(s, from, s->last);
	return q;
}

struct query *snql_parse(struct arena *arena, struct str text, unsigned flags, struct error *err)
{
	struct parser p;
	struct query *q;

	parser_init(&p, arena, text, flags & SNQL_STRICT, err);
	q = parse_query(&p, 1);
	if (p.saw_slash_alias) {
		error_clear(err);
		parser_init(&p, arena, text, false, err);
		p.slash_in_names = true;
		q = parse_query(&p, 1);
	}
	return scan_finish(&p.s) < 0 ? NULL : q;
}

struct expr *snql_parse_expr(struct arena *arena, struct str text, struct error *err)
{
	struct parser p;
	struct expr *e;

	parser_init(&p, arena, text, false, err);
	p.templates = true;
	e = parse_argument(&p);
	return scan_finish(&p.s) < 0 ? NULL : e;
}

struct filler {
	struct arena *arena;
	struct exprs values;
};

static struct expr *fill(void *ctx, struct expr *e)
{
	const struct filler *f = ctx;

	if (e->kind == EXPR_COLUMN && *e->name.p == '$')
		return f->values.items[e->name.p[1] - '1'];
	e->at = (struct span){ 0 };
	return expr_map(f->arena, e, fill, ctx);
}

struct expr *snql_build(struct arena *arena, const char *template, struct exprs values)
{
	struct error ignored;
	struct expr *e = snql_parse_expr(arena, str_from(template), &ignored);

	return e ? fill(&(struct filler){ arena, values }, e) : NULL;
}
