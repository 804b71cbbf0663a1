/*
 * Whether a change loses data depends on the data: any type will do for an empty column, and a
 * shorter TTL harms nobody on an empty table.  So the rows are asked.
 */
#include "catalog/type.h"
#include "migrate/planner.h"

enum answer { NONE, SOME, REFUSED };

static enum answer find_row(struct planner *p, const struct shape *found, const char *condition)
{
	const char **row =
		inspect_try(p, text(p, "SELECT count() FROM (SELECT 1 FROM %s WHERE %s LIMIT 1)",
				    quoted_name(p, found->name), condition));

	return !row ? REFUSED : strcmp(row[0], "0") != 0 ? SOME : NONE;
}

bool has_rows(struct planner *p, const struct shape *found)
{
	return str_ends(found->engine, "MergeTree") && find_row(p, found, "1") != NONE;
}

enum change_risk risk_of_type(struct planner *p, const struct shape *found,
			      const struct column_definition *old, const struct column *column)
{
	const char *name = quoted_name(p, column->name), *value = name;
	const char *from = quoted_string(p, old->type);
	const char *to = quoted_string(p, str_from(ddl_type(p, column)));
	const char *changed = text(p,
				   "toString(tuple(CAST(accurateCast(%s, %s), %s))) != "
				   "toString(tuple(%s))",
				   name, to, from, name);

	if (!has_rows(p, found) || old->default_kind == COLUMN_ALIAS ||
	    find_row(p, found, changed) == NONE)
		return RISK_NONE;

	/* A value that cannot be converted at all would leave the ALTER retrying for ever. */
	if (!type_is_nullable(column->type))
		value = text(p, "assumeNotNull(%s)", name);
	if (find_row(p, found,
		     text(p, "isNotNull(%s) AND empty(toString(tuple(CAST(%s, %s))))", name, value,
			  to)) == REFUSED)
		return RISK_BLOCKED;
	return RISK_DESTROYS;
}

enum change_risk risk_of_ttl(struct planner *p, const struct shape *found, struct str old,
			     const char *ttl)
{
	if (!ttl || !has_rows(p, found))
		return RISK_NONE;
	if (old.len && find_row(p, found, text(p, "(%s) < (%.*s)", ttl, STR_ARG(old))) == NONE)
		return RISK_NONE;
	return RISK_DESTROYS;
}
