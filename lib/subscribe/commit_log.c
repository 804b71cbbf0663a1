#include "subscribe/commit_log.h"

#include <math.h>

#include "base/json_read.h"
#include "base/number.h"
#include "base/time.h"

static int read_key(struct str key, struct commit_record *record, struct error *err)
{
	struct str number;
	uint64_t partition;

	record->group = key;
	if (!str_split(&record->group, ':', &record->topic) ||
	    !str_split(&record->group, ':', &number) || !parse_u64(number, &partition) ||
	    partition >= INT32_MAX || !record->group.len)
		return error_set(err, ST_REJECTED, "its key is not TOPIC:PARTITION:GROUP");
	record->partition = (int)partition;
	return 0;
}

static int64_t read_time(struct json *j)
{
	double seconds = json_null(j) ? 0 : json_double(j);

	return seconds > 0 ? (int64_t)ceil(fmin(seconds, UINT32_MAX)) : 0;
}

static int read_value(struct str value, struct arena *scratch, struct commit_record *record,
		      struct error *err)
{
	struct json j;
	struct str key;

	json_init(&j, value, scratch);
	for (json_object(&j); json_key(&j, &key);)
		if (str_is(key, "offset"))
			record->offset = json_i64(&j);
		else if (str_is(key, "orig_message_ts"))
			record->appended = read_time(&j);
		else if (str_is(key, "received_p99"))
			record->received = read_time(&j);
		else
			json_skip(&j);
	return json_finish(&j, err);
}

static int64_t header_time(const struct message *message)
{
	struct instant t;

	for (size_t i = 0; i < message->nheaders; i++)
		if (str_is(message->headers[i].name, "orig_message_ts") &&
		    time_parse(message->headers[i].value, &t))
			return t.sec + (t.nsec > 0);
	return 0;
}

int commit_record_read(const struct message *message, struct arena *scratch,
		       struct commit_record *record, struct error *err)
{
	*record = (struct commit_record){ 0 };
	if (message->key.len && read_key(message->key, record, err) < 0)
		return -1;
	if (parse_i64(message->payload, &record->offset))
		record->appended = header_time(message);
	else if (read_value(message->payload, scratch, record, err) < 0)
		return -1;
	if (record->appended <= 0)
		return error_set(err, ST_REJECTED, "it has no orig_message_ts");
	if (!record->received)
		record->received = record->appended;
	return 0;
}
