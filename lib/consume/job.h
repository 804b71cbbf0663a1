/*
 * One input at work, on one thread, which alone reads and commits.  gather.c turns what is read
 * into parcels, dispatch.c sees each through its commits and its delivery, and job.c runs the two.
 */
#ifndef CONSUME_JOB_H
#define CONSUME_JOB_H

#include "base/map.h"
#include "consume/courier.h"

/* What the jobs of a process share. */
struct commons {
	const struct consume_options *options;
	uint64_t recipe; /* see struct intent */

	/* Together, parcels may weigh most_bytes, and one job's may weigh job_bytes of that. */
	atomic_size_t held_bytes;
	size_t most_bytes, job_bytes;
	size_t batch_bytes, batch_messages;
	size_t spare_bytes; /* that a job may keep for later parcels */

	atomic_bool stopping;
	pthread_mutex_t lock;
	struct books books; /* under the lock */
};

/* One part of the input: a partition, or a file. */
struct lane {
	struct position position; /* where the next parcel starts */
	struct parcel *open;
	bool has_intent; /* which the next parcel must carry out */
	struct intent intent;
	bool started;
	struct books books; /* not yet reported */
};

struct job {
	struct commons *commons;
	const struct consume_options *options;
	const struct consume_task *task;
	char name[384];
	struct reader *reader;
	struct file_options files;
	atomic_uint turns; /* of its loop: a sign of life */

	struct arena arena;
	struct route *route; /* for every message, or NULL if each names its own */
	struct map routes;
	bool saw_other_storage;

	struct lane *lanes;
	size_t nlanes;
	struct parcel *parcels; /* oldest first */
	struct parcel *spares;
	size_t held_bytes, allowed_bytes;
	int64_t flush_ms; /* how long a parcel stays open */
	int64_t wary_until_ms; /* rows were refused lately, so parcels keep their messages */
	int64_t scouted_ms;
	bool pause; /* dispatch.c should run before more is read */
	bool dropped_begun; /* a begun batch was dropped, and the reader has not restarted yet */
	bool ended; /* the reader has no more */

	struct courier *couriers;
	size_t ncouriers;
	struct trouble trouble;
	struct error last_trouble;
	int64_t retry_ms, backoff_ms;
};

/* job.c.  After a failure to open, release it all the same. */
int job_open(struct job *job, struct commons *commons, const struct consume_task *task,
	     const struct bookmarks *bookmarks, struct error *err);
int job_run(struct job *job, struct error *err);
void job_release(struct job *job);

/* gather.c */
int gather_open(struct job *job, struct error *err);
int gather_start(struct job *job, const struct reading *got, struct error *err);
int gather_message(struct job *job, struct reading *got, const char *cause, struct error *err);
int gather_caught_up(struct job *job, const struct reading *got, struct error *err);
void gather_seal(struct job *job, struct parcel *parcel);

/* Send an empty parcel along the job's route: it checks the tables, and tends the replacer. */
int gather_scout(struct job *job, struct error *err);

/* Take a parcel off the job's list, to be used again or freed. */
void gather_retire(struct job *job, struct parcel *parcel);

/* Drop all unfinished work: the reader starts over. */
void gather_forget(struct job *job);

/* Whether some batch that was begun before is still being built again. */
bool gather_is_rebuilding(const struct job *job);

/* dispatch.c: collect what has come back, seal what is due, and send what can go. */
int dispatch(struct job *job, struct error *err);

/* Collect and commit only.  Returns how many parcels are still away, or -1. */
int dispatch_collect(struct job *job, struct error *err);

/* Whether more may be read, and how long dispatch() can wait unless a courier comes back. */
bool dispatch_has_room(const struct job *job);
int dispatch_wait_ms(const struct job *job);

#endif
