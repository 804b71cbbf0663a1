/*
 * Expressions: the nodes of the query tree.
 *
 * A node never changes once it is part of a tree, so trees share nodes freely: expanding an alias
 * copies a pointer, and a rewrite copies only the path to what changed.  Whoever has just built or
 * copied a node may still set its name, alias, table and span.
 *
 * Operators are calls under ClickHouse's names: "a = 1" is equals(a, 1), "x IS NULL" is isNull(x).
 * and(), or(), tuple() and array() take any number of arguments, so long lists stay shallow.
 *
 * Nodes live in an arena and borrow their strings.  A constructor returns NULL when memory runs out
 * or an operand is NULL, so a nest of them needs one check.
 */
#ifndef QUERY_EXPR_H
#define QUERY_EXPR_H

#include "base/arena.h"
#include "base/error.h"

/* No parser or reader yields a larger tree, so code may recurse over one. */
#define EXPR_MAX_DEPTH 256
#define EXPR_MAX_SIZE 500000

enum expr_kind {
	EXPR_NULL,
	EXPR_BOOL,
	EXPR_INT,
	EXPR_FLOAT,
	EXPR_STRING,
	EXPR_DATETIME, /* toDateTime('...'); the last kind of literal */
	EXPR_COLUMN, /* a column or a reference to an alias; the planner tells which */
	EXPR_SUBSCRIPT, /* tags[key]; name is that whole text, as an alias may be spelled so too */
	EXPR_ARGUMENT, /* a parameter of a lambda */
	EXPR_CALL, /* name(args) */
	EXPR_CURRIED, /* name(params)(args) */
	EXPR_LAMBDA, /* (params) -> args.items[0]; the params are EXPR_ARGUMENT nodes */
};

/* A list of expressions.  All zero is the empty list. */
struct exprs {
	struct expr **items;
	uint32_t len;
	uint32_t cap; /* 0 when items is borrowed; exprs_push() then moves it */
};

struct expr {
	enum expr_kind kind;
	uint32_t depth; /* 1 for a leaf */
	uint32_t size; /* nodes, counting a shared one at each use; stops at UINT32_MAX */
	bool negative; /* EXPR_INT: the value is -magnitude, which is not 0 */
	struct str name; /* of the column, subscript, argument or function */
	struct str alias; /* empty for none */
	struct span at;
	struct exprs args; /* empty for a leaf */
	union {
		bool boolean;
		uint64_t magnitude;
		double real; /* finite */
		struct str string; /* any bytes */
		int64_t time; /* Unix seconds */
		struct str table; /* column, subscript: its side of a join.  SnQL leaves "e.id"
				     whole. */
		struct exprs params; /* curried call, lambda */
	};
};

/* Append e.  Return -1 when memory runs out or e is NULL.  Push to one copy of a list only. */
int exprs_push(struct arena *arena, struct exprs *list, struct expr *e);

/* A borrowed list, for a constructor to copy: expr_call(arena, name, EXPRS(a, b, c)). */
#define EXPRS(...) \
	((struct exprs){ (struct expr *[]){ __VA_ARGS__ }, \
			 sizeof((struct expr *[]){ __VA_ARGS__ }) / sizeof(struct expr *), 0 })
#define EXPRS_NONE ((struct exprs){ NULL, 0, 0 })

struct expr *expr_null(struct arena *arena);
struct expr *expr_bool(struct arena *arena, bool value);
struct expr *expr_int(struct arena *arena, int64_t value);
struct expr *expr_uint(struct arena *arena, uint64_t value);
struct expr *expr_float(struct arena *arena, double value);
struct expr *expr_string(struct arena *arena, struct str value);
struct expr *expr_datetime(struct arena *arena, int64_t time);
struct expr *expr_column(struct arena *arena, struct str name);
struct expr *expr_subscript(struct arena *arena, struct str base, struct str key);
struct expr *expr_argument(struct arena *arena, struct str name);

/* A column, subscript or argument, by its whole name. */
struct expr *expr_named(struct arena *arena, enum expr_kind kind, struct str name);

/* These copy the lists they are given. */
struct expr *expr_call(struct arena *arena, struct str name, struct exprs args);
struct expr *expr_curried(struct arena *arena, struct str name, struct exprs params,
			  struct exprs args);
struct expr *expr_lambda(struct arena *arena, struct exprs params, struct expr *body);

struct expr *expr_call1(struct arena *arena, const char *name, struct expr *a);
struct expr *expr_call2(struct arena *arena, const char *name, struct expr *a, struct expr *b);
struct expr *expr_call3(struct arena *arena, const char *name, struct expr *a, struct expr *b,
			struct expr *c);

/* and() or or() of at least one term; a single term is returned as it is. */
struct expr *expr_and(struct arena *arena, struct exprs terms);
struct expr *expr_or(struct arena *arena, struct exprs terms);

/* Append the operands of the calls of op ("and", "or") nested at the top of e, or else e itself.
 * A NULL e, an absent condition, has none.  Return -1 when memory runs out. */
int expr_terms(struct arena *arena, struct expr *e, const char *op, struct exprs *terms);

/* A new node with the same children, alias and span. */
struct expr *expr_copy(struct arena *arena, const struct expr *e);

/* e under another alias, or none if it is empty.  That is e itself if nothing changes. */
struct expr *expr_with_alias(struct arena *arena, struct expr *e, struct str alias);

/* A copy of the call or lambda e with other arguments. */
struct expr *expr_with_args(struct arena *arena, const struct expr *e, struct exprs args);

/* The "tags" and the "key" of the subscript tags[key]. */
struct str expr_subscript_base(const struct expr *e);
struct str expr_subscript_key(const struct expr *e);

/* The name of a column or subscript, less "table." if it starts so.  table may be empty. */
struct str unqualified(struct str name, struct str table);

/* Whether e is an integer that fits; if so, store it. */
bool expr_to_int(const struct expr *e, int64_t *value);
bool expr_to_uint(const struct expr *e, uint64_t *value);

/* Whether two trees compute the same, whatever their aliases.  Equal trees hash alike. */
bool expr_equal(const struct expr *a, const struct expr *b);
uint64_t expr_hash(const struct expr *e);

/* Whether they are equal and have the same aliases throughout.  NULL is the same as NULL only. */
bool expr_same(const struct expr *a, const struct expr *b);

/* Return 0, or -1 and an error that names the limit if e is too deep or too large. */
int expr_check_limits(const struct expr *e, struct error *err);

static inline bool expr_is_literal(const struct expr *e)
{
	return e->kind <= EXPR_DATETIME;
}

static inline bool expr_is_call(const struct expr *e, const char *name)
{
	return e->kind == EXPR_CALL && str_is(e->name, name);
}

/* "*", which stands only as a whole item of SELECT, until the planner names the columns. */
static inline struct expr *expr_star(struct arena *arena)
{
	return expr_call(arena, STR("*"), EXPRS_NONE);
}

static inline bool expr_is_star(const struct expr *e)
{
	return expr_is_call(e, "*");
}

static inline bool expr_is_column(const struct expr *e, const char *name)
{
	return e->kind == EXPR_COLUMN && str_is(e->name, name);
}

#endif
