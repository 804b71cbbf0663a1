/* Positions in files, kept in the state store under a name that one process holds at a time. */
#ifndef CONSUME_RESUME_H
#define CONSUME_RESUME_H

#include "base/arena.h"
#include "state/state.h"
#include "stream/reader.h"

struct resume {
	struct bookmarks bookmarks;
	struct state *state;
	struct state_lock *lock;
	const char *key;
	struct arena arena;
};

/* Each storage has names of its own.  After a failure, release it all the same. */
int resume_init(struct resume *resume, struct state *state, const char *storage, const char *name,
		struct error *err);
void resume_release(struct resume *resume);

#endif
