/* A block's rows as JSON lines.  Times are numbers, so they mean the same in any server's zone. */
#include <arpa/inet.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/json_write.h"
#include "batch/object.h"

/* How far a vector has been written. */
struct cursor {
	const struct vector *vector;
	size_t index, offset;
	struct cursor *items, *values;
};

static bool cursor_init(struct cursor *c, const struct vector *v, struct arena *arena)
{
	c->vector = v;
	if (v->items == v)
		return true;
	c->items = ARENA_NEW(arena, struct cursor);
	c->values = ARENA_NEW(arena, struct cursor);
	return !arena->failed && cursor_init(c->items, v->items, arena) &&
	       (v->kind != TYPE_MAP || cursor_init(c->values, v->values, arena));
}

static void put_integer(struct buf *out, const struct vector *v, size_t index)
{
	char digits[40], *p = digits + sizeof(digits);
	unsigned __int128 n;

	if (v->width == sizeof(n))
		memcpy(&n, v->data.data + index * sizeof(n), sizeof(n));
	else if (v->kind == TYPE_INT || v->kind == TYPE_DATETIME64)
		n = (unsigned __int128)vector_signed(v, index);
	else
		n = vector_word(v, index);
	json_comma(out);
	if (v->kind != TYPE_UINT && (__int128)n < 0) {
		buf_addc(out, '-');
		n = -n;
	}
	for (; n > UINT64_MAX; n /= 10)
		*--p = (char)('0' + n % 10);
	buf_add_u64(out, (uint64_t)n);
	buf_add(out, p, (size_t)(digits + sizeof(digits) - p));
}

static void put_float(struct buf *out, const char *bytes, size_t width)
{
	char text[32];
	double wide;
	float narrow;

	if (width == sizeof(wide)) {
		memcpy(&wide, bytes, sizeof(wide));
	} else { /* 0.1 rather than 0.10000000149011612 */
		memcpy(&narrow, bytes, sizeof(narrow));
		for (int digits = FLT_DIG; digits <= FLT_DECIMAL_DIG; digits++) {
			snprintf(text, sizeof(text), "%.*g", digits, narrow);
			wide = strtod(text, NULL);
			if ((float)wide == narrow)
				break;
		}
	}
	json_put_double(out, wide);
}

static void put_uuid(struct buf *out, const char *bytes)
{
	uint64_t halves[] = { __builtin_bswap64(word_load(bytes)),
			      __builtin_bswap64(word_load(bytes + 8)) };
	const char *p = (const char *)halves;

	json_comma(out);
	for (const char *size = "\4\2\2\2\6"; *size; p += *size++) {
		buf_addc(out, p == (const char *)halves ? '"' : '-');
		buf_add_hex(out, p, (size_t)*size);
	}
	buf_addc(out, '"');
}

static void put_address(struct buf *out, const struct vector *v, size_t index)
{
	char text[INET6_ADDRSTRLEN];
	uint32_t v4;

	if (v->kind == TYPE_IPV4) {
		v4 = htonl((uint32_t)vector_word(v, index));
		json_put_cstr(out, inet_ntop(AF_INET, &v4, text, sizeof(text)));
	} else {
		json_put_cstr(out, inet_ntop(AF_INET6, v->data.data + index * v->width, text,
					     sizeof(text)));
	}
}

static void put_fixed(struct buf *out, const struct vector *v, size_t index)
{
	const char *bytes = v->data.data + index * v->width;
	struct civil day;

	switch (v->kind) {
	case TYPE_FLOAT:
		put_float(out, bytes, v->width);
		break;
	case TYPE_BOOL:
		json_put_bool(out, *bytes);
		break;
	case TYPE_FIXED_STRING:
		json_put_str(out, (struct str){ bytes, v->width });
		break;
	case TYPE_UUID:
		put_uuid(out, bytes);
		break;
	case TYPE_IPV4:
	case TYPE_IPV6:
		put_address(out, v, index);
		break;
	case TYPE_DATE:
		day = time_to_civil(vector_days(v, index) * SECONDS_A_DAY);
		json_comma(out);
		buf_printf(out, "\"%04d-%02d-%02d\"", day.year, day.month, day.day);
		break;
	case TYPE_ENUM:
		for (size_t i = 0; i < v->type->nlabels; i++)
			if (v->type->labels[i].value == vector_signed(v, index))
				json_put_cstr(out, v->type->labels[i].name);
		break;
	default:
		put_integer(out, v, index);
	}
}

static void put_value(struct buf *out, struct cursor *c);

