/* The steps before ClickHouse is loaded.  Each works in the engine's directory, the current one. */
#ifndef ENGINE_PREPARE_H
#define ENGINE_PREPARE_H

#include "base/error.h"

/* Write config.xml and users.xml.  An http_port of 0 means any; a tcp_port of 0 means none. */
int engine_configure(const char *password, unsigned http_port, unsigned tcp_port,
		     struct error *err);

/* Forget each insert token whose part, and each database whose definition, never came to be. */
int engine_repair(struct error *err);

/*
 * Deny this thread, and those it starts, all files but the engine's own, the library and what the
 * system must provide.  Returns 1, or 0 if the kernel has no Landlock, or -1.
 */
int engine_confine(const char *library, struct error *err);

#endif
