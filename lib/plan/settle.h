/* What the parts of plan_settle() share. */
#ifndef PLAN_SETTLE_H
#define PLAN_SETTLE_H

#include "plan/keys.h"
#include "plan/planning.h"
#include "plan/scuba.h"

/* The table's own columns. */
#define TIME_COLUMN STR("time")
#define WEIGHT_COLUMN STR("weight")

/* A column of a subquery, as the query around it sees it. */
struct passed {
	enum form form;
	struct scuba_key key; /* if it has types, the column converts as such a key does */
};

struct settler {
	struct planning *p;
	struct arena *arena;
	const struct scuba *table;
	const struct scuba_keys *keys; /* NULL if they are not known */
	struct query *root; /* the copy of the plan's */
	struct map by_name;
	size_t time_keys; /* how many keys have given rows their time */
	struct map passed; /* by the subquery that was settled last */
	struct query *q; /* as it was before, with the keys' names */
	struct map group_keys; /* of q */
	int64_t bucket; /* the seconds to which `time` is rounded down, or 0 */
	enum clause clause; /* that is being settled */
};

/* settle_names.c */

/* Give each key in s->q one spelling, and see that there is such a key. */
int bind_keys(struct settler *s);

/* The key that a column or subscript names, or NULL.  It may be a subquery's column. */
const struct scuba_key *key_named(struct settler *s, const struct expr *e);

/* Whether e stands for the row's time by one of our names, which every key may take away. */
bool is_row_time(struct settler *s, const struct expr *e);

/* The value of a column or subscript.  For an unknown one, set the error. */
struct expr *settle_name(struct settler *s, struct expr *e, enum form want);

bool is_group_key(const struct settler *s, const struct expr *e);

/* See that s->q, if it makes groups, shows nothing that differs within one. */
int check_groups(struct settler *s);

/* settle_forms.c */

/* Sets of arguments.  BRANCHES are every second one, and the last. */
enum { FIRST = 1, SECOND = 2, BRANCHES = 4, ALL = 8 };

struct signature {
	const char *names;
	enum form takes, yields;
	unsigned args; /* those that it takes in that form */
	bool passes; /* it yields one of those, and they should have one form */
};

/* All zero for what is no call, or a call that asks nothing of its arguments. */
const struct signature *signature_of(const struct expr *e);

bool is_among(unsigned args, uint32_t i, uint32_t count);

/* Whether the name starts with one of the words, which have spaces between.  "$" ends a name. */
bool name_among(struct str name, const char *words);

/* Whether e is min() or max(), perhaps with a condition. */
bool is_extreme(const struct expr *e);

bool has_kind(struct exprs values, enum expr_kind kind);

/* What e yields, as far as can be told. */
enum form form_of(struct settler *s, const struct expr *e);

/* The one form that several values should take: times win over numbers, and those over text. */
enum form common_form(struct settler *s, struct exprs values);

/* Whether e is a time, or the text or number that a row's time was read from. */
bool is_time(struct settler *s, const struct expr *e);

/* Whether argument i of e, a sum or a difference, is to be a time. */
bool is_shifted_time(struct settler *s, const struct expr *e, uint32_t i);

/* Whether e, as a number, is surely a float. */
bool is_float(struct settler *s, const struct expr *e);

/* settle_calls.c: e with each key in the form that its place calls for. */
struct expr *settle_expr(struct settler *s, struct expr *e, enum form want);

/* settle_compare.c: the same for a comparison. */
struct expr *settle_comparison(struct settler *s, struct expr *e, enum comparison c);

/* weights.c.  Make the aggregates of a settled query count each row as often as it weighs. */
int weigh_aggregates(struct arena *arena, struct query *q, bool weighted);

#endif
