#include "ingest/read.h"

#include <stdlib.h>

#include "ingest/read_scalar.h"

/* Enough for nearly every message, so that reading one does not call malloc(). */
enum { POOL_VALUES = 8192, ARENA_BYTES = 256 << 10, MORE_VALUES = 256 };

enum { LENIENCIES = JSON_SKIP_BAD_UTF8 | JSON_SKIP_LONE_SURROGATES };

int reader_init(struct reader *r, const struct dialect *dialect, struct error *err)
{
	*r = (struct reader){ .dialect = dialect, .pool = malloc(POOL_VALUES * sizeof(*r->pool)) };
	if (!r->pool || !arena_bytes(&r->arena, ARENA_BYTES))
		return error_oom(err);
	arena_reset(&r->arena);
	r->arena_room = r->arena.room;
	return 0;
}

void reader_release(struct reader *r)
{
	free(r->pool);
	arena_release(&r->arena);
}

void reader_reset(struct reader *r)
{
	if (r->arena.room != r->arena_room || r->arena.held != r->arena_room || r->arena.failed) {
		arena_reset(&r->arena);
		r->arena_room = r->arena.room;
	}
	r->free = r->pool;
	r->limit = r->pool + POOL_VALUES;
	r->taken = POOL_VALUES;
	r->json.fault = NULL;
}

static __attribute__((cold, noinline)) struct value *take_more(struct reader *r, const char *p,
							       size_t count)
{
	struct value *values;

	r->taken += count + MORE_VALUES;
	r->limit = r->free;
	if (r->taken > READ_MAX_VALUES) {
		json_fault(&r->json, p, "the message holds more than a million values to store");
		return NULL;
	}
	values = arena_bytes(&r->arena, (count + MORE_VALUES) * sizeof(*values));
	if (!values) {
		json_fault(&r->json, p, json_no_memory);
		return NULL;
	}
	r->free = values + count;
	r->limit = r->free + MORE_VALUES;
	return values;
}

ALWAYS_INLINE struct value *take(struct reader *r, const char *p, size_t count)
{
	struct value *values = r->free;

	if (unlikely((uintptr_t)values + count * sizeof(*values) > (uintptr_t)r->limit))
		return take_more(r, p, count);
	assume(values);
	r->free += count;
	return values;
}

ALWAYS_INLINE struct value *take_record(struct reader *r, const char *p,
					const struct layout *layout)
{
	struct value *record = take(r, p, layout->nslots);

	return record ? memset(record, 0, layout->nslots * sizeof(*record)) : NULL;
}

static const char *read_container(struct reader *r, const char *p, const struct place *place,
				  struct value *record, struct value *v);
static const char *read_tree(struct reader *r, const char *p, unsigned levels, struct value *v);

/* Read any value: a container as its place says or, with no place, to that many levels. */
ALWAYS_INLINE const char *read_value(struct reader *r, const char *p, const struct place *place,
				     struct value *record, unsigned levels, struct value *v)
{
	struct json *j = &r->json;
	char c = json_ahead(j, &p);

	if (c == '"') {
		v->type = VALUE_STRING;
		v->quote = p;
		return json_scan_string(j, p, &v->text);
	}
	if (json_starts_number(j, p, c))
		return read_number(j, p, v);
	if (c != '{' && c != '[')
		return read_word(j, p, c, v);
	return place ? read_container(r, p, place, record, v) : read_tree(r, p, levels, v);
}

static void start_container(struct value *v, const char *p, bool open)
{
	v->text.p = p;
	v->first = NULL;
	v->count = 0;
	v->type = *p == '{' ? VALUE_OBJECT : VALUE_ARRAY;
	v->open = open;
}

static const char *end_container(struct value *v, const char *p)
{
	v->text.len = (size_t)(p - v->text.p);
	return p;
}

