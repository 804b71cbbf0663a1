/* Names: aliases, the columns of the result, and the columns that a query reads. */
#include "plan/planning.h"

/* A query's weight is its nodes, with long names and strings counting as several. */
enum { BYTES_A_NODE = 16, MAX_EXPANSION = 200000, MAX_WEIGHT = 2 * EXPR_MAX_SIZE };

struct alias {
	struct expr *declared, *expanded;
	bool expanding;
};

struct binder {
	struct planning *p;
	struct map aliases;
	struct alias *innermost; /* in which its own name means the column */
	unsigned depth;
	size_t weight;
	bool referred;
};

static size_t weight_of(const struct expr *e)
{
	return 1 + (e->kind == EXPR_STRING ? e->string.len : e->name.len) / BYTES_A_NODE;
}

static enum walk spend(void *ctx, struct expr *e)
{
	size_t *left = ctx, weight = weight_of(e);

	if (weight > *left)
		return WALK_STOP;
	*left -= weight;
	return WALK_ON;
}

static bool weighs_more(struct query *q, size_t limit)
{
	return query_walk(q, CLAUSE_ALL, spend, &limit);
}

int check_size(struct planning *p, struct query *q)
{
	if (!weighs_more(q, MAX_WEIGHT))
		return 0;
	return error_at(p->err, q->at, "the query expands to more than the limit of %d terms",
			MAX_WEIGHT);
}

static enum walk declare(void *ctx, struct expr *e)
{
	struct binder *b = ctx;
	struct alias **slot;

	b->weight += weight_of(e);
	if (!e->alias.len)
		return WALK_ON;
	slot = (struct alias **)map_slot(&b->aliases, b->p->arena, e->alias);
	if (!slot || (!*slot && !(*slot = ARENA_NEW(b->p->arena, struct alias))))
		return WALK_STOP;
	if (!(*slot)->declared)
		(*slot)->declared = e;
	if ((*slot)->declared == e || expr_equal((*slot)->declared, e))
		return WALK_ON;
	error_at(b->p->err, e->at, "the alias \"%.*s\" already stands for another expression",
		 STR_ARG(e->alias));
	return WALK_STOP;
}

static struct expr *too_deep(struct planning *p, const struct expr *e)
{
	error_at(p->err, e->at, "aliases nest deeper than the limit of %d", EXPR_MAX_DEPTH);
	return NULL;
}

static struct expr *expand(void *ctx, struct expr *e);

/* e with its children expanded, its function's name as ClickHouse spells it, and no alias. */
static struct expr *expand_within(struct binder *b, struct expr *e)
{
	struct arena *arena = b->p->arena;
	struct str name = e->name;

	if (e->kind == EXPR_CALL || e->kind == EXPR_CURRIED)
		name = function_spelling(&b->p->planner->functions, arena, name);
	if (++b->depth > EXPR_MAX_DEPTH)
		return too_deep(b->p, e);
	e = expr_map(arena, e, expand, b);
	b->depth--;
	if (e && (e->alias.len || name.p != e->name.p) && (e = expr_copy(arena, e))) {
		e->alias = STR("");
		e->name = name;
	}
	return e && e->depth > EXPR_MAX_DEPTH && expr_check_limits(e, b->p->err) < 0 ? NULL : e;
}

static struct expr *expand(void *ctx, struct expr *e)
{
	struct binder *b = ctx;
	struct alias *alias = NULL, *outer = b->innermost;

	if (e->alias.len)
		alias = map_get(&b->aliases, e->alias);
	else if (is_column_or_subscript(e) && !e->table.len)
		alias = map_get(&b->aliases, e->name);
	if (!alias || alias == outer)
		return e->kind < EXPR_CALL && !e->alias.len ? e : expand_within(b, e);
	b->referred |= !e->alias.len;
	if (alias->expanding) {
		error_at(b->p->err, e->at, "the alias \"%.*s\" is defined in terms of itself",
			 STR_ARG(alias->declared->alias));
		return NULL;
	}
	if (!alias->expanded) {
		alias->expanding = true;
		b->innermost = alias;
		alias->expanded = expand_within(b, alias->declared);
		b->innermost = outer;
		alias->expanding = false;
	}
	return alias->expanded;
}

