#include "plan/rules.h"

#include <inttypes.h>

#include "base/number.h"
#include "catalog/type.h"
#include "plan/pattern.h"

struct binding {
	struct str name;
	struct exprs values; /* one, unless it is a $rest */
	struct expr *value; /* what values points to, if it has one */
	bool rewritten;
};

struct rewriter {
	const struct rules *rules;
	const struct map *types;
	struct arena *arena;
	struct error *err;
};

struct match {
	struct rewriter *rewriter;
	struct expr *it;
	struct binding bindings[MAX_VARIABLES];
	size_t count;
};

static struct binding *find_binding(struct match *m, struct str name)
{
	for (size_t i = 0; i < m->count; i++)
		if (str_eq(m->bindings[i].name, name))
			return &m->bindings[i];
	return NULL;
}

static bool bind_one(struct match *m, struct str name, struct expr *e)
{
	struct binding *b = find_binding(m, name);

	if (b || !e)
		return e && b->value && expr_equal(b->value, e);
	b = &m->bindings[m->count++];
	*b = (struct binding){ name, { &b->value, 1, 0 }, e, false };
	return true;
}

static bool fits(const struct match *m, struct str variable, const struct expr *e)
{
	const struct type *type =
		e->kind == EXPR_COLUMN ? map_get(m->rewriter->types, e->name) : NULL;
	enum type_kind kind = type ? type_base(type)->kind : TYPE_OTHER;

	if (str_starts(variable, "$text"))
		return e->kind == EXPR_STRING;
	if (str_starts(variable, "$string"))
		return kind == TYPE_STRING;
	if (!str_starts(variable, "$int"))
		return true;
	if (expr_is_literal(e))
		return e->kind == EXPR_INT;
	return kind == TYPE_UINT || kind == TYPE_INT || kind == TYPE_OTHER;
}

static bool match_key(struct match *m, struct str variable, struct str key)
{
	struct arena *arena = m->rewriter->arena;
	uint64_t number;

	if (!str_starts(variable, "$int"))
		return bind_one(m, variable, expr_string(arena, key));
	return parse_u64(key, &number) && bind_one(m, variable, expr_uint(arena, number));
}

static bool match(struct match *m, const struct expr *pattern, struct expr *e);

static bool match_list(struct match *m, struct exprs patterns, struct exprs list)
{
	for (uint32_t i = 0; i < patterns.len; i++) {
		if (is_rest(patterns.items[i])) {
			struct exprs rest = { i < list.len ? list.items + i : NULL, list.len - i,
					      0 };

			m->bindings[m->count++] = (struct binding){ patterns.items[i]->name, rest };
			return true;
		}
		if (i == list.len || !match(m, patterns.items[i], list.items[i]))
			return false;
	}
	return patterns.len == list.len;
}

static bool match(struct match *m, const struct expr *pattern, struct expr *e)
{
	struct str variable = variable_of(pattern);

	if (variable.len && pattern->kind == EXPR_COLUMN)
		return fits(m, variable, e) && bind_one(m, variable, e);
	if (pattern->kind != e->kind)
		return false;
	if (variable.len)
		return str_eq(expr_subscript_base(pattern), expr_subscript_base(e)) &&
		       match_key(m, variable, expr_subscript_key(e));
	if (e->kind != EXPR_CALL && e->kind != EXPR_CURRIED)
		return expr_equal(pattern, e);
	return str_eq(pattern->name, e->name) && match_list(m, pattern->args, e->args) &&
	       (e->kind == EXPR_CALL || match_list(m, pattern->params, e->params));
}

static struct expr *rewrite(void *ctx, struct expr *e);

