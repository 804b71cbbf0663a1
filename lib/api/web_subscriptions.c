/* GET /ui/subscriptions, and DELETE /ui/subscriptions/UUID, which lists those that remain. */
#include "api/reply.h"
#include "api/routes.h"
#include "base/json_write.h"
#include "subscribe/registry.h"
#include "subscribe/review.h"

enum { GRACE_SECONDS = 120 };

static void put_review(struct buf *out, struct buf *scratch, const struct review *review)
{
	const struct subscription *sub = review->sub;

	json_put_open(out, '{');
	json_put_key(out, "id");
	json_put_cstr(out, sub->id);
	json_put_key(out, "entity");
	json_put_cstr(out, sub->entity);
	json_put_key(out, "query");
	json_put_str(out, sub->query);
	json_put_key(out, "window");
	json_put_i64(out, sub->window);
	json_put_key(out, "resolution");
	json_put_i64(out, sub->resolution);
	json_put_key(out, "state");
	json_put_cstr(out, review_states[review->state]);
	json_put_key(out, "last");
	json_put_i64(out, review->progress.last);
	buf_reset(scratch);
	review_explain(scratch, review);
	json_put_key(out, "why");
	json_put_str(out, buf_str(scratch));
	out->failed |= scratch->failed;
	buf_addc(out, '}');
}

static int review_all(struct exchange *x, struct reviews *reviews, struct error *err)
{
	const struct review_options how = { .grace = GRACE_SECONDS };
	struct state *state = x->api->runner.state;
	struct subscriptions subs;
	struct words entities;

	if (registry_entities(state, &x->arena, &entities, err) < 0)
		return -1;
	for (size_t i = 0; i < entities.count; i++)
		if (registry_list(state, entities.items[i], &x->arena, &subs, err) < 0 ||
		    review_add(state, &how, subs.items, subs.count, &x->arena, reviews, err) < 0)
			return -1;
	return 0;
}

void serve_web_subscriptions(struct exchange *x)
{
	struct error err = ERROR_INIT;
	struct reviews reviews = { 0 };
	struct buf scratch = BUF_INIT;

	if (review_all(x, &reviews, &err) < 0) {
		reply_error(x, &err);
		return;
	}
	buf_adds(&x->tail, "{\"subscriptions\":[");
	for (size_t i = 0; i < reviews.count; i++)
		put_review(&x->tail, &scratch, &reviews.items[i]);
	buf_addc(&x->tail, ']');
	buf_release(&scratch);
	reply_end(x);
}

void serve_web_unsubscribe(struct exchange *x)
{
	struct state *state = x->api->runner.state;
	struct error err = ERROR_INIT;
	struct subscription sub;

	if (registry_find(state, x->parameters[0], &x->arena, &sub, &err) < 0 ||
	    registry_delete(state, &sub, &err) < 0)
		reply_error(x, &err);
	else
		serve_web_subscriptions(x);
}
