#include "subscribe/create.h"

#include "base/time.h"
#include "lang/lang.h"
#include "lang/snql.h"
#include "subscribe/evaluation.h"
#include "subscribe/registry.h"

enum { MINUTE = 60 };

static struct query *parse(struct arena *arena, struct str text, bool strict, struct error *err)
{
	struct request req = { .strict = strict, .source = { "query", text } };

	return lang_parse(arena, &req, err) < 0 ? NULL : req.query;
}

int subscription_adapt(const struct services *services, struct arena *arena,
		       struct subscription *sub, struct subject *subject, struct error *err)
{
	const struct query *q = parse(arena, sub->query, false, err), *inner = q;
	struct buf text = BUF_INIT;
	struct error ignored;

	if (!q)
		return -1;
	while (inner->from.kind == FROM_QUERY)
		inner = inner->from.query;
	if (!sub->entity && !(sub->entity = arena_cstr(arena, inner->from.name)))
		return error_oom(err);
	if (subject_load(services, sub->entity, subject, err) < 0)
		return -1;
	if (!subject->sentrys || parse(arena, sub->query, true, &ignored))
		return 0;
	snql_print(&text, q, SNQL_STRICT);
	sub->query = arena_str(arena, buf_str(&text));
	arena->failed |= text.failed;
	buf_release(&text);
	return arena->failed ? error_oom(err) : 0;
}

static int refuse(struct error *err, const char *message)
{
	error_set(err, ST_REJECTED, "%s", message);
	err->kind = "subscription";
	return -1;
}

static int check_limits(const struct subject *subject, const struct subscription *sub,
			struct error *err)
{
	if (sub->rpc)
		return refuse(err, "subscriptions of the type \"rpc\" are not supported");
	if (subject->sentrys && (sub->window < MINUTE || sub->window > SECONDS_A_DAY))
		return refuse(err, "the time window must be from 1 minute to 24 hours");
	if (subject->sentrys && sub->resolution < MINUTE)
		return refuse(err, "the resolution must be 1 minute or more");
	if (sub->window < 1 || sub->window > SUBSCRIPTION_MAX_SECONDS || sub->resolution < 1 ||
	    sub->resolution > SUBSCRIPTION_MAX_SECONDS)
		return refuse(err, "the time window and the resolution must be from 1 second to "
				   "10 years");
	if (subject->sentrys && !sub->has_project) {
		refuse(err, "a subscription on this entity needs a project");
		return error_hint(err, "Give --project, or \"project_id\".");
	}
	if (subject->organization && !sub->has_organization) {
		error_set(err, ST_REJECTED, "a subscription on this entity needs an organization");
		return error_hint(err, "Give --org, or \"organization\".");
	}
	return 0;
}

/* If the term compares something with literals of this kind, by one of ops or IN, that thing. */
static const struct expr *compared(const struct expr *term, const char *const *ops,
				   enum expr_kind kind)
{
	const struct expr *right;

	if (term->kind != EXPR_CALL || term->args.len != 2)
		return NULL;
	right = term->args.items[1];
	if (expr_is_call(term, "in") &&
	    (expr_is_call(right, "tuple") || expr_is_call(right, "array"))) {
		for (uint32_t i = 0; i < right->args.len; i++)
			if (right->args.items[i]->kind != kind)
				return NULL;
		return term->args.items[0];
	}
	while (*ops && !expr_is_call(term, *ops))
		ops++;
	return *ops && right->kind == kind ? term->args.items[0] : NULL;
}

static int check_no_time(const struct query *q, struct exprs terms, const char *column,
			 struct error *err)
{
	static const char *const ops[] = { "equals",	      "less", "lessOrEquals", "greater",
					   "greaterOrEquals", NULL };

	for (uint32_t i = 0; column && i < terms.len; i++) {
		const struct expr *left = compared(terms.items[i], ops, EXPR_DATETIME);
		struct str name = left && left->kind == EXPR_COLUMN ? left->name : STR(""), side;

		if (q->njoins)
			str_split(&name, '.', &side);
		if (str_is(name, column)) {
			error_at(err, terms.items[i]->at,
				 "a subscription cannot have a condition on \"%s\"", column);
			return error_hint(err, "Each run adds its own window.");
		}
	}
	return 0;
}

static bool is_confined(const struct selected *key, struct exprs terms)
{
	static const char *const ops[] = { "equals", NULL };

	if (key->expr->kind != EXPR_COLUMN && key->expr->kind != EXPR_SUBSCRIPT)
		return false;
	for (uint32_t i = 0; i < terms.len; i++) {
		const struct expr *left = compared(terms.items[i], ops, EXPR_INT);

		if (left && (expr_equal(left, key->expr) ||
			     (left->kind == EXPR_COLUMN && str_eq(left->name, key->name))))
			return true;
	}
	return false;
}

