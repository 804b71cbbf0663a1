/*
 * Passes: what a browser holds in place of the token.  A pass is "EXPIRY.SIGNATURE", signed with
 * the token, so every server that shares the token honours it, and a new token voids it.
 */
#ifndef API_PASS_H
#define API_PASS_H

#include "base/buf.h"

enum pass_kind {
	PASS_LINK, /* lasts an hour, and can only be traded for a session */
	PASS_SESSION, /* lasts a week, and opens the routes of the web UI */
};

/* Append a new pass. */
void pass_add(struct buf *out, enum pass_kind kind, struct str secret);

bool pass_is_valid(struct str pass, enum pass_kind kind, struct str secret);

#endif
