/* EAP items: spans, logs, metrics and more, in one table, with their attributes in typed maps. */
#include <math.h>
#include <stdio.h>

#include "ingest/item.h"
#include "ingest/put.h"
#include "ingest/scalar.h"
#include "ingest/sort.h"

enum { BUCKETS = 40 };

enum {
	ORGANIZATION_ID,
	PROJECT_ID,
	ITEM_TYPE,
	TIMESTAMP,
	TRACE_ID,
	SESSION_ID,
	CONVERSATION_ID,
	ITEM_ID,
	INDEXED_NAME,
	SAMPLING_FACTOR,
	SAMPLING_WEIGHT,
	CLIENT_SAMPLE_RATE,
	SERVER_SAMPLE_RATE,
	RETENTION_DAYS,
	DOWNSAMPLED_DAYS,
	BOOLEANS,
	INTEGERS,
	ARRAYS, /* one for each kind from ANY_STRING to ANY_DOUBLE */
	STRING_BUCKETS = ARRAYS + ANY_DOUBLE,
	FLOAT_BUCKETS = STRING_BUCKETS + BUCKETS,
};

static const char *const columns[] = {
	[ORGANIZATION_ID] = "organization_id",
	[PROJECT_ID] = "project_id",
	[ITEM_TYPE] = "item_type",
	[TIMESTAMP] = "timestamp",
	[TRACE_ID] = "trace_id",
	[SESSION_ID] = "session_id",
	[CONVERSATION_ID] = "ai_conversation_id",
	[ITEM_ID] = "item_id",
	[INDEXED_NAME] = "indexed_name",
	[SAMPLING_FACTOR] = "sampling_factor",
	[SAMPLING_WEIGHT] = "sampling_weight",
	[CLIENT_SAMPLE_RATE] = "client_sample_rate",
	[SERVER_SAMPLE_RATE] = "server_sample_rate",
	[RETENTION_DAYS] = "retention_days",
	[DOWNSAMPLED_DAYS] = "downsampled_retention_days",
	[BOOLEANS] = "attributes_bool",
	[INTEGERS] = "attributes_int",
	[ARRAYS] = "attributes_array_string",
	"attributes_array_bool",
	"attributes_array_int",
	"attributes_array_float",
};

static int add_buckets(struct ingest *in, struct error *err)
{
	char name[32];
	size_t index;

	for (int i = 0; i < 2 * BUCKETS; i++) {
		snprintf(name, sizeof(name), "attributes_%s_%d", i < BUCKETS ? "string" : "float",
			 i % BUCKETS);
		if (ingest_add_column(in, name, &index, err) < 0)
			return -1;
	}
	return 0;
}

/* FNV-1a, as queries compute it. */
static size_t bucket_of(struct str key)
{
	uint32_t hash = 2166136261;

	for (size_t i = 0; i < key.len; i++)
		hash = (hash ^ (unsigned char)key.p[i]) * 16777619;
	return hash % BUCKETS;
}

static void put_scalar(struct vector *to, const struct any *any)
{
	if (any->kind == ANY_STRING)
		vector_put_string(to, any->string);
	else if (any->kind == ANY_DOUBLE)
		vector_put_double(to, any->real);
	else
		vector_put_integer(to, any->integer);
}

static void put_entry(struct vector *map, const struct attribute *a)
{
	vector_put_string(map->items, a->key);
	put_scalar(map->values, &a->value);
}

/* An array of mixed kinds is split among the maps.  What is nested deeper is dropped. */
static void put_array(struct ingest *in, const struct attribute *a)
{
	for (enum any_kind kind = ANY_STRING; kind <= ANY_DOUBLE; kind++) {
		struct vector *map = &in->out[ARRAYS + kind - ANY_STRING];
		size_t before = map->values->items->count;

		for (size_t i = 0; i < a->value.count; i++)
			if (a->value.items[i].kind == kind)
				put_scalar(map->values->items, &a->value.items[i]);
		if (map->values->items->count > before) {
			vector_put_string(map->items, a->key);
			vector_put_default(map->values);
		}
	}
}

/* An integer is stored as a float too. */
static void put_attribute(struct ingest *in, const struct attribute *a)
{
	enum any_kind kind = a->value.kind;

	if (kind == ANY_STRING)
		put_entry(&in->out[STRING_BUCKETS + bucket_of(a->key)], a);
	if (kind == ANY_DOUBLE || kind == ANY_INT)
		put_entry(&in->out[FLOAT_BUCKETS + bucket_of(a->key)], a);
	if (kind == ANY_INT)
		put_entry(&in->out[INTEGERS], a);
	if (kind == ANY_BOOL)
		put_entry(&in->out[BOOLEANS], a);
	if (kind == ANY_ARRAY)
		put_array(in, a);
}

