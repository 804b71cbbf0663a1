#include "consume/notices.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/compare.h"

struct place_text {
	char partition[16], offset[24];
};

static struct place_text place_text(const struct message *message)
{
	struct place_text text;

	snprintf(text.partition, sizeof(text.partition), "%" PRId32, message->partition);
	snprintf(text.offset, sizeof(text.offset), "%" PRId64, message->offset);
	return text;
}

int put_dead_letter(struct writer *writer, const struct message *message, struct error *err)
{
	struct message_header *headers = calloc(message->nheaders + 2, sizeof(*headers));
	struct place_text place = place_text(message);
	struct message letter = *message;

	if (!headers)
		return error_oom(err);
	for (size_t i = 0; i < message->nheaders; i++)
		headers[i] = message->headers[i];
	headers[letter.nheaders++] =
		(struct message_header){ STR("original_partition"), str_from(place.partition) };
	headers[letter.nheaders++] =
		(struct message_header){ STR("original_offset"), str_from(place.offset) };
	letter.headers = headers;
	writer_put(writer, &letter);
	free(headers);
	return 0;
}

void put_replacement(struct writer *writer, const struct message *message)
{
	struct place_text place = place_text(message);
	const struct message_header headers[] = {
		{ STR("source_topic"), str_from(message->topic) },
		{ STR("source_partition"), str_from(place.partition) },
		{ STR("source_offset"), str_from(place.offset) },
	};

	writer_put(writer, &(struct message){ message->payload, message->key, headers,
					      ARRAY_SIZE(headers) });
}

static void add_p99(struct buf *out, struct buf *times)
{
	size_t count = times->len / sizeof(int64_t);
	int64_t p99;

	if (!count || times->failed) {
		buf_adds(out, "null");
		return;
	}
	qsort(times->data, count, sizeof(p99), compare_i64);
	memcpy(&p99, times->data + count * 99 / 100 * sizeof(p99), sizeof(p99));
	buf_printf(out, "%" PRId64 ".0", p99);
}

int put_commit_record(struct writer *writer, struct parcel *parcel,
		      const struct topic_options *source, struct error *err)
{
	struct buf text = BUF_INIT;
	size_t key_len;
	int result;

	buf_printf(&text, "%s:%d:%s", source->topic, parcel->part, source->group);
	key_len = text.len;
	buf_printf(&text,
		   "{\"offset\":%" PRId64 ",\"orig_message_ts\":%" PRId64 ".%03d,\"received_p99\":",
		   parcel->end.at, parcel->last_time_ms / 1000, (int)(parcel->last_time_ms % 1000));
	add_p99(&text, &parcel->times);
	buf_addc(&text, '}');
	result = buf_check(&text, err);
	if (!result)
		writer_put(writer, &(struct message){ str_after(buf_str(&text), key_len),
						      { text.data, key_len } });
	buf_release(&text);
	return result;
}