/* The terms of nested ANDs.  SnQL can only write a call of and() as "and(...) = 1". */
static int gather_terms(struct arena *arena, struct expr *e, struct exprs *terms)
{
	uint64_t value;

	if (comparison_of(e) == CMP_EQ && expr_is_call(e->args.items[0], "and") &&
	    expr_to_uint(e->args.items[1], &value) && value == 1)
		e = e->args.items[0];
	if (!expr_is_call(e, "and") || !e->args.len)
		return exprs_push(arena, terms, e);
	for (uint32_t i = 0; i < e->args.len; i++)
		if (gather_terms(arena, e->args.items[i], terms) < 0)
			return -1;
	return 0;
}

static int flatten(struct arena *arena, struct expr **clause)
{
	struct exprs terms = { 0 };

	if (*clause && gather_terms(arena, *clause, &terms) < 0)
		return -1;
	return set_terms(arena, clause, terms);
}

/* The columns of the result that show one alias or column, under whatever names. */
struct showing {
	struct selected item;
	struct showing *next;
	struct showing *last; /* NULL in all but the first */
};

/* Sentry's routes list the names of one alias or column side by side. */
static int group_select(struct planning *p, struct query *q)
{
	struct showing *all = ARENA_ARRAY(p->arena, struct showing, q->nselect);
	struct map firsts = { 0 };
	uint32_t count = 0;

	if (!all)
		return -1;
	for (uint32_t i = 0; i < q->nselect; i++) {
		const struct expr *e = q->select[i].expr;
		struct showing **first;

		all[i] = (struct showing){ q->select[i], NULL, &all[i] };
		if (!e->alias.len && (!is_column_or_subscript(e) || e->table.len))
			continue;
		first = (struct showing **)map_slot(&firsts, p->arena,
						    e->alias.len ? e->alias : e->name);
		if (!first)
			return -1;
		if (*first) {
			(*first)->last->next = &all[i];
			(*first)->last = &all[i];
			all[i].last = NULL;
		} else {
			*first = &all[i];
		}
	}
	for (uint32_t i = 0; i < q->nselect; i++)
		for (const struct showing *s = all[i].last ? &all[i] : NULL; s; s = s->next)
			q->select[count++] = s->item;
	return 0;
}

/* Drop each column of the result that repeats an earlier one, name and all. */
static int drop_repeats(struct planning *p, struct query *q)
{
	struct map seen = { 0 };
	uint32_t count = 0;

	for (uint32_t i = 0; i < q->nselect; i++) {
		void **earlier = map_slot(&seen, p->arena, q->select[i].name);

		if (!earlier)
			return -1;
		if (*earlier && expr_equal(*earlier, q->select[i].expr))
			continue;
		*earlier = q->select[i].expr;
		q->select[count++] = q->select[i];
	}
	q->nselect = count;
	return 0;
}

/* "ORDER BY 2" means the second column of the result. */
static void resolve_positions(struct binder *b, struct query *q)
{
	for (uint32_t i = 0; i < q->norder_by; i++) {
		struct expr **key = &q->order_by[i].expr;
		uint64_t position;

		if (expr_to_uint(*key, &position) && position >= 1 && position <= q->nselect) {
			*key = q->select[position - 1].expr;
			b->referred = true;
		}
	}
}

