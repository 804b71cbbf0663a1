/* POST /DATASET/ENTITY/subscriptions, and DELETE /DATASET/ENTITY/subscriptions/PARTITION/UUID. */
#include "api/reply.h"
#include "api/routes.h"
#include "catalog/entity.h"
#include "subscribe/create.h"
#include "subscribe/registry.h"

static struct services services_of(const struct api *api)
{
	return (struct services){ api->catalog, api->planner, api->runner, api->kafka };
}

/* False if the reply is set.  A user's bare storage has no dataset, so its name stands for both. */
static bool find_subject(struct exchange *x, struct subject *subject)
{
	const char *name = x->parameters[0], *entity = x->parameters[1];
	struct services services = services_of(x->api);
	bool bare = !strcmp(name, entity) && !catalog_has(services.catalog, CATALOG_DATASET, name);
	const struct dataset *dataset = NULL;
	struct error err = ERROR_INIT;

	if (bare ? !trust_admit_name(x, CATALOG_STORAGE, name)
		 : !trust_admit_name(x, CATALOG_DATASET, name) ||
			    !trust_admit_name(x, CATALOG_ENTITY, entity))
		return false;
	if ((!bare && !(dataset = catalog_dataset(services.catalog, name, &err))) ||
	    subject_load(&services, entity, subject, &err) < 0)
		reply_error(x, &err);
	else if (dataset && !words_have(dataset->entities, entity))
		reply_fail(x, MHD_HTTP_BAD_REQUEST, "subscription",
			   "dataset \"%s\" has no entity \"%s\"", name, entity);
	else if (!subject->sentrys && !x->has_token)
		trust_want_token(x);
	return !x->status;
}

void serve_subscribe(struct exchange *x)
{
	struct services services = services_of(x->api);
	struct subscription sub = { 0 };
	struct error err = ERROR_INIT;
	struct subject subject;
	struct source source;

	if (!find_subject(x, &subject))
		return;
	if (subscription_read(&x->arena, buf_str(&x->body), &sub, &err) < 0) {
		reply_fail(x, MHD_HTTP_BAD_REQUEST, "subscription", "%s", err.message);
	} else if (subscription_check(&services, &subject, &sub, !x->has_token, &source, &err) <
			   0 ||
		   subscription_store(&services, &subject, &sub, &err) < 0) {
		reply_error(x, &err);
	} else {
		x->status = MHD_HTTP_ACCEPTED;
		buf_printf(&x->tail, "{\"subscription_id\":\"%s\"}\n", sub.id);
	}
}

void serve_unsubscribe(struct exchange *x)
{
	struct subscription sub = { .entity = x->parameters[1] };
	struct error err = ERROR_INIT;
	struct subject subject;

	if (!find_subject(x, &subject))
		return;
	if (!subscription_set_id(&sub, str_from(x->parameters[2]), str_from(x->parameters[3])))
		reply_fail(x, MHD_HTTP_BAD_REQUEST, "subscription",
			   "an id is a partition's number, a slash and a UUID");
	else if (registry_delete(x->api->runner.state, &sub, &err) < 0)
		reply_error(x, &err);
	else
		reply_ok(x, MHD_HTTP_ACCEPTED);
}
