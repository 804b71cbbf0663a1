#include "consume/delivery.h"

#include <stdio.h>

#include "batch/batch.h"
#include "batch/block.h"
#include "consume/notices.h"
#include "consume/rejects.h"
#include "consume/sift.h"
#include "consume/target.h"
#include "ingest/accepted.h"

enum { SENT_TOGETHER = 64 << 10 }; /* bytes of replacements */

enum step {
	STEP_CHECK,
	STEP_QUEUE,
	STEP_REJECTS, /* first: once rows are in under the token, a refused one cannot be added */
	STEP_ROWS,
	STEP_REPLACEMENTS,
	STEP_REFUSED_REPLACEMENTS,
	STEP_TEND,
	STEP_COMMIT_LOG,
	STEPS
};

static int open_file(struct writer **writer, const char *path, struct error *err)
{
	return path && !(*writer = writer_open_file(path, err)) ? -1 : 0;
}

static int open_topic(struct delivery *d, struct writer **writer, struct kafka *kafka,
		      const char *topic, struct error *err)
{
	if (*writer || !topic || d->options->output != OUTPUT_CLICKHOUSE)
		return 0;
	*writer = writer_open_topic(kafka ? kafka : d->options->kafka, topic, err);
	return *writer ? 0 : -1;
}

int delivery_init(struct delivery *d, const struct consume_options *options,
		  const struct consume_task *task, size_t spare_bytes, struct error *err)
{
	*d = (struct delivery){ options, task, spare_bytes };
	if (open_file(&d->rejects, options->rejects_path, err) < 0 ||
	    open_file(&d->replacements, options->replacements_path, err) < 0 ||
	    open_topic(d, &d->replacements, options->replacement_kafka, task->replacement_topic,
		       err) < 0 ||
	    open_topic(d, &d->commit_log, options->commit_log_kafka, task->commit_log_topic, err) <
		    0 ||
	    open_topic(d, &d->outcomes, options->outcomes_kafka, task->outcomes_topic, err) < 0 ||
	    open_topic(d, &d->dead_letters, NULL, task->dead_letter_topic, err) < 0)
		return -1;
	return 0;
}

void delivery_release(struct delivery *d)
{
	writer_close(d->rejects);
	writer_close(d->dead_letters);
	writer_close(d->replacements);
	writer_close(d->commit_log);
	writer_close(d->outcomes);
	replacer_close(d->replacer);
	buf_release(&d->journal);
	buf_release(&d->body);
	buf_release(&d->encoded);
}

int delivery_finish(struct delivery *d, struct error *err)
{
	return d->replacer ? replacer_finish(d->replacer, err) : 0;
}

/* So a refusal is too unlikely to be worth a copy of every message. */
static bool takes_any_row(const struct route *route)
{
	return route->storage && route->storage->scuba;
}

struct parcel_rules delivery_rules(const struct delivery *d, const struct route *route)
{
	bool loads_files = d->options->output == OUTPUT_CLICKHOUSE && !d->options->kafka;
	bool applies = loads_files && !d->replacements && route->storage;

	/* Kafka can be read again in the rare case that the messages are needed; a pipe cannot. */
	return (struct parcel_rules){ .keeps_messages = loads_files && !takes_any_row(route),
				      .keeps_times = d->commit_log != NULL,
				      .shares_input = d->options->kafka != NULL,
				      .takes_replacements = d->replacements || applies,
				      .ends_at_replacements = applies };
}

static enum outcome flush(struct writer *writer, struct error *err)
{
	if (writer_flush(writer, err) == 0)
		return OUTCOME_DELIVERED;
	return err->code ? OUTCOME_LATER : OUTCOME_FAILED;
}

static enum outcome check_tables(struct delivery *d, struct parcel *parcel, struct error *err)
{
	const struct consume_options *options = d->options;
	struct route *route = parcel->route;
	struct ch_reply reply = { 0 };

	if (options->output != OUTPUT_CLICKHOUSE || !route->storage || route->checked)
		return OUTCOME_DELIVERED;
	if (route->storage->scuba && !parcel->books.rows) /* it appears with its first row */
		return OUTCOME_DELIVERED;
	if (target_check(options->db, route->storage, &reply, err) == 0) {
		route->checked = true;
		return OUTCOME_DELIVERED;
	}
	/* A daemon may start before its server does, but a person wants to know at once. */
	if (reply.failure == CH_DENIED || !(options->kafka || options->files.follow))
		return OUTCOME_FAILED;
	return after_failure(&reply);
}

