/* The rarer keys of a JSON column: a map from paths to values, each with its type, in binary. */
#include "batch/object.h"
#include "batch/writer.h"

/* ClickHouse's binary names for the types of key_types. */
static const char *const codes[KEY_TYPES] = {
	[KEY_INT] = "\x0a",	   [KEY_UINT] = "\x04",		 [KEY_FLOAT] = "\x0e",
	[KEY_BOOL] = "\x2d",	   [KEY_STRING] = "\x26\x15",	 [KEY_INTS] = "\x1e\x0a",
	[KEY_FLOATS] = "\x1e\x0e", [KEY_BOOLS] = "\x1e\x2d",	 [KEY_STRINGS] = "\x1e\x15",
	[KEY_EMPTY] = "\x1e\x01",  [KEY_JSONS] = "\x1e\x23\x15",
};

struct entry {
	const struct object_key *key;
	struct span value; /* in the buffer of all values */
};

struct shared {
	uint64_t *next; /* for each row, its next entry; at last, the end of its entries */
	struct entry *entries;
	struct buf values;
};

/* Strings can only be read in turn, so offset keeps the place among them. */
static void add_value(struct buf *out, const struct vector *v, size_t index, size_t *offset)
{
	struct str text = v->width ? STR("") : vector_string(v, offset);

	if (v->nullable)
		buf_addc(out, (char)vector_is_null(v, index));
	if (v->items != v) {
		size_t from = index ? vector_word(v, index - 1) : 0, to = vector_word(v, index);

		native_add_varint(out, to - from);
		for (; from < to; from++)
			add_value(out, v->items, from, offset);
	} else if (v->width) {
		buf_add(out, v->data.data + index * v->width, v->width);
	} else if (!vector_is_null(v, index)) {
		native_add_string(out, text);
	}
}

static void place_key(struct shared *s, const struct object_key *key)
{
	for (int type = 0; type < KEY_TYPES; type++) {
		const struct strand *strand = key->strands[type];
		size_t index = 0, offset = 0;

		EACH_ROW (row, strand) {
			size_t start = s->values.len;

			buf_adds(&s->values, codes[type]);
			if (type == KEY_STRING)
				native_add_string(&s->values, strand_string(strand, index++));
			else
				add_value(&s->values, &strand->values, index++, &offset);
			s->entries[s->next[row]++] =
				(struct entry){ key, { start, s->values.len - start } };
		}
	}
}

void native_add_shared(struct native_writer *w, const struct used_key *keys, size_t count,
		       size_t rows)
{
	struct arena arena = ARENA_INIT;
	struct shared s = { ARENA_ARRAY(&arena, uint64_t, rows + 1) };
	size_t total;

	for (size_t k = 0; s.next && k < count; k++)
		key_tally(keys[k].key, s.next);
	total = s.next ? tally_to_starts(s.next, rows) : 0;
	s.entries = ARENA_ARRAY(&arena, struct entry, total + 1);
	for (size_t k = 0; s.next && s.entries && k < count; k++)
		place_key(&s, keys[k].key);
	if (s.next && s.entries && !s.values.failed) {
		w->add(w->out, (struct str){ (char *)s.next, rows * sizeof(*s.next) },
		       sizeof(*s.next));
		for (const struct entry *e = s.entries; e < s.entries + total; e++)
			native_add_string(&w->text, e->key->path);
		for (const struct entry *e = s.entries; e < s.entries + total; e++)
			native_add_string(&w->text, (struct str){ s.values.data + e->value.start,
								  e->value.len });
		native_flush(w, 0);
	}
	w->text.failed |= arena.failed || s.values.failed;
	buf_release(&s.values);
	arena_release(&arena);
}
