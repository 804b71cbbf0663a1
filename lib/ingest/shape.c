#include "ingest/shape.h"

#include "base/number.h"
#include "ingest/put.h"

struct step {
	struct str name; /* its pointer is NULL for an index */
	uint64_t index;
};

static bool take_until(struct str *rest, char closer, struct str *inside)
{
	const char *end = memchr(rest->p + 1, closer, rest->len - 1);

	if (!end)
		return false;
	*inside = (struct str){ rest->p + 1, (size_t)(end - rest->p - 1) };
	*rest = str_after(*rest, inside->len + 2);
	return true;
}

/* Take the next step of a path that is not empty, and the dot after it. */
static bool take_step(struct str *rest, struct step *step)
{
	struct str digits;

	*step = (struct step){ 0 };
	if (*rest->p == '[') {
		if (!take_until(rest, ']', &digits) || !parse_u64(digits, &step->index))
			return false;
	} else if (*rest->p == '"') {
		if (!take_until(rest, '"', &step->name))
			return false;
	} else {
		step->name = (struct str){ rest->p, strcspn(rest->p, ".[") };
		if (!step->name.len)
			return false;
		*rest = str_after(*rest, step->name.len);
	}
	if (!rest->len || *rest->p == '[')
		return true;
	*rest = str_after(*rest, 1);
	return rest->p[-1] == '.' && rest->len;
}

int path_check(const char *path, struct error *err)
{
	struct step step;

	for (struct str rest = str_from(path); rest.len;)
		if (!take_step(&rest, &step)) {
			error_set(err, ST_USAGE, "\"%s\" is not a path to a field", path);
			return error_hint(err,
					  "Paths look like user.id, items[0].sku or \"a.b\".c.");
		}
	return 0;
}

static bool leads_to(const struct step *step, const struct place *place)
{
	return step->name.p ? place->name.p && str_eq(place->name, step->name)
			    : !place->name.p && place->index == step->index;
}

/* Find or make the place at the end of a path.  It has no slot yet if its slot is 0. */
static struct place *reach(struct arena *arena, struct place *place, const char *path)
{
	struct step step;

	for (struct str rest = str_from(path); rest.len && take_step(&rest, &step);) {
		struct place **link = &place->child;

		while (*link && !leads_to(&step, *link))
			link = &(*link)->sibling;
		if (!*link) {
			*link = ARENA_NEW(arena, struct place);
			if (!*link)
				return NULL;
			**link = (struct place){ .name = step.name, .index = step.index };
			place->has_indexes |= !step.name.p;
		}
		place = *link;
	}
	return place;
}

static void add_key(struct arena *arena, struct place *parent, struct str name,
		    const struct place *place, bool is_alias)
{
	struct key key = {
		word_head(name), key_tail(name), name,	   place,
		place->slot,	 place->raw,	 is_alias, ARENA_NEW(arena, struct guess)
	};
	size_t i = key_hash(key.head, key.tail);

	while (parent->keys[i & parent->key_mask].place)
		i++;
	parent->keys[i & parent->key_mask] = key;
}

/* Give slots to the places that paths only pass through, and make the hash tables. */
static bool finish_place(struct arena *arena, struct layout *layout, struct place *place)
{
	size_t names = 0, size = 16;

	for (struct place *child = place->child; child; child = child->sibling) {
		if (!child->slot)
			child->slot = layout->nslots++;
		names += (child->name.p != NULL) + (child->alias != NULL);
		if (!finish_place(arena, layout, child))
			return false;
	}
	if (!names)
		return true;
	while (size < 3 * names)
		size *= 2;
	place->keys = ARENA_ARRAY(arena, struct key, size);
	place->key_mask = size - 1;
	place->guesses = ARENA_ARRAY(arena, struct guess, 1 + PLACE_GUESSES);
	for (const struct place *child = place->child; child && place->keys;
	     child = child->sibling) {
		if (child->name.p)
			add_key(arena, place, child->name, child, false);
		if (child->alias)
			add_key(arena, place, str_from(child->alias), child, true);
	}
	return !arena->failed;
}

static const struct field *field_at(const struct shape *shape, size_t i)
{
	const struct field *field = &shape->fields[i];

	return field->path || field->column || !shape->base ? field : &shape->base->fields[i];
}

static const char *full_path(struct arena *arena, const struct layout *layout, const char *path)
{
	bool dot = *layout->path && *path && *path != '[';

	return arena_printf(arena, "%s%s%s", layout->path, dot ? "." : "", path);
}

