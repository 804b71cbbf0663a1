/*
 * The planning of one request, and its stages.  Each changes the query in place.
 *
 * A stage that fails returns -1 or NULL.  If it has set no error, memory ran out.
 */
#ifndef PLAN_PLANNING_H
#define PLAN_PLANNING_H

#include "plan/conditions.h"
#include "plan/model.h"

/* Codes of the refusals that Sentry expects from ClickHouse itself. */
enum { UNKNOWN_FUNCTION = 46, UNKNOWN_IDENTIFIER = 47, ILLEGAL_DIVISION = 153 };

/* The seconds to which "time" is rounded down in a query with no GRANULARITY. */
enum { DEFAULT_BUCKET = 3600 };

struct planning {
	struct planner *planner;
	struct arena *arena;
	const struct request *req;
	struct plan_options options;
	struct error *err;
	struct plan *plan;
	const struct view **views; /* those that it has used */
	size_t nviews;
	struct buf shown; /* the query as it was last explained */
	bool any_project, any_org; /* some source is not confined */
	bool scoped_time, scoped_project, scoped_org; /* some source took that part of the scope */
};

/* An entity that a query reads, alone or in a join. */
struct member {
	const struct model *model;
	const struct view *view;
	const struct entity *named; /* what the query calls it: the model's, or that one's parent */
	struct str alias; /* empty unless in a join */
};

/* planning.c: what the stages share. */

/* Pass on the result of the stage of this name, and explain what it changed. */
int after(struct planning *p, const char *stage, int result);

/* Whether the optimizer of this name is to run. */
bool optimizing(const struct planning *p, const char *name);

/* Make the refusal in p->err pass for ClickHouse's own.  Returns -1. */
int as_clickhouse(struct planning *p, int code);

/* Refuse the column or subscript e, with the nearest of the known names.  Returns -1. */
int no_column(struct planning *p, const struct expr *e, const char *kind, struct str source,
	      const struct map *known);

/* The name that decides whether e exists: its own, or a subscript's "tags". */
struct str column_name(const struct expr *e);

static inline bool is_column_or_subscript(const struct expr *e)
{
	return e->kind == EXPR_COLUMN || e->kind == EXPR_SUBSCRIPT;
}

/* The column or subscript e on this side of a join, or on none. */
struct expr *with_table(struct arena *arena, struct expr *e, struct str table);

/* Whether ARRAY JOIN has made single values of this column, by its own name or its group's. */
bool is_array_joined(const struct query *q, const struct expr *column);

/* The first call in e of a function of that class, or of arrayJoin(); or NULL. */
struct expr *find_call(const struct planning *p, struct expr *e, enum function_class class);
struct expr *find_array_join(struct expr *e);

struct str concat(struct arena *arena, struct str a, struct str b);

/* Like map_slot() and map_get(), with an expression as the key. */
void **expr_slot(struct map *map, struct arena *arena, const struct expr *e);
void *expr_get(const struct map *map, const struct expr *e);

/* Make such a map, from each of the list to itself. */
int expr_set(struct map *map, struct arena *arena, struct exprs list);

/* bind.c: replace aliases by what they stand for, and drop repeated columns of the result. */
int bind_aliases(struct planning *p, struct query *q);

/* Refuse a query that rules have made too large. */
int check_size(struct planning *p, struct query *q);

/*
 * Find the source of each column and subscript.  find() returns e as the query is to have it, or
 * NULL if there is no such column; with `refuse`, it then sets the error.  A name that find() lacks
 * may be that of a column in the query's own result, or in SQL start with the source's.
 */
typedef struct expr *column_finder(void *ctx, struct expr *e, bool refuse);
int bind_columns(struct planning *p, struct query *q, column_finder *find, void *ctx);

/* star.c: the first "*" of q's SELECT, or NULL; and put some columns in the place of each. */
struct expr *find_star(const struct query *q);
int expand_star(struct arena *arena, struct query *q, struct exprs columns);

/* The same with the columns of a view or a store, less the time buckets, which may be NULL. */
int expand_star_over(struct planning *p, struct query *q, const struct map *columns,
		     const struct node *buckets);

/* choose.c: the variant of an entity, and the storage, that a query needs. */
const struct model *choose_variant(struct planning *p, struct query *q, const struct model *model);
const struct view *choose_view(struct planning *p, const struct query *q, const struct member *m);

/* scope.c: turn the request's scope into conditions; and note in the plan what a query reads. */
int add_scope(struct planning *p, struct query *q, struct str alias, const struct map *columns,
	      const char *time_column);
int check_scope(struct planning *p);
int note_reach(struct planning *p, const struct query *q, const struct map *columns,
	       const char *time_column);

/* check.c: what an entity, or a storage by itself, asks of a query. */
int check_time_range(struct planning *p, const struct query *q, struct str alias,
		     const char *source, const char *column);
int check_no_aggregate(struct planning *p, struct expr *where);
int check_member(struct planning *p, struct query *q, const struct member *m);

/* translate.c: from an entity's columns and functions to its storage's. */
int expand_array_conditions(struct planning *p, struct query *q, const struct member *m);
int translate(struct planning *p, struct query *q, const struct view *view);

/* Compare each element of an array; the quantifier is arrayExists or arrayAll. */
struct expr *each_element(struct arena *arena, struct str quantifier, struct expr *array,
			  enum comparison c, struct expr *value);

/* A time, rounded down to a multiple of so many seconds. */
struct expr *time_bucket(struct arena *arena, struct expr *time, int64_t seconds);

/* scuba.c: if q reads a Scuba table, plan it and return 1.  Return 0 if it reads an entity. */
int plan_scuba(struct planning *p, struct query *q);

/* As planner_store(), but also for a Scuba table's storage, whose store lists no columns. */
const struct store *find_store(struct planning *p, struct str name);

/* Whether q, once planned, reads a Scuba table, itself or through subqueries. */
bool reads_scuba(const struct query *q);

/* Whether e is a call that only plan_settle() understands. */
bool is_scuba_function(const struct expr *e);

/* join.c: put the joins in order; give each entity a subquery, with all that concerns it alone. */
int order_joins(struct planning *p, struct query *q);
int split_join(struct planning *p, struct query *q, const struct member *members);

/* subquery.c: find the columns of a query that reads others; and later, optimize across them. */
int bind_subqueries(struct planning *p, struct query *q);
/* Put the subquery's columns in the place of q's "*", unless it still has one of its own. */
int expand_outer_star(struct arena *arena, struct query *q);
int optimize_subqueries(struct planning *p, struct query *q);

/* verify.c: see that a planned query names only its sources' columns and allowed functions. */
int verify(struct planning *p, struct query *q);

/* plan.c: fill in what follows from the query; or if result is -1, complete the error. */
struct plan *finish_plan(struct planning *p, int result);

#endif