ALWAYS_INLINE void set_plain_string(struct value *v, struct str text)
{
	v->text.p = text.p;
	v->text.len = text.len;
	v->quote = text.p - 1;
	v->type = VALUE_STRING;
}

/* Two shortcuts, for what contexts, tags and headers are made of.  For all else they return NULL.
 */

/* "KEY":"VALUE" */
ALWAYS_INLINE const char *read_text_member(struct reader *r, const char *p, struct value *v)
{
	struct str text;

	p = json_scan_two_strings(&r->json, p, ':', &v[1].text, &text);
	if (p)
		set_plain_string(v, text);
	return p;
}

/* ["KEY","VALUE"] */
ALWAYS_INLINE const char *read_text_pair(struct reader *r, const char *p, struct value *v)
{
	struct json *j = &r->json;
	struct str key, text;
	struct value *two;
	const char *after;

	if (p >= j->end || *p != '[' || j->depth >= j->max_depth ||
	    !(after = json_scan_two_strings(j, p + 1, ',', &key, &text)) || after == j->end ||
	    *after != ']' || !(two = take(r, p, 2)))
		return NULL;
	set_plain_string(&two[0], key);
	set_plain_string(&two[1], text);
	two[0].next = &two[1];
	two[1].next = NULL;
	start_container(v, p, true);
	v->first = two;
	v->count = 2;
	return end_container(v, after + 1);
}

/* Read all that is in a container.  A member is followed by a value whose text is its key. */
ALWAYS_INLINE const char *read_all(struct reader *r, const char *p, char closer, unsigned levels,
				   struct value *v)
{
	struct json *j = &r->json;
	struct value **link = &v->first;

	for (bool more = json_enter(j, &p, closer); more; more = json_more(j, &p, closer)) {
		struct value *item = take(r, p, 1 + (closer == '}'));
		const char *after;

		if (unlikely(!item))
			return j->end;
		item->next = NULL;
		*link = item;
		link = &item->next;
		v->count++;
		if (closer == '}')
			after = read_text_member(r, p, item);
		else
			after = levels ? read_text_pair(r, p, item) : NULL;
		if (after) {
			p = after;
			continue;
		}
		if (closer == '}')
			p = json_scan_key(j, p, &item[1].text);
		p = read_value(r, p, NULL, NULL, levels, item);
	}
	return p;
}

static const char *read_tree(struct reader *r, const char *p, unsigned levels, struct value *v)
{
	start_container(v, p, levels);
	if (!levels)
		p = *p == '{' ? json_pass_object(&r->json, p) : json_pass_array(&r->json, p);
	else if (*p == '{')
		p = read_all(r, p, '}', levels - 1, v);
	else
		p = read_all(r, p, ']', levels - 1, v);
	return end_container(v, p);
}

static __attribute__((noinline)) const char *
read_records(struct reader *r, const char *p, const struct layout *layout, struct value *v)
{
	struct json *j = &r->json;
	struct value **link = &v->first;

	start_container(v, p, true);
	for (bool more = json_enter(j, &p, ']'); more; more = json_more(j, &p, ']')) {
		struct value *record = take_record(r, p, layout);

		if (unlikely(!record))
			return end_container(v, j->end);
		*link = record;
		link = &record->next;
		v->count++;
		p = read_value(r, p, &layout->root, record, 0, record);
	}
	return end_container(v, p);
}

ALWAYS_INLINE const struct key *find_key(const struct place *place, struct str name)
{
	uint64_t head = word_head(name), tail = key_tail(name);

	for (size_t i = key_hash(head, tail);; i++) {
		const struct key *key = &place->keys[i & place->key_mask];

		if (!key->place)
			return NULL;
		if (likely((key->head == head) & (key->tail == tail) &
			   (key->name.len == name.len)) &&
		    (name.len <= 16 || !memcmp(key->name.p + 8, name.p + 8, name.len - 16)))
			return key;
	}
}

static const struct place *find_index(const struct place *place, size_t index)
{
	const struct place *child = place->child;

	while (child && (child->name.p || child->index != index))
		child = child->sibling;
	return child;
}

