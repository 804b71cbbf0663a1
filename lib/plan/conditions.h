/* Reading conditions: what they compare, and what they confine a column to. */
#ifndef PLAN_CONDITIONS_H
#define PLAN_CONDITIONS_H

#include "query/request.h"

enum comparison {
	NOT_COMPARISON,
	CMP_EQ,
	CMP_LT,
	CMP_LE,
	CMP_GT,
	CMP_GE,
	CMP_IN,
	CMP_LIKE,
	CMP_NE, /* from here on, the negative ones */
	CMP_NOT_IN,
	CMP_NOT_LIKE,
	COMPARISONS
};

extern const struct comparison_names {
	struct str function, sign;
} comparisons[COMPARISONS];

/* Which comparison of two operands e is, if any. */
enum comparison comparison_of(const struct expr *e);

static inline bool is_ordering(enum comparison c)
{
	return c >= CMP_LT && c <= CMP_GE;
}

static inline bool is_membership(enum comparison c)
{
	return c == CMP_IN || c == CMP_NOT_IN;
}

static inline bool is_list(const struct expr *e)
{
	return expr_is_call(e, "tuple") || expr_is_call(e, "array");
}

/* The operands of the AND at the top of a clause, borrowed from it.  It may hold NULL. */
struct exprs terms_of(struct expr *const *clause);

/* Make the clause the AND of the terms, or NULL if there is none.  -1 when memory runs out. */
int set_terms(struct arena *arena, struct expr **clause, struct exprs terms);

/* If e compares something with a literal, or by IN with a list of them, borrow those and say how.
 */
enum comparison compared_with_literals(const struct expr *e, struct exprs *literals);

/* The same, if that something is the column of this name, on this side of a join. */
enum comparison column_compared(const struct expr *e, struct str table, struct str column,
				struct exprs *literals);

bool all_of_kind(struct exprs list, enum expr_kind kind);

/* since <= time < until */
struct time_range {
	int64_t since, until; /* INT64_MIN and INT64_MAX if open */
	bool exact_since, exact_until; /* that end is given by >= or <, or by = or IN */
	bool reversed; /* its >= comes after its < */
};

/* What the terms of q's WHERE confine a column of times to. */
struct time_range time_range_of(const struct query *q, struct str table, struct str column);

/*
 * Find the ids that a condition confines a column to, in ascending order.  Return 1 if it does, 0
 * if it allows any, and -1 when memory runs out.  The condition may be NULL.
 */
int ids_of(struct arena *arena, const struct expr *cond, struct str column, struct ids *ids);

/* Sort ids and drop repeats. */
void ids_sort(struct ids *ids);

/* Keep those of ids that are among others, which is sorted. */
void ids_intersect(struct ids *ids, struct ids others);

/* Append to a list that only this function has grown.  False when memory runs out. */
bool ids_append(struct arena *arena, struct ids *ids, struct ids more);

/* The tuple of ids, as an expression. */
struct expr *ids_tuple(struct arena *arena, struct ids ids);

#endif
