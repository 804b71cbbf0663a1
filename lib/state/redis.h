/* Private to this folder: one connection to Redis, shared by all threads. */
#ifndef STATE_REDIS_H
#define STATE_REDIS_H

#include "catalog/node.h"

struct redis;

/* Contacts nothing yet. */
struct redis *redis_open(struct error *err);
void redis_close(struct redis *redis);

#define COMMAND(...) \
	((struct words){ (const char *[]){ __VA_ARGS__ }, \
			 sizeof((const char *[]){ __VA_ARGS__ }) / sizeof(char *) })

/* Append a word.  Failure marks the arena, which redis_run() checks. */
void redis_add(struct words *words, struct arena *arena, const char *format, ...) PRINTF_LIKE(3, 4);

/* Run a command that is safe to repeat.  Unless reply is NULL, append the answer's strings to it.
 */
int redis_run(struct redis *redis, struct words command, struct arena *arena, struct words *reply,
	      struct error *err);

#endif
