/*
 * The values of one column in a block, in the bytes that Native sends.
 *
 * Each vector_put function appends one value.  One that the column cannot hold is never wrapped
 * or cut: the function returns false, and block_end_row() fails, so a caller need not check.
 *
 * An array's elements go to its `items`; a map's keys to its `items` and its values to its
 * `values`.  vector_put_default() then ends the array or map, which block_end_row() does for the
 * block's own vectors.
 */
#ifndef BATCH_VECTOR_H
#define BATCH_VECTOR_H

#include "base/time.h"
#include "base/word.h"
#include "batch/block.h"
#include "catalog/type.h"

struct vector {
	struct buf
		data; /* fixed-size values, strings after their lengths, or arrays' end offsets */
	size_t count;
	uint64_t limit; /* integers below this are stored as they are */
	size_t width; /* of a value; 0 for strings */
	enum type_kind kind;
	bool nullable; /* also set where NULL asks ClickHouse for the column's DEFAULT */
	struct buf nulls; /* a byte a value, up to the last null */
	struct vector *items, *values; /* the vector itself if it has none, so both can be used */

	const struct type *type; /* less its wrappers */
	const struct column *column;
	struct block *block;
	size_t known_count, known_len; /* a place among the strings, from which to find another */
};

/* Date32 and DateTime64 hold the years 1900 to 2299. */
#define VECTOR_FIRST_SECOND INT64_C(-2208988800)
#define VECTOR_LAST_SECOND INT64_C(10413791999)

struct uuid {
	uint64_t high, low;
};

/* For the block: prepare a vector of a column or of its elements.  Release it even on failure. */
int vector_init(struct vector *v, struct block *block, const struct column *column,
		const struct type *type, struct error *err);
void vector_release(struct vector *v);

/* Keep the first count values. */
void vector_truncate(struct vector *v, size_t count);

/* Record that a value did not fit, and return false. */
bool vector_refuse(struct vector *v) __attribute__((cold));

/* Make room, or mark the block as failed and return NULL. */
char *vector_grow(struct vector *v, size_t room) __attribute__((cold));

/*
 * A block is larger than the cache, and has more columns than the processor will fetch ahead for.
 * A store that misses holds up all that follow, so ask for the memory of later values now.
 */
enum { VECTOR_AHEAD = 256 };

ALWAYS_INLINE char *vector_room(struct vector *v, size_t room)
{
	char *to;

	if (unlikely(v->data.len + room >= v->data.cap))
		return vector_grow(v, room);
	to = v->data.data + v->data.len;
	assume(to);
	__builtin_prefetch(to + VECTOR_AHEAD, 1);
	return to;
}

/* A value of up to eight bytes, unchecked. */
ALWAYS_INLINE bool vector_put_word(struct vector *v, uint64_t word)
{
	char *to = vector_room(v, sizeof(word));

	if (unlikely(!to))
		return false;
	v->data.len += v->width;
	v->count++;
	memcpy(to, &word, sizeof(word));
	return true;
}

/* An integer, for any column of numbers, or one of times, where it counts seconds since 1970. */
bool vector_put_integer(struct vector *v, __int128 n);

ALWAYS_INLINE bool vector_put_uint(struct vector *v, uint64_t n)
{
	return likely(n < v->limit) ? vector_put_word(v, n) : vector_put_integer(v, n);
}

/* For a Float column. */
bool vector_put_float(struct vector *v, double x);

ALWAYS_INLINE bool vector_put_double(struct vector *v, double x)
{
	return likely(v->kind == TYPE_FLOAT && v->width == sizeof(x))
		       ? vector_put_word(v, word_load(&x))
		       : vector_put_float(v, x);
}

/* For vector_put_time(): all but a time that fits a DateTime. */
bool vector_put_other_time(struct vector *v, int64_t sec, uint32_t nsec);

/* For a column of dates or times.  What is finer than the column is dropped. */
ALWAYS_INLINE bool vector_put_time(struct vector *v, struct instant t)
{
	return v->kind == TYPE_DATETIME && (uint64_t)t.sec <= UINT32_MAX
		       ? vector_put_word(v, (uint64_t)t.sec)
		       : vector_put_other_time(v, t.sec, t.nsec);
}

