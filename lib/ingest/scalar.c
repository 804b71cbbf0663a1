#include "ingest/scalar.h"

#include <arpa/inet.h>
#include <xxhash.h>

/* OpenSSL 3's other way to MD5 looks the algorithm up, and allocates, on every call. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/md5.h>

/* Eight hexadecimal digits, or a number above UINT32_MAX. */
ALWAYS_INLINE uint64_t hex_of_word(uint64_t word)
{
	uint64_t low = word & WORD_OF(0x7f), lower = low | WORD_OF(0x20);
	uint64_t digits = (low + WORD_OF(0x80 - '0')) & ~(low + WORD_OF(0x7f - '9'));
	uint64_t letters = (lower + WORD_OF(0x80 - 'a')) & ~(lower + WORD_OF(0x7f - 'f'));
	uint64_t n = (word & WORD_OF(0x0f)) + 9 * (letters >> 7 & WORD_OF(1));

	if (unlikely((~(digits | letters) | word) & WORD_OF(0x80)))
		return UINT64_MAX;
	n = (n << 4 | n >> 8) & 0x00ff00ff00ff00ff;
	n = (n | n >> 8) & 0x0000ffff0000ffff;
	return __builtin_bswap32((uint32_t)(n | n >> 16));
}

static bool hex_of_16(const char *p, uint64_t *value)
{
	uint64_t high = hex_of_word(word_load(p)), low = hex_of_word(word_load(p + 8));

	*value = high << 32 | low;
	return (high | low) <= UINT32_MAX;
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

bool parse_uuid(struct str text, struct uuid *id)
{
	const char *p = text.p;
	char digits[32];

	if (likely(text.len == sizeof(digits)))
		return hex_of_16(p, &id->high) && hex_of_16(p + 16, &id->low);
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

bool parse_address(struct str text, struct address *a)
{
	char copy[INET6_ADDRSTRLEN];

	if (!text.len || text.len >= sizeof(copy) || memchr(text.p, '\0', text.len))
		return false;
	memcpy(copy, text.p, text.len);
	copy[text.len] = '\0';
	*a = (struct address){ .bytes = { [10] = 0xff, 0xff } };
	a->is_v4 = inet_pton(AF_INET, copy, a->bytes + 12) == 1;
	return a->is_v4 || inet_pton(AF_INET6, copy, a->bytes) == 1;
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

static int two_digits(const char *p)
{
	return 10 * p[0] + p[1] - 11 * '0';
}

/* 2026-01-31T12:30:59.123456Z, as Sentry writes every time.  Anything odd is left to the rest. */
static bool parse_usual_time(const char *p, struct instant *t)
{
	struct civil c = { 100 * two_digits(p) + two_digits(p + 2),
			   two_digits(p + 5),
			   two_digits(p + 8),
			   two_digits(p + 11),
			   two_digits(p + 14),
			   two_digits(p + 17) };

	if (!matches(word_load(p), "0000-00-") || !matches(word_load(p + 8), "00T00:00") ||
	    !matches(word_load(p + 16), ":00.0000") || !matches(word_load(p + 19), ".000000Z") ||
	    c.month < 1 || c.month > 12 || c.day < 1 || c.hour > 23 || c.minute > 59 ||
	    c.second > 59 || c.day > "\37\34\37\36\37\36\37\37\36\37\36\37"[c.month - 1])
		return false;
	*t = (struct instant){ time_from_civil(c),
			       1000 * (uint32_t)word_digits(word_load(p + 19) >> 8, 6) };
	return true;
}

/* Put a zero before each lone digit of the date and the time of day. */
static bool parse_unpadded_time(struct str text, struct instant *t)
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
	return (text.len == strlen("2026-01-31T12:30:59.123456Z") && parse_usual_time(text.p, t)) ||
	       time_parse(text, t) || parse_unpadded_time(text, t);
}
