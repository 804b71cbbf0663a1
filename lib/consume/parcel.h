/* A run of one partition's messages and all that is made of them, delivered as a whole. */
#ifndef CONSUME_PARCEL_H
#define CONSUME_PARCEL_H

#include <stdatomic.h>

#include "base/arena.h"
#include "catalog/storage.h"
#include "consume/books.h"
#include "consume/intent.h"
#include "ingest/ingest.h"
#include "stream/reader.h"

/* What a job makes of the messages for one storage. */
struct route {
	const char *name; /* for reports and the quarantine */
	const struct storage *storage; /* NULL if nothing goes to a table */
	struct ingest *ingest; /* likewise; for the job's thread alone */
	int number; /* among its job's routes */
	bool sums_outcomes;
	atomic_bool checked; /* its tables have been found fit */
};

/* A copy of a message. */
struct kept {
	struct reading reading;
	const char *cause; /* why it is rejected, or NULL */
};

struct kept_list {
	struct kept *items;
	size_t count;
};

enum parcel_state { PARCEL_OPEN, PARCEL_SEALED, PARCEL_AWAY, PARCEL_DELIVERED };

/* What the job asks a parcel to collect. */
struct parcel_rules {
	bool keeps_messages; /* so that one whose rows are refused can be found and set aside */
	bool keeps_times; /* of receipt, for the commit log */
	bool shares_input; /* with other storages, so a message for one of those is no fault */
	bool takes_replacements;
	bool ends_at_replacements; /* they are applied on delivery, and must not see later rows */
};

struct parcel {
	/* For the job. */
	struct parcel *next;
	enum parcel_state state;
	bool rebuilt; /* its intent was found committed, and says where it ends */
	bool begun; /* its intent is committed, so some of it may be stored */
	atomic_bool abandoned; /* while it was away */
	_Atomic int64_t alive_ms; /* when its courier last asked that */
	int64_t opened_ms;
	size_t weighed, unweighed; /* see parcel_weight() */
	size_t peak; /* the most that its block has weighed, in any use */

	struct route *route;
	struct parcel_rules rules;
	int part; /* -1 if it is sent empty, to check the way */
	struct position first, end;
	const char *file; /* and line, of its first message, if that came from one */
	int64_t first_line;
	struct intent intent;
	int64_t last_time_ms;
	struct books books;

	struct block *block;
	struct accepted *sums;
	struct buf times; /* of int64_t */
	struct arena arena;
	struct kept_list stored, replacements, rejects;

	/* How far its delivery has come. */
	int step;
	size_t rejects_sent, replacements_sent;
	struct buf outcomes; /* the sums, as lines */
};

struct parcel *parcel_new(struct route *route, struct error *err);
void parcel_free(struct parcel *parcel);
void parcel_free_all(struct parcel *parcel); /* and those that follow it */

/* Empty it for another use on the same route, keeping its block's memory. */
void parcel_reset(struct parcel *parcel);

/*
 * Take a message, and return 1.  cause is NULL, or why it is rejected unseen.  Returns 0 if it must
 * go in the next parcel instead, and -1 if memory ran out.
 */
int parcel_add(struct parcel *parcel, struct reading *got, const char *cause, struct error *err);

/* Count a message that is not for this route. */
void parcel_skip(struct parcel *parcel, const struct reading *got);

/* Add a message that was counted otherwise to the rejects.  The caller lowers that count. */
int parcel_reject(struct parcel *parcel, struct kept *kept, const char *cause, struct error *err);

/* Whoever delivers it asks this often, which is also a sign of life. */
bool parcel_is_abandoned(void *parcel);

/* About how much memory it takes. */
static inline size_t parcel_weight(const struct parcel *parcel)
{
	return parcel->weighed + parcel->unweighed;
}

#endif
