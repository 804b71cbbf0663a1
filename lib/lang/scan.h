/*
 * The scanner under every parser.  It makes no tokens, since what a character means depends on
 * where it stands, but always rests on the start of the next one.
 *
 * The first error sticks and empties the input, so loops end and later errors are dropped.  A
 * parser can therefore read on without checking, and ask scan_finish().
 */
#ifndef LANG_SCAN_H
#define LANG_SCAN_H

#include "query/expr.h"

struct scanner {
	struct arena *arena;
	struct error *err;
	const char *start, *end;
	const char *p; /* the next token */
	const char *last; /* the end of the one before */
	bool strict; /* refuse what only people write */
	bool comments; /* skip them as white space; at first, unless strict */
	bool failed;
	unsigned depth;
	size_t terms;
};

/* Check the text's size and encoding, and go to its first token. */
void scan_init(struct scanner *s, struct arena *arena, struct str text, bool strict,
	       struct error *err);

/* Return 0 if all was read without an error; what is left is an error too. */
int scan_finish(struct scanner *s);

enum char_class {
	CHAR_LETTER = 1 << 0, /* with "_" */
	CHAR_DIGIT = 1 << 1,
	CHAR_DOT = 1 << 2,
	CHAR_COLON = 1 << 3,
	CHAR_AT = 1 << 4,
	CHAR_SLASH = 1 << 5,
	CHAR_DASH = 1 << 6,
	CHAR_OPERATOR = 1 << 7, /* + * [ ] */
	CHAR_PAREN = 1 << 8,
	CHAR_BLANK = 1 << 9, /* may start white space or a comment */

	CHARS_WORD = CHAR_LETTER | CHAR_DIGIT,
	CHARS_PATH = CHARS_WORD | CHAR_DOT,
	CHARS_COLUMN = CHARS_PATH | CHAR_COLON | CHAR_AT | CHAR_SLASH,
	CHARS_KEY = CHARS_PATH | CHAR_COLON | CHAR_DASH,
	CHARS_ALIAS = CHARS_KEY | CHAR_SLASH | CHAR_OPERATOR,
	CHARS_QUOTED_ALIAS = CHARS_ALIAS | CHAR_AT | CHAR_PAREN,
};

extern const uint16_t char_classes[256];

static inline bool char_is(char c, unsigned classes)
{
	return char_classes[(unsigned char)c] & classes;
}

/* The end of the run of such characters that starts at p. */
static inline const char *char_run(const char *p, const char *end, unsigned classes)
{
	while (p < end && char_is(*p, classes))
		p++;
	return p;
}

/* Whether text is not empty, and has only such characters. */
static inline bool chars_are(struct str text, unsigned classes)
{
	return text.len && char_run(text.p, text.p + text.len, classes) == text.p + text.len;
}

/* The length of the white space character or the comment at p, or 0. */
size_t space_length(const char *p, const char *end);
size_t comment_length(const char *p, const char *end);

/* The character at p, or NUL at the end. */
static inline char scan_char(const struct scanner *s, const char *p)
{
	if (p < s->end)
		return *p;
	return '\0';
}

static inline char scan_peek(const struct scanner *s)
{
	return scan_char(s, s->p);
}

static inline struct span scan_span(const struct scanner *s, const char *from, const char *to)
{
	return (struct span){ (size_t)(from - s->start), to > from ? (size_t)(to - from) : 0 };
}

/* Whether white space or a comment precedes the next token. */
static inline bool scan_spaced(const struct scanner *s)
{
	return s->p > s->last;
}

/* The first token at or after p. */
const char *scan_skip(const struct scanner *s, const char *p);

/* Take all before end as one token, and return it. */
static inline struct str scan_take(struct scanner *s, const char *end)
{
	struct str token = { s->p, 0 };

	if (s->failed)
		return token;
	token.len = (size_t)(end - s->p);
	s->last = end;
	end += scan_char(s, end) == ' ';
	s->p = char_is(scan_char(s, end), CHAR_BLANK) ? scan_skip(s, end) : end;
	return token;
}

/* Take the character c if it is next. */
static inline bool scan_accept(struct scanner *s, char c)
{
	if (scan_peek(s) != c)
		return false;
	scan_take(s, s->p + 1);
	return true;
}

/* Take c, or fail.  The second form says which bracket lacks its partner. */
bool scan_expect(struct scanner *s, char c);
bool scan_close(struct scanner *s, char c, const char *opened);

/*
 * Where the keyword ends if it is next, in any case, or else NULL.  A space in it stands for any
 * white space.  It must be in capitals.
 */
const char *scan_match(const struct scanner *s, const char *keyword);

/* Take the keyword if it is next.  When strict, it must be spelled just so, after white space. */
bool scan_keyword(struct scanner *s, const char *keyword);

/* The next token, roughly, for an error to point at. */
struct span scan_here(const struct scanner *s);

/* These return NULL.  The hint may be NULL. */
void *scan_fail(struct scanner *s, struct span at, const char *hint, const char *format, ...)
	PRINTF_LIKE(4, 5);
void *scan_expected(struct scanner *s, const char *what);

/* The same, suggesting one of the words, a list that ends in NULL. */
void *scan_expected_among(struct scanner *s, const char *what, const char *const *words);

/* Whether something that only people write is allowed; if not, fail. */
bool scan_allow(struct scanner *s, struct span at, const char *what, const char *hint);

/* When strict, fail unless, or if, white space precedes the next token. */
void scan_need_space(struct scanner *s);
void scan_need_no_space(struct scanner *s);

/*
 * Before a digit, "--" starts no comment, but people may have meant one.  Fail if it is next, after
 * white space or, if asked, anywhere.
 */
void scan_refuse_dashes(struct scanner *s, bool anywhere);

/* Go one level deeper, unless that passes the limit.  If it returns true, decrement depth later. */
bool scan_enter(struct scanner *s);

/* Check a result of lib/query, which is false only if memory ran out or after an error. */
bool scan_check(struct scanner *s, bool ok);

/* Count so many more terms, unless the query then passes the limit. */
bool scan_count(struct scanner *s, size_t terms, struct span at);

/* Count e as if it were written once more.  Returns e, or NULL on failure. */
struct expr *scan_reuse(struct scanner *s, struct expr *e);

/* Give a new node the span from there to the last token, and check the limits.  NULL on failure. */
struct expr *scan_node(struct scanner *s, const char *from, struct expr *e);

#endif
