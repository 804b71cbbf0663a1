#include "subscribe/subscription.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/io.h"
#include "base/json_read.h"
#include "base/json_write.h"
#include "base/number.h"
#include "base/time.h"

/* A UUID counts tenths of a microsecond since 1582. */
#define UUID_TICKS_A_SECOND 10000000
#define UUID_SECONDS_BEFORE_1970 INT64_C(12219292800)

enum { UUID_DIGITS = 32 };

/* Old records hold floats, and upstream takes numbers in quotes. */
static struct str numeral(struct json *j)
{
	return json_peek(j) == JSON_STRING ? json_string(j) : json_skip(j);
}

static bool read_id(struct json *j, uint64_t *id)
{
	struct str text;

	if (json_null(j))
		return false;
	text = numeral(j);
	if (str_ends(text, ".0"))
		text.len -= 2;
	return parse_u64(text, id) || json_fail(j, "expected a whole number, 0 or more");
}

static int64_t read_seconds(struct json *j)
{
	double value;

	if (!parse_double(numeral(j), &value))
		return json_fail(j, "expected a number of seconds");
	if (value > SUBSCRIPTION_MAX_SECONDS)
		return SUBSCRIPTION_MAX_SECONDS + 1;
	return value < 0 ? 0 : (int64_t)value;
}

static void read_member(struct json *j, struct str key, struct subscription *sub)
{
	if (str_is(key, "project_id"))
		sub->has_project = read_id(j, &sub->project);
	else if (str_is(key, "organization"))
		sub->has_organization = read_id(j, &sub->organization);
	else if (json_null(j))
		return;
	else if (str_is(key, "time_window"))
		sub->window = read_seconds(j);
	else if (str_is(key, "resolution"))
		sub->resolution = read_seconds(j);
	else if (str_is(key, "query"))
		sub->query = json_string(j);
	else if (str_is(key, "when"))
		sub->when = json_string(j);
	else if (str_is(key, "subscription_type"))
		sub->rpc = str_is(json_string(j), "rpc");
	else if (str_is(key, "tenant_ids") && json_peek(j) == JSON_OBJECT)
		sub->tenant_ids = json_skip(j);
	else
		json_skip(j);
}

int subscription_read(struct arena *arena, struct str json, struct subscription *sub,
		      struct error *err)
{
	struct str key = { 0 };
	const char *missing;
	struct json j;

	sub->window = sub->resolution = -1;
	json_init(&j, str_skip_bom(json), arena);
	for (json_object(&j); json_key(&j, &key);) {
		read_member(&j, key, sub);
		if (j.fault)
			break;
		key.len = 0;
	}
	if (json_finish(&j, err) < 0)
		return key.len ? error_prefix(err, "\"%.*s\"", STR_ARG(key)) : -1;
	missing = sub->window < 0	       ? "time_window"
		  : sub->resolution < 0	       ? "resolution"
		  : !sub->query.p && !sub->rpc ? "query"
					       : NULL;
	return missing ? error_set(err, ST_REJECTED, "\"%s\" is missing", missing) : 0;
}

void subscription_write(struct buf *out, const struct subscription *sub)
{
	json_put_open(out, '{');
	if (sub->has_project) {
		json_put_key(out, "project_id");
		json_put_u64(out, sub->project);
	}
	json_put_key(out, "time_window");
	json_put_i64(out, sub->window);
	json_put_key(out, "resolution");
	json_put_i64(out, sub->resolution);
	json_put_key(out, "query");
	json_put_str(out, sub->query);
	json_put_raw(out, STR("\"subscription_type\":\"snql\""));
	if (sub->has_organization) {
		json_put_key(out, "organization");
		json_put_u64(out, sub->organization);
	}
	if (sub->when.len) {
		json_put_key(out, "when");
		json_put_str(out, sub->when);
	}
	buf_addc(out, '}');
}

bool subscription_set_id(struct subscription *sub, struct str partition, struct str uuid)
{
	char digits[UUID_DIGITS + 1] = "";
	size_t count = 0;
	uint64_t number;

	if (!parse_u64(partition, &number) || number > INT32_MAX)
		return false;
	for (size_t i = 0; i < uuid.len; i++) {
		if (uuid.p[i] == '-')
			continue;
		if (count == UUID_DIGITS || ascii_hex(uuid.p[i]) < 0)
			return false;
		digits[count++] = (char)ascii_lower(uuid.p[i]);
	}
	sub->partition = (int)number;
	snprintf(sub->id, sizeof(sub->id), "%d/%s", sub->partition, digits);
	return count == UUID_DIGITS;
}

int subscription_new_id(struct subscription *sub, int partition, struct error *err)
{
	const uint64_t variant = UINT64_C(1) << 63, random_node = UINT64_C(1) << 40;
	uint64_t ticks, random[2];

	if (io_random(random, sizeof(random), err) < 0)
		return -1;
	ticks = (uint64_t)(time_now_ms() + UUID_SECONDS_BEFORE_1970 * 1000) * 10000 +
		random[0] % 10000;
	sub->partition = partition;
	snprintf(sub->id, sizeof(sub->id), "%d/%08x%04x1%03x%016" PRIx64, partition,
		 (uint32_t)ticks, (uint16_t)(ticks >> 32), (unsigned)(ticks >> 48) & 0xfff,
		 random[1] >> 2 | variant | random_node);
	return 0;
}

static int64_t add_digits(int64_t number, const char *digits, int count)
{
	while (count--)
		number = number * 16 + ascii_hex(*digits++);
	return number;
}

int64_t subscription_created(const struct subscription *sub)
{
	const char *uuid = subscription_uuid(sub);
	int64_t ticks = add_digits(add_digits(add_digits(0, uuid + 13, 3), uuid + 8, 4), uuid, 8);
	int64_t time = ticks / UUID_TICKS_A_SECOND - UUID_SECONDS_BEFORE_1970;

	return uuid[12] == '1' && time > 0 ? time : 0;
}

unsigned subscription_modulo(const struct subscription *sub, unsigned divisor)
{
	const char *uuid = subscription_uuid(sub);
	int64_t rest = 0;

	for (int i = 0; i < UUID_DIGITS; i += 8)
		rest = add_digits(rest, uuid + i, 8) % divisor;
	return (unsigned)rest;
}

/* CRC-32 of the decimal digits. */
uint32_t project_hash(uint64_t project)
{
	uint32_t crc = UINT32_MAX;
	char digits[24];

	snprintf(digits, sizeof(digits), "%" PRIu64, project);
	for (const char *p = digits; *p; p++) {
		crc ^= (uint32_t)*p;
		for (int bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
	}
	return ~crc;
}