static int check_clauses(struct arena *arena, const struct subject *subject, const struct query *q,
			 struct error *err)
{
	struct exprs terms = EXPRS_NONE;

	if (expr_terms(arena, q->where, "and", &terms) < 0)
		return error_oom(err);
	if (q->group_by.len && subject->by == BY_NONE)
		return error_at(err, q->group_by.items[0]->at,
				"a subscription on \"%s\" cannot have BY", subject->entity);
	if (q->nselect > subject->max_selected)
		return error_at(err, q->select[subject->max_selected].expr->at,
				"a subscription on \"%s\" can select at most %d expression%s",
				subject->entity, (int)subject->max_selected,
				subject->max_selected == 1 ? "" : "s");
	if (q->having || q->norder_by)
		return error_at(err, (q->having ? q->having : q->order_by->expr)->at,
				"a subscription on \"%s\" cannot have %s", subject->entity,
				q->having ? "HAVING" : "ORDER BY");
	for (uint32_t i = 0; subject->by == BY_CONFINED && i < q->group_by.len; i++)
		if (!is_confined(&q->select[i], terms))
			return error_at(
				err, q->select[i].expr->at,
				"BY \"%.*s\" needs a condition, = or IN, that lists its values",
				STR_ARG(q->select[i].name));
	return check_no_time(q, terms, subject->time_column, err);
}

static int check_sentrys(struct arena *arena, const struct services *services,
			 const struct subject *subject, struct str text, struct error *err)
{
	struct query *q = parse(arena, text, true, err);

	if (!q)
		return -1;
	for (uint32_t i = 0; i <= q->njoins; i++) {
		const struct from *from = query_source(q, i);
		const char *name = arena_cstr(arena, from->name);

		if (from->kind != FROM_ENTITY)
			return refuse(err,
				      "a subscription on this entity cannot read a subquery or "
				      "a storage");
		if (!name)
			return error_oom(err);
		if (!catalog_is_builtin(services->catalog, CATALOG_ENTITY, name))
			return error_at(err, from->at, "\"%.*s\" is not one of Sentry's entities",
					STR_ARG(from->name));
	}
	return subject->max_selected ? check_clauses(arena, subject, q, err) : 0;
}

static int try(const struct services *services, const struct subject *subject,
	       const struct subscription *sub, bool builtin_only, struct error *err)
{
	struct evaluation e = { 0 };
	int result = evaluation_plan(&e, services, subject, sub, time_now());

	if (result == 0 && builtin_only && !e.plan->builtin)
		result = refuse(&e.err, "this subscription needs the bearer token");
	if (result == 0) {
		evaluation_run(&e, &services->runner, NULL);
		result = e.verdict == VERDICT_DONE ? 0 : -1;
	}
	if (result < 0)
		*err = e.err;
	evaluation_release(&e);
	return result;
}

int subscription_check(const struct services *services, const struct subject *subject,
		       const struct subscription *sub, bool builtin_only, struct source *source,
		       struct error *err)
{
	struct subscription plain = *sub;
	struct arena arena = ARENA_INIT;
	int result = check_limits(subject, sub, err);

	*source = (struct source){ "query", sub->query };
	if (result == 0 && subject->sentrys)
		result = check_sentrys(&arena, services, subject, sub->query, err);
	arena_release(&arena);

	/* The query is tried alone first, so that a later fault is known to be the condition's. */
	plain.when.len = 0;
	if (result < 0 || try(services, subject, &plain, builtin_only, err) < 0)
		return -1;
	*source = (struct source){ "condition", sub->when };
	if (!sub->when.len || try(services, subject, sub, builtin_only, err) == 0)
		return 0;
	return err->at.len ? -1 : error_prefix(err, "the condition");
}

int subscription_store(const struct services *services, const struct subject *subject,
		       struct subscription *sub, struct error *err)
{
	int count = 0;

	if (services->kafka && subject->topic && sub->has_project &&
	    (count = kafka_partitions(services->kafka, subject->topic, err)) < 0)
		return -1;
	sub->entity = subject->entity;
	sub->has_organization &= subject->organization || !subject->sentrys;
	if (subscription_new_id(
		    sub, count ? (int)(project_hash(sub->project) % (unsigned)count) : 0, err) < 0)
		return -1;
	return registry_put(services->runner.state, sub, err);
}
