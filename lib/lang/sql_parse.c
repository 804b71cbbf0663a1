/* The statements of SQL. */
#include "base/map.h"
#include "lang/clause.h"
#include "lang/operator.h"
#include "lang/snql_from.h"
#include "lang/sql.h"
#include "lang/sql_functions.h"
#include "lang/sql_term.h"
#include "query/walk.h"

/* The items of SELECT whose names are no aliases, and so mean them only in some clauses. */
struct outputs {
	struct arena *arena;
	struct map by_name;
};

static enum walk find_column(void *name, struct expr *e)
{
	return e->kind == EXPR_COLUMN && str_eq(e->name, *(struct str *)name) ? WALK_STOP : WALK_ON;
}

/* Inside a function's arguments, a name stays the table's column. */
static struct expr *use_outputs(void *ctx, struct expr *e)
{
	struct outputs *o = ctx;
	struct expr *output = e->kind == EXPR_COLUMN ? map_get(&o->by_name, e->name) : NULL;

	if (output)
		return output;
	return operator_for(e) || expr_is_call(e, "not") ? expr_map(o->arena, e, use_outputs, o)
							 : e;
}

/*
 * In the tree, an alias hides a column of its name everywhere.  In SQL, "sum(ms) AS ms" hides it
 * only from the clauses that see the result.
 */
static void unhide_columns(struct scanner *s, struct query *q)
{
	struct outputs o = { s->arena };

	for (uint32_t i = 0; i < q->nselect; i++) {
		struct selected *item = &q->select[i];

		if (item->expr->alias.len && !expr_walk(item->expr, find_column, &item->name))
			continue;
		item->expr->alias = STR("");
		scan_check(s, map_put(&o.by_name, s->arena, item->name, item->expr));
	}
	scan_check(s, !query_map(q, CLAUSE_GROUP_BY | CLAUSE_HAVING | CLAUSE_ORDER_BY, use_outputs,
				 &o));
}

/* "GROUP BY 2" means the second item of SELECT. */
static void resolve_position(struct scanner *s, const struct query *q, struct expr **key)
{
	uint64_t n;

	if (!expr_to_uint(*key, &n))
		return;
	for (uint32_t i = 0; i < n && i < q->nselect; i++)
		if (expr_is_star(q->select[i].expr))
			scan_fail(s, (*key)->at, "Name the column.",
				  "a position cannot count past \"*\"");
	if (n < 1 || n > q->nselect)
		scan_fail(s, (*key)->at, NULL, "the result has no column at this position");
	else
		*key = q->select[n - 1].expr;
}

static void group_by_all(struct scanner *s, struct query *q, struct span distinct)
{
	bool grouped = q->group_by.len;

	for (uint32_t i = 0; i < q->nselect; i++) {
		if (grouped || expr_is_star(q->select[i].expr))
			scan_fail(s, distinct, NULL,
				  "DISTINCT goes with neither \"*\" nor GROUP BY");
		scan_check(s, !exprs_push(s->arena, &q->group_by, q->select[i].expr));
	}
}

static struct from parse_table(struct scanner *s)
{
	const char *start = s->p;
	struct from from = from_named(FROM_ENTITY, sql_parse_name(s, "the name of a table"));

	from.at = scan_span(s, start, s->last);
	return from;
}

static struct query *parse_query(struct parser *p, int depth);

/* source = table ["SAMPLE" number] | "(" query ")" [alias] */
static void parse_source(struct parser *p, struct query *q, int depth)
{
	static const char *const joins[] = { ",", "JOIN", "LEFT", "INNER", "UNION" };
	struct scanner *s = &p->s;
	const char *open = s->p;

	if (scan_accept(s, '(')) {
		q->from = from_query(parse_query(p, depth + 1));
		scan_close(s, ')', open);
		q->from.at = scan_span(s, open, s->last);
		sql_parse_alias(p); /* other databases want one */
	} else {
		q->from = parse_table(s);
		if (scan_keyword(s, "SAMPLE"))
			q->from.sample = snql_parse_sample(s);
	}
	for (size_t i = 0; i < ARRAY_SIZE(joins); i++)
		if (scan_match(s, joins[i]))
			scan_fail(s, scan_here(s), "SnQL joins entities; see snql(7).",
				  "SQL here reads one table");
}

/* query = "SELECT" ["DISTINCT"] items "FROM" source clause* */
static struct query *parse_query(struct parser *p, int depth)
{
	struct scanner *s = &p->s;
	struct query *q = start_query(s, depth);
	const char *from = s->p;
	struct span distinct;

	if (!q || !scan_keyword(s, "SELECT"))
		return scan_expected(s, "SELECT");
	distinct = scan_here(s);
	if (!scan_keyword(s, "DISTINCT"))
		distinct.len = 0;
	parse_select(p, q);
	if (!scan_keyword(s, "FROM"))
		return scan_expected(s, "\",\" or FROM");
	parse_source(p, q, depth);
	parse_clauses(p, q);
	if (s->failed)
		return NULL;
	unhide_columns(s, q);
	for (uint32_t i = 0; i < q->group_by.len; i++)
		resolve_position(s, q, &q->group_by.items[i]);
	for (uint32_t i = 0; i < q->norder_by; i++)
		resolve_position(s, q, &q->order_by[i].expr);
	if (distinct.len)
		group_by_all(s, q, distinct);
	sql_lower_functions(s, q);
	q->at = scan_span(s, from, s->last);
	return q;
}

static const struct statement {
	const char *keywords;
	enum command command;
} statements[] = {
	{ "SELECT", COMMAND_QUERY },
	{ "SHOW TABLES", COMMAND_SHOW_TABLES },
	{ "DESCRIBE TABLE", COMMAND_DESCRIBE },
	{ "DESCRIBE", COMMAND_DESCRIBE },
	{ "DESC", COMMAND_DESCRIBE },
	{ "DROP TABLE IF EXISTS", COMMAND_DROP_IF_EXISTS },
	{ "DROP TABLE", COMMAND_DROP_TABLE },
};

static const struct statement *find_statement(const struct scanner *s)
{
	for (size_t i = 0; i < ARRAY_SIZE(statements); i++)
		if (scan_match(s, statements[i].keywords))
			return &statements[i];
	return NULL;
}

bool sql_starts(struct str text)
{
	struct scanner s = { .start = text.p, .end = text.p + text.len, .comments = true };

	s.p = scan_skip(&s, str_skip_bom(text).p);
	return find_statement(&s) || scan_match(&s, "SHOW") || scan_match(&s, "DROP");
}

struct query *sql_parse(struct arena *arena, struct str text, enum command *command,
			struct error *err)
{
	const struct statement *statement;
	struct query *q = NULL;
	struct parser p;

	parser_init(&p, arena, text, false, err);
	p.sql = true;
	statement = find_statement(&p.s);
	*command = statement ? statement->command : COMMAND_QUERY;
	if (!statement) {
		scan_expected(&p.s, "SELECT, SHOW TABLES, DESCRIBE or DROP TABLE");
	} else if (*command == COMMAND_QUERY) {
		q = parse_query(&p, 1);
	} else if ((q = start_query(&p.s, 1))) {
		scan_keyword(&p.s, statement->keywords);
		if (*command != COMMAND_SHOW_TABLES)
			q->from = parse_table(&p.s);
	}
	return scan_finish(&p.s) < 0 ? NULL : q;
}
