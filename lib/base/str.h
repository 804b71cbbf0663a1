/* Borrowed byte strings. */
#ifndef BASE_STR_H
#define BASE_STR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]))
#define PRINTF_LIKE(f, a) __attribute__((format(printf, f, a)))

/* Bytes that someone else owns.  They may hold NULs, and need not end in one. */
struct str {
	const char *p;
	size_t len;
};

#define STR(literal) ((struct str){ "" literal, sizeof(literal) - 1 })

/* For printf("%.*s", STR_ARG(s)). */
#define STR_ARG(s) (int)(s).len, ((s).p ? (s).p : "")

static inline struct str str_from(const char *s)
{
	return (struct str){ s, s ? strlen(s) : 0 };
}

static inline const char *cstr_or(const char *s, const char *fallback)
{
	return s ? s : fallback;
}

static inline bool str_eq(struct str a, struct str b)
{
	return a.len == b.len && (!a.len || !memcmp(a.p, b.p, a.len));
}

/* Given a literal, this compiles to a length check and a few word compares. */
static inline bool str_is(struct str a, const char *b)
{
	return str_eq(a, (struct str){ b, strlen(b) });
}

static inline bool str_starts(struct str s, const char *prefix)
{
	size_t n = strlen(prefix);

	return s.len >= n && str_is((struct str){ s.p, n }, prefix);
}

static inline bool str_ends(struct str s, const char *suffix)
{
	size_t n = strlen(suffix);

	return s.len >= n && (!n || !memcmp(s.p + s.len - n, suffix, n));
}

/* All but the first n bytes, of which there must be that many. */
static inline struct str str_after(struct str s, size_t n)
{
	return n ? (struct str){ s.p + n, s.len - n } : s;
}

static inline bool ascii_is_digit(int c)
{
	return c >= '0' && c <= '9';
}

static inline int ascii_lower(int c)
{
	return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c;
}

static inline bool ascii_is_letter(int c)
{
	return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

/* Whether it may stand in a plain name. */
static inline bool ascii_is_word(int c)
{
	return ascii_is_letter(c) || ascii_is_digit(c) || c == '_';
}

/* The value of a hexadecimal digit, or -1. */
static inline int ascii_hex(int c)
{
	if (ascii_is_digit(c))
		return c - '0';
	c |= 0x20;
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

/* Byte order, as memcmp(); a prefix comes first. */
int str_cmp(struct str a, struct str b);

/* Equality that ignores the case of ASCII letters. */
bool str_is_nocase(struct str a, const char *b);

/* Whether it is letters, digits and underscores, and starts with no digit. */
bool str_is_name(struct str s);

/* Without leading and trailing ASCII white space. */
struct str str_trim(struct str s);

/* Without a leading UTF-8 byte order mark. */
struct str str_skip_bom(struct str s);

/* Take from *rest all before the next sep, and drop that sep.  False once nothing is left. */
bool str_split(struct str *rest, char sep, struct str *part);

#endif
