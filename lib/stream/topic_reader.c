/*
 * Messages from a Kafka topic, as a member of a consumer group.
 *
 * Messages and group events come on separate queues, so that a caller who takes no messages still
 * answers the group.  librdkafka joins no later generation until a revocation is acknowledged here,
 * and no commit follows that: so the broker, which checks only the generation, refuses every commit
 * for a partition that another member has.
 */
#include <stdlib.h>

#include "base/arena.h"
#include "base/time.h"
#include "stream/health.h"
#include "stream/reader_ops.h"
#include "stream/topic_conf.h"

enum { RETRY_MS = 500, MESSAGES_BETWEEN_EVENTS = 256 };

enum phase {
	JOINING, /* we hold nothing */
	FINDING, /* we have claims, but not their offsets */
	ANNOUNCING, /* a READ_START is due for each */
	READING,
	REVOKED, /* the group waits for our word */
};

struct topic_reader {
	struct reader base;
	struct topic_options options;
	struct membership member;
	struct prefetch prefetch;
	rd_kafka_queue_t *events, *messages;
	struct health health;

	enum phase phase;
	int announced, unfinished, since_events;
	int64_t joining_ms, retry_ms;

	rd_kafka_message_t *message; /* the one on loan */
	struct arena scratch;
};

/* Fetch from the first count claims, and drop what was fetched before. */
static rd_kafka_resp_err_t fetch_claims(struct topic_reader *t, int count)
{
	rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(count);
	rd_kafka_resp_err_t code;

	for (int i = 0; i < count; i++) {
		const struct claim *claim = &t->member.claims[i];
		rd_kafka_queue_t *queue = rd_kafka_queue_get_partition(
			t->member.handle, t->options.topic, claim->partition);

		if (!queue) {
			rd_kafka_topic_partition_list_destroy(list);
			return RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION;
		}
		rd_kafka_queue_forward(queue, t->messages);
		rd_kafka_queue_destroy(queue);
		rd_kafka_topic_partition_list_add(list, t->options.topic, claim->partition)
			->offset = claim->start;
	}
	code = rd_kafka_assign(t->member.handle, list);
	rd_kafka_topic_partition_list_destroy(list);
	return code;
}

static void topic_restart(struct reader *reader)
{
	struct topic_reader *t = (struct topic_reader *)reader;

	if (t->phase == JOINING || t->phase == REVOKED)
		return;
	fetch_claims(t, 0);
	t->phase = FINDING;
}

static int on_assignment(struct topic_reader *t, const rd_kafka_topic_partition_list_t *list,
			 struct error *err)
{
	if (offsets_claim(&t->member, list, err) < 0)
		return -1;
	fetch_claims(t, 0);
	t->phase = FINDING;
	t->retry_ms = 0;
	return 0;
}

static int find_offsets(struct topic_reader *t, struct error *err)
{
	rd_kafka_resp_err_t code = offsets_find(&t->member, err);

	if (code == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET)
		return -1;
	if (!code)
		code = fetch_claims(t, t->member.nclaims);
	if (code) {
		t->retry_ms = monotonic_ms() + RETRY_MS;
		return health_error(&t->health, code, rd_kafka_err2str(code), err);
	}
	health_started(&t->health);
	t->phase = ANNOUNCING;
	t->announced = t->unfinished = 0;
	return 0;
}

static enum read_kind announce(struct topic_reader *t, struct reading *got)
{
	const struct claim *claim;

	if (t->announced == t->member.nclaims) {
		t->phase = READING;
		return READ_IDLE;
	}
	claim = &t->member.claims[t->announced++];
	t->unfinished += claim->start != claim->end;
	*got = (struct reading){ .part = claim->partition,
				 .next.at = claim->start,
				 .note = claim->note,
				 .end = claim->end,
				 .nparts = t->member.npartitions };
	return READ_START;
}

/* Do what the group asks, and get ready to read.  READ_IDLE if the caller need not know. */
static enum read_kind attend(struct topic_reader *t, struct reading *got, struct error *err)
{
	rd_kafka_event_t *event;
	int result = 0;

