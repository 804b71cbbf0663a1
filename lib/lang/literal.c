#include "lang/literal.h"

#include "base/number.h"
#include "base/time.h"
#include "base/utf8.h"

static const char escape_letters[] = "\\'abfnrtv", escape_values[] = "\\'\a\b\f\n\r\t\v";

bool literal_is_number(const struct scanner *s)
{
	const char *p = s->p + (scan_peek(s) == '-');

	return ascii_is_digit(scan_char(s, p + (!s->strict && scan_char(s, p) == '.')));
}

/* The end of the fraction and exponent at p, which may both be absent. */
static const char *float_end(const struct scanner *s, const char *p)
{
	const char *digits;

	if (scan_char(s, p) == '.' && ascii_is_digit(scan_char(s, p + 1)))
		p = char_run(p + 1, s->end, CHAR_DIGIT);
	if (scan_char(s, p) != 'e' && (s->strict || scan_char(s, p) != 'E'))
		return p;
	digits = p + 1 + (scan_char(s, p + 1) == '+' || scan_char(s, p + 1) == '-');
	if (!ascii_is_digit(scan_char(s, digits)) || (s->strict && digits == p + 1))
		return p;
	return char_run(digits, s->end, CHAR_DIGIT);
}

struct expr *literal_number(struct scanner *s)
{
	bool minus = scan_peek(s) == '-';
	const char *point = char_run(s->p + minus, s->end, CHAR_DIGIT), *end = float_end(s, point);
	struct str text = scan_take(s, end);
	uint64_t magnitude;
	double real;
	struct expr *e;

	if (end == point && parse_u64(str_after(text, minus), &magnitude)) {
		e = expr_uint(s->arena, magnitude);
		if (e)
			e->negative = minus && magnitude;
	} else if (parse_double(text, &real)) {
		e = expr_float(s->arena, real);
	} else {
		return scan_fail(s, scan_span(s, text.p, end), NULL, "the number is too large");
	}
	return scan_node(s, text.p, e);
}

const char *literal_end(const char *p, const char *end)
{
	char quote = *p++;
	const char *close;

	for (; (close = memchr(p, quote, (size_t)(end - p))); p = close + 1) {
		const char *run = close;

		while (quote != '`' && run > p && run[-1] == '\\')
			run--;
		if (!((close - run) & 1))
			return close + 1;
	}
	return NULL;
}

/* Take quoted text, and return what is between the quotes.  People may double one inside. */
static struct str take_quoted(struct scanner *s, bool *doubled)
{
	const char *open = s->p, *end = open < s->end ? literal_end(open, s->end) : NULL;

	while (end && !s->strict && scan_char(s, end) == *open) {
		*doubled = true;
		end = literal_end(end, s->end);
	}
	if (!end) {
		scan_fail(s, scan_span(s, open, open + 1), NULL, "this quote is never closed");
		return STR("");
	}
	scan_take(s, end);
	return (struct str){ open + 1, (size_t)(end - open) - 2 };
}

/* The digits at p if they are an octal escape, which starts with 0 or has three; else 0. */
static size_t octal_length(const char *p, const char *end, uint32_t *code)
{
	size_t len = 0;

	for (*code = 0; len < 3 && p + len < end && p[len] >= '0' && p[len] <= '7'; len++)
		*code = 8 * *code + (uint32_t)(p[len] - '0');
	return (*p == '0' || len == 3) && *code <= 0xff ? len : 0;
}

/* Decode what follows a backslash at p, and return where the text goes on. */
static const char *unescape(struct scanner *s, const char *p, const char *end, char **out)
{
	const char *letter = memchr(escape_letters, *p, sizeof(escape_letters) - 1);
	uint32_t code;
	size_t len = octal_length(p, end, &code);

	if (letter) {
		*(*out)++ = escape_values[letter - escape_letters];
		return p + 1;
	}
	if (len) {
		*out += utf8_encode(*out, code);
		return p + len;
	}
	/* The backslash stays, for LIKE and regular expressions. */
	if (char_is(*p, CHARS_WORD) && *p != '_')
		scan_allow(s, scan_span(s, p - 1, p + 1), "this escape",
			   "Write a backslash as two.");
	*(*out)++ = '\\';
	return p;
}

static struct str decode_quoted(struct scanner *s, char quote)
{
	bool doubled = false, escapes = quote != '`';
	struct str raw = take_quoted(s, &doubled);
	const char *p = raw.p, *end = p + raw.len;
	char *value, *out;

	if (!doubled && !(escapes && memchr(raw.p, '\\', raw.len)))
		return raw;
	value = out = arena_bytes(s->arena, raw.len);
	if (!scan_check(s, value) || !value)
		return STR("");
	while (p < end)
		if (escapes && *p == '\\' && p[1] == quote) {
			*out++ = quote;
			p += 2;
		} else if (escapes && *p == '\\') {
			p = unescape(s, p + 1, end, &out);
		} else {
			*out++ = *p;
			p += 1 + (*p == quote);
		}
	return (struct str){ value, (size_t)(out - value) };
}

struct str literal_string(struct scanner *s)
{
	return decode_quoted(s, '\'');
}

struct str literal_name(struct scanner *s)
{
	const char *open = s->p;
	struct str name = decode_quoted(s, scan_peek(s));

	if (!name.len)
		scan_fail(s, scan_span(s, open, s->last), NULL, "a name cannot be empty");
	return name;
}

/* Respell "2026/1/5 9:30" as ISO 8601, in a buffer of twice its length. */
static struct str pad_fields(struct str text, char *out)
{
	size_t len = 0;

	for (size_t i = 0; i < text.len; i++) {
		if (i && ascii_is_digit(text.p[i]) && !ascii_is_digit(text.p[i - 1]) &&
		    (i + 1 == text.len || !ascii_is_digit(text.p[i + 1])))
			out[len++] = '0';
		out[len++] = (char)(text.p[i] == '/' ? '-' : text.p[i]);
	}
	return (struct str){ out, len };
}

bool literal_time(struct str text, int64_t *time)
{
	static const int64_t year_0 = -62167219200, year_10000 = 253402300800;
	char padded[96];
	struct instant t;

	if (!time_parse(text, &t) &&
	    (text.len > sizeof(padded) / 2 || !time_parse(pad_fields(str_trim(text), padded), &t)))
		return false;
	*time = t.sec;
	return t.sec >= year_0 && t.sec < year_10000;
}

void literal_add_string(struct buf *out, struct str value)
{
	buf_addc(out, '\'');
	for (size_t i = 0; i < value.len; i++) {
		unsigned char c = (unsigned char)value.p[i];
		const char *named = memchr(escape_values, c, sizeof(escape_values) - 1);

		if (named)
			buf_add(out, (char[]){ '\\', escape_letters[named - escape_values] }, 2);
		else if (c < ' ' || c == 0x7f)
			buf_printf(out, "\\%03o", c);
		else
			buf_addc(out, (char)c);
	}
	buf_addc(out, '\'');
}

void literal_add_name(struct buf *out, struct str value)
{
	buf_addc(out, '`');
	for (size_t i = 0; i < value.len; i++)
		buf_fill(out, value.p[i], 1 + (value.p[i] == '`'));
	buf_addc(out, '`');
}
