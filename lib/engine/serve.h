/* Being the engine: this process hosts ClickHouse (libchdb) as a server on loopback. */
#ifndef ENGINE_SERVE_H
#define ENGINE_SERVE_H

#include "engine/engine.h"

struct engine_options {
	bool transient; /* leave when unused for SNUBA_ENGINE_IDLE, unless told to stay */

	/* Called once, from another thread, when the engine answers. */
	void (*ready)(const struct engine *engine, void *arg);
	void *arg;
};

/*
 * Serve until SIGTERM, SIGINT or SIGHUP.  This takes the process over: its directory, environment,
 * signals, standard input and access to files.  So call it with no other thread running, and only
 * exit afterwards.  ClickHouse writes the cause of a failed start to standard error.
 */
int engine_serve(const struct engine_options *options, struct error *err);

#endif
