/* Walking and rewriting.  Passes leave it to these to know what a node or a query holds. */
#ifndef QUERY_WALK_H
#define QUERY_WALK_H

#include "query/query.h"

enum walk { WALK_ON, WALK_SKIP /* over this node's children */, WALK_STOP };

typedef enum walk expr_visit_fn(void *ctx, struct expr *e);

/* Return e to keep it, another node to replace it, or NULL to fail. */
typedef struct expr *expr_rewrite_fn(void *ctx, struct expr *e);

/*
 * Visit e and then its children: a curried call's parameters, and the arguments.  The only child of
 * a lambda is its body.  Return whether fn stopped the walk.
 */
bool expr_walk(struct expr *e, expr_visit_fn *fn, void *ctx);

/*
 * Rewrite from the leaves up; fn sees a node with its children already rewritten, and does not see
 * its own results.  A replacement takes over the node's alias, and its span unless it has one: if
 * fn wraps "uniq(x) AS n", the result is "ifNull(uniq(x), 0) AS n".
 * Return e itself if nothing changed, and NULL if fn did or memory ran out.
 */
struct expr *expr_rewrite(struct arena *arena, struct expr *e, expr_rewrite_fn *fn, void *ctx);

/* One step, for a pass that recurses by itself: e with fn's result in place of each child. */
struct expr *expr_map(struct arena *arena, struct expr *e, expr_rewrite_fn *fn, void *ctx);

/* A set of clauses is a sum of these.  They are visited in this order. */
enum clause {
	CLAUSE_SELECT = 1 << 0,
	CLAUSE_JOIN = 1 << 1,
	CLAUSE_ARRAY_JOIN = 1 << 2,
	CLAUSE_PREWHERE = 1 << 3,
	CLAUSE_WHERE = 1 << 4,
	CLAUSE_GROUP_BY = 1 << 5,
	CLAUSE_HAVING = 1 << 6,
	CLAUSE_ORDER_BY = 1 << 7,
	CLAUSE_LIMIT_BY = 1 << 8,
	CLAUSE_ALL = (1 << 9) - 1,
};

/* These four stay within q; query_each() reaches its subqueries. */

/* Call fn on the place of each whole expression until it returns nonzero, and return that. */
int query_roots(struct query *q, unsigned clauses,
		int (*fn)(void *ctx, struct expr **root, enum clause clause), void *ctx);

/* expr_walk() each whole expression.  Return whether fn stopped the walk. */
bool query_walk(struct query *q, unsigned clauses, expr_visit_fn *fn, void *ctx);

/* Replace each whole expression by fn's result, or by expr_rewrite()'s.  Return -1 at a NULL. */
int query_map(struct query *q, unsigned clauses, expr_rewrite_fn *fn, void *ctx);
int query_rewrite(struct arena *arena, struct query *q, unsigned clauses, expr_rewrite_fn *fn,
		  void *ctx);

/* Call fn on the subqueries of q, innermost first, and last on q, until it returns nonzero. */
int query_each(struct query *q, int (*fn)(void *ctx, struct query *q), void *ctx);

#endif
