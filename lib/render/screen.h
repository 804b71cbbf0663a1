/* Text laid out for people: measured in a terminal's columns, and perhaps coloured. */
#ifndef RENDER_SCREEN_H
#define RENDER_SCREEN_H

#include "render/format.h"

/* Styles, as parameters of the terminal's "select graphic rendition". */
#define STYLE_BOLD "1"
#define STYLE_DIM "2"

/* Append a cell as printable text: NULL, 2026-01-31, 2026-01-31 12:30:59, a\nb. */
void screen_add_cell(struct render *r, struct buf *to, size_t column, struct str cell);

/* The columns that printable text fills. */
size_t screen_width(struct str text);

/* The rest append to r->out. */

/* Start a style, or with NULL end it.  Without colour, nothing. */
void screen_style(struct render *r, const char *style);

/* Printable text, cut with an ellipsis to at most width columns.  Returns the columns filled. */
size_t screen_put(struct render *r, const char *style, struct str text, size_t width);

/* The spaces that lead from one column to another, if that lies beyond it. */
void screen_pad(struct render *r, size_t from, size_t to);

void screen_repeat(struct render *r, const char *glyph, size_t count);

/* End a line, without its trailing spaces. */
int screen_newline(struct render *r, struct error *err);

#endif
