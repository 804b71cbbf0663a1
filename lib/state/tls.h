/* Private to this folder: TLS over a connected socket, which Debian 12's hiredis cannot do. */
#ifndef STATE_TLS_H
#define STATE_TLS_H

#include <openssl/ssl.h>

#include "base/error.h"

struct tls_options {
	const char *host; /* the name or address that the certificate must bear */
	const char *ca_certs; /* a file, in place of the system's authorities; or NULL */
	bool verify;
};

/* Shake hands.  End the result with SSL_free(), which leaves the socket open. */
SSL *tls_start(int fd, const struct tls_options *options, struct error *err);

/* Set err to why a call has just failed with this result, and return -1. */
int tls_fail(const SSL *tls, int result, struct error *err);

#endif
