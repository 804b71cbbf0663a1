#include "batch/vector.h"

#include <math.h>
#include <stdlib.h>

static bool can_build(const struct type *type)
{
	switch (type->kind) {
	case TYPE_UINT:
	case TYPE_INT:
		return type->size <= sizeof(__int128);
	case TYPE_FLOAT:
		return type->size >= sizeof(float);
	case TYPE_TUPLE:
	case TYPE_NESTED:
	case TYPE_AGGREGATE:
		return false;
	case TYPE_OTHER:
		return str_starts(str_from(type->name), "Decimal");
	default:
		return true;
	}
}

static uint64_t limit_of(const struct type *type)
{
	size_t bits = 8 * type->size - (type->kind == TYPE_INT);

	if (type->kind == TYPE_BOOL)
		return 2;
	if ((type->kind != TYPE_UINT && type->kind != TYPE_INT && type->kind != TYPE_DATETIME) ||
	    type->size > sizeof(uint64_t))
		return 0;
	return bits == 64 ? UINT64_MAX : UINT64_C(1) << bits;
}

static bool has_own_default(const struct column *column)
{
	return column->default_kind == COLUMN_DEFAULT && strcmp(column->default_expr, "''") &&
	       strcmp(column->default_expr, "0");
}

int vector_init(struct vector *v, struct block *block, const struct column *column,
		const struct type *type, struct error *err)
{
	const struct type *base = type_base(type);
	size_t parts = base->kind == TYPE_MAP ? 2 : base->kind == TYPE_ARRAY;
	struct vector *children;

	*v = (struct vector){
		.limit = limit_of(base),
		.width = parts ? sizeof(uint64_t) : base->size,
		.kind = base->kind,
		.nullable = !parts && (type_is_nullable(type) ||
				       (type == column->type && has_own_default(column))),
		.items = v,
		.values = v,
		.type = base,
		.column = column,
		.block = block,
	};
	if (!can_build(base))
		return error_set(err, ST_USAGE, "messages cannot fill column \"%s\", of type %s",
				 column->name, column->type->name);
	if (!parts)
		return 0;
	children = calloc(parts, sizeof(*children));
	if (!children)
		return error_oom(err);
	v->items = children;
	v->values = children + parts - 1;
	for (size_t i = 0; i < parts; i++)
		if (vector_init(&children[i], block, column, base->args[i], err) < 0)
			return -1;
	return 0;
}

void vector_release(struct vector *v)
{
	buf_release(&v->data);
	buf_release(&v->nulls);
	if (!v->items || v->items == v)
		return;
	for (struct vector *child = v->items; child <= v->values; child++)
		vector_release(child);
	free(v->items);
}

struct str vector_string(const struct vector *v, size_t *offset)
{
	const char *p = v->data.data + *offset;
	size_t len = 0;

	for (unsigned shift = 0;; shift += 7) {
		len |= (size_t)(*p & 0x7f) << shift;
		if (!(*p++ & 0x80))
			break;
	}
	*offset = (size_t)(p - v->data.data) + len;
	return (struct str){ p, len };
}

/* Putting a string records no offset, so that only bad messages pay, and each string once. */
static size_t find_string(struct vector *v, size_t index)
{
	if (index < v->known_count)
		v->known_count = v->known_len = 0;
	for (; v->known_count < index; v->known_count++)
		vector_string(v, &v->known_len);
	return v->known_len;
}

void vector_truncate(struct vector *v, size_t count)
{
	if (count < v->count) {
		v->data.len = v->width ? count * v->width : find_string(v, count);
		v->count = count;
	}
	if (count < v->nulls.len)
		v->nulls.len = count;
	v->data.failed = v->nulls.failed = false;
	if (v->items != v)
		for (struct vector *child = v->items; child <= v->values; child++)
			vector_truncate(child, count ? vector_word(v, count - 1) : 0);
}

bool vector_refuse(struct vector *v)
{
	if (!v->block->misfit)
		v->block->misfit = v;
	return false;
}

char *vector_grow(struct vector *v, size_t room)
{
	char *to = buf_grow(&v->data, room);

	v->block->failed |= !to;
	return to;
}

/* Some bytes, and zeros to fill the width. */
static bool put_padded(struct vector *v, const void *bytes, size_t len)
{
	char *to = vector_room(v, v->width + sizeof(uint64_t)); /* as vector_word() needs */

	if (!to)
		return false;
	memset(to, 0, v->width);
	if (len)
		memcpy(to, bytes, len);
	v->data.len += v->width;
	v->count++;
	return true;
}

bool vector_put_bytes(struct vector *v, const void *bytes, size_t len)
{
	return len == v->width && v->items == v ? put_padded(v, bytes, len) : vector_refuse(v);
}

