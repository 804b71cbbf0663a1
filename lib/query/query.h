/*
 * A query: where it reads, and its clauses.  Parsers make one, and the planner changes it in place
 * until it names tables and can be printed as SQL.  Like its expressions it lives in an arena.
 */
#ifndef QUERY_QUERY_H
#define QUERY_QUERY_H

#include "query/expr.h"

#define QUERY_MAX_DEPTH 32 /* queries within queries */
#define QUERY_MAX_JOINS 64 /* and as many arrays in ARRAY JOIN */
#define QUERY_UNSET (-1) /* of a limit, offset, granularity or sample that is not given */

enum from_kind { FROM_ENTITY, FROM_STORAGE, FROM_TABLE, FROM_QUERY };

/* One source of rows.  Only the planner makes a FROM_TABLE or sets final. */
struct from {
	enum from_kind kind;
	struct str name; /* of the entity, storage or table */
	struct query *query; /* FROM_QUERY */
	struct str alias; /* in a join */
	double sample; /* a fraction or a number of rows, or QUERY_UNSET */
	bool final;
	struct span at; /* of the name */
};

enum join_type { JOIN_INNER, JOIN_LEFT, JOIN_CROSS };
enum join_strictness { JOIN_ALL, JOIN_ANY, JOIN_SEMI };

/*
 * One more source, joined to those before it.  SnQL's "(left: ...) -[relationship]-> (right: ...)"
 * leaves type and on to the planner.  MQL has no relationship, and gives type and on itself.
 */
struct join {
	struct from right;
	struct str left; /* the alias of an earlier source */
	struct str relationship;
	struct span at; /* of the relationship */
	enum join_type type;
	enum join_strictness strictness;
	struct expr *on; /* NULL for a cross join */
};

/*
 * A column of the result.  "f(x) AS n" has the name n and the alias n, and an expression with no AS
 * has its source text as both.  A column or subscript gets no alias, even with AS, so that
 * "tags[x] AS release" does not hide the column release from the other clauses.
 */
struct selected {
	struct str name;
	struct expr *expr;
	bool name_is_text; /* the name is the expression as it was written */
};

struct ordering {
	struct expr *expr;
	bool descending;
};

/* A ClickHouse setting. */
struct query_setting {
	struct str name, value;
};

struct query {
	struct from from;
	struct join *joins;
	struct selected *select; /* SnQL's BY items come first, and are in group_by too */
	struct ordering *order_by;
	struct query_setting *settings;
	uint32_t njoins, nselect, norder_by, nsettings;
	struct exprs array_join, group_by, limit_by;
	struct expr *prewhere, *where, *having; /* NULL when absent */
	int64_t limit_by_count; /* rows for each value of limit_by, if that is not empty */
	int64_t limit, offset, granularity; /* at least 0, or QUERY_UNSET */
	bool totals;
	struct span at;
};

/* A source with no alias and no sample. */
struct from from_named(enum from_kind kind, struct str name);
struct from from_query(struct query *query);

/* A query with no clauses, or NULL when memory runs out. */
struct query *query_new(struct arena *arena, struct from from);

/* A copy, subqueries included, that can be changed without touching q.  Expressions are shared. */
struct query *query_copy(struct arena *arena, const struct query *q);

/*
 * These return 0, or -1 when memory runs out or the expression is NULL.  Only they may lengthen or
 * allocate their arrays; callers may change the items, and shorten an array through its count.
 */
int query_add_select(struct arena *arena, struct query *q, struct str name, struct expr *e);
int query_add_order(struct arena *arena, struct query *q, struct expr *e, bool descending);
int query_add_join(struct arena *arena, struct query *q, const struct join *join);
int query_set_setting(struct arena *arena, struct query *q, struct str name, struct str value);

/* AND cond to a clause such as &q->where, which may hold NULL, in time linear in its terms. */
int query_add_condition(struct arena *arena, struct expr **clause, struct expr *cond);

/* Whether two queries are the same in all but their spans. */
bool query_same(const struct query *a, const struct query *b);

/* Source i of q, from 0 to q->njoins. */
static inline struct from *query_source(struct query *q, uint32_t i)
{
	return i ? &q->joins[i - 1].right : &q->from;
}

#endif
