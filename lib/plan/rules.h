/*
 * Rewrite rules: "PATTERN | PATTERN => TEMPLATE", each part an expression in SnQL.  They define an
 * entity's columns and functions, and most of what a storage does to a query; see snuba-catalog(5).
 *
 * In a pattern, $name stands for any expression or subscript key, unless the name starts with:
 *	$rest	the remaining arguments
 *	$text	a string literal
 *	$string	a column of strings
 *	$int	a key of digits, or anything but a literal or column that is no integer
 * In a template, $it is all that the pattern matched.
 */
#ifndef PLAN_RULES_H
#define PLAN_RULES_H

#include "base/map.h"
#include "catalog/catalog.h"
#include "query/walk.h"

struct rule {
	struct expr *pattern, *template;
	struct rule *next; /* whose pattern has the same name */
};

/* Rules by the name of their pattern's function, column or subscripted column.  Zero is empty. */
struct rules {
	struct map by_name;
};

/*
 * Add a list, whose items are rules or the names of documents with more.  The list may be NULL.
 * A fault gives the file and line.
 */
int rules_add(struct rules *rules, struct catalog *catalog, struct arena *arena,
	      const struct node *list, struct error *err);

/* The first rule for a function of this name, or NULL. */
const struct rule *rules_for_function(const struct rules *rules, struct str name);

/*
 * Rewrite the clauses from the top down.  The first rule that matches applies; what its variables
 * hold is rewritten in turn, but its template is not.  types maps columns to their struct type.
 * Return -1 if a result is too large, which sets err, or if memory runs out.
 */
int rules_apply(const struct rules *rules, const struct map *types, struct arena *arena,
		struct query *q, unsigned clauses, struct error *err);

#endif
