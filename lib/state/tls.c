#include "state/tls.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/x509v3.h>

int tls_fail(const SSL *tls, int result, struct error *err)
{
	int kind = tls ? SSL_get_error(tls, result) : SSL_ERROR_SSL;
	const char *cause = ERR_reason_error_string(ERR_peek_last_error());

	if (kind == SSL_ERROR_WANT_READ || kind == SSL_ERROR_WANT_WRITE)
		cause = "no answer in time";
	else if (kind == SSL_ERROR_SYSCALL && errno)
		cause = strerror(errno);
	ERR_clear_error(); /* the thread's next call, libcurl's too, would take them for its own */
	return error_set(err, ST_SERVICE, "TLS: %s", cstr_or(cause, "the connection has ended"));
}

static SSL *new_session(const struct tls_options *options, struct error *err)
{
	SSL_CTX *context = SSL_CTX_new(TLS_client_method());
	const char *file = options->ca_certs;
	SSL *tls = NULL;

	if (context && (file ? SSL_CTX_load_verify_file(context, file)
			     : SSL_CTX_set_default_verify_paths(context)))
		tls = SSL_new(context);
	if (!tls) {
		tls_fail(NULL, 0, err);
		error_prefix(err, "cannot load %s", cstr_or(file, "the system's authorities"));
	}
	SSL_CTX_free(context);
	return tls;
}

/* Only a name, and not an address, may be sent for the server to choose its certificate by. */
static bool name_peer(SSL *tls, const char *host)
{
	return X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls), host) ||
	       (SSL_set1_host(tls, host) && SSL_set_tlsext_host_name(tls, host));
}

SSL *tls_start(int fd, const struct tls_options *options, struct error *err)
{
	SSL *tls = new_session(options, err);
	int result = 0;
	long verdict;

	if (!tls)
		return NULL;
	SSL_set_verify(tls, options->verify ? SSL_VERIFY_PEER : SSL_VERIFY_NONE, NULL);
	if (SSL_set_fd(tls, fd) && name_peer(tls, options->host) &&
	    (result = SSL_connect(tls)) == 1)
		return tls;
	tls_fail(tls, result, err);
	if (options->verify && (verdict = SSL_get_verify_result(tls)) != X509_V_OK)
		error_set(err, ST_SERVICE, "cannot trust its certificate: %s",
			  X509_verify_cert_error_string(verdict));
	SSL_free(tls);
	return NULL;
}
