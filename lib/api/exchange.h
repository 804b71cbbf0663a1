/* A request and its reply, as the routes see them, and what all routes share. */
#ifndef API_EXCHANGE_H
#define API_EXCHANGE_H

#include <microhttpd.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "api/api.h"
#include "api/compress.h"
#include "api/listen.h"
#include "api/trust.h"
#include "run/cache.h"
#include "run/gate.h"
#include "state/runtime.h"

struct api {
	struct api_options options;
	struct catalog *catalog;
	struct planner *planner;
	struct runner runner;
	struct kafka *kafka; /* NULL unless DEFAULT_BROKERS is set */
	struct cache *cache;
	sem_t preparing[2]; /* turns for small queries, and for large ones */
	struct gate gate;
	struct query_log *query_log; /* NULL if it is off */
	struct compressors compressors;
	struct token token;
	struct runtime_watch *runtime;
	_Atomic int64_t timeout_ms;

	struct listener listener;
	struct MHD_Daemon *daemon;
	atomic_size_t exchanges; /* under way */
	atomic_size_t body_bytes; /* of their requests */
	atomic_bool draining, stopping; /* no new requests are wanted; nor those under way */
	atomic_llong logged_second, logged; /* failures logged in that second */
};

enum { MAX_PARAMETERS = 4 };

struct exchange {
	struct api *api;
	struct MHD_Connection *connection;
	struct arena arena;
	int64_t started_ms; /* on the monotonic clock */
	const struct route *route;
	const char *parameters[MAX_PARAMETERS]; /* what the route's stars matched */
	size_t nparameters;
	bool has_token;
	struct buf body;
	bool cut_short; /* the reply was sent before the body had come */

	/* The reply's body is head, if there is one, and then tail. */
	unsigned status; /* 0 until there is a reply */
	const char *content_type; /* NULL for JSON */
	const char *allow; /* the method that the path takes, if the request had another */
	struct spool *head;
	struct buf tail;
};

/* The value of a request's header, or NULL. */
static inline const char *exchange_header(const struct exchange *x, const char *name)
{
	return MHD_lookup_connection_value(x->connection, MHD_HEADER_KIND, name);
}

int exchange_socket(const struct exchange *x);

/* Whether the client has left or the server is stopping; a run's cancelled(). */
bool exchange_is_abandoned(void *exchange);

#endif
