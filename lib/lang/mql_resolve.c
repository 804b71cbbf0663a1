#include "lang/mql_resolve.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/suggest.h"
#include "query/walk.h"

enum { LONGEST_CHAIN = 16 }; /* of names that map to names */

/* An MRI starts with the metric's type. */
static const struct {
	const char *dataset;
	char type;
	const char *entity;
} entities[] = {
	{ "metrics", 'c', "metrics_counters" },
	{ "metrics", 'd', "metrics_distributions" },
	{ "metrics", 's', "metrics_sets" },
	{ "generic_metrics", 'c', "generic_metrics_counters" },
};

static void *refuse_unmapped(struct mql_resolver *r, const char *what, struct str name,
			     struct span at)
{
	const struct map *mappings = &r->context->mappings;
	struct suggest near = { .word = name };

	error_at(r->err, at, "the mappings have no id for the %s \"%.*s\"", what, STR_ARG(name));
	if (r->context->for_people)
		error_hint(r->err, "Add it to the file that --mappings names; see mql(7).");
	for (size_t i = 0; i < mappings->count; i++)
		suggest_offer(&near, mappings->entries[i].key);
	suggest_hint(&near, r->err);
	return NULL;
}

static struct expr *placed(struct arena *arena, const struct expr *e, struct span at)
{
	struct expr *copy = expr_copy(arena, e);

	if (copy)
		copy->at = at;
	return copy;
}

/* The "namespace" of type:namespace/name@unit, or an empty string for any other name. */
static struct str namespace_of(struct str mri)
{
	struct str type, space = STR("");

	if (mql_is_mri(mri) && str_split(&mri, ':', &type))
		str_split(&mri, '/', &space);
	return space;
}

/* Follow a metric's name to its id, and note the first MRI on the way. */
static struct expr *find_metric_id(struct mql_resolver *r, const struct mql_series *series,
				   struct str *mri)
{
	struct str name = *mri = series->metric;

	for (int step = 0; step < LONGEST_CHAIN; step++) {
		struct expr *mapped = map_get(&r->context->mappings, name);

		if (!mql_is_mri(*mri))
			*mri = name;
		/* Sentry expects ClickHouse to be the one that refuses a metric with no id. */
		if (!mapped && !step && !r->context->for_people)
			return expr_string(r->arena, name);
		if (!mapped)
			return refuse_unmapped(r, "metric", name, series->at);
		if (mapped->kind != EXPR_STRING)
			return mapped;
		name = mapped->string;
	}
	error_at(r->err, series->at, "the mappings of \"%.*s\" go round in a circle",
		 STR_ARG(series->metric));
	return NULL;
}

int mql_resolve_metric(struct mql_resolver *r, const struct mql_series *series)
{
	struct str mri, dataset = r->context->dataset, space;

	r->metric_id = find_metric_id(r, series, &mri);
	r->metric_id = placed(r->arena, r->metric_id, series->at);
	if (!r->metric_id)
		return -1;
	space = namespace_of(mri);
	if (!space.len) {
		error_at(r->err, series->at, "the mappings give no MRI for \"%.*s\"", STR_ARG(mri));
		return error_hint(
			r->err,
			"Map it to a name such as c:sessions/session@none, and that to the id.");
	}
	if (!dataset.len)
		dataset = str_is(space, "sessions") ? STR("metrics") : STR("generic_metrics");
	r->values_are_ids = str_is(dataset, "metrics");
	r->use_case = r->context->use_case ? r->context->use_case : expr_string(r->arena, space);
	for (size_t i = 0; i < ARRAY_SIZE(entities); i++)
		if (str_is(dataset, entities[i].dataset) && *mri.p == entities[i].type) {
			r->entity = from_named(FROM_ENTITY, str_from(entities[i].entity));
			r->entity.at = series->at;
			return 0;
		}
	return error_at(r->err, series->at, "dataset \"%.*s\" has no metrics of the type \"%c\"",
			STR_ARG(dataset), *mri.p & 0x80 ? '?' : *mri.p);
}

struct expr *mql_resolve_tag(struct mql_resolver *r, struct expr *tag)
{
	const struct expr *id = map_get(&r->context->mappings, tag->name);
	struct str key;

	if (!id && r->context->for_people && !str_is(tag->name, "project_id") &&
	    !str_is(tag->name, "org_id"))
		return refuse_unmapped(r, "tag", tag->name, tag->at);
	if (!id)
		return tag;
	key = id->kind == EXPR_STRING
		      ? id->string
		      : str_from(arena_printf(r->arena, "%s%" PRIu64, id->negative ? "-" : "",
					      id->magnitude));
	return placed(
		r->arena,
		expr_subscript(r->arena, r->values_are_ids ? STR("tags") : STR("tags_raw"), key),
		tag->at);
}

