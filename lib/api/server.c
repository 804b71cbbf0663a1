#include "api/server.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "api/reply.h"
#include "api/routes.h"
#include "base/number.h"
#include "base/time.h"

enum {
	MAX_CONNECTIONS = 1024,
	CONNECTION_BYTES = 16 << 10, /* of buffer, about half of which headers may fill */
	IDLE_SECONDS = 75,
	UPLOAD_MS = 30000, /* for a whole body */
	LINGER_MS = 1000,
	SMALL_BODY = 16 << 10, /* always let in */
	ALL_BODIES = 16 << 20, /* in memory at once */
};

static void refuse_size(struct exchange *x)
{
	reply_fail(x, MHD_HTTP_BAD_REQUEST, "query-too-long",
		   "the request's body is larger than the limit of %zu bytes", x->route->max_body);
}

static enum MHD_Result answer(struct exchange *x)
{
	count_exchange(x);
	return reply_send(x);
}

/* With the headers in hand, a request that is bound to fail need not send a large body. */
static enum MHD_Result begin(struct exchange *x, const char *method, const char *path)
{
	uint64_t length = 0;

	parse_u64(str_from(exchange_header(x, "Content-Length")), &length);
	route_request(x, method, path);
	if (!x->status && length > x->route->max_body)
		refuse_size(x);
	x->cut_short = x->status && length > SMALL_BODY;
	return x->cut_short ? answer(x) : MHD_YES;
}

static void drop_body(struct exchange *x)
{
	x->api->body_bytes -= x->body.len;
	buf_release(&x->body);
}

/* libmicrohttpd takes no reply amid a body, so after a refusal the rest is thrown away. */
static enum MHD_Result receive(struct exchange *x, const char *data, size_t len)
{
	size_t size = x->body.len + len;

	if (!x->status && size > x->route->max_body)
		refuse_size(x);
	if (!x->status && size > SMALL_BODY && x->api->body_bytes + len > ALL_BODIES)
		reply_fail(x, MHD_HTTP_TOO_MANY_REQUESTS, "rate-limited",
			   "the requests under way hold the limit of %d bytes", ALL_BODIES);
	if (x->status) {
		drop_body(x);
	} else if (buf_reserve(&x->body, len)) {
		buf_add(&x->body, data, len);
		x->api->body_bytes += len;
	}
	return !x->body.failed && monotonic_ms() - x->started_ms < UPLOAD_MS ? MHD_YES : MHD_NO;
}

static enum MHD_Result on_request(void *api, struct MHD_Connection *connection, const char *path,
				  const char *method, const char *version, const char *data,
				  size_t *len, void **state)
{
	struct exchange *x = *state;
	size_t arrived = *len;
	enum MHD_Result result;

	(void)version;
	if (!x) {
		*state = x = malloc(sizeof(*x));
		if (!x)
			return MHD_NO;
		*x = (struct exchange){ api, connection, .started_ms = monotonic_ms() };
		x->api->exchanges++;
		return begin(x, method, path);
	}
	*len = 0;
	if (arrived)
		return receive(x, data, arrived);
	if (!x->status)
		x->route->handle(x);
	result = answer(x);
	drop_body(x); /* a slow client must not keep these */
	arena_release(&x->arena);
	return result;
}

/* Closing on a client that still sends would reset the connection, and lose it the reply. */
static void linger(const struct exchange *x)
{
	struct pollfd client = { exchange_socket(x), POLLIN };

	while (!x->api->draining && monotonic_ms() - x->started_ms < UPLOAD_MS &&
	       poll(&client, 1, LINGER_MS) > 0 && recv(client.fd, NULL, 1 << 20, MSG_TRUNC) > 0)
		continue;
}

static void on_completed(void *arg, struct MHD_Connection *connection, void **state,
			 enum MHD_RequestTerminationCode how)
{
	struct exchange *x = *state;

	(void)arg;
	(void)connection;
	if (!x)
		return;
	if (x->cut_short && how == MHD_REQUEST_TERMINATED_COMPLETED_OK)
		linger(x);
	drop_body(x);
	spool_unref(x->head);
	buf_release(&x->tail);
	arena_release(&x->arena);
	x->api->exchanges--;
	free(x);
	*state = NULL;
}

int server_start(struct api *api, struct error *err)
{
	api->daemon = MHD_start_daemon(
		MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL,
		NULL, on_request, api, MHD_OPTION_LISTEN_SOCKET, api->listener.fd,
		MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
		MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES,
		MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_NOTIFY_COMPLETED,
		on_completed, NULL, MHD_OPTION_END);
	return api->daemon ? 0 : error_errno(err, "cannot start the HTTP server");
}

void server_stop(struct api *api, int64_t patience_ms)
{
	int64_t deadline = monotonic_ms() + patience_ms;

	api->draining = true;
	MHD_quiesce_daemon(api->daemon);
	shutdown(api->listener.fd, SHUT_RDWR); /* it may be closed only after the daemon */
	while (api->exchanges && monotonic_ms() < deadline)
		sleep_ms(10);
	api->stopping = true;
	MHD_stop_daemon(api->daemon);
}
