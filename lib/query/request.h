/*
 * A request: one query with all that decides how it runs.  It comes from the body that Sentry
 * posts, from text and a tool's options, or from a query record.
 */
#ifndef QUERY_REQUEST_H
#define QUERY_REQUEST_H

#include "base/source.h"
#include "query/query.h"

#define REQUEST_MAX_TEXT (4 << 20) /* bytes of query text */

/* What Sentry's routes allow of the outermost LIMIT. */
#define REQUEST_DEFAULT_LIMIT 1000
#define REQUEST_MAX_LIMIT 10000

enum language { LANGUAGE_SNQL, LANGUAGE_MQL, LANGUAGE_SQL };

/* What SQL can ask besides a query.  The tree then holds only the table's name, in from. */
enum command {
	COMMAND_QUERY,
	COMMAND_SHOW_TABLES,
	COMMAND_DESCRIBE,
	COMMAND_DROP_TABLE,
	COMMAND_DROP_IF_EXISTS
};

struct ids {
	uint64_t *items;
	size_t len;
};

/*
 * What --since, --until, --project, --org and --interval ask for; all zero asks for nothing.
 * The planner turns it into conditions on the entities' own columns.  MQL has done so already.
 */
struct scope {
	bool has_time;
	int64_t since, until; /* Unix seconds: since <= time < until */
	struct ids projects, orgs;
	int64_t interval; /* seconds: the GRANULARITY of a query that gives none */
};

/* A string that was not given is empty. */
struct request {
	enum language language;
	enum command command;
	bool strict; /* as on Sentry's routes: their syntax, and their LIMIT in query->limit */
	struct source source; /* the query's text, to which all spans refer */
	struct query *query; /* NULL until the text is parsed */
	struct scope scope;
	struct str dataset; /* if empty, the one that has the query's entity */
	struct str referrer; /* tenant_ids.referrer, or else the body's */
	struct str app_id, parent_api, team, feature;
	struct str tenant_ids, mql_context; /* JSON objects, as text */
	bool turbo, consistent, debug, dry_run, legacy;
};

/*
 * Fill req from a request body, without parsing the query; see lang_parse().  The request is
 * strict, and borrows from body.  Only a body in MQL may have mql_context, and it must.
 * On failure return -1 and set err, whose kind is "json" or "schema", and whose span refers to
 * body.
 */
int request_read(struct arena *arena, struct str body, enum language language, struct request *req,
		 struct error *err);

#endif
