/* The HTTP API.  Each connection has a thread of its own, so a route may simply wait. */
#ifndef API_API_H
#define API_API_H

#include "catalog/catalog.h"
#include "clickhouse/clickhouse.h"
#include "stream/report.h"

struct api;

struct api_options {
	const char *listen; /* HOST:PORT; port 0 picks a free one */
	bool no_auth; /* Sentry's routes need no token, on the built-in datasets */
	bool test_routes;
	struct reporter log;
};

/* Read the settings, find or make the token, and take the port.  The catalog is borrowed. */
struct api *api_open(struct catalog *catalog, const struct api_options *options, struct error *err);

/* Start to answer.  db must outlive the API. */
int api_serve(struct api *api, struct clickhouse *db, struct error *err);

/* "http://127.0.0.1:1218" */
const char *api_url(const struct api *api);

/*
 * Append a link that logs a browser in, for an hour, to the server at this URL.  It is a secret.
 * The token is found or made as by api_open().
 */
int api_add_link(struct buf *out, const char *url, struct error *err);

/* The path of the token's file, or the name of its setting. */
const char *api_token_origin(const struct api *api);

/* Take no more connections, let the requests under way finish, and free.  NULL is allowed. */
void api_close(struct api *api);

#endif
