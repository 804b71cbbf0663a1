/*
 * A growing run of bytes.  Appending reports nothing: when memory runs out, the buffer is marked
 * as failed and its contents mean nothing, so a writer checks once, at its end.
 */
#ifndef BASE_BUF_H
#define BASE_BUF_H

#include "base/error.h"

struct buf {
	char *data;
	size_t len, cap;
	bool failed;
};

#define BUF_INIT ((struct buf){ 0 })

char *buf_grow(struct buf *buf, size_t room);

/* Where at least room more bytes can be written, or NULL.  Add what you wrote to buf->len. */
static inline char *buf_reserve(struct buf *buf, size_t room)
{
	return buf->cap - buf->len > room ? buf->data + buf->len : buf_grow(buf, room);
}

static inline void buf_add(struct buf *buf, const void *bytes, size_t len)
{
	char *to = buf_reserve(buf, len);

	if (to && len) {
		memcpy(to, bytes, len);
		buf->len += len;
	}
}

static inline void buf_addc(struct buf *buf, char c)
{
	buf_add(buf, &c, 1);
}

static inline void buf_adds(struct buf *buf, const char *s)
{
	buf_add(buf, s, strlen(s));
}

static inline void buf_add_str(struct buf *buf, struct str s)
{
	buf_add(buf, s.p, s.len);
}

void buf_add_u64(struct buf *buf, uint64_t value);
void buf_add_i64(struct buf *buf, int64_t value);
/* Two lower-case digits for each byte. */
void buf_add_hex(struct buf *buf, const void *bytes, size_t len);
void buf_fill(struct buf *buf, char c, size_t count);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
void buf_vprintf(struct buf *buf, const char *format, va_list args) PRINTF_LIKE(2, 0);

/* The contents, valid until the next change.  Neither is ever NULL. */
static inline struct str buf_str(const struct buf *buf)
{
	return (struct str){ buf->data ? buf->data : "", buf->len };
}
const char *buf_cstr(struct buf *buf);

/* 0, or -1 and "out of memory" if the buffer has failed. */
static inline int buf_check(const struct buf *buf, struct error *err)
{
	return buf->failed ? error_oom(err) : 0;
}

/* Drop the first count bytes. */
void buf_consume(struct buf *buf, size_t count);

/* Empty the buffer and forget a failure, keeping its memory. */
static inline void buf_reset(struct buf *buf)
{
	buf->len = 0;
	buf->failed = false;
}

void buf_release(struct buf *buf);

#endif
