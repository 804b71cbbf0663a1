#include "replace/replacement.h"

#include "base/time.h"
#include "ingest/scalar.h"

enum field {
	PROJECT = 1 << 0,
	GROUPS = 1 << 1,
	PREVIOUS_GROUPS = 1 << 2,
	PREVIOUS_GROUP = 1 << 3,
	NEW_GROUP = 1 << 4,
	EVENTS = 1 << 5,
	HASHES = 1 << 6,
	TAG = 1 << 7,
	DATETIME = 1 << 8,
	FROM = 1 << 9,
	TO = 1 << 10,
	OLD_HASH = 1 << 11,
	FIRST_SEEN = 1 << 12,
	TRANSACTION = 1 << 13,
};

/* In the order of their bits. */
static const char *const field_names[] = {
	"project_id",
	"group_ids",
	"previous_group_ids",
	"previous_group_id",
	"new_group_id",
	"event_ids",
	"hashes",
	"tag",
	"datetime",
	"from_timestamp",
	"to_timestamp",
	"old_primary_hash",
	"new_group_first_seen",
	"transaction_id",
};

static const struct kind {
	const char *type;
	enum effect effect;
	enum flag_kind flag;
	unsigned needs, allows;
} kinds[] = {
	{ "end_delete_groups", EFFECT_DELETE, FLAG_STALE, PROJECT | GROUPS | DATETIME },
	{ "end_merge", EFFECT_MOVE, FLAG_STALE, PROJECT | PREVIOUS_GROUPS | NEW_GROUP | DATETIME,
	  FIRST_SEEN | TRANSACTION },
	{ "end_unmerge", EFFECT_MOVE, FLAG_FINAL,
	  PROJECT | PREVIOUS_GROUP | NEW_GROUP | HASHES | DATETIME },
	{ "end_delete_tag", EFFECT_UNTAG, FLAG_FINAL, PROJECT | TAG | DATETIME },
	{ "tombstone_events", EFFECT_DELETE, FLAG_FINAL, PROJECT | EVENTS, FROM | TO | OLD_HASH },
	{ "replace_group", EFFECT_MOVE, FLAG_FINAL, PROJECT | EVENTS | NEW_GROUP, FROM | TO },
	{ "exclude_groups", EFFECT_NONE, FLAG_HIDDEN, PROJECT | GROUPS },
	{ "start_delete_groups" },
	{ "start_merge" },
	{ "start_unmerge" },
	{ "start_delete_tag" },
};

struct parser {
	struct json json;
	struct replacement *r;
	const struct kind *kind;
	struct buf filter;
	unsigned seen;
	bool empty; /* it names no group, event, hash or tag */
};

static void add_id(struct buf *sql, struct uuid id)
{
	char hex[32];

	uuid_hex(id, hex);
	buf_printf(sql, "'%.8s-%.4s-%.4s-%.4s-%.12s'", hex, hex + 8, hex + 12, hex + 16, hex + 20);
}

void sql_add_uuid(struct buf *sql, struct json *json)
{
	struct uuid id = { 0 };

	if (!parse_uuid(json_string(json), &id))
		json_fail(json, "expected a UUID");
	add_id(sql, id);
}

/* A hash that is not a UUID was stored as its MD5. */
static void add_hash(struct buf *sql, struct json *json)
{
	struct str text = json_string(json);
	struct uuid id;

	add_id(sql, parse_uuid(text, &id) ? id : uuid_of_md5(text));
}

static void read_list(struct parser *p, const char *column,
		      void (*add)(struct buf *sql, struct json *json))
{
	size_t count = 0;

	buf_printf(&p->filter, " AND %s IN (", column);
	for (json_array(&p->json); json_item(&p->json); count++) {
		buf_adds(&p->filter, count ? ", " : "");
		add(&p->filter, &p->json);
	}
	buf_addc(&p->filter, ')');
	p->empty |= !count;
}

static void read_group(struct parser *p)
{
	struct ids *groups = &p->r->groups;
	uint64_t id = json_u64(&p->json), *slot;

	if ((slot = ARENA_PUSH(p->json.arena, groups->items, groups->len)))
		*slot = id;
}

/* Stored times are whole seconds in 32 bits. */
static int64_t clamp(int64_t sec)
{
	return sec < 0 ? 0 : sec > UINT32_MAX ? UINT32_MAX : sec;
}

static int64_t read_time(struct parser *p)
{
	struct instant t = { 0 };

	if (!time_parse(json_string(&p->json), &t))
		json_fail(&p->json, "expected a time such as 2026-01-31T12:30:59Z");
	return clamp(t.sec);
}

static void add_bound(struct parser *p, const char *comparison, int64_t sec)
{
	buf_printf(&p->filter, " AND %s toDateTime('", comparison);
	time_add(&p->filter, clamp(sec), ' ');
	buf_adds(&p->filter, "', 'UTC')");
}