/* Any order serves that brings equal keys together, and this one seldom needs their bytes. */
static inline bool attribute_before(const void *x, const void *y)
{
	const struct attribute *a = x, *b = y;

	return a->key.len != b->key.len ? a->key.len < b->key.len : str_cmp(a->key, b->key) < 0;
}

/* Two numbers of our own take the place of any that were sent under their names. */
static void put_attributes(struct ingest *in, struct item *item)
{
	const struct attribute ours[] = {
		{ STR("sentry._internal.ingested_at"), { ANY_INT, .integer = in->now * 1000 } },
		{ STR("sentry._internal.received_at"),
		  { ANY_INT, .integer = item->received.seconds } },
	};
	const char *name = item->type == ITEM_SPAN     ? "sentry.op"
			   : item->type == ITEM_METRIC ? "sentry.metric.name"
						       : NULL;

	sort_items(in, item->attributes, item->nattributes, sizeof(*item->attributes),
		   attribute_before);
	for (size_t i = 0; i < item->nattributes; i++) {
		const struct attribute *a = &item->attributes[i];

		if (i + 1 < item->nattributes && str_eq(a->key, a[1].key))
			continue;
		if ((a->value.kind == ANY_INT || a->value.kind == ANY_DOUBLE) &&
		    (str_eq(a->key, ours[0].key) ||
		     (item->received.given && str_eq(a->key, ours[1].key))))
			continue;
		if (name && a->value.kind == ANY_STRING && str_is(a->key, name))
			vector_put_string(&in->out[INDEXED_NAME], a->value.string);
		put_attribute(in, a);
	}
	put_attribute(in, &ours[0]);
	if (item->received.given)
		put_attribute(in, &ours[1]);
}

static double sample_rate(double sent)
{
	return sent > 0 && sent <= 1 ? sent : 1;
}

/* The factor has six decimals, and is never zero. */
static void put_sampling(struct ingest *in, const struct item *item)
{
	double client = sample_rate(item->client_sample_rate),
	       server = sample_rate(item->server_sample_rate);
	double factor = fmax(round(client * server * 1e6), 1) / 1e6;

	vector_put_double(&in->out[CLIENT_SAMPLE_RATE], client);
	vector_put_double(&in->out[SERVER_SAMPLE_RATE], server);
	vector_put_double(&in->out[SAMPLING_FACTOR], factor);
	vector_put_uint(&in->out[SAMPLING_WEIGHT], (uint64_t)round(1 / factor));
}

/* With no session, the id is made up: one shared value would bloat the column's index. */
static void put_ids(struct ingest *in, const struct item *item)
{
	struct uuid id;

	vector_put_uint(&in->out[ORGANIZATION_ID], item->organization_id);
	vector_put_uint(&in->out[PROJECT_ID], item->project_id);
	vector_put_string(&in->out[CONVERSATION_ID], item->conversation_id);
	put_value(
		in, &in->out[TRACE_ID],
		&(struct value){ item->trace_id, .quote = item->trace_id.p, .type = VALUE_STRING });
	if (!parse_uuid(item->session_id, &id) || !(id.high | id.low))
		id = uuid_of_message(in->message);
	vector_put_uuid(&in->out[SESSION_ID], id);
	if (item->item_id.len < 16)
		reject(in, NULL, "field \"item_id\" must have 16 bytes, not %zu",
		       item->item_id.len);
	else
		vector_put_bytes(&in->out[ITEM_ID], item->item_id.p, 16);
}

static enum ingest_kind run(struct ingest *in, struct value *none)
{
	struct item item;
	uint64_t days;

	(void)none;
	in->stopped = item_read(&in->reader.arena, in->message->payload, &item, in->err) < 0;
	if (!item.timestamp.given)
		reject(in, NULL, "field \"timestamp\" is missing");
	if (in->stopped)
		return INGEST_INVALID;
	days = retention_days(in, item.retention_days);
	vector_put_integer(&in->out[ITEM_TYPE], item.type);
	vector_put_integer(&in->out[TIMESTAMP], item.timestamp.seconds);
	vector_put_uint(&in->out[RETENTION_DAYS], days);
	vector_put_uint(&in->out[DOWNSAMPLED_DAYS],
			item.downsampled_retention_days ? item.downsampled_retention_days : days);
	put_ids(in, &item);
	put_sampling(in, &item);
	put_attributes(in, &item);
	in->result->received = item.received.seconds > 0 ? item.received.seconds : 0;
	end_row(in);
	return INGEST_ROWS;
}

const struct processor items_processor = {
	"EAPItemsProcessor",
	WITH_COLUMNS(columns),
	.open = add_buckets,
	.run = run,
};
