#include "ingest/scalar.h"

#include <arpa/inet.h>
#include <xxhash.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* OpenSSL 3's other way to MD5 looks the algorithm up, and allocates, on every call. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/md5.h>

bool parse_hex_portable(const char digits[16], uint64_t *value)
{
	int all = 0;

	*value = 0;
	for (int i = 0; i < 16; i++) {
		int digit = ascii_hex(digits[i]);

		all |= digit;
		*value = *value << 4 | (digit & 15);
	}
	return all >= 0;
}

ALWAYS_INLINE bool hex_of_16(const char *p, uint64_t *value)
{
#ifdef __SSE2__
	__m128i bytes = _mm_loadu_si128((const __m128i *)p);
	__m128i digit = _mm_sub_epi8(bytes, _mm_set1_epi8('0'));
	__m128i letter = _mm_sub_epi8(_mm_or_si128(bytes, _mm_set1_epi8(0x20)), _mm_set1_epi8('a'));
	__m128i excess = _mm_min_epu8(_mm_subs_epu8(digit, _mm_set1_epi8(9)),
				      _mm_subs_epu8(letter, _mm_set1_epi8(5)));
	__m128i n = _mm_min_epu8(digit, _mm_add_epi8(letter, _mm_set1_epi8(10)));

	n = _mm_and_si128(_mm_or_si128(_mm_slli_epi16(n, 4), _mm_srli_epi16(n, 8)),
			  _mm_set1_epi16(0xff));
	_mm_storel_epi64((__m128i *)value, _mm_packus_epi16(n, n));
	*value = __builtin_bswap64(*value);
	return _mm_movemask_epi8(_mm_cmpeq_epi8(excess, _mm_setzero_si128())) == 0xffff;
#else
	return parse_hex_portable(p, value);
#endif
}

bool parse_hex(struct str text, uint64_t *value)
{
	char digits[16];

	if (likely(text.len == sizeof(digits)) && hex_of_16(text.p, value))
		return true;
	text = str_after(text, str_starts(text, "+"));
	while (text.len > sizeof(digits) && *text.p == '0')
		text = str_after(text, 1);
	if (!text.len || text.len > sizeof(digits))
		return false;
	memset(digits, '0', sizeof(digits));
	memcpy(digits + sizeof(digits) - text.len, text.p, text.len);
	return hex_of_16(digits, value);
}

static __attribute__((noinline)) bool parse_dashed_uuid(struct str text, struct uuid *id)
{
	const char *p = text.p;
	char digits[32];

	if (text.len == 38 && p[0] == '{' && p[37] == '}')
		p++;
	else if (text.len == 45 && str_starts(text, "urn:uuid:"))
		p += strlen("urn:uuid:");
	else if (text.len != 36)
		return false;
	memcpy(digits, p, 8);
	memcpy(digits + 8, p + 9, 4);
	memcpy(digits + 12, p + 14, 4);
	memcpy(digits + 16, p + 19, 4);
	memcpy(digits + 20, p + 24, 12);
	return p[8] == '-' && p[13] == '-' && p[18] == '-' && p[23] == '-' &&
	       parse_uuid((struct str){ digits, sizeof(digits) }, id);
}

bool parse_uuid(struct str text, struct uuid *id)
{
	if (text.len != 32)
		return parse_dashed_uuid(text, id);
	return hex_of_16(text.p, &id->high) && hex_of_16(text.p + 16, &id->low);
}

struct str uuid_hex(struct uuid id, char text[32])
{
	for (int i = 0; i < 32; i++)
		text[i] = "0123456789abcdef"[(i < 16 ? id.high : id.low) >> (60 - i % 16 * 4) & 15];
	return (struct str){ text, 32 };
}

struct uuid uuid_of_md5(struct str text)
{
	unsigned char sum[MD5_DIGEST_LENGTH];

	MD5((const unsigned char *)text.p, text.len, sum);
	return (struct uuid){ __builtin_bswap64(word_load(sum)),
			      __builtin_bswap64(word_load(sum + 8)) };
}

struct uuid uuid_of_message(const struct message *message)
{
	uint64_t place = (uint64_t)message->offset ^ (uint64_t)message->partition << 48;
	XXH128_hash_t hash = XXH3_128bits_withSeed(message->payload.p, message->payload.len, place);

	/* The bits that mark a random UUID. */
	return (struct uuid){ (hash.high64 & ~UINT64_C(0xf000)) | 0x4000,
			      hash.low64 >> 2 | UINT64_C(1) << 63 };
}