static void forget(const struct place *place, struct value *record)
{
	struct value *v = &record[place->slot];

	*v = (struct value){ .next = v->next };
	for (const struct place *child = place->child; child; child = child->sibling)
		forget(child, record);
}

/* A key has come again, at p.  Return whether its new value counts. */
static bool repeat(struct reader *r, const char *p, const struct key *key, struct value *record)
{
	if (r->dialect->strict)
		json_fault(&r->json, p, "a key is repeated");
	else if (!key->is_alias)
		forget(key->place, record);
	return !record[key->place->slot].type;
}

static const char *read_raw(struct json *j, const char *p, struct value *v)
{
	json_ahead(j, &p);
	*v = (struct value){ .text.p = p, .quote = p, .type = VALUE_STRING };
	return end_container(v, json_pass_value(j, p));
}

/* Read the key at p the long way, and guess that the text from `from` to its value comes again. */
static __attribute__((noinline)) const char *learn_key(struct json *j, const char *from,
						       const char *p, const struct place *place,
						       struct guess *g)
{
	struct str name;

	p = json_scan_key(j, p, &name);
	p += p < j->end && *p == ' ';
	g->key = find_key(place, name);
	g->then = g->key ? g->key->after
			 : &place->guesses[1 + key_hash(word_head(name), key_tail(name)) %
						       PLACE_GUESSES];
	if (p - from <= GUESS_MAX_LEN && !j->fault)
		guess_text(g, (struct str){ from, (size_t)(p - from) });
	else
		g->room = 0;
	return p;
}

static __attribute__((noinline)) const char *read_members(struct reader *r, const char *p,
							  const struct place *place,
							  struct value *record,
							  struct value *object)
{
	struct json *j = &r->json;

	start_container(object, p, false);
	if (!json_enter(j, &p, '}'))
		return end_container(object, p);
	for (struct guess *g = place->guesses, *then;; g = then) {
		const char *from = p;
		const struct key *key;
		struct value *v;

		if (guess_holds(g, p, j->end))
			p += g->len;
		else if (g == place->guesses || json_more(j, &p, '}'))
			p = learn_key(j, from, p, place, g);
		else
			return end_container(object, p);
		key = g->key;
		then = g->then;
		v = key ? &record[key->slot] : NULL;
		if (!key || (unlikely(v->type) && !repeat(r, from, key, record)))
			p = json_pass_value(j, p);
		else if (unlikely(key->raw))
			p = read_raw(j, p, v);
		else
			p = read_value(r, p, key->place, record, 0, v);
	}
}

static __attribute__((noinline)) const char *read_elements(struct reader *r, const char *p,
							   const struct place *place,
							   struct value *record, struct value *v)
{
	struct json *j = &r->json;
	size_t index = 0;

	start_container(v, p, false);
	for (bool more = json_enter(j, &p, ']'); more; more = json_more(j, &p, ']')) {
		const struct place *child = find_index(place, index++);

		p = child ? read_value(r, p, child, record, 0, &record[child->slot])
			  : json_pass_value(j, p);
	}
	return end_container(v, p);
}

/* Fill the slots of the fields inside a container that was read whole. */
static void bind(struct reader *r, const struct place *place, struct value *record, struct value *v)
{
	size_t index = 0;

	for (struct value *item = read_first(r, v); item; item = item->next) {
		const struct key *key = NULL;
		const struct place *child;

		if (v->type == VALUE_OBJECT && place->keys)
			key = find_key(place, value_key(item));
		child = v->type == VALUE_ARRAY ? find_index(place, index++)
			: key		       ? key->place
					       : NULL;
		if (!child ||
		    (key && record[child->slot].type && !repeat(r, v->text.p, key, record)))
			continue;
		if (child->each && item->type == VALUE_ARRAY) {
			read_again(r, child, record, item->text);
			continue;
		}
		if (child->child)
			bind(r, child, record, item);
		record[child->slot] = *item;
	}
}

