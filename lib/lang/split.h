/* Finding where each query or JSON value ends in input that arrives in pieces. */
#ifndef LANG_SPLIT_H
#define LANG_SPLIT_H

#include "query/request.h"

/* The search for the end of one item.  Start with all but the language zero. */
struct splitter {
	enum language language; /* of what is not JSON */
	size_t scanned; /* bytes that hold no end */
	unsigned depth; /* in braces */
};

/*
 * The length of the white space, comments, byte order marks and ";" that text starts with.
 * Unless the input has ended, *undecided says whether more of it is needed to tell.
 */
size_t split_gap(struct str text, bool ended, bool *undecided);

/*
 * The length of the item that text starts with: a JSON object, or a query without its ";".  If more
 * input is needed, return 0, and expect to be called again with a longer text.
 */
size_t split_item(struct splitter *sp, struct str text, bool ended);

#endif
