/*
 * The embedded ClickHouse, as other processes see it: finding, starting and stopping it.
 * engine/serve.h is the engine itself.  In settings_home():
 *
 *	engine.key	the password of the users "reader" and "writer"
 *	engine.lock	holds the last port; its bytes are the locks in engine/lock.h
 *	engine.d/	the user's additions to the configuration
 *	engine/		data, logs and generated configuration: all that the engine can write
 */
#ifndef ENGINE_ENGINE_H
#define ENGINE_ENGINE_H

#include <sys/types.h>

#include "base/error.h"

#define ENGINE_HOST "127.0.0.1"
#define ENGINE_DATABASE "snuba"

/* One thread at a time may use this. */
struct engine {
	int lock;
	bool in_use;
	char password[256];

	/* As of the last call: */
	pid_t pid; /* 0 if none is ready */
	unsigned port;
	bool confined; /* its file access is limited */
};

/* Make the home and the password if they are missing.  On failure there is nothing to close. */
int engine_open(struct engine *engine, struct error *err);
void engine_close(struct engine *engine);

/* Is an engine ready?  This costs no round trip. */
bool engine_find(struct engine *engine);

/*
 * Start an engine unless one is ready, and return 1 if this call started it, else 0, or -1.  Of
 * many callers at once, one starts it and the others wait.  It stays at least until engine_close(),
 * and then until it has been unused for a while; with stay, until it is stopped.
 */
int engine_start(struct engine *engine, bool stay, struct error *err);

/* Stop it and wait until it has gone.  Returns 1, or 0 if none was running, or -1. */
int engine_stop(struct engine *engine, struct error *err);

#endif
