#include "base/json_read.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/number.h"
#include "base/utf8.h"

static const char no_memory[] = "out of memory";

void json_init(struct json *j, struct str text, struct arena *arena)
{
	const char *p = text.p ? text.p : "";

	*j = (struct json){ p, p, p + text.len, arena, .max_depth = JSON_MAX_DEPTH };
}

/* Moving to the end makes every later read fail, with no check of its own. */
static bool fail_at(struct json *j, const char *at, const char *fault)
{
	if (!j->fault) {
		j->fault = fault;
		j->fault_at = (size_t)(at - j->start);
	}
	j->p = j->end;
	return false;
}

bool json_fail(struct json *j, const char *fault)
{
	return fail_at(j, j->p, fault);
}

static bool unexpected(struct json *j, const char *fault)
{
	return json_fail(j, j->p == j->end ? "the JSON ends too soon" : fault);
}

/* Pass white space, and return the byte that follows, or 0 at the end. */
static inline char next(struct json *j)
{
	for (; j->p < j->end; j->p++) {
		char c = *j->p;

		if ((unsigned char)c > ' ' || (c != ' ' && c != '\n' && c != '\r' && c != '\t'))
			return c;
	}
	return 0;
}

enum json_type json_peek(struct json *j)
{
	char c = next(j);

	switch (c) {
	case '"':
		return JSON_STRING;
	case '{':
		return JSON_OBJECT;
	case '[':
		return JSON_ARRAY;
	case 't':
	case 'f':
		return JSON_BOOL;
	case 'n':
		return JSON_NULL;
	default:
		return c == '-' || ascii_is_digit(c) ? JSON_NUMBER : JSON_NONE;
	}
}

static bool enter(struct json *j, char bracket, const char *fault)
{
	if (next(j) != bracket)
		return unexpected(j, fault);
	if (++j->depth > j->max_depth)
		return json_fail(j, "the JSON is nested too deeply");
	j->p++;
	j->opened = true;
	return true;
}

bool json_object(struct json *j)
{
	return enter(j, '{', "expected an object");
}

bool json_array(struct json *j)
{
	return enter(j, '[', "expected an array");
}

static inline bool step(struct json *j, char closer, const char *fault)
{
	bool first = j->opened;
	char c = next(j);

	j->opened = false;
	if (c == closer) {
		j->p++;
		j->depth--;
		return false;
	}
	if (!c || (!first && c != ','))
		return unexpected(j, fault);
	j->p += !first;
	return true;
}

bool json_item(struct json *j)
{
	return step(j, ']', "expected \",\" or \"]\"");
}

/* The first quote, backslash, control or non-ASCII byte from p on, or end. */
static inline const char *find_special(const char *p, const char *end)
{
#ifdef __SSE2__
	for (; end - p >= 16; p += 16) {
		__m128i v = _mm_loadu_si128((const __m128i *)p);
		int mask = _mm_movemask_epi8(
			_mm_or_si128(_mm_or_si128(_mm_cmpeq_epi8(v, _mm_set1_epi8('"')),
						  _mm_cmpeq_epi8(v, _mm_set1_epi8('\\'))),
				     _mm_cmplt_epi8(v, _mm_set1_epi8(' '))));

		if (mask)
			return p + __builtin_ctz((unsigned)mask);
	}
#endif
	while (p < end && *p != '"' && *p != '\\' && (signed char)*p >= ' ')
		p++;
	return p;
}

static bool read_hex4(const char *p, const char *end, uint32_t *unit)
{
	if (end - p < 6 || p[0] != '\\' || p[1] != 'u')
		return false;
	*unit = 0;
	for (int i = 2; i < 6; i++) {
		if (ascii_hex(p[i]) < 0)
			return false;
		*unit = *unit << 4 | (uint32_t)ascii_hex(p[i]);
	}
	return true;
}

/* Decode the escape at p, and return its length, or 0. */
static size_t read_escape(const char *p, const char *end, uint32_t *code)
{
	static const char letters[] = "\"\\/nrtbf", meanings[] = "\"\\/\n\r\t\b\f";
	const char *letter = end - p > 1 ? memchr(letters, p[1], sizeof(letters) - 1) : NULL;
	uint32_t low;

	if (letter) {
		*code = (uint32_t)meanings[letter - letters];
		return 2;
	}
	if (!read_hex4(p, end, code))
		return 0;
	if (*code < 0xd800 || *code >= 0xe000)
		return 6;
	if (*code >= 0xdc00 || !read_hex4(p + 6, end, &low) || low < 0xdc00 || low >= 0xe000)
		return 0;
	*code = 0x10000 + ((*code & 0x3ff) << 10 | (low & 0x3ff));
	return 12;
}

/* Check the string at j->p, and return what lies between its quotes. */
static inline struct str scan_string(struct json *j, bool *escaped)
{
	const char *from = j->p + 1, *p = from, *fault = "a string has no closing quote";
	uint32_t code;

	while ((p = find_special(p, j->end)) < j->end) {
		size_t len = 0;

		if (*p == '"') {
			j->p = p + 1;
			return (struct str){ from, (size_t)(p - from) };
		}
		if (*p == '\\') {
			len = read_escape(p, j->end, &code);
			*escaped = true;
		} else if (*p & 0x80) {
			len = utf8_decode(p, j->end, &code);
		}
		if (!len) {
			fault = *p == '\\'  ? "a string holds a bad escape or a lone surrogate"
				: *p & 0x80 ? "a string is not valid UTF-8"
					    : "a string holds a control character";
			break;
		}
		p += len;
	}
	*escaped = fail_at(j, p, fault);
	return STR("");
}

