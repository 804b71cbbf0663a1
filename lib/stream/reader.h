/*
 * Messages from files, pipes or a Kafka topic, behind one interface.
 *
 * The input is made of numbered parts, each in order and each with a position that can be
 * committed: the partitions of a topic, or files.  A reader belongs to one thread.
 *
 *	while ((kind = reader_next(reader, 1000, &got, err)) != READ_END && kind != READ_FAILED)
 *		if (kind == READ_MESSAGE && handle(&got.message) == 0)
 *			reader_commit(reader, got.part, &got.next, NULL, NULL, err);
 */
#ifndef STREAM_READER_H
#define STREAM_READER_H

#include "base/error.h"
#include "ingest/message.h"
#include "stream/report.h"

struct kafka;
struct reader;

/* A place between two messages of a part. */
struct position {
	int64_t at; /* a Kafka offset, or bytes into a file */

	/* To find the place again in a file: the line that ends here, and a hash of its start. */
	int64_t line_number, line_at, line_hashed;
	uint64_t line_hash;
};

enum read_kind {
	READ_FAILED = -1, /* err is set, and the reader is of no further use */
	READ_IDLE, /* nothing yet; this may come before the time is up */
	READ_MESSAGE,
	READ_BAD, /* a line that holds no message; err says why, and the payload is the line */
	READ_START, /* a part starts at its committed position; those of a topic come in a row */
	READ_CAUGHT_UP, /* a partition has no more messages for now; a file has ended */
	READ_REVOKING, /* all parts are being taken away; commits may work until the next call */
	READ_RESTARTING, /* an offset has expired, and reader_restart() has been done */
	READ_END,
};

/* What was read.  Everything is borrowed, until the next reader_next() or reader_hold(). */
struct reading {
	int part;
	int64_t at; /* where the message starts */
	struct position next; /* what to commit once all so far is dealt with */

	/* A plain line has its file's name for a topic, its number for an offset, and no time. */
	struct message message;
	struct str storage; /* that an envelope from the quarantine names */
	const char *file; /* NULL for Kafka; lasts as long as the reader */

	/* With READ_START only. */
	const char *note; /* what was committed with the position, or "" */
	int64_t end; /* with a note from Kafka: where the partition ends now */
	int nparts; /* of the whole topic, whoever reads them; 1 for a file */
};

/*
 * Wait up to timeout_ms for something to happen.  Trouble that may pass, such as a broker that is
 * down or a topic that does not exist yet, goes to the reporter and is waited out.
 */
enum read_kind reader_next(struct reader *reader, int timeout_ms, struct reading *got,
			   struct error *err);

/*
 * The same for a caller that has no room for messages: it stays in its consumer group for as long
 * as it keeps calling, and sees only READ_IDLE, READ_START, READ_REVOKING and READ_FAILED.
 */
enum read_kind reader_hold(struct reader *reader, int timeout_ms, struct reading *got,
			   struct error *err);

enum commit_result {
	COMMIT_FAILED = -1, /* as READ_FAILED */
	COMMIT_DONE,
	COMMIT_LOST, /* it may or may not be stored, and reader_restart() has been done */
	COMMIT_LATER, /* the bookmarks' store is down, as err says: try the same again */
};

/*
 * Record that a part is dealt with up to done, and wait until that is stored.  note is NULL, or
 * one short line that the next READ_START returns.  If the note speaks of messages up to a later
 * position, pass that as promised, so that a file is known again only if it still holds them.
 * For files without bookmarks this does nothing.
 */
enum commit_result reader_commit(struct reader *reader, int part, const struct position *done,
				 const struct position *promised, const char *note,
				 struct error *err);

/*
 * Kafka only: go back to what is committed.  Drop all unfinished work, on every part, and commit
 * nothing for a part until its next READ_START.  The same holds after READ_REVOKING.
 */
void reader_restart(struct reader *reader);

/*
 * Take no more from the source.  Lines that have already left a pipe are still returned, and then
 * comes READ_END.
 */
void reader_finish(struct reader *reader);

/* Make a waiting call return.  This alone may be called from any thread. */
void reader_wake(struct reader *reader);

/* Leave the consumer group, and free.  Commits nothing.  NULL is allowed. */
void reader_close(struct reader *reader);

/* Append "FILE:LINE" or "TOPIC[PARTITION]@OFFSET". */
void reading_add_place(struct buf *out, const struct reading *got);

/* Files and pipes */

/* A longer line comes in pieces of this size, each as READ_BAD. */
#define LINE_MAX_BYTES (16 << 20)

enum line_form {
	LINES_PLAIN, /* a line is a payload */
	LINES_JSON, /* so is each element of an array, or each object if they span lines */
	LINES_BASE64, /* a line is a payload in base64 */
	LINES_ENVELOPES, /* see envelope.h */
};

/* Where positions in files are kept from one run to the next: text, by name. */
struct bookmarks {
	const char *const *names, *const *values; /* all that have been saved */
	size_t count;
	enum commit_result (*save)(void *arg, const char *name, const char *value,
				   struct error *err);
	void *arg;
};

struct file_options {
	const char *const *paths; /* "-" or none at all is standard input */
	size_t npaths;
	enum line_form form;
	bool follow; /* wait for the last file to grow, and keep up with its rotation */
	const struct bookmarks *bookmarks; /* or NULL */
	struct reporter reporter;
};

/*
 * Read the files in turn, one message a line.  A byte order mark, CR before LF and blank lines are
 * passed over.  Fails at once if a file cannot be read.  The options must outlive the reader.
 */
struct reader *reader_open_files(const struct file_options *options, struct error *err);

/* Kafka */

enum offset_reset { RESET_EARLIEST, RESET_LATEST, RESET_ERROR };

struct topic_options {
	const char *topic, *group;
	const char *instance_id; /* for static membership, or NULL */

	/*
	 * Where a new group starts; that position is committed at once.  Whatever this says, an
	 * expired offset resumes at the oldest message, and so does a partition that was added.
	 */
	enum offset_reset reset;

	bool observe; /* read all from the group's offsets, but neither join nor commit */
	bool stop_at_end; /* READ_END once every part has reached what was its end at first */
	int64_t patience_ms; /* fail once trouble has lasted this long; 0 waits for ever */
	int max_poll_interval_ms; /* 0 for five minutes */
	int prefetch_kbytes, prefetch_messages; /* 0 for the defaults */
};

/* Join the group.  kafka and the options' strings must outlive the reader. */
struct reader *reader_open_topic(struct kafka *kafka, const struct topic_options *options,
				 struct error *err);

#endif
