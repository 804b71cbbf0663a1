/*
 * Ids that are stored as UUIDs or integers, and that queries see as hexadecimal text.  A comparison
 * in WHERE converts its literals instead of the column, which keeps the indexes of use.
 */
#include "plan/passes.h"

struct converter {
	struct job *job;
	bool uuid;
};

static const struct type *type_of(const struct converter *c, const struct expr *column)
{
	return type_base(map_get(&c->job->store->columns, column->name));
}

static struct expr *text(struct arena *arena, const char *s)
{
	return expr_string(arena, str_from(s));
}

/* The elements of an array are not padded. */
static struct expr *show_value(const struct converter *c, struct expr *value,
			       const struct type *type)
{
	struct arena *arena = c->job->arena;
	struct expr *digits, *width = expr_int(arena, 16);

	if (c->uuid)
		return expr_call3(arena, "replaceAll", expr_call1(arena, "toString", value),
				  text(arena, "-"), text(arena, ""));
	digits = expr_call1(arena, "hex", value);
	if (type->size > 8)
		width = expr_call3(
			arena, "if",
			expr_call2(arena, "greater", expr_call1(arena, "length", digits), width),
			expr_int(arena, 32), width);
	if (type->kind != TYPE_ARRAY)
		digits = expr_call3(arena, "leftPad", digits, width, text(arena, "0"));
	return expr_call1(arena, "lower", digits);
}

static struct expr *show(void *ctx, struct expr *e)
{
	const struct converter *c = ctx;
	struct arena *arena = c->job->arena;
	const struct type *type;
	struct expr *element;

	if (step_column(c->job->step, e) < 0)
		return expr_map(arena, e, show, ctx);
	type = type_of(c, e);
	if (type->kind != TYPE_ARRAY || is_array_joined(c->job->q, e))
		return show_value(c, e, type);
	element = expr_argument(arena, STR("_element"));
	return expr_call2(arena, "arrayMap",
			  expr_lambda(arena, EXPRS(element), show_value(c, element, type)), e);
}

/* 32 digits, with dashes anywhere, perhaps in braces or as a URN. */
static struct expr *store_uuid(struct arena *arena, struct str id)
{
	char uuid[36];
	size_t len = 0;

	if (str_starts(id, "urn:uuid:"))
		id = str_after(id, strlen("urn:uuid:"));
	if (str_starts(id, "{") && str_ends(id, "}"))
		id = (struct str){ id.p + 1, id.len - 2 };
	for (size_t i = 0; i < id.len; i++) {
		if (id.p[i] == '-')
			continue;
		if (ascii_hex(id.p[i]) < 0 || len == sizeof(uuid))
			return NULL;
		if (len == 8 || len == 13 || len == 18 || len == 23)
			uuid[len++] = '-';
		uuid[len++] = (char)ascii_lower(id.p[i]);
	}
	return len == sizeof(uuid) ? expr_string(arena, arena_str(arena, (struct str){ uuid, len }))
				   : NULL;
}

/* ClickHouse takes a literal of more than 64 bits for a float, unless it is in quotes. */
static struct expr *store_integer(struct arena *arena, struct str id, const struct type *type)
{
	unsigned __int128 value = 0;
	char digits[40], *first = digits + sizeof(digits);

	id = str_trim(id);
	if (str_starts(id, "0x") || str_starts(id, "0X"))
		id = str_after(id, 2);
	for (size_t i = 0; i < id.len; i++) {
		if (ascii_hex(id.p[i]) < 0 || value >> 124)
			return NULL;
		value = value << 4 | (unsigned)ascii_hex(id.p[i]);
	}
	if (!id.len)
		return NULL;
	if (type->size <= 8)
		return value >> 64 ? expr_float(arena, (double)value)
				   : expr_uint(arena, (uint64_t)value);
	do
		*--first = (char)('0' + value % 10);
	while (value /= 10);
	return expr_string(
		arena,
		arena_str(arena, (struct str){ first, (size_t)(digits + sizeof(digits) - first) }));
}

static struct expr *store(const struct converter *c, const struct expr *column,
			  const struct expr *literal)
{
	struct arena *arena = c->job->arena;
	const struct type *type = type_of(c, column);
	struct expr *stored = NULL;

	if (literal->kind == EXPR_STRING)
		stored = c->uuid ? store_uuid(arena, literal->string)
				 : store_integer(arena, literal->string, type);
	if (!stored && !arena->failed)
		error_at(c->job->p->err, literal->at,
			 "\"%.*s\" can only be compared with %s in quotes", STR_ARG(column->name),
			 c->uuid ? "a UUID" : "hexadecimal digits");
	if (stored && c->uuid && type->kind == TYPE_ARRAY)
		return expr_call1(arena, "toUUID", stored);
	return stored;
}

/* The column of ids that e is, perhaps cast to a string; or NULL. */
static struct expr *id_column(const struct converter *c, struct expr *e)
{
	if (expr_is_call(e, "cast") && e->args.len == 2 && e->args.items[1]->kind == EXPR_STRING &&
	    str_is(e->args.items[1]->string, "String"))
		e = e->args.items[0];
	return step_column(c->job->step, e) < 0 ? NULL : e;
}

static struct expr *store_list(const struct converter *c, struct expr *e, struct expr *column,
			       struct exprs literals)
{
	struct arena *arena = c->job->arena;
	struct exprs stored = { 0 };

	for (uint32_t i = 0; i < literals.len; i++)
		if (exprs_push(arena, &stored, store(c, column, literals.items[i])) < 0)
			return NULL;
	return expr_with_args(arena, e,
			      EXPRS(column, expr_with_args(arena, e->args.items[1], stored)));
}

static struct expr *compare(void *ctx, struct expr *e)
{
	const struct converter *c = ctx;
	struct arena *arena = c->job->arena;
	struct expr *left, *right, *column;
	struct exprs literals;
	enum comparison how;

	if (e->kind < EXPR_CALL)
		return show(ctx, e);
	if ((expr_is_call(e, "isNull") || expr_is_call(e, "isNotNull")) && e->args.len == 1 &&
	    e->args.items[0]->kind == EXPR_COLUMN)
		return e;
	if (e->kind != EXPR_CALL || e->args.len != 2)
		return expr_map(arena, e, compare, ctx);
	left = e->args.items[0];
	right = e->args.items[1];
	column = id_column(c, left->kind == EXPR_STRING ? right : left);
	how = column ? comparison_of(e) : NOT_COMPARISON;
	if (is_membership(how) && compared_with_literals(e, &literals))
		return store_list(c, e, column, literals);
	/* UUIDs are not stored in the order of their text. */
	if (how == CMP_EQ || how == CMP_NE || (is_ordering(how) && !c->uuid) ||
	    (column && str_is(e->name, "has"))) {
		if (left->kind == EXPR_STRING)
			return expr_with_args(arena, e, EXPRS(store(c, column, left), column));
		if (right->kind == EXPR_STRING)
			return expr_with_args(arena, e, EXPRS(column, store(c, column, right)));
	}
	return expr_map(arena, e, compare, ctx);
}

static int convert(struct job *job, bool uuid)
{
	struct converter c = { job, uuid };

	if (query_map(job->q, CLAUSE_WHERE, compare, &c) < 0)
		return -1;
	return query_map(job->q, CLAUSE_ALL & ~(CLAUSE_WHERE | CLAUSE_ARRAY_JOIN), show, &c);
}

int pass_uuid(struct job *job)
{
	return convert(job, true);
}

int pass_hex(struct job *job)
{
	return convert(job, false);
}