static bool add_place(struct ingest *in, struct layout *layout, size_t i)
{
	const struct field *field = field_at(layout->shape, i);
	struct place *place = reach(&in->arena, &layout->root, field->path);
	unsigned open = field->open ? field->open : field->items != 0;

	if (!place)
		return false;
	layout->places[i] = place;
	if (!place->slot && place != &layout->root)
		place->slot = i;
	if (field->alias)
		place->alias = field->alias;
	if (open > place->open)
		place->open = open;
	place->raw |= field->raw;
	place->checked |= field->checked;
	if (field->each) {
		place->each = &in->layouts[field->each];
		in->layouts[field->each].path = arena_printf(
			&in->arena, "%s[]", full_path(&in->arena, layout, field->path));
	}
	return !in->arena.failed;
}

/* For a value of this type.  The column's type is NULL if the rule has no column. */
static enum action action_of(const struct rule *rule, const struct type *column,
			     enum value_type type)
{
	if (!(rule->types >> type & 1))
		return APPLY_RULE;
	if (rule->items && (IS_ARRAY | IS_OBJECT) >> type & 1)
		return type == VALUE_ARRAY && column && column->kind == TYPE_ARRAY && !rule->put
			       ? PUT_ITEMS
			       : APPLY_RULE;
	if (!column)
		return PASS;
	if (IS_NOTHING >> type & 1 && !rule->always)
		return rule->fallback ? APPLY_RULE : PUT_DEFAULT;
	if (type == VALUE_STRING && column->kind == TYPE_STRING &&
	    (!rule->put || rule->put == put_text))
		return PUT_STRING;
	if (rule->put)
		return CALL_PUT;
	if (type == VALUE_STRING && column->kind == TYPE_UUID)
		return PUT_UUID;
	return type == VALUE_UINT || (type == VALUE_BOOL &&
				      (column->kind == TYPE_UINT || column->kind == TYPE_BOOL))
		       ? PUT_UINT
		       : APPLY_RULE;
}

static void choose_actions(struct rule *rule, const struct type *column, bool nested)
{
	if (column && nested && column->kind == TYPE_ARRAY)
		column = type_base(column->args[0]);
	for (enum value_type type = 0; type < VALUE_TYPES; type++)
		rule->actions[type] = (uint8_t)action_of(rule, column, type);
}

static int add_rule(struct ingest *in, struct layout *layout, size_t i, struct error *err)
{
	const struct field *field = field_at(layout->shape, i);
	const struct place *place = layout->places[i];
	struct rule rule = {
		.value_at = (place ? place->slot : i) * sizeof(struct value),
		.types = field->types ? field->types : IS_ANYTHING,
		.items = field->items,
		.put = field->put,
		.has_column = field->column,
		.always = field->always,
		.empty_array_ok = in->dialect->strict && field->types & IS_OBJECT && !field->open,
		.path = full_path(&in->arena, layout, place ? field->path : ""),
	};
	size_t column = 0;

	if (!field->column && rule.types == IS_ANYTHING && !rule.items)
		return 0;
	if (field->column && ingest_add_column(in, field->column, &column, err) < 0)
		return -1;
	rule.vector_at = column * sizeof(struct vector);
	if (field->fallback &&
	    !(rule.fallback = read_constant(&in->arena, str_from(field->fallback), err)))
		return -1;
	choose_actions(&rule, field->column ? type_base(in->columns[column]->type) : NULL,
		       layout->shape->nested);
	for (unsigned list = 0; list <= MAX_VARIANTS; list++) {
		struct rule *slot;

		if (list ? !(field->when >> (list - 1) & 1) : field->when)
			continue;
		slot = ARENA_PUSH(&in->arena, layout->rules[list], layout->nrules[list]);
		if (!slot)
			return error_oom(err);
		*slot = rule;
	}
	return 0;
}

static int compile(struct ingest *in, struct layout *layout, struct error *err)
{
	size_t count = layout->shape->count;

	layout->nslots = count;
	layout->places = ARENA_ARRAY(&in->arena, const struct place *, count);
	for (size_t i = 0; i < count; i++)
		if (!layout->places ||
		    (field_at(layout->shape, i)->path && !add_place(in, layout, i)))
			return error_oom(err);
	if (!finish_place(&in->arena, layout, &layout->root))
		return error_oom(err);
	layout->nothing = ARENA_ARRAY(&in->arena, struct value, layout->nslots);
	for (size_t i = 0; i < count; i++)
		if (add_rule(in, layout, i, err) < 0)
			return -1;
	return in->arena.failed ? error_oom(err) : 0;
}

int shapes_compile(struct ingest *in, const struct shape *shapes, size_t count, struct error *err)
{
	in->layouts = ARENA_ARRAY(&in->arena, struct layout, count);
	if (!in->layouts)
		return error_oom(err);
	for (size_t i = 0; i < count; i++)
		in->layouts[i] = (struct layout){ .shape = &shapes[i], .path = "" };
	for (size_t i = 0; i < count; i++)
		if (compile(in, &in->layouts[i], err) < 0)
			return -1;
	return 0;
}
