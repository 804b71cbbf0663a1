/* Who may use the API: the bearer token, and the checks that keep web pages out. */
#ifndef API_TRUST_H
#define API_TRUST_H

#include <limits.h>

#include "api/pass.h"
#include "catalog/catalog.h"

struct exchange;

enum access {
	ACCESS_ANYONE,
	ACCESS_SENTRY, /* the token, unless --no-auth; then the route must keep to built-in data */
	ACCESS_TOKEN,

	/* The rest are for browsers. */
	ACCESS_PAGE, /* anyone: it is a file of the web UI */
	ACCESS_LINK, /* the token, or a link's pass */
	ACCESS_SESSION, /* the token, or a session's pass */
};

struct token {
	struct buf secret;
	char origin[PATH_MAX]; /* its file, or its setting */
};

/* Take SNUBA_API_TOKEN, or else the file api-token in SNUBA_HOME, which is made if it is absent. */
int token_load(struct token *token, struct error *err);

/* Append a new pass, signed with the token. */
void token_add_pass(struct buf *out, const struct token *token, enum pass_kind kind);

/* Set x->has_token and return true, or set the reply that refuses the request. */
bool trust_admit(struct exchange *x, enum access access);

/* Without the token, a client may use only what is built in. */
enum standing { NAME_BUILTIN, NAME_UNKNOWN, NAME_PRIVATE };

enum standing trust_standing(struct exchange *x, enum catalog_kind kind, struct str name);

/* Whether the name exists, and the client may use it.  If not, set the reply. */
bool trust_admit_name(struct exchange *x, enum catalog_kind kind, const char *name);

/* Reply that the request needs the token. */
void trust_want_token(struct exchange *x);

#endif
