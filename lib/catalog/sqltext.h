/*
 * Just enough of ClickHouse's SQL to cut definitions apart: tokens, brackets and keywords.
 * Each function takes what it matches off the front of *rest, and leaves *rest alone if it fails.
 */
#ifndef CATALOG_SQLTEXT_H
#define CATALOG_SQLTEXT_H

#include "base/arena.h"

/* A word, a number, a quoted string or name, or one other character.  Comments are skipped. */
bool sql_token(struct str *rest, struct str *token);

/* Whether a token is a bare word or number. */
bool sql_is_word(struct str token);

/* These tokens, separated by spaces, in any letter case: "ORDER BY", "(". */
bool sql_accept(struct str *rest, const char *tokens);

/* A parenthesis and all up to its partner; *inside is what lies between them. */
bool sql_group(struct str *rest, struct str *inside);

/* A name, bare or quoted, with any dotted parts.  The result is unquoted; NULL if there is none. */
const char *sql_name(struct arena *arena, struct str *rest);

/*
 * All up to the end, or up to the first of the stops that stands outside brackets and after an
 * operand; so a column named "ttl" is not taken for the keyword.  stops ends in NULL.
 */
struct str sql_until(struct str *rest, const char *const *stops);

/* The next item of a list, and its comma.  False once nothing is left. */
bool sql_item(struct str *rest, struct str *item);

/* The text without the parentheses that enclose all of it, if there are any. */
struct str sql_unwrap(struct str text);

/* Whether every bracket and quote is closed, and there is no semicolon. */
bool sql_is_whole(struct str text);

/* Whether the text uses this name. */
bool sql_mentions(struct arena *arena, struct str text, const char *name);

#endif
