/* A message that is given twice merges into the first, as protobuf has it. */
#include "ingest/item.h"

#include "ingest/wire.h"

struct decoder {
	struct wire wire;
	struct arena *arena;
	size_t parts;
};

#define FIELDS(field, d, bytes) \
	for (struct str rest = (bytes); wire_next(&(d)->wire, &rest, &(field));)

/* Yields a new, zeroed element of the array, or NULL. */
#define ADD_PART(d, field, array, count) \
	(count_part(d, field) ? ARENA_PUSH((d)->arena, array, count) : NULL)

static bool count_part(struct decoder *d, const struct wire_field *field)
{
	return ++d->parts <= ITEM_MAX_PARTS ||
	       wire_fail(&d->wire, field->at, "the item holds more than 250,000 values");
}

static void read_any(struct decoder *d, const struct wire_field *from, struct any *any,
		     unsigned depth);

static void read_attribute(struct decoder *d, const struct wire_field *from, struct attribute *a,
			   unsigned depth)
{
	struct wire_field f;

	FIELDS (f, d, wire_bytes(&d->wire, from)) {
		if (f.number == 1)
			a->key = wire_string(&d->wire, &f);
		else if (f.number == 2)
			read_any(d, &f, &a->value, depth + 1);
	}
}

static void read_list(struct decoder *d, const struct wire_field *from, struct any *any,
		      unsigned depth)
{
	struct wire_field f;
	struct any *element;

	FIELDS (f, d, wire_bytes(&d->wire, from)) {
		if (f.number == 1 && any->kind == ANY_PAIRS)
			read_attribute(d, &f, &(struct attribute){ 0 }, depth + 1);
		else if (f.number == 1 && (element = ADD_PART(d, &f, any->items, any->count)))
			read_any(d, &f, element, depth + 1);
	}
}

static void read_any(struct decoder *d, const struct wire_field *from, struct any *any,
		     unsigned depth)
{
	struct wire *w = &d->wire;
	struct wire_field f;

	if (depth > WIRE_MAX_DEPTH)
		wire_fail(w, from->at, "the item is nested too deeply");
	FIELDS (f, d, wire_bytes(w, from)) {
		if (f.number > ANY_BYTES)
			continue;
		if (any->kind != f.number)
			*any = (struct any){ .kind = f.number };
		if (f.number == ANY_STRING)
			any->string = wire_string(w, &f);
		else if (f.number == ANY_BOOL)
			any->integer = wire_varint(w, &f) != 0;
		else if (f.number == ANY_INT)
			any->integer = (int64_t)wire_varint(w, &f);
		else if (f.number == ANY_DOUBLE)
			any->real = wire_double(w, &f);
		else if (f.number == ANY_BYTES)
			wire_bytes(w, &f);
		else
			read_list(d, &f, any, depth + 1);
	}
}

static void read_time(struct decoder *d, const struct wire_field *from, struct item_time *time)
{
	struct wire_field f;

	time->given = true;
	FIELDS (f, d, wire_bytes(&d->wire, from)) {
		if (f.number == 1)
			time->seconds = (int64_t)wire_varint(&d->wire, &f);
		else if (f.number == 2)
			wire_varint(&d->wire, &f);
	}
}

static void read_outcome(struct decoder *d, const struct wire_field *from,
			 struct item_outcome *outcome)
{
	struct wire_field f;

	FIELDS (f, d, wire_bytes(&d->wire, from)) {
		if (f.number == 1)
			outcome->category = (uint32_t)wire_varint(&d->wire, &f);
		else if (f.number == 2)
			outcome->quantity = wire_varint(&d->wire, &f);
	}
}

static void read_outcomes(struct decoder *d, const struct wire_field *from, struct item *item)
{
	struct item_outcome *outcome;
	struct wire_field f;

	FIELDS (f, d, wire_bytes(&d->wire, from)) {
		if (f.number == 1 && (outcome = ADD_PART(d, &f, item->outcomes, item->noutcomes)))
			read_outcome(d, &f, outcome);
		else if (f.number == 2)
			item->key_id = wire_varint(&d->wire, &f);
	}
}

static void read_field(struct decoder *d, const struct wire_field *f, struct item *item)
{
	struct wire *w = &d->wire;
	struct attribute *attribute;

	switch (f->number) {
	case 1:
		item->organization_id = wire_varint(w, f);
		break;
	case 2:
		item->project_id = wire_varint(w, f);
		break;
	case 3:
		item->trace_id = wire_string(w, f);
		break;
	case 4:
		item->item_id = wire_bytes(w, f);
		break;
	case 5:
		item->type = (int32_t)wire_varint(w, f);
		break;
	case 6:
		read_time(d, f, &item->timestamp);
		break;
	case 7:
		attribute = ADD_PART(d, f, item->attributes, item->nattributes);
		if (attribute)
			read_attribute(d, f, attribute, 1);
		break;
	case 8:
		item->client_sample_rate = wire_double(w, f);
		break;
	case 9:
		item->server_sample_rate = wire_double(w, f);
		break;
	case 10:
		item->conversation_id = wire_string(w, f);
		break;
	case 11:
		item->session_id = wire_string(w, f);
		break;
	case 100:
		item->retention_days = (uint32_t)wire_varint(w, f);
		break;
	case 101:
		read_time(d, f, &item->received);
		break;
	case 102:
		item->downsampled_retention_days = (uint32_t)wire_varint(w, f);
		break;
	case 110:
		read_outcomes(d, f, item);
	}
}

int item_read(struct arena *arena, struct str payload, struct item *item, struct error *err)
{
	struct decoder d = { .arena = arena };
	struct wire_field f;

	*item = (struct item){ 0 };
	FIELDS (f, &d, payload)
		read_field(&d, &f, item);
	if (arena->failed)
		return error_oom(err);
	if (d.wire.fault)
		return error_at(err, (struct span){ (size_t)(d.wire.fault_at - payload.p), 1 },
				"%s", d.wire.fault);
	return 0;
}
