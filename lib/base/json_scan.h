/*
 * The JSON reader's tokens, for the few loops that must keep their place in a register.
 * Everything else should use json_read.h.
 *
 * Each function takes a place in the reader's text and returns the place after what it passed.
 * On a fault it records that in the reader and returns the end of the text, where every later
 * step fails too.
 *
 * Strings are most of any document.  The reader marks, a window at a time, each byte at which a
 * string may end or needs a closer look.  Finding a closing quote is then one load and no loop.
 */
#ifndef BASE_JSON_SCAN_H
#define BASE_JSON_SCAN_H

#include "base/json_read.h"
#include "base/word.h"

/*
 * The top bit of each byte that is a quote, a backslash, a control or not ASCII.  Every way of
 * marking flips the bit of value 2, which puts the quote next to the controls.  Here each sum sets
 * the top bit of the bytes that are ordinary, and cannot carry.
 */
ALWAYS_INLINE uint64_t json_word_marks(uint64_t word)
{
	uint64_t low = word & WORD_OF(0x7f);
	uint64_t ordinary = ((low ^ WORD_OF(2)) + WORD_OF(0x80 - 0x21)) &
			    ((low ^ WORD_OF('\\')) + WORD_OF(0x7f)) & ~word;

	return ~ordinary & WORD_OF(0x80);
}

/* The same for 64 bytes, a bit for each. */
uint64_t json_marks_portable(const char *p);

/* Start a new window of marks at p. */
void json_mark_window(struct json *j, const char *p);

/* Record a fault at p, unless there is one already. */
const char *json_fault(struct json *j, const char *p, const char *fault) __attribute__((cold));

/* The same, but a fault at the end of the text says that the text ends too soon. */
const char *json_unexpected(struct json *j, const char *p, const char *fault) __attribute__((cold));

/* Move *p past white space, and return the byte there, or 0 at the end. */
ALWAYS_INLINE char json_ahead(const struct json *j, const char **p)
{
	for (; likely(*p < j->end); ++*p) {
		char c = **p;

		if (likely((unsigned char)c > ' ') ||
		    (c != ' ' && c != '\n' && c != '\r' && c != '\t'))
			return c;
	}
	return 0;
}

/* Whether this byte is next, perhaps after white space, which *p moves past. */
ALWAYS_INLINE bool json_is_ahead(const struct json *j, const char **p, char c)
{
	return likely(*p < j->end && **p == c) || json_ahead(j, p) == c;
}

/* The first marked byte from p on, or the end. */
ALWAYS_INLINE const char *json_next_mark(struct json *j, const char *p)
{
	for (;; p += 56) {
		size_t at = (size_t)(p - j->window);
		uint64_t marks;

		if (unlikely(at >= j->window_len)) {
			json_mark_window(j, p);
			at = 0;
		}
		marks = word_load((const char *)j->marks + at / 8) >> at % 8;
		if (likely(marks))
			return p + (unsigned)__builtin_ctzll(marks);
	}
}

/* Pass the rest of a string, from any byte inside it. */
const char *json_pass_rest(struct json *j, const char *p);

/* Pass the string that opens at p. */
ALWAYS_INLINE const char *json_pass_string(struct json *j, const char *p)
{
	p = json_next_mark(j, p + 1);
	return likely(p < j->end && *p == '"') ? p + 1 : json_pass_rest(j, p);
}

/* Read into j->decoded a string that opens at p, and holds an escape or more than ASCII. */
const char *json_decode_string(struct json *j, const char *p);

/* Read the string that opens at p.  No leniency applies to it. */
ALWAYS_INLINE const char *json_scan_string(struct json *j, const char *p, struct str *text)
{
	const char *mark = json_next_mark(j, p + 1);

	if (likely(mark < j->end && *mark == '"')) {
		*text = (struct str){ p + 1, (size_t)(mark - p - 1) };
		return mark + 1;
	}
	p = json_decode_string(j, p);
	text->p = j->decoded.p;
	text->len = j->decoded.len;
	return p;
}

/*
 * Read in one step two short strings of plain ASCII with just this byte between them, as in
 * "a":"b".  If anything else is at p, return NULL, which is no fault.
 */
ALWAYS_INLINE const char *json_scan_two_strings(const struct json *j, const char *p, char between,
						struct str *a, struct str *b)
{
	size_t at = (size_t)(p - j->window), first, last;
	uint64_t marks, later;

	if (unlikely(at >= j->window_len))
		return NULL;
	marks = word_load((const char *)j->marks + at / 8) >> at % 8 & ~UINT64_C(1);
	later = marks & (marks - 1);
	later &=
		later - 1; /* past the first string's closing quote, and the second's opening one */
	if (!later)
		return NULL;
	first = (unsigned)__builtin_ctzll(marks);
	last = (unsigned)__builtin_ctzll(later);
	if (last >= (size_t)(j->end - p) || p[first + 1] != between || p[first + 2] != '"' ||
	    *p != '"' || p[first] != '"' || p[last] != '"')
		return NULL;
	*a = (struct str){ p + 1, first - 1 };
	*b = (struct str){ p + first + 3, last - first - 3 };
	return p + last + 1;
}

