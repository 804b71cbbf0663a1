/* Private to this folder: one connection to Redis, shared by all threads. */
#ifndef STATE_REDIS_H
#define STATE_REDIS_H

#include "base/arena.h"
#include "base/error.h"

struct redis;

/* The words of a command, or the strings of a reply with its nested arrays flattened. */
struct redis_words {
	const char **items;
	size_t count;
};

/* Contacts nothing yet. */
struct redis *redis_open(struct error *err);
void redis_close(struct redis *redis);

/* Append a word.  Failure marks the arena, which redis_run() checks. */
void redis_add(struct redis_words *words, struct arena *arena, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* Run a command that is safe to repeat.  reply may be NULL; nil and numbers add nothing to it. */
int redis_run(struct redis *redis, struct redis_words command, struct arena *arena,
	      struct redis_words *reply, struct error *err);

#endif
