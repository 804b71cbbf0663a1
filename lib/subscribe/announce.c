#include "subscribe/announce.h"

#include "base/json_read.h"
#include "base/json_write.h"
#include "base/map.h"
#include "base/time.h"
#include "base/utf8.h"

const char *const announce_forms[] = { "jsonl", "text", NULL };

/* The lines of these that are not among those, each once, as an array. */
static struct str difference(struct arena *arena, struct str these, struct str those, size_t *count)
{
	struct buf out = BUF_INIT;
	struct map seen = { 0 };
	struct str line, array;

	while (str_split(&those, '\n', &line))
		map_put(&seen, arena, line, arena);
	buf_addc(&out, '[');
	while (str_split(&these, '\n', &line)) {
		if (!line.len || map_get(&seen, line))
			continue;
		map_put(&seen, arena, line, arena);
		json_put_raw(&out, line);
		++*count;
	}
	buf_addc(&out, ']');
	array = arena_str(arena, buf_str(&out));
	arena->failed |= out.failed;
	buf_release(&out);
	return array;
}

int turn_find(struct evaluation *e, struct str held, struct turn *turn, struct error *err)
{
	*turn = (struct turn){ 0 };
	if (!e->sub.when.len)
		return 0;
	turn->started = difference(&e->arena, buf_str(&e->holding), held, &turn->nstarted);
	turn->stopped = difference(&e->arena, held, buf_str(&e->holding), &turn->nstopped);
	return e->arena.failed ? error_oom(err) : 0;
}

/* Upstream names organization 1 for want of a better one. */
static void put_tenants(struct buf *out, struct evaluation *e)
{
	bool has_organization = false;
	struct json j;
	struct str key;

	json_put_raw(out, STR("\"tenant_ids\":{"));
	json_init(&j, e->sub.tenant_ids.len ? e->sub.tenant_ids : STR("{}"), &e->arena);
	for (json_object(&j); json_key(&j, &key);) {
		struct str value = json_skip(&j);

		if (str_is(key, "referrer"))
			continue;
		has_organization |= str_is(key, "organization_id");
		json_put_key_str(out, key);
		json_put_raw(out, value);
	}
	json_put_key(out, "referrer");
	json_put_cstr(out, EVALUATION_REFERRER);
	buf_adds(out, has_organization ? "}" : ",\"organization_id\":1}");
}

static void add_json(struct buf *out, struct evaluation *e, const struct turn *turn)
{
	buf_adds(out, "{\"version\":3,\"payload\":{\"subscription_id\":");
	json_put_cstr(out, e->sub.id);
	buf_adds(out, ",\"request\":{\"query\":");
	json_put_str(out, e->sub.query);
	put_tenants(out, e);
	buf_adds(out, "},\"result\":");
	buf_add_str(out, buf_str(&e->result));
	buf_adds(out, ",\"timestamp\":\"");
	time_add(out, e->end, 'T');
	buf_adds(out, "\",\"entity\":");
	json_put_cstr(out, e->sub.entity);
	buf_addc(out, '}');
	if (e->sub.when.len) {
		buf_adds(out, ",\"condition\":{\"when\":");
		json_put_str(out, e->sub.when);
		json_put_key(out, "state");
		json_put_cstr(out, e->holding.len ? "firing" : "resolved");
		json_put_key(out, "started");
		json_put_raw(out, turn->started);
		json_put_key(out, "stopped");
		json_put_raw(out, turn->stopped);
		buf_addc(out, '}');
	}
	buf_addc(out, '}');
}

static void add_change(struct buf *out, const char *word, struct str groups, size_t count)
{
	if (!count)
		return;
	buf_printf(out, " %s", word);
	if (!str_is(groups, "[{}]")) {
		buf_adds(out, " for ");
		utf8_add_printable(out, (struct str){ groups.p + 1, groups.len - 2 });
	}
}

static void add_text(struct buf *out, const struct evaluation *e, const struct turn *turn)
{
	time_add(out, e->end, ' ');
	buf_printf(out, " %s%s", e->sub.id[0] ? e->sub.id : e->sub.entity,
		   turn_is_news(turn) ? ""
		   : e->holding.len   ? " still firing"
				      : "");
	add_change(out, "firing", turn->started, turn->nstarted);
	if (turn->nstarted && turn->nstopped)
		buf_addc(out, ';');
	add_change(out, "resolved", turn->stopped, turn->nstopped);
	if (e->sub.when.len) {
		buf_adds(out, " (");
		utf8_add_printable(out, e->sub.when);
		buf_addc(out, ')');
	}
	buf_addc(out, ' ');
	utf8_add_printable(out, e->data);
}

void announce(struct buf *out, enum announce_form form, struct evaluation *e,
	      const struct turn *turn)
{
	if (form == ANNOUNCE_JSON)
		add_json(out, e, turn);
	else
		add_text(out, e, turn);
}
