/* From the JSON that ClickHouse prints for a value to a cell; see result.h. */
#ifndef RUN_CELL_H
#define RUN_CELL_H

#include "base/arena.h"
#include "base/word.h"
#include "run/result.h"

/* As much of a ClickHouse type as decides how its values are spelled. */
struct cell_shape;

/* Any type has a shape: the values of an unknown one pass unchanged.  NULL if no memory. */
const struct cell_shape *cell_shape_parse(struct arena *arena, struct str type);

enum cell_kind cell_shape_kind(const struct cell_shape *shape);

/*
 * Append the cell for the value at p, in which times are ISO 8601 and nan and inf are quoted.
 * The text must end in a newline, which CELL_PADDING readable bytes follow.
 * Return the end of the value, or NULL if it is malformed.
 */
enum { CELL_PADDING = 8 };
const char *cell_add(struct buf *out, const struct cell_shape *shape, const char *p);

/* A short cut for the usual values, which are their own cells: return the end of one, or NULL. */
const char *cell_pass(const struct cell_shape *shape, const char *p);

/* The first double quote, other quote as given, backslash, control byte or byte above ASCII. */
static inline const char *cell_find_special(const char *p, unsigned char quote)
{
	for (;; p += 8) {
		uint64_t word = word_load(p);
		uint64_t found = word | (word - WORD_OF(' ')) |
				 ((word ^ WORD_OF('"')) - WORD_OF(1)) |
				 ((word ^ WORD_OF(quote)) - WORD_OF(1)) |
				 ((word ^ WORD_OF('\\')) - WORD_OF(1));

		found &= WORD_OF(0x80);
		if (found)
			return p + __builtin_ctzll(found) / 8;
	}
}

#endif
