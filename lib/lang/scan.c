#include "lang/scan.h"

#include "base/suggest.h"
#include "base/utf8.h"
#include "query/request.h"

enum { LONGEST_QUOTE = 40 };

/* The lead bytes of Unicode's spaces count as blank. */
__extension__ const uint16_t char_classes[256] = {
	['a' ... 'z'] = CHAR_LETTER,
	['A' ... 'Z'] = CHAR_LETTER,
	['_'] = CHAR_LETTER,
	['0' ... '9'] = CHAR_DIGIT,
	['.'] = CHAR_DOT,
	[':'] = CHAR_COLON,
	['@'] = CHAR_AT,
	['/'] = CHAR_SLASH | CHAR_BLANK,
	['-'] = CHAR_DASH | CHAR_BLANK,
	['+'] = CHAR_OPERATOR,
	['*'] = CHAR_OPERATOR,
	['['] = CHAR_OPERATOR,
	[']'] = CHAR_OPERATOR,
	['('] = CHAR_PAREN,
	[')'] = CHAR_PAREN,
	['\t' ... '\r'] = CHAR_BLANK,
	[' '] = CHAR_BLANK,
	['#'] = CHAR_BLANK,
	[0xc2] = CHAR_BLANK,
	[0xe1 ... 0xe3] = CHAR_BLANK,
};

size_t space_length(const char *p, const char *end)
{
	uint32_t c;
	size_t len;

	if (p == end)
		return 0;
	if (!(*p & 0x80))
		return *p == ' ' || (*p >= '\t' && *p <= '\r');
	len = utf8_decode(p, end, &c);
	if (len && (c == 0x85 || c == 0xa0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200a) ||
		    c == 0x2028 || c == 0x2029 || c == 0x202f || c == 0x205f || c == 0x3000))
		return len;
	return 0;
}

size_t comment_length(const char *p, const char *end)
{
	struct str rest = { p, (size_t)(end - p) };
	const char *stop;

	if (str_starts(rest, "/*")) {
		stop = memmem(p + 2, rest.len - 2, "*/", 2);
		return stop ? (size_t)(stop + 2 - p) : 0;
	}
	/* "a--1" subtracts. */
	if (!str_starts(rest, "#") &&
	    !(str_starts(rest, "--") && !(rest.len > 2 && ascii_is_digit(p[2]))))
		return 0;
	stop = memchr(p, '\n', rest.len);
	return stop ? (size_t)(stop - p) : rest.len;
}

const char *scan_skip(const struct scanner *s, const char *p)
{
	size_t len;

	while ((len = space_length(p, s->end)) ||
	       (s->comments && (len = comment_length(p, s->end))))
		p += len;
	return p;
}

static void check_encoding(struct scanner *s)
{
	const char *p = s->start;
	uint32_t c;
	size_t len;

	while (p < s->end && (len = utf8_decode(p, s->end, &c)))
		p += len;
	scan_fail(s, scan_span(s, p, p + 1), "Save the query as UTF-8.", "the text is not UTF-8");
}

void scan_init(struct scanner *s, struct arena *arena, struct str text, bool strict,
	       struct error *err)
{
	const char *start = text.p ? text.p : "";

	*s = (struct scanner){ arena, err, start, start + text.len, start, start, strict, !strict };
	if (text.len > REQUEST_MAX_TEXT)
		scan_fail(s, (struct span){ 0, 1 }, NULL,
			  "query is longer than the limit of %d MiB", REQUEST_MAX_TEXT >> 20);
	else if (!utf8_is_valid(text))
		check_encoding(s);
	else
		s->p = scan_skip(s, start);
}

int scan_finish(struct scanner *s)
{
	if (s->p < s->end)
		scan_expected(s, "the end of the query");
	return s->failed ? -1 : 0;
}

static void *stop(struct scanner *s)
{
	s->failed = true;
	s->p = s->last = s->end;
	return NULL;
}

void *scan_fail(struct scanner *s, struct span at, const char *hint, const char *format, ...)
{
	va_list args;

	if (s->failed)
		return NULL;
	va_start(args, format);
	error_vset(s->err, ST_REJECTED, format, args);
	va_end(args);
	s->err->at = at;
	if (hint)
		error_hint(s->err, "%s", hint);
	return stop(s);
}

struct span scan_here(const struct scanner *s)
{
	const char *end = char_run(s->p, s->end, CHARS_WORD);
	uint32_t c;

	if (s->p == s->end)
		return (struct span){ (size_t)(s->last - s->start), 1 };
	if (end == s->p)
		end += utf8_decode(s->p, s->end, &c);
	return scan_span(s, s->p, end - s->p > LONGEST_QUOTE ? s->p + LONGEST_QUOTE : end);
}

