#include "catalog/dialect.h"

#include "base/number.h"
#include "base/sql.h"
#include "base/suggest.h"

/* One use of a class. */
struct use {
	struct arena *arena;
	const struct node *at, *args;
	const struct node *item; /* of the argument that a part repeats for */
	const char *group;
	struct node *result;
	struct error *err;
};

/* Give into one more item.  The first moves its items, so a parsed node's are never written to. */
static int append(struct arena *arena, struct node *into, const struct node *item,
		  struct error *err)
{
	if (!into->room) {
		struct node *items = ARENA_ARRAY(arena, struct node, 2 * into->count + 1);

		if (!items)
			return error_oom(err);
		if (into->count)
			memcpy(items, into->items, into->count * sizeof(*items));
		into->items = items;
		into->room = into->count + 1;
	}
	into->items[into->count++] = *item;
	into->room--;
	return 0;
}

/* Lists are joined and maps merged. */
static int merge(struct arena *arena, struct node *into, const struct node *more, struct error *err)
{
	if (into->kind != more->kind || (more->kind != NODE_LIST && more->kind != NODE_MAP)) {
		*into = *more;
		return 0;
	}
	NODE_EACH (item, more) {
		const struct node *old = item->key ? node_get(into, item->key) : NULL;
		struct node merged = old ? *old : *item;
		const struct node *whole;

		if (!item->key && append(arena, into, item, err) < 0)
			return -1;
		if (!item->key)
			continue;
		if (old && merge(arena, &merged, item, err) < 0)
			return -1;
		whole = node_merge(arena, into,
				   &(struct node){ NODE_MAP, false, into->key, NULL, &merged, 1,
						   into->file, into->line });
		if (!whole)
			return error_oom(err);
		*into = *whole;
	}
	return 0;
}

/* An argument.  A set, which YAML writes as a map with no values, becomes a list. */
static int argument(const struct use *u, struct str name, struct node *value)
{
	const char *key = arena_cstr(u->arena, name);
	const struct node *given = key ? node_get(u->args, key) : NULL;

	*value = (struct node){ NODE_SCALAR, .file = u->at->file, .line = u->at->line };
	if (u->item && str_is(name, "value"))
		given = u->item;
	else if (u->item && (str_is(name, "key") || str_is(name, "group")))
		value->text = str_is(name, "key") ? u->item->key : u->group;
	if (!given)
		return value->text ? 0
				   : node_error(u->at, u->err, "the argument \"%.*s\" is missing",
						STR_ARG(name));
	*value = *given;
	if (given->kind != NODE_MAP || !given->count || given->items[0].kind != NODE_NULL)
		return 0;
	*value = (struct node){ NODE_LIST, .file = given->file, .line = given->line };
	NODE_EACH (member, given) {
		struct node word = { NODE_SCALAR, .text = member->key, .file = given->file,
				     .line = given->line };

		if (append(u->arena, value, &word, u->err) < 0)
			return -1;
	}
	return 0;
}

static int add_argument(const struct use *u, struct buf *out, struct str name)
{
	bool literal = str_starts(name, "'");
	struct node value;
	double number;

	if (argument(u, literal ? (struct str){ name.p + 1, name.len - 2 } : name, &value) < 0 ||
	    node_expect(&value, NODE_SCALAR, u->err) < 0 || !value.text)
		return -1;
	if (literal && (value.quoted || !parse_double(str_from(value.text), &number)))
		sql_add_string(out, value.text);
	else
		buf_adds(out, value.text);
	return 0;
}

static int fill_text(const struct use *u, struct node *node)
{
	const char *text = node->text, *open, *close;
	struct buf out = BUF_INIT;
	int result = 0;

	for (; !result && (open = strchr(text, '<')) && (close = strchr(open, '>'));
	     text = close + 1) {
		struct str name = { open + 1, (size_t)(close - open - 1) };

		if (open == node->text && !close[1])
			return argument(u, name, node);
		buf_add(&out, text, (size_t)(open - text));
		result = add_argument(u, &out, name);
	}
	buf_adds(&out, text);
	node->text = arena_cstr(u->arena, buf_str(&out));
	if (!result && (!node->text || out.failed))
		result = error_oom(u->err);
	buf_release(&out);
	return result;
}

