#include "lang/lang.h"

#include "lang/mql.h"
#include "lang/snql.h"
#include "lang/sql.h"

static int apply_sentry_limit(struct query *q, struct error *err)
{
	if (q->limit > REQUEST_MAX_LIMIT)
		return error_at(err, q->at, "LIMIT is more than the limit of %d rows",
				REQUEST_MAX_LIMIT);
	if (q->limit == QUERY_UNSET)
		q->limit = REQUEST_DEFAULT_LIMIT;
	return 0;
}

static struct query *parse_mql(struct arena *arena, const struct request *req, struct error *err)
{
	struct mql_context context;
	struct mql *mql = mql_parse(arena, req->source.text, req->strict, err);

	if (!mql || mql_context_read(arena, req->mql_context, &context, err) < 0)
		return NULL;
	context.dataset = req->dataset;
	return mql_query(arena, mql, &context, err);
}

int lang_parse(struct arena *arena, struct request *req, struct error *err)
{
	if (req->language != LANGUAGE_MQL)
		req->language =
			!req->strict && sql_starts(req->source.text) ? LANGUAGE_SQL : LANGUAGE_SNQL;
	if (req->language == LANGUAGE_MQL)
		req->query = parse_mql(arena, req, err);
	else if (req->language == LANGUAGE_SQL)
		req->query = sql_parse(arena, req->source.text, &req->command, err);
	else
		req->query =
			snql_parse(arena, req->source.text, req->strict ? SNQL_STRICT : 0, err);
	if (req->query && (!req->strict || apply_sentry_limit(req->query, err) == 0))
		return 0;
	if (err->status == ST_REJECTED)
		err->kind = "invalid_query";
	return -1;
}
