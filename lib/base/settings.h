/*
 * Settings are environment variables, and the lines of one KEY=value file, so that cron, a shell
 * and a daemon agree.  The environment wins.  An empty value counts as not set.
 */
#ifndef BASE_SETTINGS_H
#define BASE_SETTINGS_H

#include "base/error.h"

/*
 * Read $SNUBA_CONFIG, or snuba.conf in sysconfdir if that exists, and pin the clock to SNUBA_NOW.
 * Call it once, before starting a thread.  The file's values never enter the environment.
 */
int settings_load(struct error *err);

/* The value, which lives as long as the process, or fallback. */
const char *setting(const char *name, const char *fallback);

/* These leave *value alone if the setting is not set.  A bad value is ST_USAGE. */
int setting_int(const char *name, int64_t least, int64_t most, int64_t *value, struct error *err);
int setting_bool(const char *name, bool *value, struct error *err);

/* Where a user's data lives: SNUBA_HOME, else snuba in XDG_DATA_HOME.  It may not exist yet. */
const char *settings_home(void);

#endif
