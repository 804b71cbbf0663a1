/*
 * Messages of one kind have their keys in one order.  So after each key the reader remembers the
 * text that led to the next value, such as `,"id":`, and tries that first.  It is a shortcut only:
 * what is read never depends on it.
 */
#ifndef INGEST_GUESS_H
#define INGEST_GUESS_H

#include "base/word.h"

struct guess {
	uint64_t
		words[4]; /* its first and last eight bytes, and for a longer text the two inside */
	uint64_t mask; /* of the bytes of a text shorter than a word */
	uint8_t len, last,
		room; /* where the last word starts, and how much must be left to try it */
	const struct key *key; /* NULL for one that is skipped */
	struct guess *then;
};

enum { GUESS_MAX_LEN = 32, PLACE_GUESSES = 128 };

ALWAYS_INLINE bool guess_holds(const struct guess *g, const char *p, const char *end)
{
	/* A guess that was never made has no room, which wraps around. */
	if (unlikely((size_t)(end - p) <= (size_t)g->room - 1))
		return false;
	if (((word_load(p) ^ g->words[0]) | (word_load(p + g->last) ^ g->words[1])) & g->mask)
		return false;
	return g->len <= 16 ||
	       (word_load(p + 8) == g->words[2] && word_load(p + g->last - 8) == g->words[3]);
}

/* The text is at most GUESS_MAX_LEN bytes. */
static inline void guess_text(struct guess *g, struct str text)
{
	g->len = (uint8_t)text.len;
	g->last = text.len > 8 ? g->len - 8 : 0;
	g->room = g->last + 8;
	g->mask = ~UINT64_C(0) >> 8 * (g->room - g->len);
	g->words[0] = word_head(text);
	g->words[1] = word_head(str_after(text, g->last));
	if (text.len > 16) {
		g->words[2] = word_load(text.p + 8);
		g->words[3] = word_load(text.p + g->last - 8);
	}
}

#endif
