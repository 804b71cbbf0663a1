/*
 * Joins along declared relationships.  Each entity becomes a subquery that has the conditions on it
 * alone, and computes each largest part of an expression that needs only its columns.
 */
#include "plan/planning.h"

/* Whose columns an expression needs: a member's index, or one of these. */
enum { NOBODY = -1, SEVERAL = -2 };

struct side {
	struct query *query;
	struct map
		computed; /* from the subquery's expressions to the columns that stand for them */
	struct exprs conditions;
};

/* One column of a join's condition, and the number of those that are equal to it. */
struct key {
	struct expr *column;
	size_t class;
};

struct splitter {
	struct planning *p;
	struct query *q;
	const struct member *members;
	struct side *sides;
	struct key *keys;
	size_t nkeys;
	struct expr *column, *instead; /* of a walk in progress */
	int owner;
};

static int member_of(const struct splitter *s, struct str alias)
{
	int i = 0;

	while (!str_eq(s->members[i].alias, alias))
		i++;
	return i;
}

static int both_owners(int a, int b)
{
	if (a == NOBODY || b == NOBODY)
		return a == NOBODY ? b : a;
	return a == b ? a : SEVERAL;
}

static struct expr *drop_table(void *ctx, struct expr *e)
{
	const struct splitter *s = ctx;

	return is_column_or_subscript(e) ? with_table(s->p->arena, e, STR("")) : e;
}

/* Have a member's subquery compute e, and return the column that stands for it. */
static struct expr *compute_in(struct splitter *s, int member, struct expr *e)
{
	struct arena *arena = s->p->arena;
	struct side *side = &s->sides[member];
	void **column = expr_slot(&side->computed, arena, e);
	struct str name = e->name;

	if (!column || *column)
		return column ? *column : NULL;
	if (!is_column_or_subscript(e))
		name = str_from(arena_printf(arena, "#%u", side->query->nselect + 1));
	if (query_add_select(arena, side->query, name, expr_rewrite(arena, e, drop_table, s)) < 0)
		return NULL;
	return *column = with_table(arena, expr_column(arena, name), s->members[member].alias);
}

static struct expr *compute_leaf(void *ctx, struct expr *e)
{
	struct splitter *s = ctx;

	return is_column_or_subscript(e) ? compute_in(s, member_of(s, e->table), e) : e;
}

static enum walk note_owner(void *ctx, struct expr *e)
{
	struct splitter *s = ctx;

	if (is_column_or_subscript(e))
		s->owner = both_owners(s->owner, member_of(s, e->table));
	return WALK_ON;
}

/* The form that e has in the outer query.  A lambda stays there, since it is no value. */
static struct expr *outer_form(struct splitter *s, struct expr *e, int owner)
{
	if (e && e->kind == EXPR_LAMBDA)
		return expr_rewrite(s->p->arena, e, compute_leaf, s);
	return e && owner >= 0 ? compute_in(s, owner, e) : e;
}

/* Find the owner of e.  If it has several, return its outer form; otherwise, e itself. */
static struct expr *split(struct splitter *s, struct expr *e, int *owner)
{
	struct arena *arena = s->p->arena;
	struct exprs args = { 0 };
	int *owners;

	if (e->kind != EXPR_CALL && e->kind != EXPR_CURRIED) {
		s->owner = NOBODY;
		expr_walk(e, note_owner, s);
		*owner = s->owner;
		return e;
	}
	*owner = function_class(&s->p->planner->functions, e->name) == FUNCTION_AGGREGATE ? SEVERAL
											  : NOBODY;
	if (!(owners = ARENA_ARRAY(arena, int, e->args.len + 1)))
		return NULL;
	for (uint32_t i = 0; i < e->args.len; i++) {
		if (exprs_push(arena, &args, split(s, e->args.items[i], &owners[i])) < 0)
			return NULL;
		*owner = both_owners(*owner, owners[i]);
	}
	if (*owner != SEVERAL)
		return e;
	for (uint32_t i = 0; i < args.len; i++)
		args.items[i] = outer_form(s, args.items[i], owners[i]);
	return expr_with_args(arena, e, args);
}

