/* A subscription: a query that runs once for each period, over the window that ends there. */
#ifndef SUBSCRIBE_SUBSCRIPTION_H
#define SUBSCRIBE_SUBSCRIPTION_H

#include "base/arena.h"
#include "base/buf.h"

enum { SUBSCRIPTION_ID_SIZE = 48 };

/* The longest window and resolution: ten years. */
#define SUBSCRIPTION_MAX_SECONDS 315576000

struct subscription {
	char id[SUBSCRIPTION_ID_SIZE]; /* "PARTITION/UUID", the latter as 32 hexadecimal digits */
	int partition;
	const char *entity;

	struct str query; /* SnQL */
	struct str when; /* a condition on the result's rows, or empty */
	struct str tenant_ids; /* a JSON object, or empty */
	int64_t window, resolution; /* seconds */
	uint64_t project, organization;
	bool has_project, has_organization;

	bool rpc; /* it has a protobuf request in place of a query */
	const char *fault; /* why a stored one cannot run, or NULL */
};

/*
 * Read a stored record, or the body that Sentry posts, into all but the first three fields.
 * They borrow from json and arena.
 */
int subscription_read(struct arena *arena, struct str json, struct subscription *sub,
		      struct error *err);

/* Append the record, as upstream stores it. */
void subscription_write(struct buf *out, const struct subscription *sub);

/* Set the id and the partition.  The UUID may have dashes and capitals.  False if malformed. */
bool subscription_set_id(struct subscription *sub, struct str partition, struct str uuid);

/* Give it a new id, whose UUID is of version 1. */
int subscription_new_id(struct subscription *sub, int partition, struct error *err);

static inline const char *subscription_uuid(const struct subscription *sub)
{
	return strchr(sub->id, '/') + 1;
}

/* When it was made, as its id tells, or 0 if that does not. */
int64_t subscription_created(const struct subscription *sub);

/* The UUID as a number, modulo a small divisor. */
unsigned subscription_modulo(const struct subscription *sub, unsigned divisor);

/* Modulo a topic's number of partitions, this is where Sentry puts the project's messages. */
uint32_t project_hash(uint64_t project);

#endif
