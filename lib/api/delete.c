/* DELETE /STORAGE, whose body is {"query": {"columns": {...}}, ...}. */
#include "replace/delete.h"
#include "api/reply.h"
#include "api/routes.h"
#include "base/json_read.h"

/* Take the next value, and return the text of its member of this name, if it has one. */
static struct str member(struct json *j, const char *name)
{
	struct str key, found = { 0 };

	if (json_peek(j) != JSON_OBJECT) {
		json_skip(j);
		return found;
	}
	for (json_object(j); json_key(j, &key);)
		if (str_is(key, name))
			found = json_skip(j);
		else
			json_skip(j);
	return found;
}

static int read_columns(struct exchange *x, struct str *columns, struct error *err)
{
	struct json j;
	struct str query;

	json_init(&j, str_skip_bom(buf_str(&x->body)), &x->arena);
	query = member(&j, "query");
	if (json_finish(&j, err) < 0) {
		err->kind = "json";
		return -1;
	}
	json_init(&j, query.p ? query : STR("null"), &x->arena);
	*columns = member(&j, "columns");
	return columns->p ? 0 : error_set(err, ST_REJECTED, "the body lacks \"query.columns\"");
}

void serve_delete(struct exchange *x)
{
	struct api *api = x->api;
	const char *name = x->parameters[0];
	const struct storage *storage;
	struct error err = ERROR_INIT;
	struct str columns;
	int result;

	if (!trust_admit_name(x, CATALOG_STORAGE, name))
		return;
	storage = catalog_storage(api->catalog, name, &err);
	result = storage ? read_columns(x, &columns, &err) : -1;
	if (result == 0) {
		x->status = MHD_HTTP_OK;
		buf_adds(&x->tail, "{\"data\":");
		result =
			delete_rows(api->catalog, api->runner.db, storage, columns, &x->tail, &err);
		buf_adds(&x->tail, "}\n");
		cache_clear(api->cache);
	}
	if (result < 0 && !err.kind && err.status == ST_SERVICE)
		err.kind = "unknown";
	if (result < 0)
		reply_error(x, &err);
}
