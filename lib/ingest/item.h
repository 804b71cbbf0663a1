/* An item of Sentry's events analytics platform (EAP): sentry_protos.snuba.v1.TraceItem. */
#ifndef INGEST_ITEM_H
#define INGEST_ITEM_H

#include "base/arena.h"
#include "base/error.h"

enum { ITEM_SPAN = 1, ITEM_METRIC = 8 };

/* Attributes, elements of their arrays and counts of outcomes, together. */
enum { ITEM_MAX_PARTS = 250000 };

/* The field numbers of an AnyValue. */
enum any_kind {
	ANY_NONE,
	ANY_STRING,
	ANY_BOOL,
	ANY_INT,
	ANY_DOUBLE,
	ANY_ARRAY,
	ANY_PAIRS,
	ANY_BYTES
};

/* The contents of bytes and of lists of pairs are checked, and not kept. */
struct any {
	enum any_kind kind;
	union {
		struct str string;
		int64_t integer; /* also of a boolean */
		double real;
		struct {
			struct any *items;
			size_t count;
		};
	};
};

struct attribute {
	struct str key;
	struct any value;
};

struct item_time {
	bool given;
	int64_t seconds;
};

struct item_outcome {
	uint32_t category;
	uint64_t quantity;
};

struct item {
	uint64_t organization_id, project_id;
	struct str trace_id, item_id, conversation_id, session_id;
	int32_t type;
	struct item_time timestamp, received;
	double client_sample_rate, server_sample_rate;
	uint32_t retention_days, downsampled_retention_days;
	struct attribute *attributes; /* as they came: of those with one key, the last counts */
	size_t nattributes;
	uint64_t key_id;
	struct item_outcome *outcomes;
	size_t noutcomes;
};

/* The item borrows from the payload and the arena.  A fault is ST_REJECTED, with its place. */
int item_read(struct arena *arena, struct str payload, struct item *item, struct error *err);

#endif