/* A variable's values, rewritten once however often the template uses them. */
static const struct binding *use(struct match *m, struct str name)
{
	struct binding *b = find_binding(m, name);
	struct exprs values = { 0 };

	if (!b) { /* $it */
		b = &m->bindings[m->count++];
		*b = (struct binding){ name, { &b->value, 1, 0 }, NULL, true };
		b->value = expr_map(m->rewriter->arena, m->it, rewrite, m->rewriter);
		return b->value ? b : NULL;
	}
	if (b->rewritten)
		return b;
	for (uint32_t i = 0; i < b->values.len; i++)
		if (exprs_push(m->rewriter->arena, &values,
			       rewrite(m->rewriter, b->values.items[i])) < 0)
			return NULL;
	b->values = values;
	b->rewritten = true;
	return b;
}

static struct expr *fill(struct match *m, struct expr *template);

static int fill_list(struct match *m, struct exprs templates, struct exprs *list)
{
	struct arena *arena = m->rewriter->arena;

	for (uint32_t i = 0; i < templates.len; i++) {
		struct expr *template = templates.items[i];
		const struct binding *rest = is_rest(template) ? use(m, template->name) : NULL;

		if (!is_rest(template) ? exprs_push(arena, list, fill(m, template)) < 0 : !rest)
			return -1;
		for (uint32_t j = 0; rest && j < rest->values.len; j++)
			if (exprs_push(arena, list, rest->values.items[j]) < 0)
				return -1;
	}
	return 0;
}

static struct expr *fill_key(struct match *m, const struct expr *template, const struct expr *key)
{
	struct arena *arena = m->rewriter->arena;
	struct str text = key->kind == EXPR_STRING ? key->string : STR("");

	if (key->kind == EXPR_INT)
		text = str_from(arena_printf(arena, "%" PRIu64, key->magnitude));
	return expr_subscript(arena, expr_subscript_base(template), text);
}

static struct expr *fill(struct match *m, struct expr *template)
{
	struct arena *arena = m->rewriter->arena;
	struct str variable = variable_of(template);
	struct exprs params = { 0 }, args = { 0 };

	if (variable.len) {
		const struct binding *b = use(m, variable);

		if (!b || !b->values.len)
			return NULL;
		if (template->kind == EXPR_COLUMN)
			return b->values.items[0];
		return fill_key(m, template, b->values.items[0]);
	}
	if (template->kind != EXPR_CURRIED && !template->args.len)
		return template;
	if (fill_list(m, template->args, &args) < 0)
		return NULL;
	if (template->kind != EXPR_CURRIED)
		return expr_with_args(arena, template, args);
	if (fill_list(m, template->params, &params) < 0)
		return NULL;
	return expr_curried(arena, template->name, params, args);
}

static struct expr *apply(struct rewriter *r, const struct rule *rule, struct expr *e)
{
	struct match m;

	m.rewriter = r;
	m.it = e;
	for (; rule; rule = rule->next) {
		struct expr *result;

		m.count = 0;
		if (!match(&m, rule->pattern, e))
			continue;
		result = fill(&m, rule->template);
		result = result ? expr_copy(r->arena, result) : NULL;
		if (!result)
			return NULL;
		result->at = e->at;
		return expr_check_limits(result, r->err) < 0 ? NULL : result;
	}
	return expr_map(r->arena, e, rewrite, r);
}

static struct expr *rewrite(void *ctx, struct expr *e)
{
	struct rewriter *r = ctx;
	const struct rule *rule;

	if (expr_is_literal(e))
		return e;
	rule = map_get(&r->rules->by_name, index_name(e));
	return rule ? apply(r, rule, e) : expr_map(r->arena, e, rewrite, r);
}

int rules_apply(const struct rules *rules, const struct map *types, struct arena *arena,
		struct query *q, unsigned clauses, struct error *err)
{
	struct rewriter r = { rules, types, arena, err };

	if (!rules->by_name.count)
		return 0;
	return query_map(q, clauses, rewrite, &r) < 0 || arena->failed ? -1 : 0;
}

const struct rule *rules_for_function(const struct rules *rules, struct str name)
{
	const struct rule *rule = map_get(&rules->by_name, name);

	while (rule && rule->pattern->kind != EXPR_CALL && rule->pattern->kind != EXPR_CURRIED)
		rule = rule->next;
	return rule;
}
