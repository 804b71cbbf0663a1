#include "base/utf8.h"

static bool is_continuation(char c)
{
	return (c & 0xc0) == 0x80;
}

size_t utf8_decode(const char *p, const char *end, uint32_t *code)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	uint32_t c = (unsigned char)*p;
	size_t len = c >= 0xf0 ? 4 : c >= 0xe0 ? 3 : 2;

	if (c < 0x80) {
		*code = c;
		return 1;
	}
	if (c < 0xc2 || c > 0xf4 || (size_t)(end - p) < len)
		return 0;
	c &= 0x7fU >> len;
	for (size_t i = 1; i < len; i++) {
		if (!is_continuation(p[i]))
			return 0;
		c = c << 6 | (p[i] & 0x3f);
	}
	if (c < least[len] || c > 0x10ffff || (c >= 0xd800 && c < 0xe000))
		return 0;
	*code = c;
	return len;
}

size_t utf8_encode(char *out, uint32_t code)
{
	static const uint32_t lead[] = { 0, 0, 0xc0, 0xe0, 0xf0 };
	size_t len = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;

	for (size_t i = len - 1; i; i--, code >>= 6)
		out[i] = (char)(0x80 | (code & 0x3f));
	out[0] = (char)(lead[len] | code);
	return len;
}

bool utf8_is_valid(struct str s)
{
	uint32_t code;

	for (size_t i = 0, len; i < s.len; i += len) {
		len = s.p[i] & 0x80 ? utf8_decode(s.p + i, s.p + s.len, &code) : 1;
		if (!len)
			return false;
	}
	return true;
}

size_t utf8_length(struct str s)
{
	size_t count = 0;

	for (size_t i = 0; i < s.len; i++)
		count += !is_continuation(s.p[i]);
	return count;
}

/* C0 and C1 controls, and the marks that reorder the text around them. */
static bool is_control(uint32_t c)
{
	return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
	       (c >= 0x2066 && c <= 0x2069);
}

void utf8_add_printable(struct buf *out, struct str s)
{
	while (s.len) {
		uint32_t code = (unsigned char)*s.p;
		size_t len = 0;

		while (len < s.len && s.p[len] >= ' ' && s.p[len] <= '~')
			len++;
		if (!len)
			len = utf8_decode(s.p, s.p + s.len, &code);
		if (len && !is_control(code))
			buf_add(out, s.p, len);
		else if (code == '\n' || code == '\r' || code == '\t')
			buf_adds(out, code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t");
		else
			buf_printf(out, len > 1 ? "\\u%04x" : "\\x%02x", code);
		s = str_after(s, len ? len : 1);
	}
}
