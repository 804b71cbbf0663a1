#include "catalog/definition.h"

#include "catalog/sqltext.h"

const char *column_default_keyword(enum column_default kind)
{
	static const char *const keywords[] = { "", "DEFAULT", "MATERIALIZED", "ALIAS" };

	return keywords[kind];
}

static bool read_clause(struct str *text, struct column_definition *def)
{
	static const char *const stops[] = { "CODEC",	   "TTL",      "COMMENT",
					     "STATISTICS", "SETTINGS", NULL };
	struct str *part = NULL, ignored;

	if (sql_accept(text, "CODEC"))
		return sql_group(text, &def->codec);
	for (enum column_default kind = COLUMN_DEFAULT; !part && kind <= COLUMN_ALIAS; kind++) {
		if (sql_accept(text, column_default_keyword(kind))) {
			def->default_kind = kind;
			part = &def->default_expr;
		}
	}
	if (!part)
		part = sql_accept(text, "TTL") ? &def->ttl : &ignored;
	if (part == &ignored && !sql_token(text, part))
		return false;
	*part = sql_until(text, stops);
	return part->len || part == &ignored;
}

bool column_definition_parse(struct arena *arena, struct str text, struct column_definition *def)
{
	static const char *const stops[] = { "DEFAULT",	  "MATERIALIZED", "ALIAS",
					     "EPHEMERAL", "CODEC",	  "TTL",
					     "COMMENT",	  "STATISTICS",	  "SETTINGS",
					     NULL };

	*def = (struct column_definition){ .name = sql_name(arena, &text) };
	def->type = sql_until(&text, stops);
	while (text.len)
		if (!read_clause(&text, def))
			break;
	return def->name && def->type.len && !str_trim(text).len &&
	       (!def->default_kind || def->default_expr.len);
}

bool index_definition_parse(struct arena *arena, struct str text, struct index_definition *def)
{
	*def = (struct index_definition){ .name = sql_name(arena, &text), .granularity = STR("1") };
	def->expr = sql_until(&text, (const char *[]){ "TYPE", NULL });
	if (!def->name || !sql_accept(&text, "TYPE"))
		return false;
	def->type = sql_until(&text, (const char *[]){ "GRANULARITY", NULL });
	if (sql_accept(&text, "GRANULARITY"))
		def->granularity = str_trim(text);
	return def->type.len && def->granularity.len;
}