static struct expr *resolve_id(void *ctx, struct expr *e)
{
	struct mql_resolver *r = ctx;
	struct expr *id = e->kind == EXPR_STRING ? map_get(&r->context->mappings, e->string) : e;

	if (!id && r->context->for_people)
		return refuse_unmapped(r, "value", e->string, e->at);
	return id ? id : e;
}

/* All values are written as strings, even those of project_id. */
static struct expr *resolve_number(void *ctx, struct expr *e)
{
	const struct mql_resolver *r = ctx;
	uint64_t number;

	return e->kind == EXPR_STRING && parse_u64(e->string, &number) ? expr_uint(r->arena, number)
								       : e;
}

static struct expr *like_pattern(struct mql_resolver *r, const struct expr *prefix)
{
	char *pattern = arena_bytes(r->arena, 2 * prefix->string.len + 1);
	size_t len = 0;

	if (!pattern)
		return NULL;
	for (size_t i = 0; i < prefix->string.len; i++) {
		char c = prefix->string.p[i];

		if (c == '%' || c == '_' || c == '\\')
			pattern[len++] = '\\';
		pattern[len++] = c;
	}
	pattern[len++] = '%';
	return placed(r->arena, expr_string(r->arena, (struct str){ pattern, len }), prefix->at);
}

static struct expr *resolve_comparison(void *ctx, struct expr *e)
{
	struct mql_resolver *r = ctx;
	struct expr *tag, *value;

	if (expr_is_call(e, "and") || expr_is_call(e, "or"))
		return expr_map(r->arena, e, resolve_comparison, r);
	tag = mql_resolve_tag(r, e->args.items[0]);
	value = e->args.items[1];
	if (!tag)
		return NULL;
	if (expr_is_call(e, "like") || expr_is_call(e, "notLike")) {
		if (r->values_are_ids && r->context->for_people) {
			error_at(r->err, value->at,
				 "this metric's tags hold ids, which have no prefix");
			return NULL;
		}
		value = like_pattern(r, value);
	} else if (tag->kind == EXPR_COLUMN && r->context->for_people) {
		value = expr_rewrite(r->arena, value, resolve_number, r);
	} else if (r->values_are_ids) {
		value = expr_rewrite(r->arena, value, resolve_id, r);
	}
	return expr_with_args(r->arena, e, EXPRS(tag, value));
}

struct expr *mql_resolve_filter(struct mql_resolver *r, struct expr *filter)
{
	return resolve_comparison(r, filter);
}

/* Map the bytes of each id that tag may hold to its entry; if it has several, to the map itself. */
static bool invert_mappings(struct mql_resolver *r, const struct expr *tag, struct map *by_id)
{
	const struct map *mappings = &r->context->mappings;

	for (size_t i = 0; i < mappings->count; i++) {
		struct map_entry *entry = &mappings->entries[i];
		const struct expr *id = entry->value;
		void **slot;

		if (id->kind != EXPR_INT || id->negative || !id->magnitude ||
		    mql_is_mri(entry->key) || str_eq(entry->key, tag->name))
			continue;
		slot = map_slot(
			by_id, r->arena,
			(struct str){ (const char *)&id->magnitude, sizeof(id->magnitude) });
		if (!slot)
			return false;
		*slot = *slot ? (void *)by_id : entry;
	}
	return true;
}

struct expr *mql_show_value(struct mql_resolver *r, const struct expr *tag, struct expr *e)
{
	struct arena *arena = r->arena;
	struct exprs ids = EXPRS_NONE, names = EXPRS_NONE;
	struct map by_id = { 0 };

	if (!r->context->for_people || !r->values_are_ids ||
	    !map_get(&r->context->mappings, tag->name))
		return e;
	/* A series without the tag reads as 0. */
	if (!invert_mappings(r, tag, &by_id) || exprs_push(arena, &ids, expr_uint(arena, 0)) < 0 ||
	    exprs_push(arena, &names, expr_string(arena, STR(""))) < 0)
		return NULL;
	for (size_t i = 0; i < by_id.count; i++) {
		const struct map_entry *entry = by_id.entries[i].value;

		if (by_id.entries[i].value != &by_id &&
		    (exprs_push(arena, &ids, entry->value) < 0 ||
		     exprs_push(arena, &names, expr_string(arena, entry->key)) < 0))
			return NULL;
	}
	return expr_call(arena, STR("transform"),
			 EXPRS(e, expr_call(arena, STR("array"), ids),
			       expr_call(arena, STR("array"), names),
			       expr_call1(arena, "toString", e)));
}
