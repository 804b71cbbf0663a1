/*
 * Session replays.  A message's payload is one of five kinds, and is an object or an array of the
 * bytes of one.  All kinds share a table, in which the empty string, not NULL, stands for nothing.
 */
#include "ingest/put.h"
#include "ingest/scalar.h"

enum { EVENT_HASH, SEGMENT_ID, TITLE, USER, IP_V4, IP_V6, TAGS_KEY, TAGS_VALUE };

static const char *const columns[] = {
	[EVENT_HASH] = "event_hash", [SEGMENT_ID] = "segment_id",
	[TITLE] = "title",	     [USER] = "user",
	[IP_V4] = "ip_address_v4",   [IP_V6] = "ip_address_v6",
	[TAGS_KEY] = "tags.key",     [TAGS_VALUE] = "tags.value",
};

enum { MESSAGE, CLICK, TAP };

/* The variants.  A row of any kind but a segment takes BLANK's fields from an empty record. */
enum { SEGMENT = 1, CLICKS = 2, TAPS = 4, LINK = 8, VIEW = 16, BLANK = 32 };

enum { EVERY_ROW = SEGMENT | CLICKS | TAPS | LINK | VIEW };

enum {
	PAYLOAD = 1,
	TYPE,
	REPLAY_ID,
	START_TIME,
	CLICK_LIST,
	TAP_LIST,
	VIEWER,
	HASH,
	SEGMENT_NUMBER,
	TAGS,
	/* The first of these that is given names the user. */
	USER_ID,
	USER_NAME,
	USER_EMAIL,
	ADDRESS,
};

#define PART(variants, path, ...) \
	{ \
		"payload." path, __VA_ARGS__, .when = (variants) \
	}
#define OBJECT(path) PART(SEGMENT, path, IS_OBJECT | IS_ABSENT)
#define TEXT(path, column) PART(SEGMENT, path, MAYBE_STRING, column)
#define NULLABLE(path, types, column, blank) \
	PART(SEGMENT | BLANK, path, types, column, .fallback = (blank))
#define NULLABLE_TEXT(path, column) NULLABLE(path, MAYBE_STRING, column, "\"\"")
#define STRINGS(path, column) PART(SEGMENT, path, MAYBE_ARRAY, column, .items = IS_STRING)

static const struct field message[] = {
	{ "", IS_OBJECT },
	[PAYLOAD] = { "payload", IS_OBJECT, .checked = true },
	[TYPE] = { "payload.type", IS_STRING },
	[REPLAY_ID] = { "replay_id", IS_STRING },
	[START_TIME] = { "start_time", IS_NUMBER },
	[CLICK_LIST] = { "payload.clicks", .each = CLICK },
	[TAP_LIST] = { "payload.taps", .each = TAP },
	[VIEWER] = PART(VIEW, "viewed_by_id", IS_UINT, "viewed_by_id"),
	[HASH] = PART(SEGMENT, "event_hash", MAYBE_STRING),
	[SEGMENT_NUMBER] = PART(SEGMENT, "segment_id", MAYBE_UINT),
	[TAGS] = PART(SEGMENT, "tags", MAYBE_ARRAY, .open = 2),
	[USER_ID] = NULLABLE("user.id", MAYBE_STRING | IS_UINT, "user_id", "\"\""),
	[USER_NAME] = NULLABLE_TEXT("user.username", "user_name"),
	[USER_EMAIL] = NULLABLE_TEXT("user.email", "user_email"),
	[ADDRESS] = PART(SEGMENT, "user.ip_address", MAYBE_STRING),

	{ "project_id", IS_UINT, "project_id", .when = EVERY_ROW },
	{ "retention_days", IS_UINT, "retention_days", .when = EVERY_ROW },
	{ "replay_id", IS_STRING, "replay_id", .when = EVERY_ROW & ~SEGMENT },
	{ PARTITION_COLUMN, .when = EVERY_ROW },
	{ OFFSET_COLUMN, .when = EVERY_ROW },
	PART(SEGMENT | LINK | VIEW, "timestamp", IS_NUMBER, "timestamp", put_clamped_time),
	PART(SEGMENT | CLICKS | TAPS, "environment", MAYBE_STRING, "environment",
	     .fallback = "\"\""),
	{ .column = "environment", .fallback = "\"\"", .when = LINK | VIEW },
	{ .column = "user", .fallback = "\"\"", .when = BLANK },

	PART(LINK, "event_hash", IS_STRING, "event_hash"),
	PART(LINK, "debug_id", MAYBE_STRING, "debug_id"),
	PART(LINK, "info_id", MAYBE_STRING, "info_id"),
	PART(LINK, "warning_id", MAYBE_STRING, "warning_id"),
	PART(LINK, "error_id", MAYBE_STRING, "error_id"),
	PART(LINK, "fatal_id", MAYBE_STRING, "fatal_id"),

	PART(SEGMENT, "replay_id", IS_STRING, "replay_id"),
	PART(SEGMENT, "replay_start_timestamp", MAYBE_NUMBER, "replay_start_timestamp",
	     put_clamped_time),
	NULLABLE("is_archived", MAYBE_BOOL, "is_archived", "0"),
	NULLABLE_TEXT("replay_type", "replay_type"),
	NULLABLE_TEXT("release", "release"),
	NULLABLE_TEXT("dist", "dist"),
	TEXT("platform", "platform"),
	STRINGS("urls", "urls"),
	STRINGS("segment_names", "segment_names"),
	STRINGS("trace_ids", "trace_ids"),
	STRINGS("error_ids", "error_ids"),
	OBJECT("sdk"),
	NULLABLE_TEXT("sdk.name", "sdk_name"),
	NULLABLE_TEXT("sdk.version", "sdk_version"),
	OBJECT("user"),
	OBJECT("user.geo"),
	TEXT("user.geo.city", "user_geo_city"),
	TEXT("user.geo.country_code", "user_geo_country_code"),
	TEXT("user.geo.region", "user_geo_region"),
	TEXT("user.geo.subdivision", "user_geo_subdivision"),
	OBJECT("contexts"),
	OBJECT("contexts.browser"),
	NULLABLE_TEXT("contexts.browser.name", "browser_name"),
	NULLABLE_TEXT("contexts.browser.version", "browser_version"),
	OBJECT("contexts.os"),
	NULLABLE_TEXT("contexts.os.name", "os_name"),
	NULLABLE_TEXT("contexts.os.version", "os_version"),
	OBJECT("contexts.device"),
	NULLABLE_TEXT("contexts.device.name", "device_name"),
	NULLABLE_TEXT("contexts.device.brand", "device_brand"),
	NULLABLE_TEXT("contexts.device.family", "device_family"),
	NULLABLE_TEXT("contexts.device.model", "device_model"),
	OBJECT("contexts.replay"),
	NULLABLE("contexts.replay.error_sample_rate", MAYBE_NUMBER, "error_sample_rate", "-1"),
	NULLABLE("contexts.replay.session_sample_rate", MAYBE_NUMBER, "session_sample_rate", "-1"),
	OBJECT("contexts.ota_updates"),
	TEXT("contexts.ota_updates.channel", "ota_updates_channel"),
	TEXT("contexts.ota_updates.runtime_version", "ota_updates_runtime_version"),
	TEXT("contexts.ota_updates.update_id", "ota_updates_update_id"),
};