/* As inet_pton(): four numbers up to 255, with no leading zeros. */
static bool parse_ipv4(struct str text, struct address *a)
{
	const char *p = text.p, *end = p + text.len;
	uint32_t all = 0;

	for (int part = 0; part < 4; part++) {
		unsigned n;

		if ((part && (p == end || *p++ != '.')) || p == end || !ascii_is_digit(*p))
			return false;
		for (n = (unsigned)(*p++ - '0'); n && p < end && ascii_is_digit(*p); p++)
			if ((n = 10 * n + (unsigned)(*p - '0')) > UINT8_MAX)
				return false;
		all |= n << 8 * part;
	}
	*a = (struct address){ .bytes = { [10] = 0xff, 0xff }, .is_v4 = true };
	memcpy(a->bytes + 12, &all, sizeof(all));
	return p == end;
}

bool parse_address(struct str text, struct address *a)
{
	char copy[INET6_ADDRSTRLEN];

	if (!text.len || text.len >= sizeof(copy))
		return false;
	if (parse_ipv4(text, a))
		return true;
	if (memchr(text.p, '\0', text.len))
		return false;
	memcpy(copy, text.p, text.len);
	copy[text.len] = '\0';
	a->is_v4 = false;
	return inet_pton(AF_INET6, copy, a->bytes) == 1;
}

struct str address_text(const struct address *a, char text[ADDRESS_TEXT_SIZE])
{
	return str_from(inet_ntop(a->is_v4 ? AF_INET : AF_INET6, a->bytes + (a->is_v4 ? 12 : 0),
				  text, ADDRESS_TEXT_SIZE));
}

/* Whether a word has digits where a pattern has '0', and the pattern's own bytes elsewhere. */
ALWAYS_INLINE bool matches(uint64_t word, const char pattern[8])
{
	uint64_t slack = 0, values = word ^ word_load(pattern);

#pragma GCC unroll 8
	for (int i = 0; i < 8; i++)
		slack |= (uint64_t)(pattern[i] == '0' ? 0x76 : 0x7f) << 8 * i;
	return !(((values + slack) | values) & WORD_OF(0x80));
}

static unsigned two_digits(const char *p)
{
	return (unsigned)(10 * p[0] + p[1] - 11 * '0');
}

/*
 * 2026-01-31T12:30:59.123456Z, as Sentry writes every time, or with a space and +00, as PostgreSQL
 * does.  From 1970 to 2099, each fourth year is a leap year.
 */
static bool parse_usual_time(struct str text, struct instant *t)
{
	static const short days_before[] = { 0,	  31,  59,  90,	 120, 151, 181,
					     212, 243, 273, 304, 334, 365 };
	const char *p = text.p;
	size_t len = str_ends(text, "Z") ? text.len - 1 : str_ends(text, "+00") ? text.len - 3 : 0;
	unsigned year, month, day, hour, minute, second;

	if ((len != strlen("2026-01-31T12:30:59") && len != strlen("2026-01-31T12:30:59.123456")) ||
	    !matches(word_load(p), "0000-00-") || !matches(word_load(p + 11), "00:00:00") ||
	    !ascii_is_digit(p[8]) || !ascii_is_digit(p[9]) || (p[10] != 'T' && p[10] != ' ') ||
	    (len > 19 && !matches(word_load(p + 18), "0.000000")))
		return false;
	year = 100 * two_digits(p) + two_digits(p + 2) - 1970;
	month = two_digits(p + 5) - 1;
	day = two_digits(p + 8) - 1;
	hour = two_digits(p + 11);
	minute = two_digits(p + 14);
	second = two_digits(p + 17);
	if (year >= 130 || month >= 12 ||
	    day >= (unsigned)(days_before[month + 1] - days_before[month]) || hour > 23 ||
	    minute > 59 || second > 59)
		return false;
	day += 365 * year + (year + 1 + (month >= 2)) / 4 + (unsigned)days_before[month];
	t->sec = (int64_t)day * SECONDS_A_DAY + (hour * 3600 + minute * 60 + second);
	t->nsec = len > 19 ? 1000 * (uint32_t)word_digits(word_load(p + 18) >> 16, 6) : 0;
	return true;
}

/* Put a zero before each lone digit of the date and the time of day. */
static __attribute__((cold)) bool parse_unpadded_time(struct str text, struct instant *t)
{
	char padded[96];
	size_t len = 0;
	bool fraction = false;

	if (text.len > sizeof(padded) / 2)
		return false;
	for (size_t i = 0; i < text.len; i++) {
		fraction |= text.p[i] == '.' || text.p[i] == ',';
		if (!fraction && i && ascii_is_digit(text.p[i]) && !ascii_is_digit(text.p[i - 1]) &&
		    (i + 1 == text.len || !ascii_is_digit(text.p[i + 1])))
			padded[len++] = '0';
		padded[len++] = text.p[i];
	}
	return len > text.len && time_parse((struct str){ padded, len }, t);
}

bool parse_time(struct str text, struct instant *t)
{
	return parse_usual_time(text, t) || time_parse(text, t) || parse_unpadded_time(text, t);
}