static bool integer_fits(const struct vector *v, __int128 n)
{
	bool is_signed = v->kind == TYPE_INT;
	__int128 rest = v->width < sizeof(n) ? n >> (8 * v->width - is_signed) : -(n < 0);

	return !rest || (is_signed && rest == -1);
}

bool vector_put_integer(struct vector *v, __int128 n)
{
	switch (v->kind) {
	case TYPE_UINT:
	case TYPE_INT:
		if (!integer_fits(v, n))
			break;
		return v->width < sizeof(n) ? vector_put_word(v, (uint64_t)n)
					    : put_padded(v, &n, sizeof(n));
	case TYPE_BOOL:
		return n == 0 || n == 1 ? vector_put_word(v, (uint64_t)n) : vector_refuse(v);
	case TYPE_ENUM:
		for (size_t i = 0; i < v->type->nlabels; i++)
			if (v->type->labels[i].value == n)
				return vector_put_word(v, (uint64_t)n);
		break;
	case TYPE_FLOAT:
		return vector_put_double(v, (double)n);
	default:
		if (n == (int64_t)n)
			return vector_put_time(v, (struct instant){ (int64_t)n });
	}
	return vector_refuse(v);
}

bool vector_put_float(struct vector *v, double x)
{
	uint64_t word = 0;
	float narrow;

	if (v->kind != TYPE_FLOAT)
		return vector_refuse(v);
	if (v->width == sizeof(x))
		return vector_put_word(v, word_load(&x));
	narrow = (float)x;
	memcpy(&word, &narrow, sizeof(narrow));
	return isinf(narrow) && !isinf(x) ? vector_refuse(v) : vector_put_word(v, word);
}

bool vector_put_other_time(struct vector *v, int64_t sec, uint32_t nsec)
{
	unsigned precision = v->type->precision;
	int64_t n;

	if (sec < VECTOR_FIRST_SECOND || sec > VECTOR_LAST_SECOND)
		return vector_refuse(v);
	if (v->kind == TYPE_DATETIME64 &&
	    !__builtin_mul_overflow(sec, word_powers_of_ten[precision], &n) &&
	    !__builtin_add_overflow(n, nsec / (uint32_t)word_powers_of_ten[9 - precision], &n))
		return vector_put_word(v, (uint64_t)n);
	n = floor_div(sec, SECONDS_A_DAY);
	if (v->kind == TYPE_DATE && (v->width > sizeof(uint16_t) || (uint64_t)n <= UINT16_MAX))
		return vector_put_word(v, (uint64_t)n);
	return vector_refuse(v);
}

static __attribute__((noinline)) bool put_fixed_text(struct vector *v, struct str s)
{
	if (v->kind == TYPE_FIXED_STRING && s.len <= v->width)
		return put_padded(v, s.p, s.len);
	for (size_t i = 0; i < v->type->nlabels; i++)
		if (str_is(s, v->type->labels[i].name))
			return vector_put_word(v, (uint64_t)v->type->labels[i].value);
	return vector_refuse(v);
}

bool vector_put_string(struct vector *v, struct str s)
{
	char *to;

	if (unlikely(v->width))
		return put_fixed_text(v, s);
	to = vector_start_string(v, s.len);
	if (likely(to))
		word_copy(to, s);
	return to;
}

static void add_null(struct vector *v)
{
	size_t gap = v->count - v->nulls.len;
	char *to = buf_reserve(&v->nulls, gap + sizeof(uint64_t));

	if (!to) {
		v->block->failed = true;
		return;
	}
	if (gap <= sizeof(uint64_t))
		memset(to, 0, sizeof(uint64_t));
	else
		memset(to, 0, gap);
	to[gap] = 1;
	v->nulls.len += gap + 1;
}

static int least_label(const struct type *type)
{
	int least = INT16_MAX;

	for (size_t i = 0; i < type->nlabels; i++)
		if (type->labels[i].value < least)
			least = type->labels[i].value;
	return least;
}

void vector_put_any_default(struct vector *v)
{
	char *to;

	if (v->nullable && !v->block->failed)
		add_null(v);
	if (unlikely(v->kind == TYPE_ENUM)) {
		vector_put_word(v, (uint64_t)least_label(v->type));
	} else if (unlikely(v->kind == TYPE_JSON || v->kind == TYPE_OTHER)) {
		vector_put_string(v, v->kind == TYPE_JSON ? STR("{}") : STR("0"));
	} else if (unlikely(v->width > 16)) {
		put_padded(v, NULL, 0);
	} else if ((to = vector_room(v, 16))) { /* an empty string is one zero */
		v->data.len += v->width + !v->width;
		v->count++;
		memset(to, 0, 16);
	}
}
