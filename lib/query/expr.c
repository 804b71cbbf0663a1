#include "query/expr.h"

#include "base/map.h"

int exprs_push(struct arena *arena, struct exprs *list, struct expr *e)
{
	if (!e)
		return -1;
	if (list->len >= list->cap) {
		uint32_t cap = list->len < 4 ? 8 : 2 * list->len;
		struct expr **items = arena_bytes(arena, cap * sizeof(*items));

		if (!items)
			return -1;
		if (list->len)
			memcpy(items, list->items, list->len * sizeof(*items));
		list->items = items;
		list->cap = cap;
	}
	list->items[list->len++] = e;
	return 0;
}

/* A node with room behind it for its children. */
static struct expr *new_node(struct arena *arena, enum expr_kind kind, size_t children)
{
	struct expr *e = arena_bytes(arena, sizeof(*e) + children * sizeof(struct expr *));

	if (e)
		*e = (struct expr){ .kind = kind, .depth = 1, .size = 1 };
	return e;
}

struct expr *expr_null(struct arena *arena)
{
	return new_node(arena, EXPR_NULL, 0);
}

struct expr *expr_bool(struct arena *arena, bool value)
{
	struct expr *e = new_node(arena, EXPR_BOOL, 0);

	if (e)
		e->boolean = value;
	return e;
}

struct expr *expr_uint(struct arena *arena, uint64_t value)
{
	struct expr *e = new_node(arena, EXPR_INT, 0);

	if (e)
		e->magnitude = value;
	return e;
}

struct expr *expr_int(struct arena *arena, int64_t value)
{
	struct expr *e = expr_uint(arena, value < 0 ? -(uint64_t)value : (uint64_t)value);

	if (e)
		e->negative = value < 0;
	return e;
}

struct expr *expr_float(struct arena *arena, double value)
{
	struct expr *e = new_node(arena, EXPR_FLOAT, 0);

	if (e)
		e->real = value;
	return e;
}

struct expr *expr_string(struct arena *arena, struct str value)
{
	struct expr *e = new_node(arena, EXPR_STRING, 0);

	if (e)
		e->string = value;
	return e;
}

struct expr *expr_datetime(struct arena *arena, int64_t time)
{
	struct expr *e = new_node(arena, EXPR_DATETIME, 0);

	if (e)
		e->time = time;
	return e;
}

struct expr *expr_named(struct arena *arena, enum expr_kind kind, struct str name)
{
	struct expr *e = new_node(arena, kind, 0);

	if (e)
		e->name = name;
	return e;
}

struct expr *expr_column(struct arena *arena, struct str name)
{
	return expr_named(arena, EXPR_COLUMN, name);
}

struct expr *expr_argument(struct arena *arena, struct str name)
{
	return expr_named(arena, EXPR_ARGUMENT, name);
}

struct expr *expr_subscript(struct arena *arena, struct str base, struct str key)
{
	size_t len = base.len + key.len + 2;
	char *name = arena_bytes(arena, len);

	if (!name)
		return NULL;
	memcpy(name, base.p, base.len);
	name[base.len] = '[';
	if (key.len)
		memcpy(name + base.len + 1, key.p, key.len);
	name[len - 1] = ']';
	return expr_named(arena, EXPR_SUBSCRIPT, (struct str){ name, len });
}

struct str expr_subscript_base(const struct expr *e)
{
	const char *bracket = memchr(e->name.p, '[', e->name.len);

	return (struct str){ e->name.p, (size_t)(bracket - e->name.p) };
}

struct str expr_subscript_key(const struct expr *e)
{
	struct str key = str_after(e->name, expr_subscript_base(e).len + 1);

	key.len--;
	return key;
}

/* Copy children to slots, and count them into the parent's depth and size. */
static bool adopt(struct expr *parent, struct expr **slots, struct exprs children)
{
	for (uint32_t i = 0; i < children.len; i++) {
		struct expr *child = children.items[i];

		if (!child)
			return false;
		slots[i] = child;
		if (child->depth >= parent->depth)
			parent->depth = child->depth + 1;
		if (__builtin_add_overflow(parent->size, child->size, &parent->size))
			parent->size = UINT32_MAX;
	}
	return true;
}

static struct expr *new_parent(struct arena *arena, enum expr_kind kind, struct str name,
			       struct exprs params, struct exprs args)
{
	struct expr *e = new_node(arena, kind, (size_t)params.len + args.len);

	if (!e)
		return NULL;
	e->name = name;
	e->params = (struct exprs){ (struct expr **)(e + 1), params.len, 0 };
	e->args = (struct exprs){ e->params.items + params.len, args.len, 0 };
	return adopt(e, e->params.items, params) && adopt(e, e->args.items, args) ? e : NULL;
}

struct expr *expr_call(struct arena *arena, struct str name, struct exprs args)
{
	return new_parent(arena, EXPR_CALL, name, EXPRS_NONE, args);
}

struct expr *expr_curried(struct arena *arena, struct str name, struct exprs params,
			  struct exprs args)
{
	return new_parent(arena, EXPR_CURRIED, name, params, args);
}

struct expr *expr_lambda(struct arena *arena, struct exprs params, struct expr *body)
{
	return new_parent(arena, EXPR_LAMBDA, (struct str){ 0 }, params, EXPRS(body));
}

struct expr *expr_call1(struct arena *arena, const char *name, struct expr *a)
{
	return expr_call(arena, str_from(name), EXPRS(a));
}

struct expr *expr_call2(struct arena *arena, const char *name, struct expr *a, struct expr *b)
{
	return expr_call(arena, str_from(name), EXPRS(a, b));
}

