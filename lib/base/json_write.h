/* Write JSON into a buffer.  There is no state: the last byte written says if a comma is due. */
#ifndef BASE_JSON_WRITE_H
#define BASE_JSON_WRITE_H

#include "base/buf.h"

/* A quoted string, with no comma.  Each byte that is not UTF-8 becomes U+FFFD. */
void json_quote(struct buf *out, struct str s);

/* Add a comma, unless the buffer is empty or ends in one of [ { : , or a newline. */
void json_comma(struct buf *out);

/* Each of these starts with json_comma().  Close an object or array with buf_addc(). */
void json_put_open(struct buf *out, char bracket);
void json_put_key(struct buf *out, const char *key);
void json_put_key_str(struct buf *out, struct str key);
void json_put_str(struct buf *out, struct str s);
void json_put_cstr(struct buf *out, const char *s); /* NULL is null */
void json_put_u64(struct buf *out, uint64_t value);
void json_put_i64(struct buf *out, int64_t value);
void json_put_double(struct buf *out, double value); /* as buf_add_double(): NaN is bare */
void json_put_bool(struct buf *out, bool value);
void json_put_raw(struct buf *out, struct str json);

#endif
