/* Reading rules from the catalog. */
#include "plan/rules.h"

#include "lang/snql.h"
#include "plan/pattern.h"

enum { MAX_INCLUDES = 16 };

/* What a rule's text is checked for, as it is read. */
struct reader {
	struct str variables[MAX_VARIABLES];
	size_t count;
	bool in_template;
	struct str fault; /* a variable that is one too many, or that the pattern lacks */
};

/* This also drops the spans, which errors would take for places in the query. */
static enum walk check_node(void *ctx, struct expr *e)
{
	struct reader *r = ctx;
	struct str variable = variable_of(e);
	bool known = !variable.len || str_is(variable, "$it");

	e->at = (struct span){ 0 };
	if (e->kind == EXPR_SUBSCRIPT && str_starts(variable, "$rest")) {
		r->fault = variable;
		return WALK_STOP;
	}
	for (size_t i = 0; r->in_template && i < r->count; i++)
		known |= str_eq(r->variables[i], variable);
	if (known && (r->in_template || !variable.len))
		return WALK_ON;
	if (known || r->in_template || r->count == MAX_VARIABLES - 1) {
		r->fault = variable;
		return WALK_STOP;
	}
	r->variables[r->count++] = variable;
	return WALK_ON;
}

static int check_rule(struct expr *pattern, struct expr *template, struct error *err)
{
	struct reader r = { 0 };

	if (expr_is_literal(pattern) || !pattern->name.len || str_starts(pattern->name, "$"))
		return error_set(err, ST_USAGE, "a pattern is a column, a subscript or a call");
	if (!expr_walk(pattern, check_node, &r)) {
		r.in_template = true;
		if (is_rest(template))
			r.fault = template->name;
		else
			expr_walk(template, check_node, &r);
	}
	if (r.fault.len)
		return error_set(err, ST_USAGE, "the variable \"%.*s\" cannot stand there",
				 STR_ARG(r.fault));
	return 0;
}

static int add_rule(struct rules *rules, struct arena *arena, const char *text, const char *arrow,
		    struct error *err)
{
	struct expr *template = snql_parse_expr(arena, str_from(arrow + 2), err);
	struct str rest = { text, (size_t)(arrow - text) }, part;

	while (template && str_split(&rest, '|', &part)) {
		struct expr *pattern = snql_parse_expr(arena, part, err);
		struct rule **last, *rule = ARENA_NEW(arena, struct rule);

		if (!pattern || check_rule(pattern, template, err) < 0)
			return -1;
		last = (struct rule **)map_slot(&rules->by_name, arena, index_name(pattern));
		if (!last || !rule)
			return error_oom(err);
		while (*last)
			last = &(*last)->next;
		*rule = (struct rule){ pattern, template, NULL };
		*last = rule;
	}
	return template ? 0 : -1;
}

static int add_list(struct rules *rules, struct catalog *catalog, struct arena *arena,
		    const struct node *list, unsigned depth, struct error *err)
{
	if (list && node_expect(list, NODE_LIST, err) < 0)
		return -1;
	NODE_EACH (item, list) {
		const char *arrow = item->text ? strstr(item->text, "=>") : NULL;
		const struct node *document, *more = NULL;
		const struct node_field fields[] = {
			{ "version" }, { "kind" }, { "name" }, { "rewrite", true, .list = &more },
			{ 0 },
		};

		if (arrow && add_rule(rules, arena, item->text, arrow, err) < 0)
			return node_blame(item, err);
		if (arrow)
			continue;
		if (!item->text || strchr(item->text, ' '))
			return node_error(item, err,
					  "a rule is \"PATTERN => TEMPLATE\", or a name");
		if (depth == MAX_INCLUDES)
			return node_error(item, err, "rules \"%s\" include themselves", item->text);
		document = catalog_document(catalog, CATALOG_RULES, item->text, err);
		if (!document || node_read(arena, document, fields, err) < 0 ||
		    add_list(rules, catalog, arena, more, depth + 1, err) < 0)
			return node_blame(item, err);
	}
	return 0;
}

int rules_add(struct rules *rules, struct catalog *catalog, struct arena *arena,
	      const struct node *list, struct error *err)
{
	return add_list(rules, catalog, arena, list, 0, err);
}