/* For groups, an event's own time is bounded too, with a day for its sender's clock. */
static void read_cutoff(struct parser *p)
{
	int64_t sec = read_time(p);

	add_bound(p, "received <=", sec);
	if (p->kind->effect != EFFECT_UNTAG)
		add_bound(p, "timestamp <=", sec + SECONDS_A_DAY);
}

static void read_field(struct parser *p, enum field field)
{
	struct replacement *r = p->r;
	struct json *json = &p->json;

	switch (field) {
	case PROJECT:
		r->project = json_u64(json);
		break;
	case GROUPS:
	case PREVIOUS_GROUPS:
		for (json_array(json); json_item(json);)
			read_group(p);
		p->empty |= !r->groups.len;
		break;
	case PREVIOUS_GROUP:
		read_group(p);
		break;
	case NEW_GROUP:
		r->new_group = json_u64(json);
		break;
	case EVENTS:
		read_list(p, "event_id", sql_add_uuid);
		break;
	case HASHES:
		read_list(p, "primary_hash", add_hash);
		break;
	case TAG:
		r->tag = arena_str(json->arena, json_string(json));
		p->empty |= !r->tag.len;
		break;
	case DATETIME:
		read_cutoff(p);
		break;
	case FROM:
	case TO:
		add_bound(p, field == FROM ? "timestamp >=" : "timestamp <=", read_time(p));
		break;
	case OLD_HASH:
		buf_adds(&p->filter, " AND primary_hash = ");
		sql_add_uuid(&p->filter, json);
		break;
	case FIRST_SEEN:
		r->first_seen = read_time(p);
		break;
	case TRANSACTION:
		r->transaction = arena_str(json->arena, json_skip(json));
		break;
	}
}

/* Sentry leaves an optional field out in several ways. */
static bool is_absent(struct json json)
{
	struct str value = json_skip(&json);

	return str_is(value, "null") || str_is(value, "false") || str_is(value, "\"\"");
}

static int read_member(struct parser *p, struct str key, struct error *err)
{
	unsigned field = 0;

	for (size_t i = 0; i < ARRAY_SIZE(field_names); i++)
		if (str_is(key, field_names[i]))
			field = 1u << i;
	if (!(field & p->kind->needs) && (!(field & p->kind->allows) || is_absent(p->json))) {
		json_skip(&p->json);
		return 0;
	}
	if (p->seen & field)
		json_fail(&p->json, "it is given twice");
	p->seen |= field;
	read_field(p, field);
	if (!p->json.fault)
		return 0;
	return error_set(err, ST_REJECTED, "\"%.*s\" of %s: %s", STR_ARG(key), p->kind->type,
			 p->json.fault);
}

static int read_kind(struct parser *p, struct error *err)
{
	struct json *json = &p->json;
	struct str type;

	if (!json_array(json) || !json_item(json) || json_u64(json) != 2 || !json_item(json) ||
	    !(type = json_string(json)).p || !json_item(json) || json_peek(json) != JSON_OBJECT)
		return error_set(err, ST_REJECTED, "expected a replacement: [2, \"TYPE\", {...}]");
	for (p->kind = kinds; p->kind < kinds + ARRAY_SIZE(kinds); p->kind++)
		if (str_is(type, p->kind->type))
			return 0;
	error_set(err, ST_REJECTED, "unknown type of replacement \"%.*s\"", STR_ARG(type));
	if (str_is(type, "insert"))
		error_hint(err, "snuba-consume takes events and replacements together.");
	return -1;
}

static int read_message(struct parser *p, struct error *err)
{
	struct str key;

	if (read_kind(p, err) < 0)
		return -1;
	for (json_object(&p->json); json_key(&p->json, &key);)
		if (read_member(p, key, err) < 0)
			return -1;
	while (json_item(&p->json))
		json_skip(&p->json);
	if (json_finish(&p->json, err) < 0)
		return -1;
	for (size_t i = 0; !p->empty && i < ARRAY_SIZE(field_names); i++)
		if (p->kind->needs & ~p->seen & 1u << i)
			return error_set(err, ST_REJECTED, "%s lacks \"%s\"", p->kind->type,
					 field_names[i]);
	return 0;
}

int replacement_parse(struct str payload, struct arena *arena, struct replacement *r,
		      struct error *err)
{
	struct parser p = { .r = r };
	int result;

	*r = (struct replacement){ .first_seen = -1 };
	json_init(&p.json, payload, arena);
	result = read_message(&p, err);
	if (!result) {
		r->type = p.kind->type;
		r->flags = p.kind->needs && !p.empty;
		r->flag = p.kind->flag == FLAG_STALE && r->groups.len > FLAGS_MAX_STALE
				  ? FLAG_FINAL
				  : p.kind->flag;
		r->effect = r->flags ? p.kind->effect : EFFECT_NONE;
		r->filter = arena_cstr(arena, buf_str(&p.filter));
	}
	if (p.filter.failed || arena->failed)
		result = error_oom(err);
	buf_release(&p.filter);
	return result;
}
