#include "subscribe/progress.h"

#include "base/json_read.h"
#include "base/json_write.h"

enum { FORMAT = 1 };

/* A member of a record.  One that is zero or empty is not written. */
struct member {
	const char *key;
	size_t offset;
	enum { NUMBER, TEXT, FLAG, HORIZONS } type;
};

#define PROGRESS(name) #name, offsetof(struct progress, name)
#define SCHEDULE(name) #name, offsetof(struct schedule, name)

static const struct member progress_members[] = {
	{ PROGRESS(next), NUMBER },  { PROGRESS(last), NUMBER },     { PROGRESS(ran_at), NUMBER },
	{ PROGRESS(rows), NUMBER },  { PROGRESS(data), TEXT },	     { PROGRESS(holding), TEXT },
	{ PROGRESS(failure), TEXT }, { PROGRESS(attempts), NUMBER }, { 0 },
};

static const struct member schedule_members[] = {
	{ SCHEDULE(seen_at), NUMBER }, { SCHEDULE(delay), NUMBER },
	{ SCHEDULE(jitter), FLAG },    { SCHEDULE(horizons), HORIZONS },
	{ SCHEDULE(stall), TEXT },     { SCHEDULE(floor), NUMBER },
	{ SCHEDULE(settled), NUMBER }, { 0 },
};

static void write_horizons(struct buf *out, const struct horizons *horizons)
{
	json_put_open(out, '[');
	for (size_t i = 0; i < horizons->count; i++)
		json_put_i64(out, horizons->items[i]);
	buf_addc(out, ']');
}

static void write_members(struct buf *out, const void *record, const struct member *m)
{
	json_put_open(out, '{');
	json_put_key(out, "version");
	json_put_i64(out, FORMAT);
	for (; m->key; m++) {
		const void *value = (const char *)record + m->offset;

		if (m->type == NUMBER && *(const int64_t *)value) {
			json_put_key(out, m->key);
			json_put_i64(out, *(const int64_t *)value);
		} else if (m->type == TEXT && ((const struct str *)value)->len) {
			json_put_key(out, m->key);
			json_put_str(out, *(const struct str *)value);
		} else if (m->type == FLAG && *(const bool *)value) {
			json_put_key(out, m->key);
			json_put_bool(out, true);
		} else if (m->type == HORIZONS && ((const struct horizons *)value)->count) {
			json_put_key(out, m->key);
			write_horizons(out, value);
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

static void read_value(struct json *j, const struct member *m, void *value)
{
	if (m->type == NUMBER)
		*(int64_t *)value = json_i64(j);
	else if (m->type == TEXT)
		*(struct str *)value = json_string(j);
	else if (m->type == FLAG)
		*(bool *)value = json_bool(j);
	else
		read_horizons(j, value);
}

static int read_members(struct arena *arena, const char *text, void *record,
			const struct member *members, struct error *err)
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
		if (m->key)
			read_value(&j, m, (char *)record + m->offset);
		else if (!str_is(key, "version"))
			json_skip(&j);
		else if (json_i64(&j) > FORMAT)
			json_fail(&j, "a later release wrote it");
	}
	return json_finish(&j, err) < 0 ? error_prefix(err, "the stored progress") : 0;
}

void progress_write(struct buf *out, const struct progress *progress)
{
	write_members(out, progress, progress_members);
}

void schedule_write(struct buf *out, const struct schedule *schedule)
{
	write_members(out, schedule, schedule_members);
}

int progress_read(struct arena *arena, const char *text, struct progress *progress,
		  struct error *err)
{
	*progress = (struct progress){ 0 };
	return read_members(arena, text, progress, progress_members, err);
}

int schedule_read(struct arena *arena, const char *text, struct schedule *schedule,
		  struct error *err)
{
	*schedule = (struct schedule){ 0 };
	return read_members(arena, text, schedule, schedule_members, err);
}