static const struct field click[] = {
	{ "", IS_OBJECT },
	{ "event_hash", IS_STRING, "event_hash" },
	{ "timestamp", IS_NUMBER, "timestamp", put_clamped_time },
	{ "node_id", IS_UINT, "click_node_id" },
	{ "is_dead", IS_UINT, "click_is_dead" },
	{ "is_rage", IS_UINT, "click_is_rage" },
	{ "class", IS_ARRAY, "click_class", .items = IS_STRING },
	{ "component_name", IS_STRING | IS_ABSENT, "click_component_name" },
	{ "alt", IS_STRING, "click_alt" },
	{ "aria_label", IS_STRING, "click_aria_label" },
	{ "id", IS_STRING, "click_id" },
	{ "role", IS_STRING, "click_role" },
	{ "tag", IS_STRING, "click_tag" },
	{ "testid", IS_STRING, "click_testid" },
	{ "text", IS_STRING, "click_text" },
	{ "title", IS_STRING, "click_title" },
};

static const struct field tap[] = {
	{ "", IS_OBJECT },
	{ "event_hash", IS_STRING, "event_hash" },
	{ "timestamp", IS_NUMBER, "timestamp", put_clamped_time },
	{ "message", IS_STRING, "tap_message" },
	{ "view_class", IS_STRING, "tap_view_class" },
	{ "view_id", IS_STRING, "tap_view_id" },
};

static const struct shape shapes[] = {
	[MESSAGE] = SHAPE(message), [CLICK] = SHAPE(click), [TAP] = SHAPE(tap)
};

/* The array is known to be JSON, so it is enough to tell digits, commas and spaces from the rest.
 */
static void read_bytes(struct ingest *in, struct value *m)
{
	struct str list = m[PAYLOAD].text;
	char *bytes = scratch(in, list.len, 1), *to = bytes;
	unsigned byte = 0, seen = 0;

	for (size_t i = 1; bytes && i + 1 < list.len; i++) {
		unsigned c = (unsigned char)list.p[i], digit = c - '0';

		byte = digit < 10 ? 10 * byte + digit : byte;
		seen |= digit < 10 || c == ',' || c <= ' ' ? byte : UINT16_MAX;
		*to = (char)byte;
		to += c == ',';
		byte = c == ',' ? 0 : byte;
	}
	if (seen > UINT8_MAX || to == bytes)
		reject_value(in, &m[PAYLOAD], "payload", "an object, or the bytes of one");
	else
		read_again(&in->reader, in->layouts->places[PAYLOAD], m,
			   (struct str){ bytes, (size_t)(to + 1 - bytes) });
}

