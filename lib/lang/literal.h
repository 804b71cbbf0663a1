/* Numbers, quoted text and dates, as SnQL and SQL write them.  Errors go to the scanner. */
#ifndef LANG_LITERAL_H
#define LANG_LITERAL_H

#include "base/buf.h"
#include "lang/scan.h"

/* Whether a number is next, perhaps with a minus. */
bool literal_is_number(const struct scanner *s);

/* Take it.  An integer that needs more than 64 bits is a float, as it is to ClickHouse. */
struct expr *literal_number(struct scanner *s);

/* Take the string, or the name in any quotes, that is next, and return its value. */
struct str literal_string(struct scanner *s);
struct str literal_name(struct scanner *s);

/* Where the quoted text at p ends, after its closing quote, or NULL.  A name has no escapes. */
const char *literal_end(const char *p, const char *end);

/* Read a date that starts with its year, and drop the fraction of a second. */
bool literal_time(struct str text, int64_t *time);

/* Append text that literal_string() or literal_name() reads as the value. */
void literal_add_string(struct buf *out, struct str value);
void literal_add_name(struct buf *out, struct str value);

#endif
