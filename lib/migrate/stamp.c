/* Tables on first use. */
#include "migrate/stamp.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/io.h"
#include "base/settings.h"

enum { STAMP_SIZE = 512 };

static const char *in_engine(char path[PATH_MAX], const char *name)
{
	snprintf(path, PATH_MAX, "%s/engine/%s", settings_home(), name);
	return path;
}

static struct str stamp_text(char text[STAMP_SIZE], const struct catalog *catalog)
{
	snprintf(text, STAMP_SIZE, "%s %016" PRIx64 " %s\n", PACKAGE_VERSION,
		 catalog_fingerprint(catalog), setting("CLICKHOUSE_DATABASE", ""));
	return str_from(text);
}

int stamp_write(struct catalog *catalog, struct clickhouse *db, struct error *err)
{
	char path[PATH_MAX], text[STAMP_SIZE];

	if (!clickhouse_is_embedded(db))
		return 0;
	return io_replace_file(in_engine(path, "tables"), stamp_text(text, catalog), err);
}

void stamp_remove(struct clickhouse *db)
{
	char path[PATH_MAX];

	if (clickhouse_is_embedded(db))
		unlink(in_engine(path, "tables"));
}

static bool is_current(const struct catalog *catalog)
{
	char path[PATH_MAX], text[STAMP_SIZE];
	struct buf found = BUF_INIT;
	struct error ignored;
	bool current = io_read_file(in_engine(path, "tables"), STAMP_SIZE, &found, &ignored) == 0 &&
		       str_eq(buf_str(&found), stamp_text(text, catalog));

	buf_release(&found);
	return current;
}

static int update(struct catalog *catalog, struct clickhouse *db,
		  const struct migrate_options *options, struct error *err)
{
	struct arena arena = ARENA_INIT;
	const struct migration *left = migrate_up(&arena, catalog, db, options, err);

	if (left && migration_drift(left) && options->notice)
		options->notice(options->arg,
				"some tables differ from the catalog; see \"snuba-migrate plan\"");
	arena_release(&arena);
	return left ? 0 : -1;
}

int migrate_ensure(struct catalog *catalog, struct clickhouse *db,
		   const struct migrate_options *options, struct error *err)
{
	char path[PATH_MAX];
	int lock, status = 0;

	if (!clickhouse_is_embedded(db) || is_current(catalog))
		return 0;

	/* Tools that start together sleep here, rather than each poll the database's lock. */
	lock = open(in_engine(path, "tables.lock"), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (lock < 0)
		return error_errno(err, "cannot open %s", path);
	if (flock(lock, LOCK_EX) < 0)
		status = error_errno(err, "cannot lock %s", path);
	else if (!is_current(catalog))
		status = update(catalog, db, options, err);
	close(lock);
	return status;
}