struct expr *expr_call3(struct arena *arena, const char *name, struct expr *a, struct expr *b,
			struct expr *c)
{
	return expr_call(arena, str_from(name), EXPRS(a, b, c));
}

struct expr *expr_and(struct arena *arena, struct exprs terms)
{
	return terms.len == 1 ? terms.items[0] : expr_call(arena, STR("and"), terms);
}

struct expr *expr_or(struct arena *arena, struct exprs terms)
{
	return terms.len == 1 ? terms.items[0] : expr_call(arena, STR("or"), terms);
}

int expr_terms(struct arena *arena, struct expr *e, const char *op, struct exprs *terms)
{
	if (!e)
		return 0;
	if (!expr_is_call(e, op))
		return exprs_push(arena, terms, e);
	for (uint32_t i = 0; i < e->args.len; i++)
		if (expr_terms(arena, e->args.items[i], op, terms) < 0)
			return -1;
	return 0;
}

struct expr *expr_copy(struct arena *arena, const struct expr *e)
{
	struct expr *copy = e ? arena_bytes(arena, sizeof(*copy)) : NULL;

	if (copy)
		*copy = *e;
	return copy;
}

struct expr *expr_with_alias(struct arena *arena, struct expr *e, struct str alias)
{
	if (!e || str_eq(e->alias, alias))
		return e;
	e = expr_copy(arena, e);
	if (e)
		e->alias = alias;
	return e;
}

struct expr *expr_with_args(struct arena *arena, const struct expr *e, struct exprs args)
{
	struct expr *copy = e ? new_parent(arena, e->kind, e->name, e->params, args) : NULL;

	if (copy) {
		copy->alias = e->alias;
		copy->at = e->at;
	}
	return copy;
}

bool expr_to_int(const struct expr *e, int64_t *value)
{
	if (e->kind != EXPR_INT || e->magnitude > (uint64_t)INT64_MAX + e->negative)
		return false;
	*value = (int64_t)(e->negative ? -e->magnitude : e->magnitude);
	return true;
}

bool expr_to_uint(const struct expr *e, uint64_t *value)
{
	if (e->kind != EXPR_INT || e->negative)
		return false;
	*value = e->magnitude;
	return true;
}

/* The bytes of what a leaf holds beside its name. */
static struct str payload(const struct expr *e)
{
	switch (e->kind) {
	case EXPR_BOOL:
		return (struct str){ (const char *)&e->boolean, sizeof(e->boolean) };
	case EXPR_INT:
	case EXPR_FLOAT:
	case EXPR_DATETIME:
		return (struct str){ (const char *)&e->magnitude, sizeof(e->magnitude) };
	case EXPR_STRING:
		return e->string;
	case EXPR_COLUMN:
	case EXPR_SUBSCRIPT:
		return e->table;
	default:
		return STR("");
	}
}

static bool compare(const struct expr *a, const struct expr *b, bool aliases);

static bool compare_lists(struct exprs a, struct exprs b, bool aliases)
{
	if (a.len != b.len)
		return false;
	for (uint32_t i = 0; i < a.len; i++)
		if (!compare(a.items[i], b.items[i], aliases))
			return false;
	return true;
}

static bool compare(const struct expr *a, const struct expr *b, bool aliases)
{
	if (a == b)
		return true;
	if (!a || !b || a->kind != b->kind || a->size != b->size || a->negative != b->negative ||
	    !str_eq(a->name, b->name) || (aliases && !str_eq(a->alias, b->alias)))
		return false;
	if (a->kind < EXPR_CALL)
		return str_eq(payload(a), payload(b));
	return compare_lists(a->params, b->params, aliases) &&
	       compare_lists(a->args, b->args, aliases);
}

bool expr_equal(const struct expr *a, const struct expr *b)
{
	return compare(a, b, false);
}

bool expr_same(const struct expr *a, const struct expr *b)
{
	return compare(a, b, true);
}

static uint64_t mix(uint64_t hash, uint64_t more)
{
	hash = (hash ^ more) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 32;
}

static uint64_t mix_bytes(uint64_t hash, struct str s)
{
	return s.len ? mix(hash, hash_bytes(s.p, s.len)) : hash;
}

static uint64_t mix_list(uint64_t hash, struct exprs list)
{
	for (uint32_t i = 0; i < list.len; i++)
		hash = mix(hash, expr_hash(list.items[i]));
	return hash;
}

uint64_t expr_hash(const struct expr *e)
{
	uint64_t hash = mix_bytes(mix(e->kind, (uint64_t)e->negative << 8), e->name);

	if (e->kind < EXPR_CALL)
		return mix_bytes(hash, payload(e));
	return mix_list(mix_list(hash, e->params), e->args);
}

int expr_check_limits(const struct expr *e, struct error *err)
{
	if (e->depth > EXPR_MAX_DEPTH)
		return error_at(err, e->at,
				"expression is nested deeper than the limit of %d levels",
				EXPR_MAX_DEPTH);
	if (e->size > EXPR_MAX_SIZE)
		return error_at(err, e->at, "expression is larger than the limit of %d terms",
				EXPR_MAX_SIZE);
	return 0;
}

struct str unqualified(struct str name, struct str table)
{
	size_t len = table.len + 1;
	bool qualified = table.len && name.len > len && name.p[table.len] == '.' &&
			 !memcmp(name.p, table.p, table.len) && !memchr(name.p, '[', len + 1);

	return str_after(name, qualified ? len : 0);
}