ALWAYS_INLINE bool vector_put_uuid(struct vector *v, struct uuid id)
{
	char *to = v->kind == TYPE_UUID ? vector_room(v, sizeof(id)) : NULL;

	if (unlikely(!to))
		return vector_refuse(v);
	v->data.len += sizeof(id);
	v->count++;
	memcpy(to, &id.high, sizeof(id.high));
	memcpy(to + sizeof(id.high), &id.low, sizeof(id.low));
	return true;
}

/* Exactly the column's width of bytes, as Native has them: an IPv6 address, say. */
bool vector_put_bytes(struct vector *v, const void *bytes, size_t len);

/*
 * For a String, a FixedString or an Enum.  Decimal and JSON columns are sent as text too, and
 * ClickHouse reads it: the caller must see that it can.
 */
bool vector_put_string(struct vector *v, struct str s);

enum { VECTOR_SHORT = 64 };

/*
 * The same, for a String column and a shorter string, from which that many bytes may be read.
 * Copying them all is quicker than a branch on the length, which is seldom foreseen.
 */
ALWAYS_INLINE bool vector_put_short(struct vector *v, struct str s)
{
	char *to = vector_room(v, 1 + VECTOR_SHORT);

	if (unlikely(!to))
		return false;
	v->data.len += 1 + s.len;
	v->count++;
	*to = (char)s.len;
	memcpy(to + 1, s.p, VECTOR_SHORT);
	return true;
}

/* Native's lengths and counts: write one to out, which has room, and return its size. */
enum { VARINT_MAX = 10 };

ALWAYS_INLINE size_t varint_encode(char *out, uint64_t n)
{
	size_t len = 0;

	for (; n >= 0x80; n >>= 7)
		out[len++] = (char)(n | 0x80);
	out[len++] = (char)n;
	return len;
}

enum { VECTOR_SLACK = 32 };

/*
 * Append a String of this length, and return where the caller must write it, or NULL.
 * VECTOR_SLACK more bytes may be written after it.
 */
ALWAYS_INLINE char *vector_start_string(struct vector *v, size_t len)
{
	char *to = likely(!v->width) ? vector_room(v, VARINT_MAX + len + VECTOR_SLACK) : NULL;
	size_t head;

	if (unlikely(!to))
		return vector_refuse(v), NULL;
	head = varint_encode(to, len);
	v->data.len += head + len;
	v->count++;
	return to + head;
}

/* NULL if the vector is nullable, and else the type's zero.  It ends an array or a map. */
void vector_put_any_default(struct vector *v);

ALWAYS_INLINE void vector_put_default(struct vector *v)
{
	if (v->items != v)
		vector_put_word(v, v->items->count);
	else
		vector_put_any_default(v);
}

/* Whether the value at an index is NULL. */
static inline bool vector_is_null(const struct vector *v, size_t index)
{
	return index < v->nulls.len && v->nulls.data[index];
}

/* A value of up to eight bytes, as it is stored.  For an array or a map, its end offset. */
static inline uint64_t vector_word(const struct vector *v, size_t index)
{
	uint64_t word = word_load(v->data.data + index * v->width); /* there is always room */

	return v->width >= 8 ? word : word & ~(~UINT64_C(0) << 8 * v->width);
}

/* The same, with its sign. */
static inline int64_t vector_signed(const struct vector *v, size_t index)
{
	unsigned spare = 64 - 8 * (unsigned)v->width;

	return (int64_t)(vector_word(v, index) << spare) >> spare;
}

/* A Date or a Date32, in days since 1970. */
static inline int64_t vector_days(const struct vector *v, size_t index)
{
	return v->width > sizeof(uint16_t) ? vector_signed(v, index)
					   : (int64_t)vector_word(v, index);
}

/* The string at this offset in the data, which moves on to the next one. */
struct str vector_string(const struct vector *v, size_t *offset);

#endif
