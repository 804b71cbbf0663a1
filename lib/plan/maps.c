/* Maps such as tags: how a subscript reads one, and the index over its pairs. */
#include "base/number.h"
#include "plan/passes.h"

struct expr *value_at_key(struct arena *arena, struct expr *keys, struct expr *values,
			  struct expr *key)
{
	return expr_call2(arena, "arrayElement", values, expr_call2(arena, "indexOf", keys, key));
}

static struct expr *key_literal(const struct job *job, const struct expr *e,
				const struct type *keys)
{
	enum type_kind kind = type_base(keys->args[0])->kind;
	uint64_t number;

	if (kind != TYPE_UINT && kind != TYPE_INT)
		return expr_string(job->arena, expr_subscript_key(e));
	if (parse_u64(expr_subscript_key(e), &number))
		return expr_uint(job->arena, number);
	error_at(job->p->err, e->at, "the keys of \"%.*s\" are numbers",
		 STR_ARG(expr_subscript_base(e)));
	return NULL;
}

/* A map is a column of that type, or the two arrays NAME.key and NAME.value. */
static struct expr *lower(void *ctx, struct expr *e)
{
	const struct job *job = ctx;
	const struct map *columns = &job->store->columns;
	struct arena *arena = job->arena;
	struct str base, keys, values;

	if (e->kind != EXPR_SUBSCRIPT)
		return e;
	base = expr_subscript_base(e);
	keys = concat(arena, base, STR(".key"));
	values = concat(arena, base, STR(".value"));
	if (column_kind(columns, keys) == TYPE_ARRAY && map_get(columns, values))
		return value_at_key(arena, expr_column(arena, keys), expr_column(arena, values),
				    key_literal(job, e, map_get(columns, keys)));
	if (column_kind(columns, base) == TYPE_MAP)
		return expr_call2(arena, "arrayElement", expr_column(arena, base),
				  key_literal(job, e, type_base(map_get(columns, base))));
	error_at(job->p->err, e->at, "\"%.*s\" is not a map with the key \"%.*s\"", STR_ARG(base),
		 STR_ARG(expr_subscript_key(e)));
	return NULL;
}

int lower_subscripts(struct job *job)
{
	return query_rewrite(job->arena, job->q, CLAUSE_ALL, lower, job);
}

/*
 * hash-map: [MAP, HASHES].  HASHES holds cityHash64('key=value') of each pair, and has an index.
 * It pays only if it spares ClickHouse from reading the map, so all conditions use it or none does.
 */

struct hasher {
	struct job *job;
	struct str map;
	size_t uses;
};

static enum walk count_uses(void *ctx, struct expr *e)
{
	struct hasher *h = ctx;

	h->uses += is_column_or_subscript(e) && e->name.len > h->map.len &&
		   !memcmp(e->name.p, h->map.p, h->map.len) && strchr(".[", e->name.p[h->map.len]);
	return WALK_ON;
}

/* If e compares tags[key] or ifNull(tags[key], '') with strings, say how. */
static enum comparison key_compared(const struct hasher *h, const struct expr *e, struct str *key,
				    struct exprs *strings)
{
	enum comparison c = compared_with_literals(e, strings);
	const struct expr *left = c ? e->args.items[0] : NULL;

	if (left && expr_is_call(left, "ifNull") && left->args.len == 2 &&
	    left->args.items[1]->kind == EXPR_STRING && !left->args.items[1]->string.len)
		left = left->args.items[0];
	if (!left || left->kind != EXPR_SUBSCRIPT || !str_eq(expr_subscript_base(left), h->map) ||
	    !all_of_kind(*strings, EXPR_STRING))
		return NOT_COMPARISON;
	*key = expr_subscript_key(left);
	return c;
}

/* Sentry asks both that a tag is not empty, and that it has some value. */
static struct expr *drop_implied(struct hasher *h, struct expr *all)
{
	struct arena *arena = h->job->arena;
	struct exprs kept = { 0 }, strings;
	struct map values = { 0 };
	struct str key;

	for (uint32_t i = 0; i < all->args.len; i++)
		if (key_compared(h, all->args.items[i], &key, &strings) == CMP_EQ &&
		    !map_put(&values, arena, key, strings.items[0]))
			return NULL;
	for (uint32_t i = 0; i < all->args.len; i++) {
		struct expr *term = all->args.items[i];
		const struct expr *value = key_compared(h, term, &key, &strings) == CMP_NE
						   ? map_get(&values, key)
						   : NULL;

		if (value && value->string.len && !expr_equal(value, strings.items[0]))
			h->uses--;
		else if (exprs_push(arena, &kept, term) < 0)
			return NULL;
	}
	return expr_and(arena, kept);
}

static struct expr *hash_pair(struct arena *arena, struct str key, struct str value)
{
	char *pair = arena_bytes(arena, 2 * key.len + 1 + value.len);
	size_t len = 0;

	if (!pair)
		return NULL;
	for (size_t i = 0; i < key.len; i++) {
		if (key.p[i] == '=' || key.p[i] == '\\')
			pair[len++] = '\\';
		pair[len++] = key.p[i];
	}
	pair[len++] = '=';
	memcpy(pair + len, value.p, value.len);
	return expr_call1(arena, "cityHash64",
			  expr_string(arena, (struct str){ pair, len + value.len }));
}

