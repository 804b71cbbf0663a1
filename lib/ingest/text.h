/*
 * Values as text.  Queries and alerts match on this text, so it is spelled as by the consumer that
 * we replace: in Rust's way for a strict dialect, and in Python's for the other.
 */
#ifndef INGEST_TEXT_H
#define INGEST_TEXT_H

#include "ingest/pairs.h"
#include "ingest/put.h"

struct str value_respelled(struct ingest *in, struct value *v);

/*
 * A string as it is, a number printed anew, and an array or an object as JSON.  Nothing is "".
 * The text lasts until the next message.  This uses in->text.
 */
static inline struct str value_text(struct ingest *in, struct value *v)
{
	return value_is(v, IS_STRING | IS_UINT) ? v->text : value_respelled(in, v);
}

/* Append members to in->text as a JSON object. */
void text_add_object(struct ingest *in, struct pairs members);

static inline struct str value_capitalized(const struct value *boolean)
{
	return boolean->digits ? STR("True") : STR("False");
}

/* As mempcpy(), into a string from vector_start_string(). */
ALWAYS_INLINE char *copy_name(const struct ingest *in, char *to, struct str name)
{
	if (!__builtin_constant_p(name.len) && likely(name.len <= VECTOR_SLACK) &&
	    likely(is_roomy(in, name.p)))
		memcpy(to, name.p, VECTOR_SLACK);
	else
		word_copy(to, name);
	return to + name.len;
}

/* Add "CONTEXT.KEY" to one array column, and the value's text to the next in in->out. */
ALWAYS_INLINE void put_context(struct ingest *in, struct vector *keys, struct str context,
			       struct str key, struct value *v)
{
	char *to;

	if (!count_repeat(in, context.len))
		return;
	to = vector_start_string(keys[0].items, context.len + 1 + key.len);
	if (to) {
		to = copy_name(in, to, context);
		*to = '.';
		copy_name(in, to + 1, key);
	}
	put_string(in, keys[1].items,
		   v->type == VALUE_BOOL ? value_capitalized(v) : value_text(in, v));
}

#endif
