/* Quoting for ClickHouse's SQL.  All text that enters a statement goes through here. */
#ifndef BASE_SQL_H
#define BASE_SQL_H

#include "base/buf.h"

/* Append a string literal that stands for exactly these bytes, NULs and bad UTF-8 included. */
void sql_add_bytes(struct buf *out, const char *data, size_t len);
void sql_add_string(struct buf *out, const char *text);

/* Append one identifier, always in backticks: `tags.key` is a single name. */
void sql_add_name(struct buf *out, const char *name, size_t len);
void sql_add_identifier(struct buf *out, const char *name);

/*
 * The same, but bare when it is a plain word that ClickHouse cannot take for a keyword or a
 * constant.  For SQL that people read.
 */
void sql_add_tidy_name(struct buf *out, const char *name, size_t len);

#endif