static struct expr *split_root(void *ctx, struct expr *e)
{
	int owner = NOBODY;

	e = split(ctx, e, &owner);
	return outer_form(ctx, e, owner);
}

static int split_where(struct splitter *s, struct exprs terms)
{
	struct arena *arena = s->p->arena;
	struct exprs outer = { 0 };

	for (uint32_t i = 0; i < terms.len; i++) {
		int owner = NOBODY;
		struct expr *term = split(s, terms.items[i], &owner);

		if (owner >= 0)
			term = expr_rewrite(arena, term, drop_table, s);
		if (exprs_push(arena, owner >= 0 ? &s->sides[owner].conditions : &outer, term) < 0)
			return -1;
	}
	for (uint32_t i = 0; i <= s->q->njoins; i++)
		if (set_terms(arena, &s->sides[i].query->where, s->sides[i].conditions) < 0)
			return -1;
	return set_terms(arena, &s->q->where, outer);
}

static int split_array_join(struct splitter *s)
{
	struct arena *arena = s->p->arena;

	for (uint32_t i = 0; i < s->q->array_join.len; i++) {
		struct expr *array = s->q->array_join.items[i];
		int owner = NOBODY;

		if (!split(s, array, &owner))
			return -1;
		if (owner < 0)
			return error_at(s->p->err, array->at,
					"ARRAY JOIN needs a column of one entity");
		if (exprs_push(arena, &s->sides[owner].query->array_join,
			       expr_rewrite(arena, array, drop_table, s)) < 0)
			return -1;
	}
	s->q->array_join = EXPRS_NONE;
	return 0;
}

static struct key *find_key(const struct splitter *s, const struct expr *column)
{
	for (size_t i = 0; i < s->nkeys; i++)
		if (expr_equal(s->keys[i].column, column))
			return &s->keys[i];
	return NULL;
}

/* The right side of a join is new, and so becomes part of the left side's class. */
static int add_keys(struct splitter *s, struct expr *left, struct expr *right)
{
	const struct key *known = left && right ? find_key(s, left) : NULL;
	size_t class = known ? known->class : s->nkeys;

	for (int i = known ? 1 : 0; i < 2; i++) {
		struct key *key = left && right ? ARENA_PUSH(s->p->arena, s->keys, s->nkeys) : NULL;

		if (!key)
			return -1;
		*key = (struct key){ i ? right : left, class };
	}
	return 0;
}

static const struct relationship *
find_relationship(const struct splitter *s, const struct join *join, const struct entity *right)
{
	const struct entity *left = s->members[member_of(s, join->left)].model->entity;
	struct suggest near = { .word = join->relationship };

	for (size_t i = 0; i < left->nrelationships; i++) {
		const struct relationship *r = &left->relationships[i];

		suggest_offer(&near, str_from(r->name));
		if (!str_is(join->relationship, r->name))
			continue;
		if (!strcmp(r->entity, right->name))
			return r;
		error_at(s->p->err, join->right.at, "\"%s\" joins \"%s\" to \"%s\", not to \"%s\"",
			 r->name, left->name, r->entity, right->name);
		return NULL;
	}
	error_at(s->p->err, join->at, "entity \"%s\" has no relationship \"%.*s\"", left->name,
		 STR_ARG(join->relationship));
	suggest_hint(&near, s->p->err);
	return NULL;
}

static int relate(struct splitter *s, struct join *join, const struct entity *right)
{
	const struct relationship *r = find_relationship(s, join, right);
	struct arena *arena = s->p->arena;

	for (size_t i = 0; r && i < r->nkeys; i++) {
		struct expr *a = expr_column(arena, str_from(r->keys[i].left));
		struct expr *b = expr_column(arena, str_from(r->keys[i].right));

		a = with_table(arena, a, join->left);
		b = with_table(arena, b, join->right.alias);
		if (add_keys(s, a, b) < 0 ||
		    query_add_condition(arena, &join->on, expr_call2(arena, "equals", a, b)) < 0)
			return -1;
	}
	if (!r)
		return -1;
	join->type = r->left_join ? JOIN_LEFT : JOIN_INNER;
	join->relationship = join->left = STR("");
	return 0;
}

