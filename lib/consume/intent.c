#include "consume/intent.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"

#define FAMILY "snuba"
#define FORMAT FAMILY "1"

void token_format(const unsigned char token[TOKEN_BYTES], char text[TOKEN_SIZE])
{
	for (size_t i = 0; i < TOKEN_BYTES; i++)
		snprintf(text + 2 * i, 3, "%02x", token[i]);
}

static bool token_parse(struct str text, unsigned char token[TOKEN_BYTES])
{
	if (text.len != TOKEN_SIZE - 1)
		return false;
	for (size_t i = 0; i < TOKEN_BYTES; i++) {
		int high = ascii_hex(text.p[2 * i]), low = ascii_hex(text.p[2 * i + 1]);

		if (high < 0 || low < 0)
			return false;
		token[i] = (unsigned char)(high << 4 | low);
	}
	return true;
}

void intent_format(const struct intent *intent, char text[INTENT_SIZE])
{
	char token[TOKEN_SIZE];

	token_format(intent->token, token);
	snprintf(text, INTENT_SIZE, FORMAT " %" PRId64 " %" PRId64 " %s %" PRIu64, intent->end,
		 intent->clock, token, intent->recipe);
}

int intent_parse(const char *text, struct intent *intent, struct error *err)
{
	struct str rest = str_from(text), word[5] = { 0 };

	if (!str_starts(rest, FAMILY) || !ascii_is_digit(text[strlen(FAMILY)]))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(word); i++)
		str_split(&rest, ' ', &word[i]);
	if (str_is(word[0], FORMAT) && parse_i64(word[1], &intent->end) &&
	    parse_i64(word[2], &intent->clock) && token_parse(word[3], intent->token) &&
	    parse_u64(word[4], &intent->recipe))
		return 1;
	error_set(err, ST_SERVICE, "cannot read the unfinished batch \"%s\"", text);
	return error_hint(err, "Let the release that began it finish it, and stop that cleanly.");
}
