/*
 * A mutation for text, which keeps brackets and quotes in pairs, and so gets past the parser:
 * a term of one input takes the place of a like term of another, or joins it in a list.
 */
#include <ctype.h>
#include <stdlib.h>

#include "base/str.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const char *data, size_t size, const char *other,
				 size_t other_size, char *out, size_t most, unsigned seed);

#define UNWATCHED __attribute__((no_sanitize("coverage", "address")))

static UNWATCHED bool is_word(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '.';
}

/* The length of the quoted text or the brackets that start here, or 0. */
static UNWATCHED size_t enclosed(const char *p, const char *end)
{
	const char *start = p;
	char quote = 0;
	int depth = 0;

	for (; p < end; p++) {
		if (quote ? *p == quote : *p == '"' || *p == '\'' || *p == '`')
			quote ^= *p;
		else if (!quote)
			depth += (*p == '(' || *p == '[' || *p == '{') -
				 (*p == ')' || *p == ']' || *p == '}');
		if (!quote && depth <= 0)
			return p > start ? (size_t)(p - start) + 1 : 0;
	}
	return 0;
}

/* A word, or what is enclosed, or both; or "KEY": and that; or the rest of a line. */
static UNWATCHED struct str some_term(struct str text, unsigned way, unsigned *seed)
{
	const char *end = text.p + text.len, *start = text.p + rand_r(seed) % text.len, *p;

	while (start > text.p && is_word(start[-1]))
		start--;
	start -= start > text.p && start[-1] == '"';
	for (p = start; p < end && (way ? is_word(*p) : *p != '\n');)
		p++;
	if (way > 1 || p == start)
		p += enclosed(p, end);
	if (way > 2 && p < end && *p == ':') {
		for (p++; p < end && is_word(*p);)
			p++;
		p += enclosed(p, end);
	}
	return (struct str){ start, (size_t)(p - start) };
}

UNWATCHED size_t LLVMFuzzerCustomCrossOver(const char *data, size_t size, const char *other,
					   size_t other_size, char *out, size_t most, unsigned seed)
{
	unsigned way = rand_r(&seed) % 5;
	bool joins = rand_r(&seed) % 4 == 0;
	struct str old, new;
	size_t before, after;

	if (!size || !other_size)
		return 0;
	old = some_term((struct str){ data, size }, way, &seed);
	new = some_term((struct str){ other, other_size }, way, &seed);
	after = size - (size_t)(old.p - data) - old.len;
	before = size - after - (joins ? 0 : old.len);
	if (before + joins + new.len + after > most)
		return 0;
	memcpy(out, data, before);
	if (joins)
		out[before++] = way ? ',' : '\n';
	memcpy(out + before, new.p, new.len);
	memcpy(out + before + new.len, data + size - after, after);
	return before + new.len + after;
}

/* Given this, libFuzzer picks the one above half the time, and not one time in fifteen. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
	(void)seed;
	return LLVMFuzzerMutate(data, size, most);
}
