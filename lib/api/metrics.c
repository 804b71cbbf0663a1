/* What the API counts, and GET /metrics. */
#include <stdio.h>

#include "api/routes.h"
#include "base/metric.h"
#include "base/time.h"

void count_exchange(const struct exchange *x)
{
	static struct metric requests = { "snuba_api_requests_total",
					  METRIC_COUNTER,
					  "Requests that were answered.",
					  { "route", "status" } };
	static struct metric seconds = { "snuba_api_request_seconds",
					 METRIC_HISTOGRAM,
					 "Time until the reply was ready.",
					 { "route" } };
	const char *route = x->route ? x->route->pattern : "none";
	char status[16];

	snprintf(status, sizeof(status), "%u", x->status);
	metric_note(&requests, route, status, 1);
	metric_note(&seconds, route, NULL, (double)(monotonic_ms() - x->started_ms) / 1000);
}

void serve_metrics(struct exchange *x)
{
	static struct metric queries = { "snuba_api_queries",
					 METRIC_GAUGE,
					 "Queries that run, or wait for a turn.",
					 { "state" } };
	struct gate_load load = gate_load(&x->api->gate);

	metric_note(&queries, "running", NULL, (double)load.running);
	metric_note(&queries, "waiting", NULL, (double)load.waiting);
	x->status = MHD_HTTP_OK;
	x->content_type = METRICS_CONTENT_TYPE;
	metrics_write(&x->tail);
}