/* Copy a part of a class, with its arguments in place, and the place of its use. */
static int fill(const struct use *u, const struct node *template, struct node *node)
{
	*node = (struct node){ template->kind, .text = template->text, .file = u->at->file,
			       .line = u->at->line };
	if (node->text && fill_text(u, node) < 0)
		return -1;
	node->key = template->key;
	NODE_EACH (item, template) {
		struct str key = str_from(item->key);
		struct node filled;

		if (str_is(key, "if") || str_is(key, "unless") || str_is(key, "each"))
			continue;
		if (fill(u, item, &filled) < 0 || append(u->arena, node, &filled, u->err) < 0)
			return -1;
	}
	return 0;
}

static int add_part(struct use *u, const struct node *part, const struct node *each)
{
	struct node filled;

	if (!each)
		return fill(u, part, &filled) < 0 ? -1
						  : merge(u->arena, u->result, &filled, u->err);
	NODE_EACH (item, each) {
		u->group = each->key;
		u->item = item;
		if (add_part(u, part, item->kind == NODE_MAP ? item : NULL) < 0)
			return -1;
	}
	return 0;
}

static bool is_set(const struct use *u, const char *name)
{
	const struct node *value = node_get(u->args, name);
	bool flag = true;

	if (value && value->text)
		parse_bool(str_from(value->text), &flag);
	return value && flag && !str_is(str_from(value->text), "value");
}

static int add_class(struct catalog *catalog, struct use *u, const char *name)
{
	const struct node *classes = node_get(
		catalog_document(catalog, CATALOG_RULES, "snuba-classes", u->err), "classes");
	struct suggest near = { .word = str_from(name) };

	if (!classes)
		return -1;
	if (!node_get(classes, name)) {
		NODE_EACH (class, classes)
			suggest_offer(&near, str_from(class->key));
		node_error(u->at, u->err, "the class \"%s\" has no counterpart here", name);
		error_hint(u->err, "Write it as a rewrite or a pass; see snuba-catalog(5).");
		return suggest_hint(&near, u->err);
	}
	NODE_EACH (part, node_get(classes, name)) {
		const char *only_if = node_get_text(part, "if"),
			   *unless = node_get_text(part, "unless");
		const char *each = node_get_text(part, "each");
		struct node items;

		if ((only_if && !is_set(u, only_if)) || (unless && is_set(u, unless)))
			continue;
		if ((each && argument(u, str_from(each), &items) < 0) ||
		    add_part(u, part, each ? &items : NULL) < 0)
			return -1;
	}
	return 0;
}

/* Each item of the list is {ROLE: CLASS, args: {...}}. */
static int add_classes(struct catalog *catalog, struct node *result, const struct node *list,
		       const char *role, struct error *err)
{
	NODE_EACH (item, list) {
		struct use u = { catalog_arena(catalog), item, node_get(item, "args"),
				 .result = result, .err = err };
		const char *name = node_get_text(item, role);

		if (!name)
			return node_error(item, err, "\"%s\" is missing", role);
		if (add_class(catalog, &u, name) < 0)
			return -1;
	}
	return 0;
}

static int add_mappers(struct catalog *catalog, struct node *entity, struct error *err)
{
	const struct node *given = node_get(entity, "storages"), *whole;
	struct node storages = { NODE_LIST, false, "storages", .file = entity->file,
				 .line = entity->line };
	struct node change = *entity;

	NODE_EACH (item, given) {
		struct node storage = *item;

		NODE_EACH (list, node_get(item, "translation_mappers"))
			if (add_classes(catalog, &storage, list, "mapper", err) < 0)
				return -1;
		if (append(catalog_arena(catalog), &storages, &storage, err) < 0)
			return -1;
	}
	if (!given || given->kind != NODE_LIST)
		return 0;
	change.items = &storages;
	change.count = 1;
	whole = node_merge(catalog_arena(catalog), entity, &change);
	if (whole)
		*entity = *whole;
	return whole ? 0 : error_oom(err);
}

const struct node *dialect_translate(struct catalog *catalog, const struct node *document,
				     struct error *err)
{
	const char *deleted =
		node_get_text(node_get(document, "schema"), "not_deleted_mandatory_condition");
	struct arena *arena = catalog_arena(catalog);
	struct node *result = ARENA_NEW(arena, struct node);
	struct node where = { NODE_SCALAR, false, "where", .file = document->file,
			      .line = document->line };

	if (!result || (deleted && !(where.text = arena_printf(arena, "%s = 0", deleted)))) {
		error_oom(err);
		return NULL;
	}
	*result = *document;
	if ((deleted && append(arena, result, &where, err) < 0) ||
	    add_mappers(catalog, result, err) < 0 ||
	    add_classes(catalog, result, node_get(document, "validators"), "validator", err) < 0 ||
	    add_classes(catalog, result, node_get(document, "query_processors"), "processor", err) <
		    0)
		return NULL;
	return result;
}
