/* A private engine for a unit test, which starts at its first use. */
#ifndef T_UNIT_ENGINE_H
#define T_UNIT_ENGINE_H

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/settings.h"
#include "engine/engine.h"
#include "unit.h"

/* Fail with the error's message unless the call, which may use err, returns 0 or more. */
#define assert_ok(call) \
	do { \
		struct error err = ERROR_INIT; \
		if ((call) < 0) \
			fail_msg("%s: %s", #call, err.message); \
	} while (0)

/* No setting of the user's may lead a test to their data, so the environment starts afresh. */
static inline int make_home(void)
{
	const char *build = getenv("SNUBA_BUILD");
	char home[] = "/tmp/snuba-test-XXXXXX", path[2 * PATH_MAX];

	snprintf(path, sizeof(path), "%s:%s", build ? build : ".", getenv("PATH"));
	if (!mkdtemp(home))
		return -1;
	clearenv();
	setenv("CMOCKA_MESSAGE_OUTPUT", "TAP", 1);
	setenv("PATH", path, 1);
	setenv("SNUBA_CONFIG", "/dev/null", 1);
	setenv("SNUBA_ENGINE_IDLE", "1m", 1);
	return setenv("SNUBA_HOME", home, 1);
}

static inline int stop_engine(void)
{
	struct error err = ERROR_INIT;
	struct engine engine;
	int result = engine_open(&engine, &err) < 0 ? -1 : engine_stop(&engine, &err);

	engine_close(&engine);
	return result;
}

static inline int remove_entry(const char *path, const struct stat *st, int kind, struct FTW *walk)
{
	(void)st, (void)kind, (void)walk;
	return remove(path);
}

static inline int remove_home(void)
{
	return stop_engine() < 0 ? -1
				 : nftw(settings_home(), remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

#endif