/* The transaction's name is the title, and no tag. */
static void put_tags(struct ingest *in, struct value *tags)
{
	struct value *title = NULL;

	EACH (pair, in, tags) {
		struct value *key =
			pair->type == VALUE_ARRAY ? read_first(&in->reader, pair) : NULL;

		if (!key || pair->count != 2 || key->type != VALUE_STRING ||
		    !value_is(key->next, MAYBE_STRING)) {
			reject_value(in, pair, "payload.tags[]", "a pair of strings");
		} else if (value_says(key, "transaction")) {
			title = key->next;
		} else {
			put_value(in, in->out[TAGS_KEY].items, key);
			put_value(in, in->out[TAGS_VALUE].items, key->next);
		}
	}
	if (title)
		put_value(in, &in->out[TITLE], title);
}

static void put_user(struct ingest *in, struct value *m)
{
	bool has_address = put_address(&in->out[IP_V4], &in->out[IP_V6], &m[ADDRESS]);
	char text[ADDRESS_TEXT_SIZE];
	struct address address;

	for (size_t slot = USER_ID; slot <= USER_EMAIL; slot++)
		if (!value_is(&m[slot], IS_NOTHING)) {
			put_value(in, &in->out[USER], &m[slot]);
			return;
		}
	vector_put_string(&in->out[USER], has_address && parse_address(m[ADDRESS].text, &address)
						  ? address_text(&address, text)
						  : STR(""));
}

/* Rows of one replay with the same hash replace each other. */
static void put_segment(struct ingest *in, struct value *m)
{
	struct value *number = &m[SEGMENT_NUMBER];
	bool numbered = number->type == VALUE_UINT;

	if (numbered && number->digits > UINT32_MAX)
		reject_misfit(in, &in->out[SEGMENT_ID], number);
	if (numbered && number->digits <= UINT16_MAX)
		vector_put_uint(&in->out[SEGMENT_ID], number->digits);
	if (m[HASH].type == VALUE_STRING)
		put_value(in, &in->out[EVENT_HASH], &m[HASH]);
	else
		vector_put_uuid(&in->out[EVENT_HASH], numbered ? uuid_of_md5(number->text)
							       : uuid_of_message(in->message));
	put_tags(in, &m[TAGS]);
	put_user(in, m);
	end_row(in);
}

static void end_other_row(struct ingest *in, struct value *m, unsigned variant)
{
	put_fields(in, MESSAGE, variant, m);
	put_fields(in, MESSAGE, BLANK, in->layouts->nothing);
	end_row(in);
}

static void put_actions(struct ingest *in, struct value *m, unsigned variant, unsigned shape,
			struct value *list)
{
	if (!expect(in, list, IS_ARRAY, shape == CLICK ? "payload.clicks" : "payload.taps"))
		return;
	if (!list->count) /* there is no row, but the message is checked all the same */
		put_fields(in, MESSAGE, variant, m);
	EACH (action, in, list)
		if (!in->stopped && put_fields(in, shape, 0, action))
			end_other_row(in, m, variant);
}

static enum ingest_kind run(struct ingest *in, struct value *m)
{
	struct uuid unused;

	if (m[PAYLOAD].type == VALUE_ARRAY)
		read_bytes(in, m);
	if (!put_fields(in, MESSAGE, 0, m))
		return INGEST_INVALID;
	if (!parse_uuid(m[REPLAY_ID].text, &unused))
		reject_value(in, &m[REPLAY_ID], "replay_id", "a UUID");
	note_received(in, &m[START_TIME]);
	if (value_says(&m[TYPE], "replay_event")) {
		if (put_fields(in, MESSAGE, SEGMENT, m))
			put_segment(in, m);
	} else if (value_says(&m[TYPE], "replay_actions")) {
		put_actions(in, m, CLICKS, CLICK, &m[CLICK_LIST]);
	} else if (value_says(&m[TYPE], "replay_tap")) {
		put_actions(in, m, TAPS, TAP, &m[TAP_LIST]);
	} else if (value_says(&m[TYPE], "event_link")) {
		end_other_row(in, m, LINK);
	} else if (value_says(&m[TYPE], "replay_viewed")) {
		vector_put_uuid(&in->out[EVENT_HASH], (struct uuid){ 0, m[VIEWER].digits });
		end_other_row(in, m, VIEW);
	} else {
		reject_value(in, &m[TYPE], "payload.type", "a kind of replay message");
	}
	return INGEST_ROWS;
}

const struct processor replays_processor = {
	"ReplaysProcessor", &rust_dialect, WITH_SHAPES(shapes), WITH_COLUMNS(columns), .run = run,
};