static int open_replacer(struct delivery *d, const struct storage *storage, struct error *err)
{
	d->replacer = replacer_open(d->options->db, d->options->state, storage, err);
	if (!d->replacer)
		return -1;
	if (d->options->resume) {
		buf_printf(&d->journal, "resume:%s", d->options->resume);
		replacer_options(d->replacer)->journal = buf_cstr(&d->journal);
	}
	return buf_check(&d->journal, err);
}

/* For the cause that err gives. */
static int reject_replacement(struct parcel *parcel, struct kept *kept, struct error *err)
{
	parcel->books.forwarded--;
	return parcel_reject(parcel, kept, err->message, err);
}

/* The replacer checks them as they are queued, so this comes before the rejects are sent. */
static enum outcome queue_replacements(struct delivery *d, struct parcel *parcel, struct error *err)
{
	const struct storage *storage = parcel->route->storage;
	size_t count = parcel->rules.ends_at_replacements ? parcel->replacements.count : 0;
	/* Even with none to apply, finishing lifts the old flags that would hide the new rows. */
	bool lifts = !d->options->kafka && d->options->state && storage && storage->replacements;

	if (!d->replacer && (count || lifts) && open_replacer(d, storage, err) < 0)
		return OUTCOME_FAILED;
	for (size_t i = 0; i < count; i++) {
		struct kept *kept = &parcel->replacements.items[i];

		if (replacer_add(d->replacer, &kept->reading.message, err) < 0 &&
		    (err->status != ST_REJECTED || reject_replacement(parcel, kept, err) < 0))
			return OUTCOME_FAILED;
	}
	return OUTCOME_DELIVERED;
}

static enum outcome after_refusal(struct delivery *d, struct parcel *parcel, struct error *err)
{
	struct error refusal = *err;
	struct ch_reply reply = { 0 };
	int found;

	if (!parcel->rules.keeps_messages)
		return d->options->kafka ? OUTCOME_NEEDS_MESSAGES : OUTCOME_FAILED;
	parcel->step = STEP_REJECTS;
	found = sift(parcel, d->options->catalog, d->options->db, &reply, err);
	if (found > 0)
		return OUTCOME_AGAIN;
	if (found < 0) {
		error_prefix(err, "%s; while looking for the rows at fault", refusal.message);
		return after_failure(&reply);
	}
	*err = refusal;
	error_prefix(err, "the batch is refused, but not for any of its rows");
	return OUTCOME_LATER;
}

static enum outcome insert_rows(struct delivery *d, struct parcel *parcel, struct error *err)
{
	char token[TOKEN_SIZE];
	struct insert insert = { buf_str(&d->body), token, parcel_is_abandoned, parcel };
	struct ch_reply reply = { 0 };

	token_format(parcel->intent.token, token);
	if (target_insert(d->options->db, parcel->route->storage, &insert, &reply, err) == 0)
		return OUTCOME_DELIVERED;
	return reply.failure == CH_REFUSED ? after_refusal(d, parcel, err) : after_failure(&reply);
}

static int emit_batch(struct delivery *d, const struct parcel *parcel, struct error *err)
{
	struct batch batch = { .rows = (uint32_t)parcel->block->rows };

	snprintf(batch.storage, sizeof(batch.storage), "%s", parcel->route->storage->name);
	memcpy(batch.id, parcel->intent.token, sizeof(batch.id));
	buf_reset(&d->encoded);
	if (batch_write(&batch, parcel->block, &d->encoded, err) < 0)
		return -1;
	return d->options->emit(buf_str(&d->encoded), err);
}

static enum outcome send_outcomes(struct delivery *d, struct parcel *parcel, struct error *err)
{
	struct message message = { 0 };
	struct str lines;

	if (accepted_drain(parcel->sums, &parcel->outcomes, err) < 0)
		return OUTCOME_FAILED;
	lines = buf_str(&parcel->outcomes);
	if (!d->outcomes)
		return d->options->emit(lines, err) < 0 ? OUTCOME_FAILED : OUTCOME_DELIVERED;
	while (str_split(&lines, '\n', &message.payload))
		writer_put(d->outcomes, &message);
	return flush(d->outcomes, err);
}

static enum outcome send_rows(struct delivery *d, struct parcel *parcel, struct error *err)
{
	enum consume_output output = d->options->output;

