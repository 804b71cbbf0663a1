/*
 * A message and its place as one JSON object, the form that "kcat -C -J" prints: topic, partition,
 * offset, ts, headers, key, and payload or payload_base64.  Headers or a key that are not UTF-8
 * come also as headers_base64 or key_base64.  The quarantine adds storage and error.
 */
#ifndef STREAM_ENVELOPE_H
#define STREAM_ENVELOPE_H

#include "base/arena.h"
#include "base/buf.h"
#include "ingest/message.h"

/*
 * Only the payload is required: other fields that are absent or null leave *message as it was.
 * A payload that is an object or an array, as jq leaves it after fromjson, stands for its text.
 * The result borrows from line and arena.
 */
int envelope_read(struct str line, struct arena *arena, struct message *message,
		  struct str *storage, struct error *err);

/* Append the message's fields to an object that the caller has opened, and will close. */
void envelope_put_fields(struct buf *out, const struct message *message);

/* Decode standard base64, padded or not, into arena. */
int base64_decode(struct str text, struct arena *arena, struct str *bytes, struct error *err);

#endif
