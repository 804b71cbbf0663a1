#include "query/request.h"

#include "base/suggest.h"
#include "query/request_fields.h"

#define FIELD(name, type) \
	{ \
		{ #name, sizeof(#name) - 1 }, type, offsetof(struct request, name) \
	}

const struct request_field request_fields[] = {
	FIELD(dataset, JSON_STRING),	FIELD(app_id, JSON_STRING),
	FIELD(tenant_ids, JSON_OBJECT), FIELD(parent_api, JSON_STRING),
	FIELD(referrer, JSON_STRING),	FIELD(team, JSON_STRING),
	FIELD(feature, JSON_STRING),	FIELD(mql_context, JSON_OBJECT),
	FIELD(turbo, JSON_BOOL),	FIELD(consistent, JSON_BOOL),
	FIELD(debug, JSON_BOOL),	FIELD(dry_run, JSON_BOOL),
	FIELD(legacy, JSON_BOOL),	{ { 0 } },
};

static const struct request_field query_field = { { "query", sizeof("query") - 1 },
						  JSON_STRING,
						  offsetof(struct request, source.text) };

const struct request_field *request_field(struct str name)
{
	for (const struct request_field *field = request_fields; field->name.len; field++)
		if (str_eq(field->name, name))
			return field;
	return NULL;
}

void request_field_read(struct json *j, const struct request_field *field, struct request *req)
{
	void *member = (char *)req + field->offset;

	if (field->type == JSON_BOOL)
		*(bool *)member = json_bool(j);
	else if (field->type == JSON_STRING)
		*(struct str *)member = json_string(j);
	else if (json_peek(j) == JSON_OBJECT)
		*(struct str *)member = json_skip(j);
	else
		json_fail(j, "expected an object");
}

static struct span skip_value(struct json *j)
{
	struct str value = json_skip(j);

	return (struct span){ json_offset(j) - value.len, value.len };
}

static int refuse_key(struct str key, struct span at, struct error *err)
{
	struct suggest near = { .word = key };

	error_at(err, at, "a request has no field \"%.*s\"", STR_ARG(key));
	suggest_offer(&near, query_field.name);
	for (const struct request_field *field = request_fields; field->name.len; field++)
		suggest_offer(&near, field->name);
	return suggest_hint(&near, err);
}

static int read_member(struct json *j, struct str key, struct request *req, struct error *err)
{
	const struct request_field *field =
		str_is(key, "query") ? &query_field : request_field(key);

	if (!field)
		return refuse_key(key, skip_value(j), err);
	if (req->language != LANGUAGE_MQL && str_is(key, "mql_context"))
		return error_at(err, skip_value(j), "only a request in MQL has \"mql_context\"");
	if (json_peek(j) != field->type)
		return error_at(err, skip_value(j), "\"%.*s\" must be %s", STR_ARG(key),
				field->type == JSON_BOOL     ? "true or false"
				: field->type == JSON_STRING ? "a string"
							     : "an object");
	request_field_read(j, field, req);
	return 0;
}

/* Read to the end even after an error, since broken JSON is the graver fault. */
static int read_members(struct json *j, struct request *req, struct error *err)
{
	struct str key;
	int result = 0;

	if (json_peek(j) != JSON_OBJECT)
		return error_at(err, skip_value(j), "a request must be a JSON object");
	for (json_object(j); json_key(j, &key);)
		if (result < 0)
			json_skip(j);
		else
			result = read_member(j, key, req, err);
	if (!result && !req->source.text.p)
		return error_at(err, (struct span){ 0, 1 }, "the request lacks \"query\"");
	if (!result && req->language == LANGUAGE_MQL && !req->mql_context.p)
		return error_at(err, (struct span){ 0, 1 }, "the request lacks \"mql_context\"");
	return result;
}

static void take_tenant_referrer(struct arena *arena, struct request *req)
{
	struct json j;
	struct str key, referrer;

	json_init(&j, req->tenant_ids, arena);
	for (json_object(&j); json_key(&j, &key);)
		if (!str_is(key, "referrer") || json_peek(&j) != JSON_STRING)
			json_skip(&j);
		else if ((referrer = json_string(&j)).len)
			req->referrer = referrer;
}

int request_read(struct arena *arena, struct str body, enum language language, struct request *req,
		 struct error *err)
{
	struct json j;
	int result;

	*req = (struct request){ .language = language, .strict = true, .source.name = "query" };
	json_init(&j, body, arena);
	result = read_members(&j, req, err);
	if (json_finish(&j, err) < 0) {
		err->kind = "json";
		return -1;
	}
	if (result < 0) {
		err->kind = "schema";
		return -1;
	}
	if (req->tenant_ids.len)
		take_tenant_referrer(arena, req);
	return 0;
}