static struct str unescape(struct json *j, struct str raw)
{
	char *text = arena_bytes(j->arena, raw.len), *to = text;
	const char *p = raw.p, *end = p + raw.len, *escape;
	uint32_t code = 0;

	if (!text) {
		json_fail(j, no_memory);
		return STR("");
	}
	while ((escape = memchr(p, '\\', (size_t)(end - p)))) {
		to = mempcpy(to, p, (size_t)(escape - p));
		p = escape + read_escape(escape, end, &code);
		to += utf8_encode(to, code);
	}
	to = mempcpy(to, p, (size_t)(end - p));
	return (struct str){ text, (size_t)(to - text) };
}

static inline struct str read_string(struct json *j, bool decode, const char *fault)
{
	bool escaped = false;
	struct str raw;

	if (next(j) != '"') {
		unexpected(j, fault);
		return STR("");
	}
	raw = scan_string(j, &escaped);
	return escaped && decode ? unescape(j, raw) : raw;
}

struct str json_string(struct json *j)
{
	return read_string(j, true, "expected a string");
}

static inline bool read_key(struct json *j, struct str *key, bool decode)
{
	if (!step(j, '}', "expected \",\" or \"}\""))
		return false;
	*key = read_string(j, decode, "expected a key in double quotes");
	if (next(j) != ':')
		return unexpected(j, "expected \":\"");
	j->p++;
	return true;
}

bool json_key(struct json *j, struct str *key)
{
	return read_key(j, key, true);
}

static inline bool take_word(struct json *j, struct str word)
{
	bool found = next(j) == word.p[0] && (size_t)(j->end - j->p) >= word.len &&
		     !memcmp(j->p, word.p, word.len);

	j->p += found ? word.len : 0;
	return found;
}

bool json_null(struct json *j)
{
	return take_word(j, STR("null"));
}

bool json_bool(struct json *j)
{
	if (take_word(j, STR("true")))
		return true;
	return !take_word(j, STR("false")) && unexpected(j, "expected true or false");
}

/* Past one or more digits, or NULL. */
static inline const char *pass_digits(const char *p, const char *end)
{
	const char *from = p;

	while (p < end && ascii_is_digit(*p))
		p++;
	return p > from ? p : NULL;
}

struct str json_number(struct json *j)
{
	bool negative = next(j) == '-';
	const char *from = j->p, *end = j->end, *p = from + negative;

	p = p < end && *p == '0' ? p + 1 : pass_digits(p, end);
	if (p && p < end && *p == '.')
		p = pass_digits(p + 1, end);
	if (p && p < end && (*p | 0x20) == 'e')
		p = pass_digits(p + 1 + (end - p > 1 && (p[1] == '+' || p[1] == '-')), end);
	if (!p) {
		unexpected(j, "expected a number");
		return STR("0");
	}
	j->p = p;
	return (struct str){ from, (size_t)(p - from) };
}

uint64_t json_u64(struct json *j)
{
	struct str text = json_number(j);
	uint64_t value;

	if (parse_u64(text, &value))
		return value;
	return fail_at(j, text.p, "expected a whole number from 0 to 2^64 - 1");
}

int64_t json_i64(struct json *j)
{
	struct str text = json_number(j);
	int64_t value;

	if (parse_i64(text, &value))
		return value;
	return fail_at(j, text.p, "expected a whole number that fits in 64 bits");
}

double json_double(struct json *j)
{
	struct str text = json_number(j);
	double value;

	if (parse_double(text, &value))
		return value;
	return fail_at(j, text.p, "a number is out of range");
}

static void skip_value(struct json *j)
{
	struct str key;

	switch (json_peek(j)) {
	case JSON_STRING:
		read_string(j, false, NULL);
		break;
	case JSON_NUMBER:
		json_number(j);
		break;
	case JSON_OBJECT:
		for (json_object(j); read_key(j, &key, false);)
			skip_value(j);
		break;
	case JSON_ARRAY:
		for (json_array(j); json_item(j);)
			skip_value(j);
		break;
	default:
		if (!json_null(j) && !take_word(j, STR("true")) && !take_word(j, STR("false")))
			unexpected(j, "expected a JSON value");
	}
}

struct str json_skip(struct json *j)
{
	const char *from;

	next(j);
	from = j->p;
	skip_value(j);
	return j->fault ? STR("null") : (struct str){ from, (size_t)(j->p - from) };
}

int json_finish(struct json *j, struct error *err)
{
	next(j);
	if (j->p < j->end)
		json_fail(j, "more text follows the JSON value");
	if (j->fault == no_memory)
		return error_oom(err);
	return j->fault ? error_at(err, (struct span){ j->fault_at, 1 }, "%s", j->fault) : 0;
}
