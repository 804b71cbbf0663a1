/* Eight bytes at a time, for the inner loops of readers and writers. */
#ifndef BASE_WORD_H
#define BASE_WORD_H

#include "base/str.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a word's first byte is its lowest");

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

/* Tell the compiler what it cannot see, so that callers lose a test.  UBSan checks it. */
#define assume(condition) ((condition) ? (void)0 : __builtin_unreachable())

/* A word that holds this byte eight times. */
#define WORD_OF(byte) (UINT64_C(0x0101010101010101) * (byte))

ALWAYS_INLINE uint64_t word_load(const void *p)
{
	uint64_t word;

	memcpy(&word, p, sizeof(word));
	return word;
}

/* Up to the first eight bytes of s, then zeros.  Nothing outside s is read. */
ALWAYS_INLINE uint64_t word_head(struct str s)
{
	const unsigned char *p = (const unsigned char *)s.p;
	uint32_t low, high;

	if (s.len >= 8)
		return word_load(p);
	if (s.len >= 4) {
		memcpy(&low, p, 4);
		memcpy(&high, p + s.len - 4, 4);
		return low | (uint64_t)high << 8 * (s.len - 4);
	}
	if (!s.len)
		return 0;
	return p[0] | (uint64_t)p[s.len / 2] << 8 * (s.len / 2) |
	       (uint64_t)p[s.len - 1] << 8 * (s.len - 1);
}

/* As str_eq(), but with no call for short strings. */
ALWAYS_INLINE bool word_equal(struct str a, struct str b)
{
	if (a.len != b.len || word_head(a) != word_head(b))
		return false;
	return a.len <= 8 || (word_load(a.p + a.len - 8) == word_load(b.p + a.len - 8) &&
			      (a.len <= 16 || !memcmp(a.p + 8, b.p + 8, a.len - 16)));
}

/* As memcpy(), but with no call for a short string. */
ALWAYS_INLINE void word_copy(char *to, struct str s)
{
	if (s.len > 32) {
		memcpy(to, s.p, s.len);
	} else if (s.len >= 16) {
		memcpy(to, s.p, 16);
		memcpy(to + s.len - 16, s.p + s.len - 16, 16);
	} else if (s.len >= 4) { /* four moves that overlap, in place of another branch */
		size_t step = s.len / 8 * 4;

		memcpy(to, s.p, 4);
		memcpy(to + step, s.p + step, 4);
		memcpy(to + s.len - 4 - step, s.p + s.len - 4 - step, 4);
		memcpy(to + s.len - 4, s.p + s.len - 4, 4);
	} else if (s.len) {
		to[0] = s.p[0];
		to[s.len / 2] = s.p[s.len / 2];
		to[s.len - 1] = s.p[s.len - 1];
	}
}

/* How many of the leading bytes are decimal digits. */
ALWAYS_INLINE unsigned word_count_digits(uint64_t word)
{
	uint64_t values = word ^ WORD_OF('0');
	uint64_t others = ((values + WORD_OF(0x76)) | values) & WORD_OF(0x80);

	return others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
}

/* The number that the first count bytes spell. */
ALWAYS_INLINE uint64_t word_digits(uint64_t word, unsigned count)
{
	unsigned half = 32 - 4 * count; /* one shift by 64 would be undefined */

	word = (word & WORD_OF(0x0f)) << half << half;
	word = (word * (1 + (10 << 8)) >> 8) & 0x00ff00ff00ff00ff;
	word = (word * (1 + (100 << 16)) >> 16) & 0x0000ffff0000ffff;
	return word * (1 + (UINT64_C(10000) << 32)) >> 32;
}

static const uint64_t word_powers_of_ten[] = { 1,      10,	100,	  1000,	     10000,
					       100000, 1000000, 10000000, 100000000, 1000000000 };

#endif
