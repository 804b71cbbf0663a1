/*
 * Cutting a JSON array, or objects that span lines, into one "line" for each value.  The brackets
 * and commas around the values serve as the ends of lines.  For lib/stream only.
 */
#ifndef STREAM_VALUES_H
#define STREAM_VALUES_H

#include "base/str.h"

enum layout {
	LAYOUT_LINES,
	LAYOUT_VALUES,
	LAYOUT_UNKNOWN, /* too little has been read to tell */
	LAYOUT_OTHER, /* it is no JSON */
};

/* How an input that starts with this text is laid out. */
enum layout values_layout(struct str start);

/* Where the search stands.  All zero is between two values. */
struct values {
	size_t depth;
	bool in_string, escaped;
};

/* The byte that ends the next value, or NULL; then call again with the text that follows. */
const char *values_find_end(struct values *values, const char *p, const char *end);

#endif
