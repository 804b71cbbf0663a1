#include "subscribe/progress.h"

#include "base/json_read.h"
#include "base/json_write.h"

enum { FORMAT = 1 };

/* A member of a record.  Set one pointer.  A member that is zero or empty is not written. */
struct member {
	const char *key;
	int64_t *number;
	struct str *text;
	bool *flag;
	struct horizons *horizons;
};

#define PROGRESS_MEMBERS(p) \
	(const struct member[]) \
	{ \
		{ "next", &(p)->next }, { "last", &(p)->last }, { "ran_at", &(p)->ran_at }, \
			{ "rows", &(p)->rows }, { "data", .text = &(p)->data }, \
			{ "holding", .text = &(p)->holding }, \
			{ "failure", .text = &(p)->failure }, { "attempts", &(p)->attempts }, \
			{ 0 }, \
	}

#define SCHEDULE_MEMBERS(s) \
	(const struct member[]) \
	{ \
		{ "seen_at", &(s)->seen_at }, { "delay", &(s)->delay }, \
			{ "jitter", .flag = &(s)->jitter }, \
			{ "horizons", .horizons = &(s)->horizons }, \
			{ "stall", .text = &(s)->stall }, { "floor", &(s)->floor }, \
			{ "settled", &(s)->settled }, { 0 }, \
	}

static void write_members(struct buf *out, const struct member *m)
{
	json_put_open(out, '{');
	json_put_key(out, "version");
	json_put_i64(out, FORMAT);
	for (; m->key; m++) {
		if (m->number && *m->number) {
			json_put_key(out, m->key);
			json_put_i64(out, *m->number);
		} else if (m->text && m->text->len) {
			json_put_key(out, m->key);
			json_put_str(out, *m->text);
		} else if (m->flag && *m->flag) {
			json_put_key(out, m->key);
			json_put_bool(out, true);
		} else if (m->horizons && m->horizons->count) {
			json_put_key(out, m->key);
			json_put_open(out, '[');
			for (size_t i = 0; i < m->horizons->count; i++)
				json_put_i64(out, m->horizons->items[i]);
			buf_addc(out, ']');
		}
	}
	buf_addc(out, '}');
}

static void read_horizons(struct json *j, struct horizons *horizons)
{
	for (json_array(j); json_item(j);) {
		int64_t *slot = ARENA_PUSH(j->arena, horizons->items, horizons->count);

		if (slot)
			*slot = json_i64(j);
		else
			json_fail(j, "out of memory");
	}
}

static int read_members(struct arena *arena, const char *text, const struct member *members,
			struct error *err)
{
	struct json j;
	struct str key;

	if (!text)
		return 0;
	json_init(&j, str_from(text), arena);
	for (json_object(&j); json_key(&j, &key);) {
		const struct member *m = members;

		while (m->key && !str_is(key, m->key))
			m++;
		if (m->number)
			*m->number = json_i64(&j);
		else if (m->text)
			*m->text = json_string(&j);
		else if (m->flag)
			*m->flag = json_bool(&j);
		else if (m->horizons)
			read_horizons(&j, m->horizons);
		else if (!str_is(key, "version"))
			json_skip(&j);
		else if (json_i64(&j) > FORMAT)
			json_fail(&j, "a later release wrote it");
	}
	return json_finish(&j, err) < 0 ? error_prefix(err, "the stored progress") : 0;
}

void progress_write(struct buf *out, const struct progress *progress)
{
	struct progress copy = *progress;

	write_members(out, PROGRESS_MEMBERS(&copy));
}

void schedule_write(struct buf *out, const struct schedule *schedule)
{
	struct schedule copy = *schedule;

	write_members(out, SCHEDULE_MEMBERS(&copy));
}

int progress_read(struct arena *arena, const char *text, struct progress *progress,
		  struct error *err)
{
	*progress = (struct progress){ 0 };
	return read_members(arena, text, PROGRESS_MEMBERS(progress), err);
}

int schedule_read(struct arena *arena, const char *text, struct schedule *schedule,
		  struct error *err)
{
	*schedule = (struct schedule){ 0 };
	return read_members(arena, text, SCHEDULE_MEMBERS(schedule), err);
}
