/* The JSON values that a processor asked for.  They last until the next message. */
#ifndef INGEST_VALUE_H
#define INGEST_VALUE_H

#include "base/number.h"
#include "base/word.h"

enum value_type {
	VALUE_ABSENT,
	VALUE_NULL,
	VALUE_BOOL,
	VALUE_UINT, /* written as an integer, from 0 to 2^64 - 1 */
	VALUE_NEGATIVE, /* written as an integer, from -2^63 to -0 */
	VALUE_HUGE, /* any other integer */
	VALUE_FLOAT,
	VALUE_STRING,
	VALUE_ARRAY,
	VALUE_OBJECT,
	VALUE_TYPES
};

/* Sets of types. */
enum {
	IS_ABSENT = 1 << VALUE_ABSENT,
	IS_NULL = 1 << VALUE_NULL,
	IS_BOOL = 1 << VALUE_BOOL,
	IS_UINT = 1 << VALUE_UINT,
	IS_INT = IS_UINT | 1 << VALUE_NEGATIVE,
	IS_NUMBER = IS_INT | 1 << VALUE_HUGE | 1 << VALUE_FLOAT,
	IS_STRING = 1 << VALUE_STRING,
	IS_ARRAY = 1 << VALUE_ARRAY,
	IS_OBJECT = 1 << VALUE_OBJECT,
	IS_NOTHING = IS_ABSENT | IS_NULL,
	IS_PRESENT = (1 << VALUE_TYPES) - 1 - IS_ABSENT,
	IS_ANYTHING = IS_PRESENT | IS_ABSENT,

	MAYBE_ARRAY = IS_ARRAY | IS_NOTHING,
	MAYBE_BOOL = IS_BOOL | IS_NOTHING,
	MAYBE_NUMBER = IS_NUMBER | IS_NOTHING,
	MAYBE_OBJECT = IS_OBJECT | IS_NOTHING,
	MAYBE_STRING = IS_STRING | IS_NOTHING,
	MAYBE_UINT = IS_UINT | IS_NOTHING,
};

/* All zero is an absent value. */
struct value {
	struct str text; /* of a string, decoded; of anything else, as it was written */
	union {
		uint64_t digits; /* of a number, less its sign and point; of a boolean, 0 or 1 */
		const char *quote; /* where a string starts in the message */
		struct value *first; /* of an array or an object that is open */
	};
	struct value *next; /* in the array or object that holds it */
	uint32_t count; /* of an array or an object that is open */
	uint8_t type;
	uint8_t scale; /* a number's magnitude is digits / 10^scale, unless this is NO_SCALE */
	bool open; /* its elements or members have been read */
};

enum { NO_SCALE = UINT8_MAX };

static inline bool value_is(const struct value *v, unsigned types)
{
	return types >> v->type & 1;
}

/* Whether it is this string. */
static inline bool value_says(const struct value *v, const char *text)
{
	return v->type == VALUE_STRING && str_is(v->text, text);
}

/* The key of one of an open object's members. */
static inline struct str value_key(const struct value *member)
{
	return member[1].text;
}

/* For value_double(): a number with NO_SCALE. */
double value_unscaled_double(const struct value *v);

/* A number, correctly rounded, or a boolean; anything else is 0. */
static inline double value_double(const struct value *v)
{
	double x;

	if (!value_is(v, IS_NUMBER | IS_BOOL))
		return 0;
	if (unlikely(v->scale == NO_SCALE))
		return value_unscaled_double(v);
	x = double_from_digits(v->digits, v->scale);
	return unlikely(*v->text.p == '-') ? -x : x;
}

/* False for nothing, false, zero, and an empty string, array or object. */
bool value_is_truthy(const struct value *v);

/* Name a set of types in a message: "a string", "a number or a string". */
const char *value_types_name(unsigned types);

#endif
