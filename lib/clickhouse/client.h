/*
 * Statements to ClickHouse over HTTP.  A client stands for a group of interchangeable nodes.  Any
 * number of threads may share one: each statement borrows a kept-alive connection from its pool.
 *
 * A statement moves on to the next node when that cannot change the outcome: nothing was sent,
 * or it is safe to repeat (a reader's, an insert with a token) and no output was delivered.  Each
 * node is tried once.  Waiting and trying again is the caller's choice; see enum ch_failure.
 *
 * Every statement has fixed output settings (64-bit integers bare, nan and inf quoted in JSON,
 * DateTime as "2026-01-01T00:00:00Z", "/" unescaped), and inserts synchronously.  A reader's runs
 * in UTC; a writer's runs in the server's zone, so it must give times as numbers or name their
 * zone.  An insert with no token is never deduplicated.  A request's own settings override these.
 */
#ifndef CLICKHOUSE_CLIENT_H
#define CLICKHOUSE_CLIENT_H

#include "base/buf.h"

struct ch;

/* A ClickHouse setting, or another URL parameter: query_id, session_id, param_NAME, database. */
struct ch_setting {
	const char *name, *value;
};

struct ch_request {
	const char *sql; /* of any length, unless data is given */
	const char *format; /* of the output, unless sql names one; TabSeparated by default */
	const struct ch_setting *settings;
	size_t nsettings;

	/* The rows of an "INSERT ... FORMAT name"; encoding is NULL, "lz4" (frames) or "zstd". */
	const void *data;
	size_t size;
	const char *encoding;

	/*
	 * Makes an insert exactly-once, views included: a repeat under the same token is dropped.
	 * The repeat must hold the same rows in the same single block.
	 */
	const char *token;

	bool repeatable; /* a writer's statement that may safely run twice */
	bool consistent; /* prefer the first replica, and stay on it */
	bool joins_totals; /* a reader's query that has both a join and totals */
	bool at_once; /* even for write, let the server hold up to 8 MiB of output until the end */
	int timeout_ms; /* for the whole statement; 0 waits as long as the server lives */

	/*
	 * The output is appended to into, or handed to write in pieces as it comes, or dropped.
	 * write returns 0, or sets err and returns -1 to end the statement.  It never sees the
	 * text of an error, but the statement can still fail after some output.  After a failure,
	 * into is as it was before.
	 */
	struct buf *into;
	int (*write)(void *arg, const char *data, size_t len, struct error *err);

	/* Polled at least every 100 ms; true ends the statement with CH_CANCELLED. */
	bool (*cancelled)(void *arg);
	void *arg;
};

enum ch_failure {
	CH_OK,
	CH_REFUSED, /* the statement or its rows are at fault, and a repeat would fail again */
	CH_MISSING, /* no such database, table or column: a migration may mend it */
	CH_TRANSIENT, /* unreachable, overloaded, too many parts, disk full: worth trying again */
	CH_DENIED, /* bad credentials, missing grants or an untrusted certificate */
	CH_TIMEOUT, /* timeout_ms passed; a writer's statement may still complete */
	CH_CANCELLED, /* by cancelled() or write(); likewise */
};

struct ch_reply {
	enum ch_failure failure;
	int code; /* ClickHouse's error code, or 0 if the failure was not its word */
	char message[2048]; /* its whole message, or what else went wrong */

	/* The server's counts at the start of its output, and so final if it held that whole. */
	uint64_t read_rows, read_bytes;
};

/*
 * Run one statement.  Returns 0, or -1 with err set: ST_REJECTED for CH_REFUSED, otherwise
 * ST_SERVICE (or what write() set).  reply may be NULL.
 */
int ch_run(struct ch *ch, const struct ch_request *request, struct ch_reply *reply,
	   struct error *err);

/* What one of ClickHouse's codes means, as found in err->code. */
enum ch_failure ch_failure_of(int code);

/* Run a statement and drop its output. */
int ch_exec(struct ch *ch, const char *sql, struct error *err);

/* Run a query and append its output, in this format (NULL for TabSeparated), to out. */
int ch_query(struct ch *ch, const char *sql, const char *format, struct buf *out,
	     struct error *err);

/* Run a query whose answer is one unsigned number. */
int ch_query_u64(struct ch *ch, const char *sql, uint64_t *value, struct error *err);

/* For messages: "ClickHouse at HOST:PORT" for the first node, or "the embedded engine". */
const char *ch_name(const struct ch *ch);

/* The database in which unqualified names are looked up. */
const char *ch_database(const struct ch *ch);

#endif
