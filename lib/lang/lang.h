/* From a request's text to its tree, in whichever language it is. */
#ifndef LANG_LANG_H
#define LANG_LANG_H

#include "query/request.h"

/*
 * Parse req->source into req->query; names are not checked against the catalog.  A strict request
 * gets Sentry's default and maximum LIMIT.  MQL needs req->dataset and req->mql_context.
 * Text that starts as SQL does is SQL, unless the request is strict.
 * On failure return -1 and set err, whose kind is "invalid_query".
 */
int lang_parse(struct arena *arena, struct request *req, struct error *err);

#endif
