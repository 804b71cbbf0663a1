/* The statements of SQL. */
#include "base/map.h"
#include "lang/clause.h"
#include "lang/snql_from.h"
#include "lang/sql.h"
#include "lang/sql_functions.h"
#include "lang/sql_names.h"
#include "lang/sql_term.h"

struct sql_parser {
	struct parser p;
	struct map named; /* the queries of WITH */
};

static struct from parse_table(struct scanner *s)
{
	const char *start = s->p;
	struct from from = from_named(FROM_ENTITY, sql_parse_name(s, "the name of a table"));

	from.at = scan_span(s, start, s->last);
	return from;
}

static struct query *parse_query(struct sql_parser *sql, int depth);

static struct query *parse_subquery(struct sql_parser *sql, int depth)
{
	const char *open = sql->p.s.p;
	struct query *q = scan_expect(&sql->p.s, '(') ? parse_query(sql, depth + 1) : NULL;

	return scan_close(&sql->p.s, ')', open) ? q : NULL;
}

/* source = (table | "(" query ")") [alias] ["SAMPLE" number].  Returns the alias. */
static struct str parse_source(struct sql_parser *sql, struct query *q, int depth)
{
	struct scanner *s = &sql->p.s;
	const char *start = s->p;
	struct str alias, name = STR("");
	struct query *inner;

	if (scan_peek(s) == '(') {
		inner = parse_subquery(sql, depth);
	} else {
		q->from = parse_table(s);
		inner = map_get(&sql->named, name = q->from.name);
	}
	if (inner)
		q->from = from_query(inner);
	q->from.at = scan_span(s, start, s->last);
	for (const struct query *below = inner; below; below = below->from.query)
		start_query(s, ++depth);
	alias = sql_parse_table_alias(&sql->p);
	if (!inner && scan_keyword(s, "SAMPLE"))
		q->from.sample = snql_parse_sample(s);
	if (scan_peek(s) == ',')
		scan_fail(s, scan_here(s), NULL, "SQL here reads one table");
	return alias.len || !inner ? alias : name;
}

static bool only_filters(const struct query *q)
{
	return q->nselect == 1 && expr_is_star(q->select->expr) && !q->array_join.len &&
	       !q->group_by.len && !q->having && !q->norder_by && !q->limit_by.len &&
	       q->limit == QUERY_UNSET && q->offset == QUERY_UNSET && q->granularity == QUERY_UNSET;
}

/* Read the source of "SELECT * FROM source WHERE ..." itself, with its weights and indexes. */
static void merge_filter(struct scanner *s, struct query *q)
{
	const struct query *inner = q->from.query;

	if (!inner || !only_filters(inner) || q->array_join.len)
		return;
	q->from = inner->from;
	if (inner->where)
		scan_check(s, !query_add_condition(s->arena, &q->where, inner->where));
}

/* DISTINCT groups by every item or, if there are groups already, keeps one row of each kind. */
static void make_distinct(struct scanner *s, struct query *q, struct span at, struct exprs keys)
{
	bool whole = !keys.len;

	for (uint32_t i = 0; whole && i < q->nselect; i++) {
		if (expr_is_star(q->select[i].expr))
			scan_fail(s, at, "Name the columns.", "DISTINCT does not go with \"*\"");
		scan_check(s, !exprs_push(s->arena, &keys, q->select[i].expr));
	}
	if (whole && !q->group_by.len) {
		q->group_by = keys;
		return;
	}
	if (q->limit_by.len)
		scan_fail(s, at, NULL, "this DISTINCT does not go with LIMIT BY");
	q->limit_by = keys;
	q->limit_by_count = 1;
}

/* "WITH" name "AS" "(" query ")" ("," name "AS" "(" query ")")* */
static void parse_with(struct sql_parser *sql, int depth)
{
	struct scanner *s = &sql->p.s;

	do {
		struct str name = sql_parse_name(s, "a name");

		if (!scan_keyword(s, "AS"))
			scan_expected(s, "AS and a query in parentheses");
		scan_check(s, map_put(&sql->named, s->arena, name, parse_subquery(sql, depth)));
	} while (scan_accept(s, ','));
}