int bind_aliases(struct planning *p, struct query *q)
{
	struct binder b = { p };

	if (query_walk(q, CLAUSE_ALL, declare, &b))
		return -1;
	if (p->req->language != LANGUAGE_SQL) /* its parser has done that */
		resolve_positions(&b, q);
	if ((p->req->strict && q->nselect > 2 && group_select(p, q) < 0) ||
	    query_map(q, CLAUSE_ALL, expand, &b) < 0)
		return -1;
	if (b.referred && weighs_more(q, b.weight + MAX_EXPANSION))
		return error_at(p->err, q->at, "aliases add more than the limit of %d terms",
				MAX_EXPANSION);
	if (drop_repeats(p, q) < 0 || flatten(p->arena, &q->where) < 0)
		return -1;
	return flatten(p->arena, &q->having);
}

/* A column of the result, for which a name may stand if the source has no such column. */
struct result {
	struct selected item;
	enum { UNBOUND, BINDING, BOUND } state;
	bool named; /* it is not just the column of its name */
	bool reads_name; /* as "sum(x) AS x" does, which shows that the source must have it */
};

struct resolver {
	struct planning *p;
	column_finder *find;
	void *ctx;
	struct str table; /* by which SQL may call the source */
	struct result *results;
	uint32_t nresults;
	struct map by_name; /* the results, once a name is not the source's */
	bool indexed;
	unsigned depth;
};

static struct expr *resolve(void *ctx, struct expr *e);

static struct expr *bind_result(struct resolver *r, struct result *result)
{
	if (result->state == UNBOUND) {
		result->state = BINDING;
		result->item.expr = resolve(r, result->item.expr);
		result->state = BOUND;
	}
	return result->item.expr;
}

static int index_results(struct resolver *r)
{
	r->indexed = true;
	for (uint32_t i = r->nresults; i-- > 0;)
		if (r->results[i].named &&
		    !map_put(&r->by_name, r->p->arena, r->results[i].item.name, &r->results[i]))
			return -1;
	return 0;
}

/* A name that the source lacks. */
static struct expr *resolve_other(struct resolver *r, struct expr *e)
{
	struct str bare = unqualified(e->name, r->table);
	struct result *result;
	struct expr *found;

	if (!r->indexed && index_results(r) < 0)
		return NULL;
	result = map_get(&r->by_name, e->name);
	if (result) {
		result->reads_name |= result->state == BINDING;
		if (!(found = bind_result(r, result)) || expr_check_limits(found, r->p->err) < 0)
			return NULL;
		if (!result->reads_name)
			return found;
	}
	if (bare.len < e->name.len && (e = expr_copy(r->p->arena, e)))
		e->name = bare;
	return e ? r->find(r->ctx, e, true) : NULL;
}

static struct expr *resolve(void *ctx, struct expr *e)
{
	struct resolver *r = ctx;
	struct expr *found;

	if (++r->depth > 2 * EXPR_MAX_DEPTH)
		return too_deep(r->p, e);
	if (!is_column_or_subscript(e))
		found = expr_map(r->p->arena, e, resolve, r);
	else if (!(found = r->find(r->ctx, e, false)))
		found = resolve_other(r, e);
	r->depth--;
	return found;
}

int bind_columns(struct planning *p, struct query *q, column_finder *find, void *ctx)
{
	struct resolver r = { p, find, ctx, .nresults = q->nselect,
			      .results = ARENA_ARRAY(p->arena, struct result, q->nselect) };

	if (!r.results)
		return -1;
	if (p->req->language == LANGUAGE_SQL)
		r.table = str_after(q->from.name, str_starts(q->from.name, SCUBA_PREFIX)
							  ? strlen(SCUBA_PREFIX)
							  : 0);
	for (uint32_t i = 0; i < q->nselect; i++)
		r.results[i] = (struct result){
			q->select[i], .named = !is_column_or_subscript(q->select[i].expr) ||
					       !str_eq(q->select[i].name, q->select[i].expr->name)
		};
	for (uint32_t i = 0; i < q->nselect; i++)
		if (!(q->select[i].expr = bind_result(&r, &r.results[i])))
			return -1;
	if (query_map(q, CLAUSE_ALL & ~CLAUSE_SELECT, resolve, &r) < 0)
		return -1;
	return r.by_name.count ? check_size(p, q) : 0;
}
