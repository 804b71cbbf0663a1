#include "base/json_write.h"

#include "base/json_scan.h"
#include "base/number.h"
#include "base/utf8.h"

static void add_escape(struct buf *out, unsigned char c)
{
	static const char named[] = "\"\\\n\r\t\b\f", letters[] = "\"\\nrtbf";
	const char *at = memchr(named, c, sizeof(named) - 1);

	if (at)
		buf_add(out, (char[]){ '\\', letters[at - named] }, 2);
	else
		buf_printf(out, "\\u%04x", c < 0x80 ? c : 0xfffd);
}

/* How many leading bytes are ASCII that stands for itself.  The zeros past the end are marked. */
static size_t count_plain(struct str s)
{
	for (size_t at = 0;; at += 8) {
		uint64_t marks = json_word_marks(word_head(str_after(s, at)));

		if (marks)
			return at + (size_t)__builtin_ctzll(marks) / 8;
	}
}

void json_quote(struct buf *out, struct str s)
{
	size_t plain = 0;

	buf_addc(out, '"');
	while ((plain += count_plain(str_after(s, plain))) < s.len) {
		unsigned char c = (unsigned char)s.p[plain];
		uint32_t code;
		size_t len = c >= 0x80 ? utf8_decode(s.p + plain, s.p + s.len, &code) : 0;

		plain += len;
		if (!len) {
			buf_add(out, s.p, plain);
			add_escape(out, c);
			s = str_after(s, plain + 1);
			plain = 0;
		}
	}
	buf_add_str(out, s);
	buf_addc(out, '"');
}

void json_comma(struct buf *out)
{
	int last = out->len ? out->data[out->len - 1] : '\n';

	if (last != '[' && last != '{' && last != ':' && last != ',' && last != '\n')
		buf_addc(out, ',');
}

void json_put_open(struct buf *out, char bracket)
{
	json_comma(out);
	buf_addc(out, bracket);
}

void json_put_key_str(struct buf *out, struct str key)
{
	json_put_str(out, key);
	buf_addc(out, ':');
}

void json_put_key(struct buf *out, const char *key)
{
	json_put_key_str(out, str_from(key));
}

void json_put_str(struct buf *out, struct str s)
{
	json_comma(out);
	json_quote(out, s);
}

void json_put_cstr(struct buf *out, const char *s)
{
	if (s)
		json_put_str(out, str_from(s));
	else
		json_put_raw(out, STR("null"));
}

void json_put_u64(struct buf *out, uint64_t value)
{
	json_comma(out);
	buf_add_u64(out, value);
}

void json_put_i64(struct buf *out, int64_t value)
{
	json_comma(out);
	buf_add_i64(out, value);
}

void json_put_double(struct buf *out, double value)
{
	json_comma(out);
	buf_add_double(out, value);
}

void json_put_bool(struct buf *out, bool value)
{
	json_put_raw(out, value ? STR("true") : STR("false"));
}

void json_put_raw(struct buf *out, struct str json)
{
	json_comma(out);
	buf_add_str(out, json);
}