ALWAYS_INLINE const char *read_inside(struct reader *r, const char *p, const struct place *place,
				      struct value *record, struct value *v)
{
	if (*p == '[' && place->each)
		return read_records(r, p, place->each, v);
	if (*p == '{' && !place->open && place->keys)
		return read_members(r, p, place, record, v);
	if (*p == '[' && !place->open && place->has_indexes)
		return read_elements(r, p, place, record, v);
	return read_tree(r, p, place->open, v);
}

static __attribute__((noinline)) const char *read_and_bind(struct reader *r, const char *p,
							   const struct place *place,
							   struct value *record, struct value *v)
{
	unsigned options = r->json.options;

	if (place->checked)
		r->json.options = (options & ~LENIENCIES) | JSON_CHECK_RANGE;
	p = read_inside(r, p, place, record, v);
	if (v->open && place->child && !r->json.fault)
		bind(r, place, record, v);
	r->json.options = options;
	return p;
}

/* Most places leave nothing to do afterwards, and then this is only a jump. */
static const char *read_container(struct reader *r, const char *p, const struct place *place,
				  struct value *record, struct value *v)
{
	if (unlikely(place->checked || ((place->open || place->each) && place->child)))
		return read_and_bind(r, p, place, record, v);
	return read_inside(r, p, place, record, v);
}

static void read_document(struct reader *r, struct str text, const struct place *place,
			  struct value *record, unsigned levels, struct value *v)
{
	struct json *j = &r->json;
	const char *p = read_value(r, text.p, place, record, levels, v);

	json_ahead(j, &p);
	if (p < j->end)
		json_fault(j, p, "more text follows the JSON value");
}

static struct str start(struct reader *r, struct str text)
{
	json_init(&r->json, text, &r->arena);
	r->json.options = r->dialect->options;
	return (struct str){ r->json.start, text.len };
}

struct value *read_message(struct reader *r, const struct layout *layout, struct str text)
{
	struct value *record;

	text = start(r, text);
	record = take_record(r, text.p, layout);
	if (record)
		read_document(r, text, &layout->root, record, 0, record);
	return r->json.fault ? NULL : record;
}

/* Read other text, perhaps in the midst of a message, and hand any fault to the message. */
static void read_aside(struct reader *r, struct str text, const struct place *place,
		       struct value *record, struct value *v)
{
	struct json outer = r->json;
	size_t at;

	if (outer.fault)
		return;
	text = start(r, text);
	read_document(r, text, place, record, JSON_MAX_DEPTH, v);
	at = (uintptr_t)text.p + r->json.fault_at - (uintptr_t)outer.start;
	outer.fault = r->json.fault;
	outer.fault_at = at <= (size_t)(outer.end - outer.start) ? at : 0;
	r->json = outer;
	if (outer.fault) /* what was read in part must not be used */
		*v = (struct value){ .next = v->next };
}

void read_again(struct reader *r, const struct place *place, struct value *record, struct str text)
{
	forget(place, record);
	read_aside(r, text, place, record, &record[place->slot]);
	if (r->json.fault)
		forget(place, record);
}

void read_open(struct reader *r, struct value *v)
{
	read_aside(r, v->text, NULL, NULL, v);
}

struct value *read_constant(struct arena *arena, struct str text, struct error *err)
{
	static const struct dialect plain = { 0 };
	struct reader r = { .dialect = &plain, .arena = *arena };
	struct value *v = ARENA_NEW(&r.arena, struct value);

	text = start(&r, text);
	if (v)
		read_document(&r, text, NULL, NULL, JSON_MAX_DEPTH, v);
	else
		json_fault(&r.json, text.p, json_no_memory);
	*arena = r.arena;
	r.json.p = r.json.end;
	return json_finish(&r.json, err) < 0 ? NULL : v;
}
