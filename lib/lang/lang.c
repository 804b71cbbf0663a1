#include "lang/lang.h"

#include "lang/snql.h"

static int apply_sentry_limit(struct query *q, struct error *err)
{
	if (q->limit > REQUEST_MAX_LIMIT)
		return error_at(err, q->at, "LIMIT is more than the limit of %d rows",
				REQUEST_MAX_LIMIT);
	if (q->limit == QUERY_UNSET)
		q->limit = REQUEST_DEFAULT_LIMIT;
	return 0;
}

int lang_parse(struct arena *arena, struct request *req, struct error *err)
{
	req->query = snql_parse(arena, req->source.text, req->strict ? SNQL_STRICT : 0, err);
	if (req->query && (!req->strict || apply_sentry_limit(req->query, err) == 0))
		return 0;
	if (err->status == ST_REJECTED)
		err->kind = "invalid_query";
	return -1;
}
