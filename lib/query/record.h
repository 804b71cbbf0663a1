/*
 * The JSON form of requests and query trees, which tools pass to each other; see snuba-records(5).
 * Readers take keys in any order, check all that the tree's users rely on, and borrow from the
 * text.
 */
#ifndef QUERY_RECORD_H
#define QUERY_RECORD_H

#include "base/buf.h"
#include "base/json_read.h"
#include "query/request.h"

#define RECORD_VERSION 1
#define RECORD_MAX_DEPTH 40 /* queries within queries: QUERY_MAX_DEPTH, and those a plan adds */

/*
 * Append the query record of a parsed request, with no newline:
 * {"record":"query","version":1,...,"source":{...},"query":{...}}.
 * A plan record is an object with "record":"plan", and may hold either form as a value; a request
 * whose query is NULL is written and read without one.
 */
void record_write_request(struct buf *out, const struct request *req);
void record_write_query(struct buf *out, const struct query *q);

/* Read the JSON text of one such value.  On failure set err, whose span refers to json. */
int record_read_request(struct arena *arena, struct str json, struct request *req,
			struct error *err);
struct query *record_read_query(struct arena *arena, struct str json, struct error *err);

/* Write a member that lists the ids, unless there are none; append the ids of the next value. */
void record_put_ids(struct buf *out, const char *key, struct ids ids);
void record_read_ids(struct json *j, struct ids *ids);

#endif
