#include "catalog/node.h"

#include "base/number.h"
#include "base/suggest.h"

/* Marks an error that names its file and line. */
static const char placed[] = "catalog";

static struct node *find(const struct node *map, const char *key)
{
	for (size_t i = 0; map && map->kind == NODE_MAP && i < map->count; i++)
		if (!strcmp(map->items[i].key, key))
			return &map->items[i];
	return NULL;
}

const struct node *node_get(const struct node *map, const char *key)
{
	const struct node *value = find(map, key);

	return value && value->kind != NODE_NULL ? value : NULL;
}

const char *node_get_text(const struct node *map, const char *key)
{
	const struct node *value = find(map, key);

	return value ? value->text : NULL;
}

const struct node *node_merge(struct arena *arena, const struct node *base, const struct node *over)
{
	struct node *merged = ARENA_NEW(arena, struct node);
	struct node *items = ARENA_ARRAY(arena, struct node, base->count + over->count);

	if (!merged || !items)
		return NULL;
	*merged = *over;
	merged->items = items;
	merged->room = 0;
	for (merged->count = 0; merged->count < base->count; merged->count++)
		items[merged->count] = base->items[merged->count];
	NODE_EACH (item, over) {
		struct node *slot = find(merged, item->key);

		*(slot ? slot : &items[merged->count++]) = *item;
	}
	return merged;
}

int node_blame(const struct node *at, struct error *err)
{
	if (err->kind == placed || err->status == ST_SERVICE)
		return -1;
	err->status = ST_USAGE;
	err->kind = placed;
	err->at = (struct span){ 0 };
	return error_prefix(err, "%s:%u", at->file, at->line);
}

int node_error(const struct node *at, struct error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	error_vset(err, ST_USAGE, format, args);
	va_end(args);
	return node_blame(at, err);
}

static int must_be(const struct node *node, const char *wanted, struct error *err)
{
	const char *quote = node->key ? "\"" : "";

	return node_error(node, err, "%s%s%s must be %s%s%.80s%s", quote,
			  node->key ? node->key : "this", quote, wanted,
			  node->text ? ", not \"" : "", node->text ? node->text : "",
			  node->text ? "\"" : "");
}

int node_expect(const struct node *node, enum node_kind kind, struct error *err)
{
	static const char *const names[] = { [NODE_NULL] = "empty",
					     [NODE_SCALAR] = "a single value",
					     [NODE_LIST] = "a list",
					     [NODE_MAP] = "a mapping of keys to values" };

	return node->kind == kind ? 0 : must_be(node, names[kind], err);
}

bool words_have(struct words words, const char *word)
{
	for (size_t i = 0; i < words.count; i++)
		if (!strcmp(words.items[i], word))
			return true;
	return false;
}

static int read_words(struct arena *arena, const struct node *value, struct words *words,
		      struct error *err)
{
	bool is_list = value->kind == NODE_LIST;

	words->count = is_list ? value->count : 1;
	words->items = ARENA_ARRAY(arena, const char *, words->count);
	if (!words->items)
		return error_oom(err);
	for (size_t i = 0; i < words->count; i++) {
		const struct node *item = is_list ? &value->items[i] : value;

		if (node_expect(item, NODE_SCALAR, err) < 0)
			return -1;
		words->items[i] = item->text;
	}
	return 0;
}

static int read_choice(const struct node *value, const struct node_field *field, struct error *err)
{
	struct buf known = BUF_INIT;

	for (int i = 0; field->choices[i]; i++)
		if (str_is_nocase(str_from(value->text), field->choices[i])) {
			*field->choice = i;
			return 0;
		}
	suggest_list(&known, field->choices);
	must_be(value, buf_cstr(&known), err);
	buf_release(&known);
	return suggest_among(str_from(value->text), field->choices, err);
}

int node_read_value(struct arena *arena, const struct node *value, const struct node_field *field,
		    struct error *err)
{
	const struct node **tree = field->list ? field->list : field->map ? field->map : field->any;

	if (tree) {
		*tree = value;
		return field->any ? 0 : node_expect(value, field->list ? NODE_LIST : NODE_MAP, err);
	}
	if (field->words)
		return read_words(arena, value, field->words, err);
	if (field->choice)
		return read_choice(value, field, err);
	if (field->flag && !parse_bool(str_from(value->text), field->flag))
		return must_be(value, "true or false", err);
	if (field->integer && !parse_i64(str_from(value->text), field->integer))
		return must_be(value, "a whole number", err);
	if (field->text) {
		*field->text = value->text;
		return node_expect(value, NODE_SCALAR, err);
	}
	return 0;
}

static int unknown_key(const struct node *value, const struct node_field *fields, struct error *err)
{
	struct suggest near = { .word = str_from(value->key) };

	for (; fields->key; fields++)
		suggest_offer(&near, str_from(fields->key));
	node_error(value, err, "unknown key \"%s\"", value->key);
	return suggest_hint(&near, err);
}

int node_read(struct arena *arena, const struct node *map, const struct node_field *fields,
	      struct error *err)
{
	if (node_expect(map, NODE_MAP, err) < 0)
		return -1;
	NODE_EACH (value, map) {
		const struct node_field *field = fields;

		while (field->key && strcmp(field->key, value->key) != 0)
			field++;
		if (!field->key)
			return unknown_key(value, fields, err);
		if (value->kind != NODE_NULL && node_read_value(arena, value, field, err) < 0)
			return -1;
	}
	for (; fields->key; fields++)
		if (fields->required && !node_get(map, fields->key))
			return node_error(map, err, "the key \"%s\" is missing", fields->key);
	return 0;
}
