/*
 * What a processor is, and what it has to work with.
 *
 * The first rejection of a message sticks, and everything stays safe to call after it.  So a
 * processor checks a result only where it cannot go on, and ingest_message() undoes the rest.
 */
#ifndef INGEST_PROCESSOR_H
#define INGEST_PROCESSOR_H

#include "batch/vector.h"
#include "ingest/ingest.h"
#include "ingest/read.h"
#include "ingest/ttl.h"

struct processor {
	const char *name; /* as a stream's `processor:` gives it */
	const struct dialect *dialect;
	const struct shape *shapes; /* none if the payload is not JSON */
	size_t nshapes;
	bool reads_text; /* it has no shapes, but its payloads are JSON all the same */

	/* The columns that run() fills by itself; in->out has them at the same indexes. */
	const char *const *columns;
	size_t ncolumns;

	/* If set, prepare whatever else run() needs, in in->arena and in->state. */
	int (*open)(struct ingest *in, struct error *err);

	/* End each row with end_row().  With no row, INGEST_ROWS counts as a skip. */
	enum ingest_kind (*run)(struct ingest *in, struct value *message);
};

#define WITH_SHAPES(list) .shapes = (list), .nshapes = ARRAY_SIZE(list)
#define WITH_COLUMNS(list) .columns = (list), .ncolumns = ARRAY_SIZE(list)

extern const struct processor counters_processor, errors_processor, group_assignee_processor,
	grouped_message_processor, items_processor, mapping_processor, metrics_processor,
	outcomes_processor, querylog_processor, replays_processor, scuba_processor,
	search_issues_processor, sessions_processor, transactions_processor;

/*
 * Upstream has consumers in two languages, and a message must fare the same with us.  Rust's take
 * no repeated key.  Most check only the syntax of what they skip; some check all of it.  Python's
 * check all, and take NaN.
 */
extern const struct dialect rust_dialect, rust_checked_dialect, python_dialect;

struct ingest {
	/* The message at hand. */
	const struct message *message;
	uintptr_t roomy,
		roomy_len; /* where in the payload a short string can be read past its end */
	int64_t now;
	struct block *block;
	struct vector *out; /* the block's vectors */
	size_t first_row;
	size_t repeated,
		weighed; /* bytes of it stored over again, and the block's size when last seen */
	struct ingest_result *result;
	struct error *err;
	bool stopped; /* err is set */
	struct reader reader;
	struct buf text; /* scratch, for whoever calls nothing else that uses it */

	const struct processor *processor;
	const struct dialect *dialect;
	const struct stream *stream;
	const struct table *table;
	struct arena arena; /* lasts as long as the ingest */
	const struct column **columns;
	size_t ncolumns;
	const struct column *object; /* a JSON column that is filled key by key, or NULL */
	struct layout *layouts; /* one for each shape */
	struct ttl ttl;
	int64_t default_retention;
	void *state;
};

/* While opening: find or add a column of the table among those that are filled. */
int ingest_add_column(struct ingest *in, const char *name, size_t *index, struct error *err);

/* Reject the message, at a value if one is given.  Returns false. */
bool reject(struct ingest *in, const struct value *at, const char *format, ...) PRINTF_LIKE(3, 4)
	__attribute__((cold));

/* Reject the message because of what a field holds: "FIELD" must be WANTED, not VALUE. */
bool reject_value(struct ingest *in, const struct value *v, const char *field, const char *wanted)
	__attribute__((cold));

/* Reject the message because a column cannot hold a value. */
bool reject_misfit(struct ingest *in, const struct vector *to, const struct value *v)
	__attribute__((cold));

/* Reject the message unless a field's value is of one of these types. */
static inline bool expect(struct ingest *in, const struct value *v, unsigned types,
			  const char *field)
{
	return likely(value_is(v, types)) || reject_value(in, v, field, value_types_name(types));
}

/* Visit an array's elements or an object's members.  Any other value has none. */
#define EACH(item, in, v) \
	for (struct value *item = read_first(&(in)->reader, v); item; item = item->next)

/* Memory that lasts until the next message.  If it is NULL, the message will fail. */
static inline void *scratch(struct ingest *in, size_t count, size_t size)
{
	return arena_bytes(&in->reader.arena, count * size);
}

/*
 * Check a record's fields, and put those that name a column: the fields of every message if
 * variant is 0, and else those of that one variant.  False once the message is rejected.
 */
bool put_fields(struct ingest *in, unsigned shape, unsigned variant, struct value *record);

/* Count bytes of the message that are stored once more.  Too many reject it, and return false. */
static inline bool count_repeat(struct ingest *in, size_t bytes)
{
	in->repeated += bytes;
	return likely(in->repeated <= MESSAGE_MAX_BYTES) ||
	       reject(in, NULL, "the message would make more than 64 MiB of rows");
}

/* Finish a row.  False once the message is rejected. */
bool end_row(struct ingest *in);

#endif
