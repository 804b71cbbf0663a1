/*
 * Values as ClickHouse writes them in SQL: 'it\'s', [1,NULL], (nan,true), {1:'a'}.  It writes these
 * several times faster than JSON, and they say as much, except that a JSON object looks like a
 * string. The text must end in a newline, which CELL_PADDING readable bytes follow.
 */
#ifndef RUN_LITERAL_H
#define RUN_LITERAL_H

#include "base/buf.h"

/* Append the JSON that ClickHouse prints for the value at p.  Return its end, or NULL if malformed.
 */
const char *literal_add_json(struct buf *out, const char *p);

/* If the value at p is a string that needs only other quotes, change them and return its end. */
const char *literal_requote(char *p);

/* Whether the literals of a type are not enough to tell its JSON. */
bool literal_is_unclear(const char *type);

#endif
