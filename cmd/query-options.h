/* What the options of queries.h say, and how they apply to a request. */
#ifndef CMD_QUERY_OPTIONS_H
#define CMD_QUERY_OPTIONS_H

#include "query/request.h"

/* Check the options, or exit through cli_usage().  Return the request that text starts from. */
struct request query_options_request(void);

/* The Unix time that the value of an option such as "since" stands for, or exit as for wrong usage.
 */
int64_t query_options_time(const char *option, const char *text, int64_t now);

/* Give a request, from a body or a record, the parts of the scope that the options set. */
void query_options_apply(struct request *req);

/* Parse the request's text.  MQL that has no context takes one from the options. */
int query_options_parse(struct arena *arena, struct request *req, struct error *err);

#endif