void *scan_expected(struct scanner *s, const char *what)
{
	struct span at = scan_here(s);
	const char *hint = NULL;

	if (s->p == s->end)
		return scan_fail(s, at, NULL, "expected %s, found the end of the query", what);
	if (s->strict && comment_length(s->p, s->end))
		hint = "Strict syntax has no comments.";
	else if (*s->p & 0x80)
		hint = "Only ASCII may stand outside quotes, and the quotes must be plain ones.";
	return scan_fail(s, at, hint, "expected %s, found \"%.*s\"", what, (int)at.len, s->p);
}

void *scan_expected_among(struct scanner *s, const char *what, const char *const *words)
{
	struct str found = { s->p, (size_t)(char_run(s->p, s->end, CHARS_WORD) - s->p) };

	if (s->failed)
		return NULL;
	scan_expected(s, what);
	suggest_among(found, words, s->err);
	return NULL;
}

bool scan_expect(struct scanner *s, char c)
{
	return scan_accept(s, c) || scan_expected(s, (char[]){ '"', c, '"', '\0' });
}

bool scan_close(struct scanner *s, char c, const char *opened)
{
	if (s->p < s->end)
		return scan_expect(s, c);
	return scan_fail(s, scan_span(s, opened, opened + 1), NULL, "this \"%c\" is never closed",
			 s->failed ? c : *opened);
}

const char *scan_match(const struct scanner *s, const char *keyword)
{
	const char *p = s->p, *next;

	for (; *keyword; keyword++, p = next) {
		if (*keyword == ' ')
			next = scan_skip(s, p);
		else
			next = p + (ascii_lower(scan_char(s, p)) == ascii_lower(*keyword));
		if (next == p)
			return NULL;
	}
	return char_is(keyword[-1], CHAR_LETTER) && char_is(scan_char(s, p), CHARS_WORD) ? NULL : p;
}

bool scan_keyword(struct scanner *s, const char *keyword)
{
	const char *end = (scan_peek(s) & ~0x20) == *keyword ? scan_match(s, keyword) : NULL;

	if (!end)
		return false;
	if (s->strict && !str_is((struct str){ s->p, (size_t)(end - s->p) }, keyword))
		return scan_fail(s, scan_span(s, s->p, end), NULL,
				 "strict syntax spells this \"%s\"", keyword);
	if (s->last > s->start && s->last[-1] != '{')
		scan_need_space(s);
	scan_take(s, end);
	return !s->failed;
}

bool scan_allow(struct scanner *s, struct span at, const char *what, const char *hint)
{
	return !s->strict || scan_fail(s, at, hint, "strict syntax does not allow %s", what);
}

void scan_need_space(struct scanner *s)
{
	if (s->strict && !scan_spaced(s) && s->p < s->end)
		scan_fail(s, scan_here(s), NULL, "strict syntax needs a space before this");
}

void scan_need_no_space(struct scanner *s)
{
	if (s->strict && scan_spaced(s) && s->p < s->end)
		scan_allow(s, scan_span(s, s->last, s->p), "white space here", NULL);
}

void scan_refuse_dashes(struct scanner *s, bool anywhere)
{
	if (!s->strict && scan_peek(s) == '-' && scan_char(s, s->p + 1) == '-' &&
	    (anywhere || scan_spaced(s)))
		scan_fail(s, scan_span(s, s->p, s->p + 2), "Write \"-- 1\", or \"- -1\".",
			  "this could be a comment or two minus signs");
}

bool scan_enter(struct scanner *s)
{
	if (s->depth == EXPR_MAX_DEPTH)
		return scan_fail(s, scan_here(s), NULL,
				 "expression is nested deeper than the limit of %d levels",
				 EXPR_MAX_DEPTH);
	s->depth++;
	return true;
}

bool scan_check(struct scanner *s, bool ok)
{
	if (!ok && !s->failed) {
		error_oom(s->err);
		stop(s);
	}
	return !s->failed;
}

bool scan_count(struct scanner *s, size_t terms, struct span at)
{
	s->terms += terms;
	return s->terms <= EXPR_MAX_SIZE ||
	       scan_fail(s, at, NULL, "query is larger than the limit of %d terms", EXPR_MAX_SIZE);
}

struct expr *scan_reuse(struct scanner *s, struct expr *e)
{
	return e && scan_count(s, e->size, e->at) ? e : NULL;
}

struct expr *scan_node(struct scanner *s, const char *from, struct expr *e)
{
	if (!scan_check(s, e) || !e)
		return NULL;
	e->at = scan_span(s, from, s->last);
	if (!scan_count(s, 1, e->at))
		return NULL;
	return e->args.len && expr_check_limits(e, s->err) < 0 ? stop(s) : e;
}
