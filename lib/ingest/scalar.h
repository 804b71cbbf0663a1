/* Ids, addresses and times, as messages spell them. */
#ifndef INGEST_SCALAR_H
#define INGEST_SCALAR_H

#include "batch/vector.h"
#include "ingest/message.h"

/* 32 hexadecimal digits; or with the four dashes, perhaps in braces or after "urn:uuid:". */
bool parse_uuid(struct str text, struct uuid *id);

/* Its 32 digits, with no dashes. */
struct str uuid_hex(struct uuid id, char text[32]);

/* The MD5 sum of some text, as a UUID. */
struct uuid uuid_of_md5(struct str text);

/*
 * An id that looks random, for where upstream draws one.  It follows from the message and its
 * place, so that a batch is the same when it is built again.
 */
struct uuid uuid_of_message(const struct message *message);

/* Hexadecimal digits that fit in 64 bits, perhaps after a plus. */
bool parse_hex(struct str text, uint64_t *value);

/* What it does for exactly 16 digits where there is no SSE2. */
bool parse_hex_portable(const char digits[16], uint64_t *value);

struct address {
	unsigned char bytes[16]; /* an IPv4 address is mapped into IPv6 */
	bool is_v4;
};

bool parse_address(struct str text, struct address *a);

/* Its usual spelling. */
enum { ADDRESS_TEXT_SIZE = 46 };
struct str address_text(const struct address *a, char text[ADDRESS_TEXT_SIZE]);

/* What time_parse() reads, and also numbers with no leading zero, as in 2026-1-5T3:04:05Z. */
bool parse_time(struct str text, struct instant *t);

#endif
