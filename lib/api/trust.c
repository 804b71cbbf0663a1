#include "api/trust.h"

#include <fcntl.h>
#include <openssl/crypto.h>
#include <stdio.h>
#include <strings.h>
#include <sys/file.h>
#include <unistd.h>

#include "api/reply.h"
#include "base/io.h"
#include "base/settings.h"
#include "catalog/storage.h"

#define TOKEN_SETTING "SNUBA_API_TOKEN"

enum { RANDOM_BYTES = 32, SHORTEST_TOKEN = 16, LONGEST_TOKEN = 4096 };

/* The lock gives servers that start together the same token. */
static int read_or_make(int fd, struct token *token, struct error *err)
{
	unsigned char random[RANDOM_BYTES];

	if (flock(fd, LOCK_EX) < 0)
		return error_errno(err, "cannot lock %s", token->origin);
	if (io_read(fd, token->origin, LONGEST_TOKEN, &token->secret, err) < 0)
		return -1;
	if (token->secret.len)
		return 0;
	if (io_random(random, sizeof(random), err) < 0)
		return -1;
	buf_add_hex(&token->secret, random, sizeof(random));
	buf_addc(&token->secret, '\n');
	if (io_write(fd, token->origin, buf_str(&token->secret), err) < 0)
		return -1;
	return fsync(fd) < 0 ? error_errno(err, "cannot write %s", token->origin) : 0;
}

static int load_file(struct token *token, struct error *err)
{
	int fd, result;

	snprintf(token->origin, sizeof(token->origin), "%s/api-token", settings_home());
	if (io_make_dirs(settings_home(), err) < 0)
		return -1;
	fd = open(token->origin, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0)
		return error_errno(err, "cannot open %s", token->origin);
	result = read_or_make(fd, token, err);
	close(fd);
	return result;
}

static struct str secret_of(const struct token *token)
{
	return str_trim(str_skip_bom(buf_str(&token->secret)));
}

int token_load(struct token *token, struct error *err)
{
	const char *given = setting(TOKEN_SETTING, NULL);

	if (given) {
		snprintf(token->origin, sizeof(token->origin), TOKEN_SETTING);
		buf_adds(&token->secret, given);
	} else if (load_file(token, err) < 0) {
		return error_hint(err, "Set SNUBA_HOME to a writable directory, or " TOKEN_SETTING
				       " to a long random word.");
	}
	if (secret_of(token).len < SHORTEST_TOKEN)
		return error_set(err, ST_USAGE, "the token in %s is shorter than %d characters",
				 token->origin, SHORTEST_TOKEN);
	return buf_check(&token->secret, err);
}

void token_add_pass(struct buf *out, const struct token *token, enum pass_kind kind)
{
	pass_add(out, kind, secret_of(token));
}

/* A browser cannot go to the address that stands for all. */
static void add_browsable(struct buf *out, const char *url)
{
	if (str_starts(str_from(url), "http://0.0.0.0:") ||
	    str_starts(str_from(url), "http://[::]:"))
		buf_printf(out, "http://localhost%s", strrchr(url, ':'));
	else
		buf_adds(out, url);
}

int api_add_link(struct buf *out, const char *url, struct error *err)
{
	struct token token = { 0 };
	int result = token_load(&token, err);

	if (result == 0) {
		add_browsable(out, url);
		buf_adds(out, "/#login=");
		token_add_pass(out, &token, PASS_LINK);
		result = buf_check(out, err);
	}
	buf_release(&token.secret);
	return result;
}

/* On a route that takes a pass, that counts as the token. */
static bool holds_token(const char *authorization, const struct token *token, enum access access)
{
	static const char scheme[] = "Bearer ";
	struct str secret = secret_of(token), given;

	if (!authorization || strncasecmp(authorization, scheme, strlen(scheme)) != 0)
		return false;
	given = str_trim(str_from(authorization + strlen(scheme)));
	if (given.len == secret.len && !CRYPTO_memcmp(given.p, secret.p, secret.len))
		return true;
	return (access == ACCESS_LINK && pass_is_valid(given, PASS_LINK, secret)) ||
	       (access == ACCESS_SESSION && pass_is_valid(given, PASS_SESSION, secret));
}

/* Behind a proxy that adds TLS, our own pages have an https origin. */
static bool is_own_origin(const char *origin, const char *host)
{
	struct str rest = str_from(origin);

	if (!host || (!str_starts(rest, "http://") && !str_starts(rest, "https://")))
		return false;
	return str_is_nocase(str_from(strchr(origin, '/') + 2), host);
}

void trust_want_token(struct exchange *x)
{
	reply_fail(x, MHD_HTTP_UNAUTHORIZED, "unauthorized",
		   "this request needs the header \"Authorization: Bearer TOKEN\", with the token "
		   "that snuba-api named when it started");
}

bool trust_admit(struct exchange *x, enum access access)
{
	const struct api *api = x->api;
	const char *host = exchange_header(x, "Host"), *origin = exchange_header(x, "Origin");
	/*
	 * A page can have its own name resolve to us, and then its Origin and Host agree.  On
	 * loopback the Host gives it away.  Elsewhere, only the token can vouch for a browser.
	 */
	bool no_auth = api->options.no_auth && (api->listener.loopback || !origin);
	bool open = access == ACCESS_ANYONE || access == ACCESS_PAGE ||
		    (access == ACCESS_SENTRY && no_auth);

	x->has_token = holds_token(exchange_header(x, "Authorization"), &api->token, access);
	if (api->listener.loopback && host && !host_is_loopback(host))
		reply_fail(x, MHD_HTTP_FORBIDDEN, "forbidden",
			   "this server listens on loopback, and answers to no other Host");
	else if (origin && !is_own_origin(origin, host))
		reply_fail(x, MHD_HTTP_FORBIDDEN, "forbidden",
			   "requests from pages of another Origin are refused");
	else if (!x->has_token && !open)
		trust_want_token(x);
	return !x->status;
}

enum standing trust_standing(struct exchange *x, enum catalog_kind kind, struct str name)
{
	struct catalog *catalog = x->api->catalog;
	const char *text = arena_cstr(&x->arena, name);
	struct error ignored;

	if (text && catalog_is_builtin(catalog, kind, text)) {
		const struct storage *storage =
			kind == CATALOG_STORAGE ? catalog_storage(catalog, text, &ignored) : NULL;

		return storage && storage->is_private ? NAME_PRIVATE : NAME_BUILTIN;
	}
	if (!text || catalog_has(catalog, kind, text))
		return NAME_PRIVATE;
	/* A user's storage serves as an entity too. */
	if (kind == CATALOG_ENTITY && trust_standing(x, CATALOG_STORAGE, name) == NAME_PRIVATE)
		return NAME_PRIVATE;
	return NAME_UNKNOWN;
}

bool trust_admit_name(struct exchange *x, enum catalog_kind kind, const char *name)
{
	enum standing standing = trust_standing(x, kind, str_from(name));

	if (standing == NAME_UNKNOWN)
		reply_fail(x, MHD_HTTP_NOT_FOUND, "dataset", "there is no %s \"%s\"",
			   kind == CATALOG_DATASET  ? "dataset"
			   : kind == CATALOG_ENTITY ? "entity"
						    : "storage",
			   name);
	else if (standing == NAME_PRIVATE && !x->has_token)
		trust_want_token(x);
	return !x->status;
}