/* Pass the digits at p, if any, and append them to *sum, which may wrap. */
ALWAYS_INLINE const char *json_scan_digits(const struct json *j, const char *p, uint64_t *sum)
{
	for (; likely(j->end - p >= 8); p += 8) {
		uint64_t word = word_load(p);
		unsigned count = word_count_digits(word);

		if (count < 8) {
			*sum = *sum * word_powers_of_ten[count] + word_digits(word, count);
			return p + count;
		}
		*sum = *sum * 100000000 + word_digits(word, 8);
	}
	for (; p < j->end && ascii_is_digit(*p); p++)
		*sum = *sum * 10 + (uint64_t)(*p - '0');
	return p;
}

/* A number, less its sign, is digits / 10^scale if it has no exponent and 19 digits at most. */
struct json_digits {
	uint64_t digits;
	size_t count, scale;
	bool exponent;
};

/* Pass any exponent at p, and check the range of the number that began at from. */
const char *json_pass_exponent(struct json *j, const char *from, const char *p);

/* Read the number that starts at p. */
ALWAYS_INLINE const char *json_scan_number(struct json *j, const char *p, struct json_digits *d)
{
	const char *from = p, *whole = p;

	if (unlikely(p < j->end && *p == '-')) {
		__asm__(""); /* keeps this a branch, so that the next load need not wait for it */
		whole++;
	}
	*d = (struct json_digits){ 0 };
	p = json_scan_digits(j, whole, &d->digits);
	d->count = (size_t)(p - whole);
	if (unlikely(!d->count))
		return json_unexpected(j, from, "expected a number");
	if (unlikely((*whole == '0') & (d->count > 1)))
		return json_fault(j, from, "a number has a leading zero");
	if (p < j->end && *p == '.') {
		const char *fraction = p + 1;

		p = json_scan_digits(j, fraction, &d->digits);
		d->scale = (size_t)(p - fraction);
		d->count += d->scale;
		if (unlikely(!d->scale))
			return json_unexpected(j, from, "expected a number");
	}
	d->exponent = p < j->end && (*p | 0x20) == 'e';
	return unlikely(d->exponent || d->count > 300) ? json_pass_exponent(j, from, p) : p;
}

/* Whether a literal word stands at p. */
#define json_is_word(j, p, word) \
	((size_t)((j)->end - (p)) >= sizeof(word) - 1 && !memcmp(p, word, sizeof(word) - 1))

/* Pass NaN, Infinity or -Infinity, if the reader allows them.  Anything else is a fault. */
const char *json_pass_nonfinite(struct json *j, const char *p);

/* Pass true, false or null, whose first byte is c. */
ALWAYS_INLINE const char *json_pass_word(struct json *j, const char *p, char c)
{
	/* Which of them comes is hard to predict, so one branch takes all three. */
	const char *last = p + (c == 'f');
	const char *wanted = c == 'f' ? "alse" : c == 't' ? "true" : "null";
	uint32_t found, four;

	if (likely(j->end - last >= 4)) {
		memcpy(&found, last, sizeof(found));
		memcpy(&four, wanted, sizeof(four));
		if (likely(found == four))
			return last + 4;
	}
	return json_pass_nonfinite(j, p);
}

ALWAYS_INLINE bool json_starts_number(const struct json *j, const char *p, char c)
{
	return ascii_is_digit(c) || (c == '-' && !json_is_word(j, p, "-I"));
}

/* Pass the object or the array that opens at p. */
const char *json_pass_object(struct json *j, const char *p);
const char *json_pass_array(struct json *j, const char *p);

/* Check and pass any value. */
ALWAYS_INLINE const char *json_pass_value(struct json *j, const char *p)
{
	char c = json_ahead(j, &p);
	struct json_digits unused;

	if (c == '"')
		return json_pass_string(j, p);
	if (json_starts_number(j, p, c))
		return json_scan_number(j, p, &unused);
	if (c == '{')
		return json_pass_object(j, p);
	if (c == '[')
		return json_pass_array(j, p);
	return json_pass_word(j, p, c);
}

/*
 * The loop over an object or an array that opens at p:
 *
 *	for (more = json_enter(j, &p, '}'); more; more = json_more(j, &p, '}'))
 */
ALWAYS_INLINE bool json_enter(struct json *j, const char **p, char closer)
{
	if (unlikely(j->depth >= j->max_depth)) {
		*p = json_fault(j, *p, "the JSON is nested too deeply");
		return false;
	}
	++*p;
	if (json_ahead(j, p) == closer) {
		++*p;
		return false;
	}
	j->depth++;
	return true;
}

ALWAYS_INLINE bool json_more(struct json *j, const char **p, char closer)
{
	char c = json_ahead(j, p);

	if (c == ',') {
		++*p;
		return true;
	}
	j->depth--;
	if (likely(c == closer))
		++*p;
	else
		*p = json_unexpected(j, *p,
				     closer == '}' ? "expected \",\" or \"}\""
						   : "expected \",\" or \"]\"");
	return false;
}

/* Pass a key and its colon.  If key is not NULL, read the key too. */
ALWAYS_INLINE const char *json_scan_key(struct json *j, const char *p, struct str *key)
{
	if (unlikely(!json_is_ahead(j, &p, '"'))) {
		if (key)
			*key = STR("");
		return json_unexpected(j, p, "expected a key in double quotes");
	}
	p = key ? json_scan_string(j, p, key) : json_pass_string(j, p);
	return likely(json_is_ahead(j, &p, ':')) ? p + 1 : json_unexpected(j, p, "expected \":\"");
}

#endif