/* JSON wants quotes around a map's key, even a number. */
static void put_key(struct buf *out, struct cursor *c)
{
	size_t start;

	json_comma(out);
	start = out->len;
	put_value(out, c);
	if (!out->failed && out->data[start] != '"') {
		buf_adds(out, "\"\"");
		if (out->failed)
			return;
		memmove(out->data + start + 1, out->data + start, out->len - start - 2);
		out->data[start] = '"';
	}
	buf_addc(out, ':');
}

static void put_elements(struct buf *out, struct cursor *c, size_t end)
{
	bool is_map = c->vector->kind == TYPE_MAP;

	json_put_open(out, is_map ? '{' : '[');
	while (c->items->index < end) {
		if (is_map)
			put_key(out, c->items);
		put_value(out, is_map ? c->values : c->items);
	}
	buf_addc(out, is_map ? '}' : ']');
}

/* JSON that came in a message may span lines.  Only outside its strings can it hold a newline. */
static void put_on_one_line(struct buf *out, struct str json)
{
	json_comma(out);
	for (size_t i = 0; i < json.len; i++)
		if (json.p[i] != '\n' && json.p[i] != '\r')
			buf_addc(out, json.p[i]);
}

static void put_value(struct buf *out, struct cursor *c)
{
	const struct vector *v = c->vector;
	struct str text = v->width ? STR("") : vector_string(v, &c->offset);
	size_t index = c->index++;

	if (vector_is_null(v, index))
		json_put_raw(out, STR("null"));
	else if (c->items)
		put_elements(out, c, vector_word(v, index));
	else if (v->width)
		put_fixed(out, v, index);
	else if (v->kind == TYPE_JSON)
		put_on_one_line(out, text);
	else
		json_put_str(out, text);
}

/* How far the values of one key in one type have been written. */
struct strand_cursor {
	struct str path;
	const struct strand *strand;
	enum key_type type;
	struct cursor cursor;
};

/* The strands that have a value in each row, so that no row need visit every key. */
struct object_cursor {
	uint64_t *ends; /* of each row's, in the list */
	struct strand_cursor **list;
	size_t done;
};

static void open_strand(struct object_cursor *c, const struct object_key *key, enum key_type type,
			struct arena *arena)
{
	struct strand_cursor *s = ARENA_NEW(arena, struct strand_cursor);

	if (!s)
		return;
	*s = (struct strand_cursor){ key->path, key->strands[type], type };
	cursor_init(&s->cursor, &s->strand->values, arena);
	EACH_ROW (row, s->strand)
		c->list[c->ends[row]++] = s;
}

static struct object_cursor open_object(const struct object *object, struct arena *arena)
{
	size_t rows = object->block->rows;
	struct object_cursor c = { ARENA_ARRAY(arena, uint64_t, rows + 1) };

	if (!c.ends)
		return c;
	for (size_t i = 0; i < object->keys.count; i++)
		key_tally(object->keys.entries[i].value, c.ends);
	c.list = ARENA_ARRAY(arena, struct strand_cursor *, tally_to_starts(c.ends, rows));
	for (size_t i = 0; c.list && i < object->keys.count; i++) {
		const struct object_key *key = object->keys.entries[i].value;

		for (enum key_type type = 0; type < KEY_TYPES; type++)
			if (key->strands[type])
				open_strand(&c, key, type, arena);
	}
	return c;
}

static void put_object(struct buf *out, struct object_cursor *c, size_t row)
{
	buf_addc(out, '{');
	for (; c->done < c->ends[row]; c->done++) {
		struct strand_cursor *s = c->list[c->done];

		json_put_key_str(out, s->path);
		if (s->type == KEY_STRING)
			json_put_str(out, strand_string(s->strand, s->cursor.index++));
		else
			put_value(out, &s->cursor);
	}
	buf_addc(out, '}');
}

int block_write_json(const struct block *block, struct buf *out, struct error *err)
{
	struct arena arena = ARENA_INIT;
	struct cursor *cursors = ARENA_ARRAY(&arena, struct cursor, block->ncolumns);
	struct object_cursor object = { 0 };

	if (block->object)
		object = open_object(block->object, &arena);
	for (size_t i = 0; i < block->ncolumns && !arena.failed; i++)
		cursor_init(&cursors[i], &block->vectors[i], &arena);
	out->failed |= arena.failed;
	for (size_t row = 0; row < block->rows && !out->failed; row++) {
		buf_addc(out, '{');
		for (size_t i = 0; i < block->ncolumns; i++) {
			json_put_key(out, block->vectors[i].column->name);
			put_value(out, &cursors[i]);
		}
		if (block->object) {
			json_put_key(out, block->object->column->name);
			put_object(out, &object, row);
		}
		buf_adds(out, "}\n");
	}
	arena_release(&arena);
	return buf_check(out, err);
}
