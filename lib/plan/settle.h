/* What the parts of plan_settle() share. */
#ifndef PLAN_SETTLE_H
#define PLAN_SETTLE_H

#include "plan/keys.h"
#include "plan/planning.h"
#include "plan/scuba.h"

/* The table's own columns. */
#define TIME_COLUMN STR("time")
#define WEIGHT_COLUMN STR("weight")

struct settler {
	struct arena *arena;
	struct error *err;
	const struct scuba *table;
	const struct scuba_keys *keys; /* NULL if they are not known */
	struct query *root; /* the copy of the plan's */
	struct map by_name;
	size_t time_keys; /* how many keys have given rows their time */
	struct query *q; /* as it was before, with the keys' names */
	int64_t bucket; /* the seconds to which `time` is rounded down, or 0 */
	bool in_where;
};

/* settle_names.c */

/* The key that a column or subscript names, or NULL. */
const struct scuba_key *key_named(struct settler *s, const struct expr *e);

/* Whether e stands for the row's time by one of our names, which every key may take away. */
bool is_row_time(struct settler *s, const struct expr *e);

/* The value of a column or subscript.  For an unknown one, set the error. */
struct expr *settle_name(struct settler *s, struct expr *e, enum form want);

bool is_group_key(const struct settler *s, const struct expr *e);

/* settle_calls.c */

/* What e yields, as far as can be told. */
enum form form_of(struct settler *s, const struct expr *e);

/* e with each key in the form that its place calls for. */
struct expr *settle_expr(struct settler *s, struct expr *e, enum form want);

/* weights.c.  Make the aggregates of a settled query count each row as often as it weighs. */
int weigh_aggregates(struct arena *arena, struct query *q, bool weighted);

#endif