static enum walk find_second_column(void *ctx, struct expr *e)
{
	struct splitter *s = ctx;

	if (!is_column_or_subscript(e))
		return WALK_ON;
	if (s->column && !expr_equal(s->column, e))
		return WALK_STOP;
	s->column = e;
	return WALK_ON;
}

static struct expr *swap_column(void *ctx, struct expr *e)
{
	return e->kind == EXPR_COLUMN ? ((const struct splitter *)ctx)->instead : e;
}

/* Append the term unless it is there already. */
static int add_term(struct arena *arena, struct map *seen, struct exprs *terms, struct expr *term)
{
	void **slot = term ? expr_slot(seen, arena, term) : NULL;

	if (!slot || *slot)
		return slot ? 0 : -1;
	*slot = term;
	return exprs_push(arena, terms, term);
}

/* The terms of WHERE.  One that is about a key of the join holds for the keys equal to that. */
static int with_implied(struct splitter *s, struct exprs *terms)
{
	struct arena *arena = s->p->arena;
	struct exprs given = terms_of(&s->q->where);
	struct map seen = { 0 };

	for (uint32_t i = 0; i < given.len; i++) {
		struct expr *term = given.items[i];
		const struct key *key;

		s->column = NULL;
		key = expr_walk(term, find_second_column, s) || !s->column ? NULL
									   : find_key(s, s->column);
		if (!key || find_call(s->p, term, FUNCTION_VOLATILE)) {
			if (exprs_push(arena, terms, term) < 0)
				return -1;
			continue;
		}
		for (const struct key *other = s->keys; other < s->keys + s->nkeys; other++) {
			s->instead = other->column;
			if (other->class == key->class &&
			    add_term(arena, &seen, terms,
				     expr_rewrite(arena, term, swap_column, s)) < 0)
				return -1;
		}
	}
	return 0;
}

/* A left join that gives no column only filters, unless a later join gives one. */
static void mark_semi_joins(const struct splitter *s)
{
	for (uint32_t i = s->q->njoins; i > 0 && !s->sides[i].query->nselect; i--)
		if (s->q->joins[i - 1].type == JOIN_LEFT)
			s->q->joins[i - 1].strictness = JOIN_SEMI;
}

/* Each join moves to just after its left side.  That decides which are semi joins, as upstream. */
int order_joins(struct planning *p, struct query *q)
{
	for (uint32_t i = 0; i < q->njoins; i++) {
		struct join join = q->joins[i];
		uint32_t place = 0;

		while (place <= i && !str_eq(query_source(q, place)->alias, join.left))
			place++;
		if (place > i)
			return error_at(p->err, join.at, "no earlier source has the alias \"%.*s\"",
					STR_ARG(join.left));
		memmove(&q->joins[place + 1], &q->joins[place], (i - place) * sizeof(join));
		q->joins[place] = join;
	}
	return 0;
}

int split_join(struct planning *p, struct query *q, const struct member *members)
{
	struct splitter s = { p, q, members, ARENA_ARRAY(p->arena, struct side, q->njoins + 1) };
	struct exprs terms = { 0 };

	for (uint32_t i = 0; s.sides && i <= q->njoins; i++) {
		struct from alone = from_named(FROM_ENTITY, query_source(q, i)->name);

		if ((i && relate(&s, &q->joins[i - 1], members[i].model->entity) < 0) ||
		    !(s.sides[i].query = query_new(p->arena, alone)))
			return -1;
		s.sides[i].query->from.at = query_source(q, i)->at;
		s.sides[i].query->granularity = q->granularity;
	}
	if (!s.sides || with_implied(&s, &terms) < 0 || split_where(&s, terms) < 0 ||
	    split_array_join(&s) < 0 ||
	    query_map(q, CLAUSE_ALL & ~(CLAUSE_WHERE | CLAUSE_JOIN), split_root, &s) < 0)
		return -1;
	mark_semi_joins(&s);
	for (uint32_t i = 0; i <= q->njoins; i++) {
		*query_source(q, i) = from_query(s.sides[i].query);
		query_source(q, i)->alias = members[i].alias;
	}
	return query_rewrite(p->arena, q, CLAUSE_JOIN, compute_leaf, &s);
}
