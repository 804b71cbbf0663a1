/* "Did you mean": offer every known name, then ask for the nearest. */
#ifndef BASE_SUGGEST_H
#define BASE_SUGGEST_H

#include "base/buf.h"

/* Start with { .word = what the user wrote }. */
struct suggest {
	struct str word;
	struct str best; /* borrowed; empty if no name is near enough */
	size_t distance;
};

void suggest_offer(struct suggest *s, struct str name);

/* If a name was near enough, make it the error's hint.  Returns -1. */
int suggest_hint(const struct suggest *s, struct error *err);

/* Both steps, for a list that ends in NULL. */
int suggest_among(struct str word, const char *const *names, struct error *err);

/* Append such a list as "a, b or c". */
void suggest_list(struct buf *out, const char *const *names);

#endif
