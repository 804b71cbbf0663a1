/* The routes.  Each is called once the whole body has come, and sets the reply. */
#ifndef API_ROUTES_H
#define API_ROUTES_H

#include "api/exchange.h"

struct route {
	const char *method;
	const char *pattern; /* a star matches one segment of the path */
	enum access access;
	void (*handle)(struct exchange *x);
	size_t max_body;
	bool for_tests;
};

/* Set x->route and x->parameters, or else the reply that refuses the request. */
void route_request(struct exchange *x, const char *method, const char *path);

/* Count a request whose reply is set. */
void count_exchange(const struct exchange *x);

void serve_query(struct exchange *x);
void serve_snql(struct exchange *x);
void serve_mql(struct exchange *x);
void serve_health(struct exchange *x);
void serve_metrics(struct exchange *x);
void serve_delete(struct exchange *x);
void serve_subscribe(struct exchange *x);
void serve_unsubscribe(struct exchange *x);
void serve_test_eventstream(struct exchange *x);
void serve_test_insert(struct exchange *x);
void serve_test_drop(struct exchange *x);

void serve_web_file(struct exchange *x);
void serve_chart_library(struct exchange *x);
void serve_web_tables(struct exchange *x);
void serve_web_table(struct exchange *x);
void serve_web_range(struct exchange *x);
void serve_web_query(struct exchange *x);
void serve_web_doctor(struct exchange *x);
void serve_web_settings(struct exchange *x);
void serve_web_set(struct exchange *x);
void serve_web_unset(struct exchange *x);
void serve_web_migrations(struct exchange *x);
void serve_web_migrate(struct exchange *x);
void serve_web_subscriptions(struct exchange *x);
void serve_web_unsubscribe(struct exchange *x);

#endif
