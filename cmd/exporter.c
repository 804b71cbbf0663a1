#include "exporter.h"

#include <microhttpd.h>
#include <stdlib.h>

#include "api/listen.h"
#include "base/metric.h"

enum { MAX_CONNECTIONS = 32, IDLE_SECONDS = 10 };

static const char *address;
static struct listener listener;
static struct MHD_Daemon *server;

const struct cli_option exporter_options[] = {
	{ "metrics-listen", .arg = "HOST:PORT", .text = &address,
	  .help = "serve /metrics there, for Prometheus" },
	{ 0 },
};

/* As on the API, web pages are kept out. */
static unsigned status_for(struct MHD_Connection *connection, const char *method, const char *path)
{
	const char *host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host");

	if (MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Origin") ||
	    (listener.loopback && host && !host_is_loopback(host)))
		return MHD_HTTP_FORBIDDEN;
	if (strcmp(path, "/metrics") != 0 || (strcmp(method, "GET") && strcmp(method, "HEAD")))
		return MHD_HTTP_NOT_FOUND;
	return MHD_HTTP_OK;
}

static enum MHD_Result on_request(void *arg, struct MHD_Connection *connection, const char *path,
				  const char *method, const char *version, const char *data,
				  size_t *len, void **state)
{
	unsigned status = status_for(connection, method, path);
	enum MHD_Result result = MHD_NO;
	struct MHD_Response *response;
	struct buf text = BUF_INIT;

	(void)arg, (void)version, (void)data, (void)state;
	*len = 0;
	if (status == MHD_HTTP_OK)
		metrics_write(&text);
	else
		buf_adds(&text, "Only GET /metrics is served here, and not to web pages.\n");
	response = MHD_create_response_from_buffer(text.len, text.data, MHD_RESPMEM_MUST_COPY);
	if (response && !text.failed &&
	    MHD_add_response_header(response, "Content-Type", METRICS_CONTENT_TYPE))
		result = MHD_queue_response(connection, status, response);
	MHD_destroy_response(response);
	buf_release(&text);
	return result;
}

static void stop(void)
{
	MHD_stop_daemon(server);
}

int exporter_start(struct error *err)
{
	if (!address)
		return 0;
	if (listener_open(&listener, address, err) < 0)
		return -1;
	server = MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
				  on_request, NULL, MHD_OPTION_LISTEN_SOCKET, listener.fd,
				  MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
				  MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
				  MHD_OPTION_END);
	if (!server)
		return error_errno(err, "cannot serve metrics");
	atexit(stop);
	cli_note("metrics are at %s/metrics", listener.url);
	return 0;
}