	t->since_events = 0;
	if (t->phase == REVOKED) {
		rd_kafka_assign(t->member.handle, NULL);
		t->phase = JOINING;
		t->joining_ms = monotonic_ms();
	}
	while (!result && t->phase != REVOKED && (event = rd_kafka_queue_poll(t->events, 0))) {
		rd_kafka_resp_err_t code = rd_kafka_event_error(event);

		if (rd_kafka_event_type(event) == RD_KAFKA_EVENT_ERROR)
			result = health_error(&t->health, code, rd_kafka_event_error_string(event),
					      err);
		else if (code == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS)
			result = on_assignment(t, rd_kafka_event_topic_partition_list(event), err);
		else if (rd_kafka_event_type(event) == RD_KAFKA_EVENT_REBALANCE)
			t->phase = REVOKED;
		rd_kafka_event_destroy(event);
	}
	if (t->phase == JOINING)
		health_joining(&t->health, t->joining_ms);
	if (result < 0 || health_check(&t->health, t->phase == READING, err) < 0)
		return READ_FAILED;
	if (t->phase == REVOKED)
		return READ_REVOKING;
	if (t->phase == FINDING && !t->base.finishing && monotonic_ms() >= t->retry_ms &&
	    find_offsets(t, err) < 0)
		return READ_FAILED;
	return t->phase == ANNOUNCING ? announce(t, got) : READ_IDLE;
}

static void take_back(struct topic_reader *t)
{
	if (t->message)
		rd_kafka_message_destroy(t->message);
	t->message = NULL;
}

static enum read_kind topic_hold(struct reader *reader, int timeout_ms, struct reading *got,
				 struct error *err)
{
	struct topic_reader *t = (struct topic_reader *)reader;
	bool was_reading = t->phase == READING;
	enum read_kind kind;

	take_back(t);
	kind = attend(t, got, err);
	if (kind == READ_IDLE && (was_reading || t->phase != READING))
		reader_wait(reader, -1,
			    t->phase == FINDING && timeout_ms > RETRY_MS ? RETRY_MS : timeout_ms);
	return kind;
}

static struct claim *claim_of(const struct topic_reader *t, int partition)
{
	for (int i = 0; i < t->member.nclaims; i++)
		if (t->member.claims[i].partition == partition)
			return &t->member.claims[i];
	return NULL;
}

/* With stop_at_end, a claim is finished when its start has been moved to its end. */
static void note_progress(struct topic_reader *t, int partition, int64_t offset)
{
	struct claim *claim = t->options.stop_at_end ? claim_of(t, partition) : NULL;

	if (claim && claim->start != claim->end && offset >= claim->end) {
		claim->start = claim->end;
		t->unfinished--;
	}
}

static int read_headers(struct topic_reader *t, struct message *message, struct error *err)
{
	struct message_header *list;
	rd_kafka_headers_t *headers;
	const void *value;
	const char *name;
	size_t len;

	if (rd_kafka_message_headers(t->message, &headers))
		return 0;
	arena_reset(&t->scratch);
	message->headers = list =
		ARENA_ARRAY(&t->scratch, struct message_header, rd_kafka_header_cnt(headers) + 1);
	if (!list)
		return error_oom(err);
	while (!rd_kafka_header_get_all(headers, message->nheaders, &name, &value, &len))
		list[message->nheaders++] =
			(struct message_header){ str_from(name), { value, len } };
	return 0;
}

static enum read_kind lend(struct topic_reader *t, struct reading *got, struct error *err)
{
	const rd_kafka_message_t *m = t->message;
	int64_t time_ms = rd_kafka_message_timestamp(m, NULL);

	got->part = m->partition;
	got->at = m->offset;
	got->next = (struct position){ m->offset + 1 };
	got->file = NULL;
	got->storage = (struct str){ 0 };
	got->message = (struct message){ .payload = { m->payload ? m->payload : "", m->len },
					 .key = { m->key, m->key_len },
					 .topic = t->options.topic,
					 .partition = m->partition,
					 .offset = m->offset,
					 .time_ms = time_ms > 0 ? time_ms : 0 };
	prefetch_taken(&t->prefetch, t->member.handle, m->len);
	note_progress(t, m->partition, m->offset + 1);
	return read_headers(t, &got->message, err) < 0 ? READ_FAILED : READ_MESSAGE;
}

static enum read_kind on_partition_event(struct topic_reader *t, struct reading *got,
					 struct error *err)
{
	const rd_kafka_message_t *m = t->message;
	struct claim *claim = claim_of(t, m->partition);

