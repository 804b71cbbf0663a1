/*
 * Protobuf's wire format, read a field at a time with no allocation.  As with JSON, the first
 * fault sticks and ends every loop:
 *
 *	for (struct str rest = bytes; wire_next(&w, &rest, &field);)
 */
#ifndef INGEST_WIRE_H
#define INGEST_WIRE_H

#include "base/str.h"

enum wire_type { WIRE_VARINT, WIRE_FIXED64, WIRE_BYTES, WIRE_GROUP, WIRE_GROUP_END, WIRE_FIXED32 };

enum { WIRE_MAX_DEPTH = 100 };

struct wire {
	const char *fault, *fault_at; /* static text, and a place in the message; or NULL */
};

struct wire_field {
	const char *at;
	uint32_t number;
	enum wire_type type;
	uint64_t word; /* of a varint or a fixed field */
	struct str bytes;
};

/* Take the next field from *rest.  False at the end, and after a fault. */
bool wire_next(struct wire *w, struct str *rest, struct wire_field *field);

/* Returns false. */
bool wire_fail(struct wire *w, const char *at, const char *fault);

/* Each of these is a fault, and yields zero, unless the field has the wire type for it. */
uint64_t wire_varint(struct wire *w, const struct wire_field *field);
double wire_double(struct wire *w, const struct wire_field *field);
struct str wire_bytes(struct wire *w, const struct wire_field *field);
struct str wire_string(struct wire *w, const struct wire_field *field); /* must be UTF-8 */

#endif
