#include "ingest/wire.h"

#include "base/utf8.h"

bool wire_fail(struct wire *w, const char *at, const char *fault)
{
	if (!w->fault)
		*w = (struct wire){ fault, at };
	return false;
}

static inline bool take_varint(struct str *rest, uint64_t *value)
{
	*value = 0;
	for (size_t i = 0; i < rest->len && i < 10; i++) {
		unsigned char byte = (unsigned char)rest->p[i];

		*value |= (uint64_t)(byte & 0x7f) << 7 * i;
		if (byte < 0x80) {
			*rest = str_after(*rest, i + 1);
			return i < 9 || byte < 2;
		}
	}
	return false;
}

static bool take_bytes(struct str *rest, uint64_t len, struct str *bytes)
{
	if (len > rest->len)
		return false;
	*bytes = (struct str){ rest->p, len };
	*rest = str_after(*rest, len);
	return true;
}

static bool take_field(struct str *rest, struct wire_field *field, unsigned depth);

/* Groups are an old way to nest, which can only turn up in a field that we do not know. */
static bool pass_group(struct str *rest, uint32_t number, unsigned depth)
{
	struct wire_field inner;

	while (depth < WIRE_MAX_DEPTH && take_field(rest, &inner, depth + 1))
		if (inner.type == WIRE_GROUP_END)
			return inner.number == number;
	return false;
}

static bool take_field(struct str *rest, struct wire_field *field, unsigned depth)
{
	uint64_t key, len;

	*field = (struct wire_field){ .at = rest->p };
	if (!take_varint(rest, &key) || key > UINT32_MAX || key < 8)
		return false;
	field->number = (uint32_t)key >> 3;
	field->type = key & 7;
	switch (key & 7) {
	case WIRE_VARINT:
		return take_varint(rest, &field->word);
	case WIRE_BYTES:
		return take_varint(rest, &len) && take_bytes(rest, len, &field->bytes);
	case WIRE_FIXED64:
	case WIRE_FIXED32:
		if (!take_bytes(rest, field->type == WIRE_FIXED64 ? 8 : 4, &field->bytes))
			return false;
		memcpy(&field->word, field->bytes.p, field->bytes.len);
		return true;
	case WIRE_GROUP:
		return pass_group(rest, field->number, depth);
	case WIRE_GROUP_END:
		return depth > 0;
	default:
		return false;
	}
}

bool wire_next(struct wire *w, struct str *rest, struct wire_field *field)
{
	return rest->len && !w->fault &&
	       (take_field(rest, field, 0) ||
		wire_fail(w, field->at, "the message is not protobuf, or is cut short"));
}

static bool has_type(struct wire *w, const struct wire_field *field, enum wire_type type)
{
	return field->type == type ||
	       wire_fail(w, field->at, "a protobuf field has the wrong wire type");
}

uint64_t wire_varint(struct wire *w, const struct wire_field *field)
{
	return has_type(w, field, WIRE_VARINT) ? field->word : 0;
}

double wire_double(struct wire *w, const struct wire_field *field)
{
	double x = 0;

	if (has_type(w, field, WIRE_FIXED64))
		memcpy(&x, &field->word, sizeof(x));
	return x;
}

struct str wire_bytes(struct wire *w, const struct wire_field *field)
{
	return has_type(w, field, WIRE_BYTES) ? field->bytes : STR("");
}

struct str wire_string(struct wire *w, const struct wire_field *field)
{
	struct str text = wire_bytes(w, field);

	if (!utf8_is_valid(text))
		wire_fail(w, field->at, "a string is not valid UTF-8");
	return text;
}
