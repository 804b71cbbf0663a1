/* Private to this folder: one server, and one exchange with it. */
#ifndef CLICKHOUSE_NODE_H
#define CLICKHOUSE_NODE_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/error.h"
#include "clickhouse/clickhouse.h"
#include "engine/engine.h"

/* What the nodes of a cluster have in common. */
struct ch_access {
	const char *user[2]; /* by role */
	const char *password, *database, *ca_certs;
	bool secure, verify;
};

enum zone { ZONE_UNKNOWN, ZONE_SERVER, ZONE_SESSION }; /* which decides a reader's times */

struct ch_node {
	const char *host, *name;
	unsigned port;
	const struct ch_access *access;
	_Atomic enum zone zone;
	_Atomic int64_t old_until[2]; /* by role: it was seen not to know a newer setting */
	_Atomic int64_t shunned_until; /* after a failure, others go first */

	pthread_mutex_t mutex; /* guards the rest */
	struct ch_connection *idle;
	struct engine *engine; /* if this is the embedded one, whose port may change */
};

struct ch {
	struct ch_node *nodes;
	size_t count;
	enum ch_role role;
	atomic_size_t turn;
};

/* One try of a request. */
struct ch_attempt {
	const struct ch_request *request;
	enum ch_role role;
	const char *parameters, *more_parameters; /* the URL's query */
	int64_t deadline; /* of monotonic_ms(), or 0 */
	bool repeatable;

	bool sent; /* the node may have seen the statement */
	bool delivered; /* request->write has been given something */
	bool node_at_fault; /* another node might succeed */
	struct ch_reply *reply;
};

int ch_node_try(struct ch_node *node, struct ch_attempt *attempt, struct error *err);

/* The same, with the settings that this node in particular needs. */
int ch_node_adapt(struct ch_node *node, struct ch_attempt *attempt, struct error *err);

void ch_node_disconnect(struct ch_node *node);

/* Append NAME=VALUE to a URL's query. */
void ch_add_parameter(struct buf *url, const char *name, const char *value);

/* Fail an attempt for a reason of our own, or with ClickHouse's text.  Both return -1. */
int ch_fail(struct ch_attempt *attempt, enum ch_failure failure, struct error *err,
	    const char *format, ...) PRINTF_LIKE(4, 5);
int ch_fail_with(const struct ch_node *node, struct ch_attempt *attempt, int code, struct str text,
		 struct error *err);

#endif
