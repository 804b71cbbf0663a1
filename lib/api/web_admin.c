/* GET /ui/doctor; and GET /ui/settings, with PUT and DELETE on each, which list them too. */
#include "api/reply.h"
#include "api/routes.h"
#include "doctor/doctor.h"
#include "state/runtime.h"

void serve_web_doctor(struct exchange *x)
{
	const struct api *api = x->api;
	const struct patient patient = { api->catalog, api->runner.db, api->runner.state,
					 api->kafka };
	struct error err = ERROR_INIT;
	struct diagnosis diagnosis;

	if (doctor_examine(&patient, NULL, &x->arena, &diagnosis, &err) < 0) {
		reply_error(x, &err);
		return;
	}
	x->status = MHD_HTTP_OK;
	diagnosis_write_json(&x->tail, &diagnosis);
}

void serve_web_settings(struct exchange *x)
{
	struct runtime_settings settings;
	struct error err = ERROR_INIT;

	if (runtime_list(x->api->runner.state, &settings, &err) < 0) {
		reply_error(x, &err);
		return;
	}
	x->status = MHD_HTTP_OK;
	runtime_write_json(&x->tail, &settings);
}

static void change_setting(struct exchange *x, const char *value)
{
	struct error err = ERROR_INIT;

	if (runtime_set(x->api->runner.state, x->parameters[0], value, &err) < 0) {
		reply_error(x, &err);
		return;
	}
	runtime_poke(x->api->runtime);
	serve_web_settings(x);
}

/* The body is the number. */
void serve_web_set(struct exchange *x)
{
	change_setting(x, buf_cstr(&x->body));
}

void serve_web_unset(struct exchange *x)
{
	change_setting(x, NULL);
}