	if (m->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
		note_progress(t, m->partition, m->offset);
		*got = (struct reading){ .part = m->partition, .next.at = m->offset };
		return READ_CAUGHT_UP;
	}
	if (m->err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET && claim) {
		claim->out_of_range = true;
		topic_restart(&t->base);
		return READ_RESTARTING;
	}
	return health_error(&t->health, m->err, rd_kafka_message_errstr(m), err) < 0 ? READ_FAILED
										     : READ_IDLE;
}

static enum read_kind topic_next(struct reader *reader, int timeout_ms, struct reading *got,
				 struct error *err)
{
	struct topic_reader *t = (struct topic_reader *)reader;

	take_back(t);
	if (reader->finishing || (t->phase == READING && t->options.stop_at_end && !t->unfinished))
		return READ_END;
	if (t->phase != READING)
		return topic_hold(reader, timeout_ms, got, err);
	if (++t->since_events > MESSAGES_BETWEEN_EVENTS) {
		enum read_kind kind = attend(t, got, err);

		if (kind != READ_IDLE || t->phase != READING)
			return kind;
	}
	t->message = rd_kafka_consume_queue(t->messages, 0);
	if (!t->message)
		return topic_hold(reader, timeout_ms, got, err);
	return t->message->err ? on_partition_event(t, got, err) : lend(t, got, err);
}

static enum commit_result topic_commit(struct reader *reader, int part, const struct position *done,
				       const struct position *promised, const char *note,
				       struct error *err)
{
	struct topic_reader *t = (struct topic_reader *)reader;
	rd_kafka_resp_err_t code;

	(void)promised;
	(void)err;
	if (t->phase == JOINING || t->phase == FINDING || !claim_of(t, part))
		return COMMIT_LOST;
	code = offsets_commit(&t->member, part, done->at, note);
	health_committed(&t->health, code);
	if (!code)
		return COMMIT_DONE;
	topic_restart(reader);
	t->retry_ms = monotonic_ms() + RETRY_MS;
	return COMMIT_LOST;
}

static void topic_release(struct reader *reader)
{
	struct topic_reader *t = (struct topic_reader *)reader;
	rd_kafka_t *handle = t->member.handle;

	take_back(t);
	if (handle) {
		if (t->phase == REVOKED)
			rd_kafka_assign(handle, NULL);
		rd_kafka_queue_io_event_enable(t->events, -1, NULL, 0);
		rd_kafka_queue_destroy(t->events);
		rd_kafka_consumer_close(handle);
		rd_kafka_queue_destroy(t->messages);
		rd_kafka_destroy(handle);
	}
	free(t->member.claims);
	arena_release(&t->scratch);
}

static int subscribe(struct topic_reader *t, struct error *err)
{
	rd_kafka_topic_partition_list_t *topics = rd_kafka_topic_partition_list_new(1);
	rd_kafka_t *handle = t->member.handle;
	rd_kafka_resp_err_t code = RD_KAFKA_RESP_ERR_NO_ERROR;
	const uint64_t one = 1;

	rd_kafka_poll_set_consumer(handle);
	t->events = rd_kafka_queue_get_consumer(handle);
	t->messages = rd_kafka_queue_new(handle);
	rd_kafka_queue_io_event_enable(t->events, t->base.wake_fd, &one, sizeof(one));
	rd_kafka_queue_io_event_enable(t->messages, t->base.wake_fd, &one, sizeof(one));
	rd_kafka_topic_partition_list_add(topics, t->options.topic, RD_KAFKA_PARTITION_UA);
	if (t->options.observe)
		t->phase = FINDING;
	else
		code = rd_kafka_subscribe(handle, topics);
	rd_kafka_topic_partition_list_destroy(topics);
	return code ? error_set(err, ST_USAGE, "%s: %s", t->health.subject, rd_kafka_err2str(code))
		    : 0;
}

struct reader *reader_open_topic(struct kafka *kafka, const struct topic_options *options,
				 struct error *err)
{
	static const struct reader_ops ops = { topic_next, topic_hold, topic_commit, topic_restart,
					       topic_release };
	struct topic_reader *t = reader_new(sizeof(*t), &ops, err);

	if (!t)
		return NULL;
	t->options = *options;
	t->member = (struct membership){ topic_consumer_new(kafka, options, &t->prefetch, err),
					 &t->options, &kafka->reporter };
	health_init(&t->health, &t->member);
	t->joining_ms = monotonic_ms();
	if (!t->member.handle || subscribe(t, err) < 0) {
		reader_close(&t->base);
		return NULL;
	}
	return &t->base;
}