/* An empty value also stands for a missing key, which has no hash. */
static struct expr *use_hashes(void *ctx, struct expr *e)
{
	struct hasher *h = ctx;
	struct arena *arena = h->job->arena;
	struct exprs strings, hashes = { 0 };
	struct expr *column;
	enum comparison c;
	struct str key;

	if (expr_is_call(e, "and") && e->args.len && h->uses > 1 && !(e = drop_implied(h, e)))
		return NULL;
	if (expr_is_call(e, "and") || expr_is_call(e, "or"))
		return expr_map(arena, e, use_hashes, h);
	c = key_compared(h, e, &key, &strings);
	if ((c != CMP_EQ && c != CMP_IN) || !strings.len)
		return e;
	for (uint32_t i = 0; i < strings.len; i++) {
		if (!strings.items[i]->string.len)
			return e;
		if (exprs_push(arena, &hashes, hash_pair(arena, key, strings.items[i]->string)) < 0)
			return NULL;
	}
	h->uses--;
	column = expr_column(arena, h->job->step->columns[1]);
	if (c == CMP_EQ)
		return expr_call2(arena, "has", column, hashes.items[0]);
	return expr_call2(arena, "hasAny", column, expr_call(arena, STR("array"), hashes));
}

int pass_hash_map(struct job *job)
{
	struct hasher h = { job, job->step->columns[0] };
	struct expr *where;

	query_walk(job->q, CLAUSE_WHERE, count_uses, &h);
	if (!h.uses)
		return 0;
	where = use_hashes(&h, job->q->where);
	if (where && !h.uses)
		job->q->where = where;
	return where ? 0 : -1;
}

/* spread: [MAP...].  A map's pairs are in MAP_0, MAP_1 and so on, by the FNV-1a hash of the key. */

static struct str bucket_name(struct arena *arena, struct str map, size_t bucket)
{
	return str_from(arena_printf(arena, "%.*s_%zu", STR_ARG(map), bucket));
}

size_t count_buckets(struct arena *arena, const struct store *store, struct str map)
{
	size_t count = 0;

	while (!arena->failed && map_get(&store->columns, bucket_name(arena, map, count)))
		count++;
	return count;
}

static struct expr *bucket_with(const struct job *job, const struct expr *map, struct str key)
{
	uint32_t hash = 2166136261U;

	for (size_t i = 0; i < key.len; i++)
		hash = (hash ^ (unsigned char)key.p[i]) * 16777619U;
	return expr_column(job->arena,
			   bucket_name(job->arena, map->name, hash % job->step->buckets));
}

static struct expr *from_all_buckets(const struct job *job, const struct expr *call)
{
	struct arena *arena = job->arena;
	struct exprs parts = { 0 };

	for (size_t i = 0; i < job->step->buckets; i++) {
		struct expr *bucket =
			expr_column(arena, bucket_name(arena, call->args.items[0]->name, i));

		if (exprs_push(arena, &parts, expr_with_args(arena, call, EXPRS(bucket))) < 0)
			return NULL;
	}
	return expr_call(arena, STR("arrayConcat"), parts);
}

static bool is_call_on_map(const struct job *job, const struct expr *e, const char *function)
{
	return expr_is_call(e, function) && e->args.len == 1 &&
	       step_column(job->step, e->args.items[0]) >= 0;
}

static struct expr *spread(void *ctx, struct expr *e)
{
	const struct job *job = ctx;
	struct arena *arena = job->arena;
	struct expr *map = e->args.len == 2 ? e->args.items[0] : NULL;
	struct expr *key = map ? e->args.items[1] : NULL;

	if (e->kind == EXPR_SUBSCRIPT) {
		map = expr_column(arena, expr_subscript_base(e));
		key = expr_string(arena, expr_subscript_key(e));
		if (map && step_column(job->step, map) < 0)
			return e;
		return map && key ? expr_call2(arena, "arrayElement",
					       bucket_with(job, map, key->string), key)
				  : NULL;
	}
	if (is_call_on_map(job, e, "mapKeys") || is_call_on_map(job, e, "mapValues"))
		return from_all_buckets(job, e);
	if (!key || key->kind != EXPR_STRING)
		return expr_map(arena, e, spread, ctx);
	if (expr_is_call(e, "has") && is_call_on_map(job, map, "mapKeys"))
		map = expr_with_args(arena, map,
				     EXPRS(bucket_with(job, map->args.items[0], key->string)));
	else if (step_column(job->step, map) >= 0 &&
		 (expr_is_call(e, "has") || expr_is_call(e, "arrayElement") ||
		  expr_is_call(e, "mapContains")))
		map = bucket_with(job, map, key->string);
	else
		map = spread(ctx, map);
	return expr_with_args(arena, e, EXPRS(map, key));
}

int pass_spread(struct job *job)
{
	if (query_map(job->q, CLAUSE_ALL, spread, job) < 0)
		return -1;
	return check_size(job->p, job->q);
}
