#include "stream/offsets.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/number.h"

/* The note on a starting offset.  The number of partitions at that time follows. */
#define START_NOTE "start "

rd_kafka_resp_err_t offsets_commit(const struct membership *member, int partition, int64_t offset,
				   const char *note)
{
	rd_kafka_topic_partition_list_t *list;
	rd_kafka_topic_partition_t *entry;
	rd_kafka_resp_err_t code;

	if (member->options->observe)
		return RD_KAFKA_RESP_ERR_NO_ERROR;
	/* A group that has emptied would accept this commit, as one from outside the group. */
	if (rd_kafka_assignment_lost(member->handle))
		return RD_KAFKA_RESP_ERR__ASSIGNMENT_LOST;
	list = rd_kafka_topic_partition_list_new(1);
	entry = rd_kafka_topic_partition_list_add(list, member->options->topic, partition);
	entry->offset = offset;
	entry->metadata_size = strlen(note);
	entry->metadata = rd_kafka_mem_malloc(member->handle, entry->metadata_size + 1);
	memcpy(entry->metadata, note, entry->metadata_size + 1);
	code = rd_kafka_commit(member->handle, list, 0);
	if (!code)
		code = entry->err;
	rd_kafka_topic_partition_list_destroy(list);
	return code;
}

int offsets_claim(struct membership *member, const rd_kafka_topic_partition_list_t *list,
		  struct error *err)
{
	int count = list ? list->cnt : member->npartitions;

	free(member->claims);
	member->claims = calloc((size_t)count + 1, sizeof(struct claim));
	member->nclaims = member->claims ? count : 0;
	for (int i = 0; i < member->nclaims; i++)
		member->claims[i].partition = list ? list->elems[i].partition : i;
	return member->claims ? 0 : error_oom(err);
}

static struct str note_of(const rd_kafka_topic_partition_t *entry)
{
	return (struct str){ entry->metadata, entry->metadata ? entry->metadata_size : 0 };
}

/* Whether the group was at work before this partition, which has no offset, was made. */
static bool was_added(const rd_kafka_topic_partition_list_t *committed, int partition)
{
	for (int i = 0; i < committed->cnt; i++) {
		struct str note = note_of(&committed->elems[i]);
		int64_t count = 0;

		if (str_starts(note, START_NOTE))
			parse_i64(str_after(note, strlen(START_NOTE)), &count);
		if (committed->elems[i].offset >= 0 && partition >= count)
			return true;
	}
	return false;
}

static rd_kafka_resp_err_t reset(const struct membership *member, struct claim *claim,
				 enum offset_reset to, int64_t oldest, struct error *err)
{
	if (to == RESET_ERROR) {
		error_set(err, ST_SERVICE, "group \"%s\" has no valid offset for %s[%d]",
			  member->options->group, member->options->topic, claim->partition);
		error_hint(err, "Choose where to start with --auto-offset-reset.");
		return RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET;
	}
	claim->start = to == RESET_LATEST ? claim->end : oldest;
	snprintf(claim->note, sizeof(claim->note), START_NOTE "%d", member->npartitions);
	return RD_KAFKA_RESP_ERR_NO_ERROR;
}

static void report_move(const struct membership *member, const struct claim *claim, int64_t from)
{
	const char *topic = member->options->topic;

	if (from < claim->start)
		report(member->reporter,
		       "%s[%d]: offsets %" PRId64 " to %" PRId64 " expired before group \"%s\" was "
		       "done with them, and are lost; resuming at %" PRId64,
		       topic, claim->partition, from, claim->start - 1, member->options->group,
		       claim->start);
	else
		report(member->reporter,
		       "%s[%d]: the committed offset %" PRId64 " is past the end, so the topic was "
		       "cut or made anew; resuming at %" PRId64 ", with all before %" PRId64
		       " in doubt",
		       topic, claim->partition, from, claim->start, claim->end);
}

static rd_kafka_resp_err_t find_bounds(const struct membership *member, struct claim *claim,
				       int64_t *oldest)
{
	rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(1);
	rd_kafka_resp_err_t code;

	rd_kafka_topic_partition_list_add(list, member->options->topic, claim->partition);
	code = kafka_find_offsets(member->handle, list, RD_KAFKA_OFFSET_BEGINNING,
				  KAFKA_TIMEOUT_MS);
	*oldest = list->elems->offset;
	if (!code)
		code = kafka_find_offsets(member->handle, list, RD_KAFKA_OFFSET_END,
					  KAFKA_TIMEOUT_MS);
	claim->end = list->elems->offset;
	rd_kafka_topic_partition_list_destroy(list);
	return code;
}

static bool is_callers(const char *note)
{
	return *note && !str_starts(str_from(note), START_NOTE);
}

static rd_kafka_resp_err_t find_start(const struct membership *member, struct claim *claim,
				      const rd_kafka_topic_partition_list_t *committed, bool check,
				      struct error *err)
{
	const rd_kafka_topic_partition_t *entry = &committed->elems[claim->partition];
	enum offset_reset policy = member->options->reset;
	int64_t stored = entry->offset, oldest;
	rd_kafka_resp_err_t code = entry->err;

	claim->start = stored;
	snprintf(claim->note, sizeof(claim->note), "%.*s", STR_ARG(note_of(entry)));
	if (code || (stored >= 0 && !check && !is_callers(claim->note)))
		return code;
	code = find_bounds(member, claim, &oldest);
	if (code)
		return code;

	/* Going back repeats messages, so an offset is past the end only if the broker refuses it.
	 */
	if (stored < 0 && was_added(committed, claim->partition))
		code = reset(member, claim, RESET_EARLIEST, oldest, err);
	else if (stored < 0 || (stored > claim->end && claim->out_of_range))
		code = reset(member, claim, policy, oldest, err);
	else if (stored < oldest)
		claim->start = oldest;
	claim->out_of_range = false;
	if (code || claim->start == stored)
		return code;

	code = offsets_commit(member, claim->partition, claim->start, claim->note);
	if (!code && stored >= 0)
		report_move(member, claim, stored);
	return code;
}

rd_kafka_resp_err_t offsets_find(struct membership *member, struct error *err)
{
	const char *topic = member->options->topic;
	rd_kafka_topic_partition_list_t *committed;
	bool check = member->options->stop_at_end;
	rd_kafka_resp_err_t code;

	code = kafka_count_partitions(member->handle, topic, KAFKA_TIMEOUT_MS,
				      &member->npartitions);
	if (code)
		return code;
	if (!member->npartitions)
		return RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
	if (member->options->observe && !member->nclaims && offsets_claim(member, NULL, err) < 0)
		return RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET;
	for (int i = 0; i < member->nclaims; i++) {
		if (member->claims[i].partition >= member->npartitions)
			return RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION;
		check |= member->claims[i].out_of_range;
	}

	committed = rd_kafka_topic_partition_list_new(member->npartitions);
	rd_kafka_topic_partition_list_add_range(committed, topic, 0, member->npartitions - 1);
	code = rd_kafka_committed(member->handle, committed, KAFKA_TIMEOUT_MS);
	rd_kafka_topic_partition_list_sort(committed, NULL, NULL);
	for (int i = 0; i < member->nclaims && !code; i++) {
		struct claim *claim = &member->claims[i];

		code = find_start(member, claim, committed, check, err);
		if (!is_callers(claim->note))
			claim->note[0] = '\0';
	}
	rd_kafka_topic_partition_list_destroy(committed);
	return code;
}
