#include "migrate/shape.h"

#include "catalog/sqltext.h"

static const char *const clauses[] = { "PARTITION BY", "PRIMARY KEY", "ORDER BY", "SAMPLE BY",
				       "TTL",	       "SETTINGS",    "COMMENT",  NULL };

static void read_elements(struct arena *arena, struct shape *shape, struct str list)
{
	for (struct str item; sql_item(&list, &item);) {
		if (sql_accept(&item, "INDEX")) {
			struct index_definition *def = ARENA_NEW(arena, struct index_definition);

			if (def && index_definition_parse(arena, item, def))
				map_put(&shape->indexes, arena, str_from(def->name), def);
		} else if (str_starts(item, "`")) {
			struct column_definition *def = ARENA_NEW(arena, struct column_definition);

			if (def && column_definition_parse(arena, item, def))
				map_put(&shape->columns, arena, str_from(def->name), def);
		}
	}
}

static void read_engine(struct arena *arena, struct shape *shape, struct str *rest)
{
	struct str keeper;

	shape->engine = str_from(sql_name(arena, rest));
	sql_group(rest, &shape->engine_args);
	shape->replicated = str_starts(shape->engine, "Replicated");
	if (shape->replicated) {
		shape->engine = str_after(shape->engine, strlen("Replicated"));
		sql_item(&shape->engine_args, &keeper);
		sql_item(&shape->engine_args, &keeper);
	}
}

static void read_settings(struct arena *arena, struct shape *shape, struct str list)
{
	for (struct str item, name; sql_item(&list, &item);) {
		struct str *value = ARENA_NEW(arena, struct str);

		if (value && sql_token(&item, &name) && sql_accept(&item, "=")) {
			*value = str_trim(item);
			map_put(&shape->settings, arena, name, value);
		}
	}
}

static void read_table(struct arena *arena, struct shape *shape, struct str rest)
{
	struct str elements, settings = { 0 };
	struct str *parts[] = { &shape->partition_by, &shape->primary_key, &shape->order_by,
				&shape->sample_by,    &shape->ttl,	   &settings };

	if (!sql_name(arena, &rest))
		return;
	shape->body = rest;
	if (!sql_group(&rest, &elements) || !sql_accept(&rest, "ENGINE ="))
		return;
	read_elements(arena, shape, elements);
	read_engine(arena, shape, &rest);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (sql_accept(&rest, clauses[i]))
			*parts[i] = sql_unwrap(sql_until(&rest, clauses + i + 1));
	read_settings(arena, shape, settings);
}

static void read_view(struct arena *arena, struct shape *shape, struct str rest)
{
	if (!sql_name(arena, &rest) || !sql_accept(&rest, "TO"))
		return;
	shape->target = sql_until(&rest, (const char *[]){ "(", "AS", NULL });
	sql_until(&rest, (const char *[]){ "AS", NULL });
	if (sql_accept(&rest, "AS"))
		shape->select = sql_unwrap(sql_until(&rest, (const char *[]){ "COMMENT", NULL }));
}

struct shape *shape_parse(struct arena *arena, const char *name, const char *sql)
{
	struct shape *shape = ARENA_NEW(arena, struct shape);
	struct str rest = str_from(sql);

	if (!shape)
		return NULL;
	shape->name = name;
	shape->sql = sql;
	if (sql_accept(&rest, "CREATE TABLE"))
		read_table(arena, shape, rest);
	else if (sql_accept(&rest, "CREATE MATERIALIZED VIEW"))
		read_view(arena, shape, rest);
	return arena->failed ? NULL : shape;
}
