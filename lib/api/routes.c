#include "api/routes.h"

#include "api/reply.h"

enum { SMALL_BODY = 64 << 10, QUERY_BODY = REQUEST_MAX_TEXT };

static void serve_envoy(struct exchange *x)
{
	reply_json(x, x->api->draining ? MHD_HTTP_SERVICE_UNAVAILABLE : MHD_HTTP_OK, "{}");
}

/* Sentry reads the reply as the protobuf message Error {1: code, 2: message}. */
static void serve_rpc(struct exchange *x)
{
	static const char message[] = "this Snuba does not serve /rpc; Sentry's feature-complete "
				      "profile needs upstream's API for it";
	const unsigned char head[] = { 1 << 3, 0x80 | MHD_HTTP_NOT_IMPLEMENTED % 128,
				       MHD_HTTP_NOT_IMPLEMENTED / 128, 2 << 3 | 2,
				       sizeof(message) - 1 };

	_Static_assert(sizeof(message) <= 128, "its length is a varint of one byte");
	x->status = MHD_HTTP_NOT_IMPLEMENTED;
	x->content_type = "application/x-protobuf";
	buf_add(&x->tail, head, sizeof(head));
	buf_adds(&x->tail, message);
}

static void serve_login(struct exchange *x)
{
	buf_adds(&x->tail, "{\"pass\":\"");
	token_add_pass(&x->tail, &x->api->token, PASS_SESSION);
	buf_addc(&x->tail, '"');
	reply_end(x);
}

static const struct route routes[] = {
	{ "POST", "/*/snql", ACCESS_SENTRY, serve_snql, QUERY_BODY },
	{ "POST", "/*/mql", ACCESS_SENTRY, serve_mql, QUERY_BODY },
	{ "POST", "/query", ACCESS_SENTRY, serve_query, QUERY_BODY },
	{ "GET", "/health", ACCESS_ANYONE, serve_health, SMALL_BODY },
	{ "GET", "/health_envoy", ACCESS_ANYONE, serve_envoy, SMALL_BODY },
	{ "GET", "/metrics", ACCESS_TOKEN, serve_metrics, SMALL_BODY },
	{ "POST", "/rpc/*/*", ACCESS_SENTRY, serve_rpc, QUERY_BODY },
	{ "POST", "/*/*/subscriptions", ACCESS_SENTRY, serve_subscribe, QUERY_BODY },
	{ "DELETE", "/*/*/subscriptions/*/*", ACCESS_SENTRY, serve_unsubscribe, SMALL_BODY },
	{ "DELETE", "/*", ACCESS_SENTRY, serve_delete, QUERY_BODY },
	{ "POST", "/tests/*/eventstream", ACCESS_SENTRY, serve_test_eventstream, QUERY_BODY, true },
	{ "POST", "/tests/entities/*/insert", ACCESS_SENTRY, serve_test_insert, QUERY_BODY, true },
	{ "POST", "/tests/entities/*/insert_bytes", ACCESS_SENTRY, serve_test_insert, QUERY_BODY,
	  true },
	{ "POST", "/tests/*/drop", ACCESS_SENTRY, serve_test_drop, SMALL_BODY, true },

	{ "GET", "/", ACCESS_PAGE, serve_web_file, SMALL_BODY },
	{ "GET", "/web/*", ACCESS_PAGE, serve_web_file, SMALL_BODY },
	{ "GET", "/web/lib/chart.js", ACCESS_PAGE, serve_chart_library, SMALL_BODY },
	{ "POST", "/ui/login", ACCESS_LINK, serve_login, SMALL_BODY },
	{ "GET", "/ui/tables", ACCESS_SESSION, serve_web_tables, SMALL_BODY },
	{ "GET", "/ui/tables/*", ACCESS_SESSION, serve_web_table, SMALL_BODY },
	{ "POST", "/ui/range", ACCESS_SESSION, serve_web_range, SMALL_BODY },
	{ "POST", "/ui/query", ACCESS_SESSION, serve_web_query, QUERY_BODY },
	{ "GET", "/ui/doctor", ACCESS_SESSION, serve_web_doctor, SMALL_BODY },
	{ "GET", "/ui/settings", ACCESS_SESSION, serve_web_settings, SMALL_BODY },
	{ "PUT", "/ui/settings/*", ACCESS_SESSION, serve_web_set, SMALL_BODY },
	{ "DELETE", "/ui/settings/*", ACCESS_SESSION, serve_web_unset, SMALL_BODY },
	{ "GET", "/ui/migrations", ACCESS_SESSION, serve_web_migrations, SMALL_BODY },
	{ "POST", "/ui/migrations", ACCESS_SESSION, serve_web_migrate, SMALL_BODY },
	{ "GET", "/ui/subscriptions", ACCESS_SESSION, serve_web_subscriptions, SMALL_BODY },
	{ "DELETE", "/ui/subscriptions/*", ACCESS_SESSION, serve_web_unsubscribe, SMALL_BODY },
};

static bool matches(const char *pattern, const char *path, struct str *parameters)
{
	for (; *pattern; pattern++) {
		size_t len = *pattern == '*' ? strcspn(path, "/") : *pattern == *path;

		if (!len)
			return false;
		if (*pattern == '*')
			*parameters++ = (struct str){ path, len };
		path += len;
	}
	return !*path;
}

static void choose(struct exchange *x, const struct route *route, const struct str *parameters)
{
	x->route = route;
	x->allow = NULL;
	for (const char *p = route->pattern; (p = strchr(p, '*')); p++, x->nparameters++)
		x->parameters[x->nparameters] = arena_cstr(&x->arena, parameters[x->nparameters]);
	if (x->arena.failed)
		reply_fail(x, MHD_HTTP_INTERNAL_SERVER_ERROR, "unknown", "out of memory");
	else
		trust_admit(x, route->access);
}

void route_request(struct exchange *x, const char *method, const char *path)
{
	struct str parameters[MAX_PARAMETERS];

	if (!strcmp(method, "HEAD"))
		method = "GET";
	for (const struct route *r = routes; r < routes + ARRAY_SIZE(routes); r++) {
		if ((r->for_tests && !x->api->options.test_routes) ||
		    !matches(r->pattern, path, parameters))
			continue;
		if (!strcmp(method, r->method)) {
			choose(x, r, parameters);
			return;
		}
		if (!x->allow && strcmp(r->pattern, "/*") != 0)
			x->allow = r->method;
	}
	if (!trust_admit(x, ACCESS_ANYONE))
		return;
	if (x->allow)
		reply_fail(x, MHD_HTTP_METHOD_NOT_ALLOWED, "request", "%s takes only %s", path,
			   x->allow);
	else
		reply_fail(x, MHD_HTTP_NOT_FOUND, "request", "there is no route %s %s", method,
			   path);
}
