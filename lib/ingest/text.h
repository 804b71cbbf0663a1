/*
 * Values as text.  Queries and alerts match on this text, so it is spelled as by the consumer that
 * we replace: in Rust's way for a strict dialect, and in Python's for the other.
 */
#ifndef INGEST_TEXT_H
#define INGEST_TEXT_H

#include "ingest/pairs.h"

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

/* Add "CONTEXT.KEY" to one array column, and the value's text to the next in in->out. */
void put_context(struct ingest *in, struct vector *keys, struct str context, struct str key,
		 struct value *v);

#endif
