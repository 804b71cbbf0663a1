#include "base/json_scan.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

#include "base/number.h"
#include "base/utf8.h"

const char json_no_memory[] = "out of memory";

const char *json_fault(struct json *j, const char *p, const char *fault)
{
	if (!j->fault) {
		j->fault = fault;
		j->fault_at = (size_t)(p - j->start);
	}
	return j->end;
}

const char *json_unexpected(struct json *j, const char *p, const char *fault)
{
	return json_fault(j, p, p == j->end ? "the JSON ends too soon" : fault);
}

uint64_t json_marks_portable(const char *p)
{
	uint64_t marks = 0;

	for (int i = 0; i < 64; i += 8)
		marks |= (json_word_marks(word_load(p + i)) * 0x0002040810204081 >> 56) << i;
	return marks;
}

#ifdef __SSE2__
ALWAYS_INLINE uint64_t marks_of_16(const char *p)
{
	__m128i bytes = _mm_loadu_si128((const __m128i *)p);
	__m128i low = _mm_cmpgt_epi8(_mm_set1_epi8(0x21), _mm_xor_si128(bytes, _mm_set1_epi8(2)));

	return (unsigned)_mm_movemask_epi8(
		_mm_or_si128(low, _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'))));
}
#endif

ALWAYS_INLINE uint64_t marks_of_64(const char *p)
{
#ifdef __SSE2__
	return marks_of_16(p) | marks_of_16(p + 16) << 16 | marks_of_16(p + 32) << 32 |
	       marks_of_16(p + 48) << 48;
#else
	return json_marks_portable(p);
#endif
}

#ifdef __SSE2__
__attribute__((target("avx2"))) static void mark_with_avx2(uint64_t *marks, const char *p,
							   size_t words)
{
#pragma GCC unroll 4
	for (size_t i = 0; i < 2 * words; i++) {
		__m256i bytes = _mm256_loadu_si256((const __m256i *)p + i);
		__m256i low = _mm256_cmpgt_epi8(_mm256_set1_epi8(0x21),
						_mm256_xor_si256(bytes, _mm256_set1_epi8(2)));
		int half = _mm256_movemask_epi8(
			_mm256_or_si256(low, _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('\\'))));

		memcpy((char *)marks + sizeof(half) * i, &half, sizeof(half));
	}
}
#endif

static void mark_words(uint64_t *marks, const char *p, size_t words)
{
#ifdef __SSE2__
	if (words >= 8 && __builtin_cpu_supports("avx2")) {
		mark_with_avx2(marks, p, words);
		return;
	}
#endif
	for (size_t i = 0; i < words; i++)
		marks[i] = marks_of_64(p + 64 * i);
}

/* For the last len bytes of the text, fewer than 64.  All that lies past the end is marked. */
static uint64_t marks_of_tail(const struct json *j, size_t len)
{
	if (j->end - j->start >= 64)
		return marks_of_64(j->end - 64) >> 1 >> (63 - len) | ~UINT64_C(0) << len;

	char padded[64] = { 0 };

	memcpy(padded, j->end - len, len);
	return marks_of_64(padded);
}

void json_mark_window(struct json *j, const char *p)
{
	size_t left = (size_t)(j->end - p), words = left / 64;
	size_t most = ARRAY_SIZE(j->marks) - 1; /* a load may reach into the word after its own */

	j->window = p;
	j->window_len = words > most - 1 ? 64 * (most - 1) : left + 1;
	mark_words(j->marks, p, words < most ? words : most);
	if (words < most) {
		j->marks[words] = marks_of_tail(j, left % 64);
		j->marks[words + 1] = ~UINT64_C(0);
	}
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
ALWAYS_INLINE size_t read_escape(const char *p, const char *end, uint32_t *code, unsigned lenient)
{
	static const char meanings[256] = {
		['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['n'] = '\n',
		['r'] = '\r', ['t'] = '\t',  ['b'] = '\b', ['f'] = '\f'
	};
	uint32_t low;

	*code = end - p > 1 ? (uint32_t)meanings[(unsigned char)p[1]] : 0;
	if (*code)
		return 2;
	if (!read_hex4(p, end, code))
		return 0;
	if (*code < 0xd800 || *code >= 0xe000 || lenient & JSON_SKIP_LONE_SURROGATES)
		return 6;
	if (*code >= 0xdc00 || !read_hex4(p + 6, end, &low) || low < 0xdc00 || low >= 0xe000)
		return 0;
	*code = 0x10000 + ((*code & 0x3ff) << 10 | (low & 0x3ff));
	return 12;
}

ALWAYS_INLINE const char *pass_rest(struct json *j, const char *p, unsigned lenient, bool *escaped)
{
	uint32_t code;

	for (size_t len; (p = json_next_mark(j, p)) < j->end; p += len) {
		if (*p == '"')
			return p + 1;
		if (*p == '\\') {
			*escaped = true;
			len = read_escape(p, j->end, &code, lenient);
			if (!len)
				return json_fault(
					j, p, "a string holds a bad escape or a lone surrogate");
		} else if (*p & 0x80) {
			len = lenient & JSON_SKIP_BAD_UTF8 ? 1 : utf8_decode(p, j->end, &code);
			if (!len)
				return json_fault(j, p, "a string is not valid UTF-8");
		} else {
			return json_fault(j, p, "a string holds a control character");
		}
	}
	return json_fault(j, p, "a string has no closing quote");
}

const char *json_pass_rest(struct json *j, const char *p)
{
	bool unused;

	return pass_rest(j, p, j->options, &unused);
}

enum { SHORT_RUN = 48 };

const char *json_decode_string(struct json *j, const char *p)
{
	bool escaped = false;
	const char *after = pass_rest(j, ++p, 0, &escaped), *end = after - 1;
	uint32_t code = 0;
	char *copy, *to;

	j->decoded = STR("");
	if (j->fault)
		return j->end;
	if (!escaped) {
		j->decoded = (struct str){ p, (size_t)(end - p) };
		return after;
	}
	copy = to = arena_bytes(j->arena, (size_t)(end - p) + SHORT_RUN);
	if (!copy)
		return json_fault(j, p, json_no_memory);
	for (;;) {
		const char *mark = json_next_mark(j, p);

		if (mark - p <= SHORT_RUN && j->end - p >= SHORT_RUN)
			memcpy(to, p, SHORT_RUN); /* no branch on its length */
		else
			memcpy(to, p, (size_t)(mark - p));
		to += mark - p;
		if (mark == end)
			break;
		p = mark + (*mark == '\\' ? read_escape(mark, end, &code, 0) : 1);
		if (*mark != '\\')
			*to++ = *mark;
		else if (code < 0x80)
			*to++ = (char)code;
		else
			to += utf8_encode(to, code);
	}
	j->decoded = (struct str){ copy, (size_t)(to - copy) };
	return after;
}

const char *json_pass_exponent(struct json *j, const char *from, const char *p)
{
	uint64_t unused = 0;
	double value;

	if (p < j->end && (*p | 0x20) == 'e') {
		const char *digits = p + 1 + (j->end - p > 1 && (p[1] == '+' || p[1] == '-'));

		p = json_scan_digits(j, digits, &unused);
		if (p == digits)
			return json_unexpected(j, from, "expected a number");
	}
	if (j->options & JSON_CHECK_RANGE &&
	    !parse_double((struct str){ from, (size_t)(p - from) }, &value))
		return json_fault(j, from, "a number is out of range");
	return p;
}

const char *json_pass_nonfinite(struct json *j, const char *p)
{
	if (j->options & JSON_ALLOW_NONFINITE) {
		if (json_is_word(j, p, "NaN"))
			return p + strlen("NaN");
		if (json_is_word(j, p, "Infinity") || json_is_word(j, p, "-Infinity"))
			return p + strlen("Infinity") + (*p == '-');
	}
	return json_unexpected(j, p, "expected a JSON value");
}

const char *json_pass_object(struct json *j, const char *p)
{
	for (bool more = json_enter(j, &p, '}'); more; more = json_more(j, &p, '}'))
		p = json_pass_value(j, json_scan_key(j, p, NULL));
	return p;
}

const char *json_pass_array(struct json *j, const char *p)
{
	for (bool more = json_enter(j, &p, ']'); more; more = json_more(j, &p, ']'))
		p = json_pass_value(j, p);
	return p;
}
