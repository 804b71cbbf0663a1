/* From libyaml's events to nodes. */
#include <yaml.h>

#include "base/io.h"
#include "base/map.h"
#include "base/source.h"
#include "catalog/node.h"

/* What an alias stands for counts as nodes each time, since whoever reads the tree visits them. */
enum { MAX_BYTES = 16 << 20, MAX_DEPTH = 64, MAX_NODES = 1000000 };

struct anchor {
	struct node node;
	size_t nodes;
};

struct parser {
	yaml_parser_t yaml;
	yaml_event_t event;
	struct arena *arena;
	struct error *err;
	const char *file;
	struct str text;
	struct map anchors;
	size_t nodes;
};

static struct node here(const struct parser *p)
{
	return (struct node){ .file = p->file, .line = (unsigned)p->event.start_mark.line + 1 };
}

static int advance(struct parser *p)
{
	struct node at = { .file = p->file };

	yaml_event_delete(&p->event);
	if (yaml_parser_parse(&p->yaml, &p->event))
		return 0;
	if (p->yaml.error == YAML_MEMORY_ERROR)
		return error_oom(p->err);
	at.line =
		p->yaml.error == YAML_READER_ERROR
			? source_place(&(struct source){ .text = p->text }, p->yaml.problem_offset)
				  .line
			: p->yaml.problem_mark.line + 1;
	node_error(&at, p->err, "bad YAML: %s", p->yaml.problem);
	if (p->yaml.context && p->yaml.context_mark.line + 1 != at.line)
		error_hint(p->err, "It was found %s, from line %zu.", p->yaml.context,
			   p->yaml.context_mark.line + 1);
	return -1;
}

static int parse_scalar(struct parser *p, struct node *node)
{
	struct str text = { (const char *)p->event.data.scalar.value, p->event.data.scalar.length };

	node->quoted = p->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
	if (!node->quoted && (!text.len || str_is(text, "~") || str_is_nocase(text, "null")))
		return 0;
	node->kind = NODE_SCALAR;
	node->text = arena_cstr(p->arena, text);
	return node->text ? 0 : error_oom(p->err);
}

/* Read a map's key, and move on to its value. */
static int parse_key(struct parser *p, struct map *seen, struct node *key)
{
	void **slot;

	*key = here(p);
	if (p->event.type != YAML_SCALAR_EVENT)
		return node_error(key, p->err, "a key must be a single value");
	key->text = arena_cstr(p->arena, str_from((const char *)p->event.data.scalar.value));
	slot = key->text ? map_slot(seen, p->arena, str_from(key->text)) : NULL;
	if (!slot)
		return error_oom(p->err);
	if (*slot)
		return node_error(key, p->err, "the key \"%s\" is given twice", key->text);
	*slot = p;
	return advance(p);
}

static int parse_node(struct parser *p, struct node *node, int depth);

static int parse_items(struct parser *p, struct node *parent, int depth)
{
	struct map seen = { 0 };

	parent->kind = p->event.type == YAML_MAPPING_START_EVENT ? NODE_MAP : NODE_LIST;
	while (advance(p) == 0) {
		struct node key, *item;

		if (p->event.type == YAML_MAPPING_END_EVENT ||
		    p->event.type == YAML_SEQUENCE_END_EVENT)
			return 0;
		key = here(p);
		if (parent->kind == NODE_MAP && parse_key(p, &seen, &key) < 0)
			return -1;
		item = ARENA_PUSH(p->arena, parent->items, parent->count);
		if (!item)
			return error_oom(p->err);
		if (parse_node(p, item, depth + 1) < 0)
			return -1;
		item->key = key.text;
		item->line = key.line;
	}
	return -1;
}

static int parse_alias(struct parser *p, struct node *node)
{
	const char *name = (const char *)p->event.data.alias.anchor;
	const struct anchor *anchor = map_get(&p->anchors, str_from(name));

	if (!anchor) { /* The name is not shown, since it may be a password that lacks quotes. */
		node_error(node, p->err, "no anchor comes before this alias");
		return error_hint(p->err, "Put quotes around a value that starts with \"*\".");
	}
	*node = anchor->node;
	p->nodes += anchor->nodes;
	return 0;
}

static int parse_node(struct parser *p, struct node *node, int depth)
{
	const yaml_event_t *e = &p->event;
	bool is_scalar = e->type == YAML_SCALAR_EVENT;
	size_t before = p->nodes++;
	struct anchor *anchor;
	struct str name;

	*node = here(p);
	if (depth > MAX_DEPTH || p->nodes > MAX_NODES)
		return node_error(node, p->err,
				  "the YAML passes the limit of %d levels or %d values", MAX_DEPTH,
				  MAX_NODES);
	if (e->type == YAML_ALIAS_EVENT)
		return parse_alias(p, node);
	name = str_from((const char *)(is_scalar ? e->data.scalar.anchor
				       : e->type == YAML_MAPPING_START_EVENT
					       ? e->data.mapping_start.anchor
					       : e->data.sequence_start.anchor));
	if (name.p && !(name = arena_str(p->arena, name)).p)
		return error_oom(p->err);
	if ((is_scalar ? parse_scalar(p, node) : parse_items(p, node, depth)) < 0)
		return -1;
	if (!name.p)
		return 0;
	anchor = ARENA_NEW(p->arena, struct anchor);
	if (!anchor || !map_put(&p->anchors, p->arena, name, anchor))
		return error_oom(p->err);
	*anchor = (struct anchor){ *node, p->nodes - before };
	return 0;
}

static int parse_documents(struct parser *p, struct node *list)
{
	while (advance(p) == 0) {
		struct node *document;

		if (p->event.type == YAML_STREAM_END_EVENT)
			return 0;
		if (p->event.type != YAML_DOCUMENT_START_EVENT)
			continue;
		document = ARENA_PUSH(p->arena, list->items, list->count);
		if (!document)
			return error_oom(p->err);
		if (advance(p) < 0 || parse_node(p, document, 0) < 0)
			return -1;
		list->count -= document->kind == NODE_NULL;
	}
	return -1;
}

const struct node *node_parse(struct arena *arena, const char *file, struct str text,
			      struct error *err)
{
	struct parser p = { .arena = arena, .err = err, .file = file, .text = text };
	struct node *list = ARENA_NEW(arena, struct node);
	int result;

	if (!list || !yaml_parser_initialize(&p.yaml)) {
		error_oom(err);
		return NULL;
	}
	*list = (struct node){ .kind = NODE_LIST, .file = file, .line = 1 };
	yaml_parser_set_input_string(&p.yaml, (const unsigned char *)text.p, text.len);
	result = parse_documents(&p, list);
	yaml_event_delete(&p.event);
	yaml_parser_delete(&p.yaml);
	return result < 0 ? NULL : list;
}

const struct node *node_parse_file(struct arena *arena, const char *path, struct error *err)
{
	const char *file = arena_cstr(arena, str_from(path));
	const struct node *list = NULL;
	struct buf text = BUF_INIT;

	if (!file)
		error_oom(err);
	else if (io_read_file(path, MAX_BYTES, &text, err) == 0)
		list = node_parse(arena, file, buf_str(&text), err);
	buf_release(&text);
	return list;
}
