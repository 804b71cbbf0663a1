/*
 * What is committed before a batch is sent: enough for anyone to build the same rows again from the
 * same messages, and to send them under the same token.
 */
#ifndef CONSUME_INTENT_H
#define CONSUME_INTENT_H

#include "base/error.h"

enum { TOKEN_BYTES = 16, TOKEN_SIZE = 2 * TOKEN_BYTES + 1, INTENT_SIZE = 128 };

struct intent {
	int64_t end; /* the position after its last message */
	int64_t clock; /* Unix seconds: "now" for all of its rows */
	unsigned char token[TOKEN_BYTES];
	uint64_t recipe; /* a hash of all else that the rows depend on */
};

/* As one line: "snuba1 END CLOCK TOKEN RECIPE". */
void intent_format(const struct intent *intent, char text[INTENT_SIZE]);

/* 1 for an intent, 0 for a note that is none, or -1 for one that this release cannot read. */
int intent_parse(const char *text, struct intent *intent, struct error *err);

/* In hexadecimal, as ClickHouse is given it. */
void token_format(const unsigned char token[TOKEN_BYTES], char text[TOKEN_SIZE]);

#endif
