/*
 * Repetition in the SQL of a table's document.  Outside quotes, ${NAME} stands for a value of the
 * document's `let`, and $each(FIRST..LAST, TEXT) for copies of TEXT with commas between them, in
 * which ${n} counts from FIRST to LAST.
 */
#ifndef CATALOG_TEMPLATE_H
#define CATALOG_TEMPLATE_H

#include "catalog/node.h"

enum { TEMPLATE_MAX_COPIES = 1000 };

/*
 * A scalar's text, expanded, with its brackets and quotes checked, and without comments or a
 * final semicolon.  let may be NULL.  A fault gives the file and line.
 */
const char *template_expand(struct arena *arena, const struct node *scalar, const struct node *let,
			    struct error *err);

#endif
