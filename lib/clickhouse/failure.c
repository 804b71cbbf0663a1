/* What ClickHouse's errors mean for the caller.  HTTP statuses say too little, so codes decide. */
#include <stdio.h>

#include "clickhouse/codes.h"
#include "clickhouse/node.h"

/* Any other code is the statement's own fault. */
static const struct meaning {
	int code;
	enum ch_failure failure;
	bool node_at_fault;
} meanings[] = {
	{ 16, CH_MISSING }, /* NO_SUCH_COLUMN_IN_TABLE */
	{ 47, CH_MISSING }, /* UNKNOWN_IDENTIFIER */
	{ 60, CH_MISSING }, /* UNKNOWN_TABLE */
	{ 81, CH_MISSING }, /* UNKNOWN_DATABASE */

	{ 164, CH_DENIED }, /* READONLY */
	{ 192, CH_DENIED }, /* UNKNOWN_USER */
	{ 193, CH_DENIED }, /* WRONG_PASSWORD */
	{ 194, CH_DENIED }, /* REQUIRED_PASSWORD */
	{ 195, CH_DENIED }, /* IP_ADDRESS_NOT_ALLOWED */
	{ 291, CH_DENIED }, /* DATABASE_ACCESS_DENIED */
	{ 497, CH_DENIED }, /* ACCESS_DENIED */
	{ CH_AUTHENTICATION_FAILED, CH_DENIED },

	{ 32, CH_TRANSIENT }, /* ATTEMPT_TO_READ_AFTER_EOF */
	{ 95, CH_TRANSIENT }, /* CANNOT_READ_FROM_SOCKET */
	{ 96, CH_TRANSIENT }, /* CANNOT_WRITE_TO_SOCKET */
	{ 159, CH_TRANSIENT }, /* TIMEOUT_EXCEEDED */
	{ 160, CH_TRANSIENT }, /* TOO_SLOW */
	{ 173, CH_TRANSIENT }, /* CANNOT_ALLOCATE_MEMORY */
	{ 198, CH_TRANSIENT }, /* DNS_ERROR */
	{ 201, CH_TRANSIENT }, /* QUOTA_EXCEEDED */
	{ 203, CH_TRANSIENT }, /* NO_FREE_CONNECTION */
	{ 209, CH_TRANSIENT }, /* SOCKET_TIMEOUT */
	{ 210, CH_TRANSIENT }, /* NETWORK_ERROR */
	{ 216, CH_TRANSIENT }, /* QUERY_WITH_SAME_ID_IS_ALREADY_RUNNING */
	{ 241, CH_TRANSIENT }, /* MEMORY_LIMIT_EXCEEDED */
	{ 252, CH_TRANSIENT }, /* TOO_MANY_PARTS */
	{ 254, CH_TRANSIENT }, /* NO_ACTIVE_REPLICAS */
	{ 265, CH_TRANSIENT }, /* NO_AVAILABLE_REPLICA */
	{ 279, CH_TRANSIENT }, /* ALL_CONNECTION_TRIES_FAILED */
	{ 285, CH_TRANSIENT }, /* TOO_FEW_LIVE_REPLICAS */
	{ 286, CH_TRANSIENT }, /* UNSATISFIED_QUORUM_FOR_PREVIOUS_WRITE */
	{ 297, CH_TRANSIENT }, /* SHARD_HAS_NO_CONNECTIONS */
	{ 319, CH_TRANSIENT }, /* UNKNOWN_STATUS_OF_INSERT */
	{ 341, CH_TRANSIENT }, /* UNFINISHED */
	{ 369, CH_TRANSIENT }, /* ALL_REPLICAS_ARE_STALE */
	{ 373, CH_TRANSIENT }, /* SESSION_IS_LOCKED */
	{ 384, CH_TRANSIENT }, /* PART_IS_TEMPORARILY_LOCKED */
	{ 394, CH_TRANSIENT }, /* QUERY_WAS_CANCELLED */
	{ 415, CH_TRANSIENT }, /* ALL_REPLICAS_LOST */
	{ 473, CH_TRANSIENT }, /* DEADLOCK_AVOIDED */
	{ 499, CH_TRANSIENT }, /* S3_ERROR */
	{ 517, CH_TRANSIENT }, /* CANNOT_ASSIGN_ALTER */
	{ 519, CH_TRANSIENT }, /* NO_REMOTE_SHARD_AVAILABLE */
	{ 574, CH_TRANSIENT }, /* DISTRIBUTED_TOO_MANY_PENDING_BYTES */
	{ 692, CH_TRANSIENT }, /* TOO_MANY_MUTATIONS */
	{ 735, CH_TRANSIENT }, /* QUERY_WAS_CANCELLED_BY_CLIENT */
	{ 1000, CH_TRANSIENT }, /* POCO_EXCEPTION */
	{ 1001, CH_TRANSIENT }, /* STD_EXCEPTION */

	{ 74, CH_TRANSIENT, true }, /* CANNOT_READ_FROM_FILE_DESCRIPTOR */
	{ 75, CH_TRANSIENT, true }, /* CANNOT_WRITE_TO_FILE_DESCRIPTOR */
	{ 76, CH_TRANSIENT, true }, /* CANNOT_OPEN_FILE */
	{ 94, CH_TRANSIENT, true }, /* CANNOT_FSYNC */
	{ 202, CH_TRANSIENT, true }, /* TOO_MANY_SIMULTANEOUS_QUERIES */
	{ 225, CH_TRANSIENT, true }, /* NO_ZOOKEEPER */
	{ 236, CH_TRANSIENT, true }, /* ABORTED */
	{ 242, CH_TRANSIENT, true }, /* TABLE_IS_READ_ONLY */
	{ 243, CH_TRANSIENT, true }, /* NOT_ENOUGH_SPACE */
	{ 244, CH_TRANSIENT, true }, /* UNEXPECTED_ZOOKEEPER_ERROR */
	{ 289, CH_TRANSIENT, true }, /* REPLICA_IS_NOT_IN_QUORUM */
	{ 425, CH_TRANSIENT, true }, /* SYSTEM_ERROR */
	{ 439, CH_TRANSIENT, true }, /* CANNOT_SCHEDULE_TASK */
	{ 667, CH_TRANSIENT, true }, /* NOT_INITIALIZED */
	{ 722, CH_TRANSIENT, true }, /* ASYNC_LOAD_WAIT_FAILED */
	{ 733, CH_TRANSIENT, true }, /* TABLE_IS_BEING_RESTARTED */
	{ 745, CH_TRANSIENT, true }, /* SERVER_OVERLOADED */
	{ 999, CH_TRANSIENT, true }, /* KEEPER_EXCEPTION */
};

