#include "stream/envelope.h"

#include <limits.h>
#include <openssl/evp.h>

#include "base/json_read.h"
#include "base/json_write.h"
#include "base/utf8.h"

int base64_decode(struct str text, struct arena *arena, struct str *bytes, struct error *err)
{
	unsigned char *out = arena_bytes(arena, text.len + 3);
	unsigned char last[4] = { 'A', 'A', 'A', 'A' };
	size_t whole, rest;

	if (!out)
		return error_oom(err);
	for (int i = 0; i < 2 && str_ends(text, "="); i++)
		text.len--;
	rest = text.len % 4;
	whole = text.len - rest;
	memcpy(last, text.p + whole, rest);
	if (rest == 1 || text.len > INT_MAX || memchr(text.p, '=', text.len) ||
	    EVP_DecodeBlock(out, (const unsigned char *)text.p, (int)whole) !=
		    (int)(whole / 4 * 3) ||
	    EVP_DecodeBlock(out + whole / 4 * 3, last, 4) < 0)
		return error_set(err, ST_REJECTED, "expected base64");
	*bytes = (struct str){ (const char *)out, text.len * 3 / 4 };
	return 0;
}

static void put_base64(struct buf *out, struct str bytes)
{
	char *to;

	json_comma(out);
	buf_addc(out, '"');
	to = buf_reserve(out, bytes.len / 3 * 4 + 5);
	if (to)
		out->len += (size_t)EVP_EncodeBlock((unsigned char *)to,
						    (const unsigned char *)bytes.p, (int)bytes.len);
	buf_addc(out, '"');
}

static struct str read_bytes(struct json *j, bool encoded)
{
	struct str bytes = json_null(j) ? (struct str){ 0 } : json_string(j);
	struct error ignored;

	if (encoded && bytes.p && !j->fault && base64_decode(bytes, j->arena, &bytes, &ignored) < 0)
		json_fail(j, "expected base64");
	return bytes;
}

/* Names and values in turn; some builds of kcat print an object instead. */
static void read_headers(struct json *j, bool encoded, struct message *message)
{
	struct message_header *headers = NULL, *header;
	bool object = json_peek(j) == JSON_OBJECT;
	size_t count = 0;
	struct str name;

	for (object ? json_object(j) : json_array(j); object ? json_key(j, &name) : json_item(j);) {
		if (!object) {
			name = read_bytes(j, encoded);
			if (!name.p || !json_item(j))
				json_fail(j, "a header lacks its name or its value");
		}
		header = ARENA_PUSH(j->arena, headers, count);
		if (header)
			*header = (struct message_header){ name, read_bytes(j, encoded) };
		else
			json_fail(j, "out of memory");
	}
	message->headers = headers;
	message->nheaders = count;
}

/* What the quarantine has in base64 is exact, and the text beside it is not. */
static void prefer_exact(struct message *message, const struct message *exact)
{
	if (exact->key.p)
		message->key = exact->key;
	if (exact->nheaders) {
		message->headers = exact->headers;
		message->nheaders = exact->nheaders;
	}
}

static int32_t read_partition(struct json *j)
{
	int64_t partition = json_i64(j);

	if (partition < 0 || partition > INT32_MAX)
		json_fail(j, "the partition is out of range");
	return (int32_t)partition;
}

int envelope_read(struct str line, struct arena *arena, struct message *message,
		  struct str *storage, struct error *err)
{
	struct str key, text = { 0 }, encoded = { 0 };
	struct message exact = { 0 };
	bool tombstone = false;
	struct json j;

	json_init(&j, line, arena);
	for (json_object(&j); json_key(&j, &key);)
		if (json_null(&j))
			tombstone |= str_is(key, "payload");
		else if (str_is(key, "payload"))
			text = json_peek(&j) == JSON_STRING ? json_string(&j) : json_skip(&j);
		else if (str_is(key, "payload_base64"))
			encoded = json_string(&j);
		else if (str_is(key, "topic"))
			message->topic = arena_cstr(arena, json_string(&j));
		else if (str_is(key, "partition"))
			message->partition = read_partition(&j);
		else if (str_is(key, "offset"))
			message->offset = json_i64(&j);
		else if (str_is(key, "ts"))
			message->time_ms = json_i64(&j);
		else if (str_is(key, "key"))
			message->key = json_string(&j);
		else if (str_is(key, "headers"))
			read_headers(&j, false, message);
		else if (str_is(key, "key_base64"))
			exact.key = read_bytes(&j, true);
		else if (str_is(key, "headers_base64"))
			read_headers(&j, true, &exact);
		else if (str_is(key, "storage"))
			*storage = json_string(&j);
		else
			json_skip(&j);
	if (arena->failed)
		return error_oom(err);
	if (json_finish(&j, err) < 0)
		return error_prefix(err, "not an envelope");
	if (!text.p && !encoded.p && !tombstone)
		return error_set(err, ST_REJECTED, "not an envelope: it has no \"payload\"");
	prefer_exact(message, &exact);
	message->payload = text.p ? text : STR("");
	if (!text.p && encoded.p && base64_decode(encoded, arena, &message->payload, err) < 0)
		return error_prefix(err, "\"payload_base64\"");
	return 0;
}

static void put_bytes(struct buf *out, struct str bytes, bool encoded)
{
	if (!bytes.p)
		json_put_cstr(out, NULL);
	else if (encoded)
		put_base64(out, bytes);
	else
		json_put_str(out, bytes);
}

/* Returns whether they are all UTF-8. */
static bool put_headers(struct buf *out, const struct message *message, bool encoded)
{
	bool is_text = true;

	json_put_key(out, encoded ? "headers_base64" : "headers");
	json_put_open(out, '[');
	for (size_t i = 0; i < message->nheaders; i++) {
		const struct message_header *header = &message->headers[i];

		put_bytes(out, header->name, encoded);
		put_bytes(out, header->value, encoded);
		is_text &= utf8_is_valid(header->name) && utf8_is_valid(header->value);
	}
	buf_addc(out, ']');
	return is_text;
}

void envelope_put_fields(struct buf *out, const struct message *message)
{
	json_put_key(out, "topic");
	json_put_cstr(out, message->topic ? message->topic : "");
	json_put_key(out, "partition");
	json_put_i64(out, message->partition);
	json_put_key(out, "offset");
	json_put_i64(out, message->offset);
	json_put_key(out, "ts");
	json_put_i64(out, message->time_ms);
	if (!put_headers(out, message, false))
		put_headers(out, message, true);
	json_put_key(out, "key");
	put_bytes(out, message->key, false);
	if (!utf8_is_valid(message->key)) {
		json_put_key(out, "key_base64");
		put_base64(out, message->key);
	}
	if (utf8_is_valid(message->payload)) {
		json_put_key(out, "payload");
		json_put_str(out, message->payload);
	} else {
		json_put_key(out, "payload_base64");
		put_base64(out, message->payload);
	}
}
