#include "base/buf.h"

#include <stdio.h>
#include <stdlib.h>

/* There is always a byte to spare, for buf_cstr(). */
char *buf_grow(struct buf *buf, size_t room)
{
	size_t cap = buf->cap ? 2 * buf->cap : 128;
	char *data = NULL;

	if (!buf->failed && room < PTRDIFF_MAX / 2 - buf->len) {
		if (cap <= buf->len + room)
			cap = buf->len + room + 1;
		data = realloc(buf->data, cap);
	}
	if (!data) {
		buf->failed = true;
		return NULL;
	}
	buf->data = data;
	buf->cap = cap;
	return data + buf->len;
}

void buf_add_u64(struct buf *buf, uint64_t value)
{
	char digits[20], *end = digits + sizeof(digits), *p = end;

	do
		*--p = (char)('0' + value % 10);
	while (value /= 10);
	buf_add(buf, p, (size_t)(end - p));
}

void buf_add_i64(struct buf *buf, int64_t value)
{
	if (value < 0)
		buf_addc(buf, '-');
	buf_add_u64(buf, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void buf_add_hex(struct buf *buf, const void *bytes, size_t len)
{
	static const char digits[] = "0123456789abcdef";
	const unsigned char *from = bytes;
	char *to = buf_reserve(buf, 2 * len);

	if (!to)
		return;
	for (size_t i = 0; i < len; i++) {
		*to++ = digits[from[i] >> 4];
		*to++ = digits[from[i] & 15];
	}
	buf->len += 2 * len;
}

void buf_fill(struct buf *buf, char c, size_t count)
{
	char *to = buf_reserve(buf, count);

	if (to) {
		memset(to, c, count);
		buf->len += count;
	}
}

void buf_vprintf(struct buf *buf, const char *format, va_list args)
{
	size_t room = 64;
	char *to;

	while ((to = buf_reserve(buf, room))) {
		va_list copy;
		int len;

		va_copy(copy, args);
		len = vsnprintf(to, buf->cap - buf->len, format, copy);
		va_end(copy);
		if (len < 0) {
			buf->failed = true;
			return;
		}
		room = (size_t)len;
		if (room < buf->cap - buf->len) {
			buf->len += room;
			return;
		}
	}
}

void buf_printf(struct buf *buf, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	buf_vprintf(buf, format, args);
	va_end(args);
}

const char *buf_cstr(struct buf *buf)
{
	if (!buf->data)
		return "";
	buf->data[buf->len] = '\0';
	return buf->data;
}

void buf_consume(struct buf *buf, size_t count)
{
	if (!count)
		return;
	buf->len -= count;
	memmove(buf->data, buf->data + count, buf->len);
}

void buf_release(struct buf *buf)
{
	free(buf->data);
	*buf = BUF_INIT;
}