static struct meaning meaning_of(int code)
{
	for (size_t i = 0; i < ARRAY_SIZE(meanings); i++)
		if (meanings[i].code == code)
			return meanings[i];
	return (struct meaning){ code, CH_REFUSED };
}

enum ch_failure ch_failure_of(int code)
{
	return meaning_of(code).failure;
}

int ch_fail(struct ch_attempt *attempt, enum ch_failure failure, struct error *err,
	    const char *format, ...)
{
	va_list args;

	va_start(args, format);
	error_vset(err, failure == CH_REFUSED ? ST_REJECTED : ST_SERVICE, format, args);
	va_end(args);
	attempt->reply->failure = failure;
	snprintf(attempt->reply->message, sizeof(attempt->reply->message), "%s", err->message);
	return -1;
}

/* Of "Code: 60. DB::Exception: TEXT (version 26.7.2.1)", the text. */
static struct str essence(struct str text)
{
	static const char before[] = "Exception: ", after[] = " (version ";
	const char *start = memmem(text.p, text.len, before, strlen(before)), *end;

	if (start)
		text = str_after(text, (size_t)(start - text.p) + strlen(before));
	end = memmem(text.p, text.len, after, strlen(after));
	if (end)
		text.len = (size_t)(end - text.p);
	return text;
}

int ch_fail_with(const struct ch_node *node, struct ch_attempt *attempt, int code, struct str text,
		 struct error *err)
{
	struct meaning meaning = meaning_of(code);
	struct ch_reply *reply = attempt->reply;

	text = str_trim(text);
	if (code == CH_AUTHENTICATION_FAILED) {
		ch_fail(attempt, CH_DENIED, err, "%s refuses the user \"%s\" or its password",
			node->name, node->access->user[attempt->role]);
		error_hint(err, "%s",
			   node->engine ? "If engine.key has changed, run \"snuba-engine stop\"."
					: "Check CLICKHOUSE_USER and CLICKHOUSE_PASSWORD.");
	} else {
		ch_fail(attempt, meaning.failure, err, "ClickHouse error %d: %.*s", code,
			STR_ARG(essence(text)));
	}
	if (meaning.failure == CH_MISSING)
		error_hint(err, "Run \"snuba-migrate up\" to bring the tables up to date.");
	snprintf(reply->message, sizeof(reply->message), "%.*s", STR_ARG(text));
	err->code = reply->code = code;
	attempt->node_at_fault = meaning.node_at_fault;
	return -1;
}