/* query = "SELECT" ["DISTINCT" ["ON" list]] items "FROM" source clause* */
static struct query *parse_query(struct sql_parser *sql, int depth)
{
	struct parser *p = &sql->p;
	struct scanner *s = &p->s;
	struct query *q = start_query(s, depth);
	struct exprs distinct_on = EXPRS_NONE;
	const char *from = s->p;
	struct span distinct;
	struct str alias;

	if (!q || !scan_keyword(s, "SELECT"))
		return scan_expected(s, "SELECT");
	distinct = scan_here(s);
	if (!scan_keyword(s, "DISTINCT"))
		distinct.len = 0;
	else if ((scan_match(s, "ON (") || scan_match(s, "ON(")) && scan_keyword(s, "ON"))
		parse_list(p, ')', &distinct_on);
	parse_select(p, q);
	if (!scan_keyword(s, "FROM")) {
		sql_refuse_unsupported(s);
		return scan_expected(s, "\",\" or FROM");
	}
	alias = parse_source(sql, q, depth);
	parse_clauses(p, q);
	if (distinct_on.len && !s->failed)
		make_distinct(s, q, distinct, distinct_on);
	sql_lower_functions(s, q);
	sql_resolve_names(s, q, alias);
	if (s->failed)
		return NULL;
	if (distinct.len && !distinct_on.len)
		make_distinct(s, q, distinct, EXPRS_NONE);
	merge_filter(s, q);
	q->at = scan_span(s, from, s->last);
	return q;
}

static const struct statement {
	const char *keywords;
	enum command command;
	const char *instead; /* for one that we do not have, what to do */
} statements[] = {
	{ "SELECT", COMMAND_QUERY },
	{ "WITH", COMMAND_QUERY },
	{ "SHOW TABLES", COMMAND_SHOW_TABLES },
	{ "SHOW COLUMNS FROM", COMMAND_DESCRIBE },
	{ "DESCRIBE TABLE", COMMAND_DESCRIBE },
	{ "DESCRIBE", COMMAND_DESCRIBE },
	{ "DESC", COMMAND_DESCRIBE },
	{ "DROP TABLE IF EXISTS", COMMAND_DROP_IF_EXISTS },
	{ "DROP TABLE", COMMAND_DROP_TABLE },
	{ "SHOW", .instead = "" },
	{ "DROP", .instead = "" },
	{ "CREATE", .instead = "A table appears with its first row; see snuba-tables(7)." },
	{ "INSERT", .instead = "Rows are added by snuba-consume --table." },
	{ "DELETE", .instead = "Old rows are removed by snuba-trim, and all by DROP TABLE." },
	{ "UPDATE", .instead = "Rows cannot be changed." },
	{ "EXPLAIN", .instead = "Give the query to snql-plan -o explain." },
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
	return find_statement(&s);
}

struct query *sql_parse(struct arena *arena, struct str text, enum command *command,
			struct error *err)
{
	const struct statement *statement;
	struct sql_parser sql = { .named = { 0 } };
	struct scanner *s = &sql.p.s;
	struct query *q = NULL;

	parser_init(&sql.p, arena, text, false, err);
	sql.p.sql = true;
	statement = find_statement(s);
	*command = statement ? statement->command : COMMAND_QUERY;
	if (!statement || statement->instead) {
		scan_fail(s, scan_here(s), statement ? statement->instead : NULL,
			  "expected SELECT, SHOW TABLES, DESCRIBE or DROP TABLE");
	} else if (*command == COMMAND_QUERY) {
		if (scan_keyword(s, "WITH"))
			parse_with(&sql, 1);
		q = parse_query(&sql, 1);
	} else if ((q = start_query(s, 1))) {
		scan_keyword(s, statement->keywords);
		if (*command != COMMAND_SHOW_TABLES)
			q->from = parse_table(s);
	}
	return scan_finish(s) < 0 ? NULL : q;
}