	if (parcel->sums)
		return send_outcomes(d, parcel, err);
	if (!parcel->books.rows)
		return OUTCOME_DELIVERED;
	if (output == OUTPUT_BATCHES)
		return emit_batch(d, parcel, err) < 0 ? OUTCOME_FAILED : OUTCOME_DELIVERED;
	buf_reset(&d->body);
	if ((output == OUTPUT_ROWS ? block_write_json : block_write_native)(parcel->block, &d->body,
									    err) < 0)
		return OUTCOME_FAILED;
	if (output == OUTPUT_CLICKHOUSE)
		return insert_rows(d, parcel, err);
	return d->options->emit(buf_str(&d->body), err) < 0 ? OUTCOME_FAILED : OUTCOME_DELIVERED;
}

/* Queue the next replacement, and as many more as fit in this many bytes.  Returns how many. */
static size_t put_replacements(struct delivery *d, const struct parcel *parcel, size_t room)
{
	size_t from = parcel->replacements_sent, to = from, bytes = 0;

	for (; to < parcel->replacements.count; to++) {
		const struct message *message = &parcel->replacements.items[to].reading.message;

		bytes += message->payload.len;
		if (to > from && bytes > room)
			break;
		put_replacement(d->replacements, message);
	}
	return to - from;
}

/* Kafka refuses whole requests, so only one that is refused by itself is set aside. */
static enum outcome forward_replacements(struct delivery *d, struct parcel *parcel,
					 struct error *err)
{
	for (size_t room = SENT_TOGETHER; parcel->replacements_sent < parcel->replacements.count;) {
		struct kept *first = &parcel->replacements.items[parcel->replacements_sent];
		size_t count = put_replacements(d, parcel, room);
		enum outcome outcome = flush(d->replacements, err);

		if (parcel_is_abandoned(parcel))
			return OUTCOME_AGAIN;
		if (outcome != OUTCOME_DELIVERED && err->status != ST_REJECTED)
			return outcome;
		if (outcome != OUTCOME_DELIVERED && count > 1)
			room = count = 0;
		else if (outcome != OUTCOME_DELIVERED && reject_replacement(parcel, first, err) < 0)
			return OUTCOME_FAILED;
		parcel->replacements_sent += count;
	}
	return OUTCOME_DELIVERED;
}

static enum outcome send_replacements(struct delivery *d, struct parcel *parcel, struct error *err)
{
	if (!parcel->replacements.count || !parcel->rules.ends_at_replacements)
		return forward_replacements(d, parcel, err);
	return replacer_apply(d->replacer, err) < 0 ? OUTCOME_LATER : OUTCOME_DELIVERED;
}

/* A load that ends leaves this to delivery_finish().  Nothing waits for it. */
static enum outcome tend_replacer(struct delivery *d, struct parcel *parcel, struct error *err)
{
	if (d->replacer && d->options->files.follow && replacer_tend(d->replacer, err) < 0) {
		trouble_report(&d->tend_trouble, err->code, &d->options->reporter,
			       "%s: cannot look for events in emptied groups: %s",
			       parcel->route->name, err->message);
		error_clear(err);
	}
	return OUTCOME_DELIVERED;
}

static enum outcome send_commit_record(struct delivery *d, struct parcel *parcel, struct error *err)
{
	if (!d->commit_log || !books_read(&parcel->books))
		return OUTCOME_DELIVERED;
	if (put_commit_record(d->commit_log, parcel, &d->task->source, err) < 0)
		return OUTCOME_FAILED;
	return flush(d->commit_log, err);
}

static void shed(struct buf *buf, size_t spare_bytes)
{
	if (buf->len > spare_bytes)
		buf_release(buf);
}

enum outcome deliver(struct delivery *d, struct parcel *parcel, struct error *err)
{
	static enum outcome (*const steps[STEPS])(struct delivery *, struct parcel *,
						  struct error *) = {
		[STEP_CHECK] = check_tables,
		[STEP_QUEUE] = queue_replacements,
		[STEP_REJECTS] = send_rejects,
		[STEP_ROWS] = send_rows,
		[STEP_REPLACEMENTS] = send_replacements,
		[STEP_REFUSED_REPLACEMENTS] = send_rejects,
		[STEP_TEND] = tend_replacer,
		[STEP_COMMIT_LOG] = send_commit_record,
	};
	enum outcome outcome = OUTCOME_DELIVERED;

	while (parcel->step < STEPS && outcome == OUTCOME_DELIVERED) {
		outcome = parcel_is_abandoned(parcel) ? OUTCOME_AGAIN
						      : steps[parcel->step](d, parcel, err);
		parcel->step += outcome == OUTCOME_DELIVERED;
		shed(&d->body, d->spare_bytes);
		shed(&d->encoded, d->spare_bytes);
	}
	return outcome;
}
