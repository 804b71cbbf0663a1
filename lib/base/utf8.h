/* UTF-8, whatever the locale. */
#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include "base/buf.h"

/*
 * Decode the character at p, before end.  Return its length, or 0 if it is cut, overlong,
 * a surrogate or beyond U+10FFFF.
 */
size_t utf8_decode(const char *p, const char *end, uint32_t *code);

/* Write a character to out, which has room for four bytes, and return its length. */
size_t utf8_encode(char *out, uint32_t code);

bool utf8_is_valid(struct str s);

/* The number of characters. */
size_t utf8_length(struct str s);

/* Append text that is safe on a terminal: controls and invalid bytes become \n, \x1b and so on. */
void utf8_add_printable(struct buf *out, struct str s);

#endif
