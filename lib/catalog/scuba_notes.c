/* An empty file in SNUBA_HOME/tables for each Scuba table that this machine has written to. */
#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/io.h"
#include "base/settings.h"
#include "catalog/scuba.h"

static const char *path_of(struct buf *path, const char *name)
{
	buf_reset(path);
	buf_printf(path, "%s/tables/%s", settings_home(), name);
	return buf_cstr(path);
}

void scuba_note(const struct scuba *table, bool exists)
{
	struct buf path = BUF_INIT;
	struct error ignored;
	int fd = -1;

	if (!exists)
		unlink(path_of(&path, table->name));
	else if (io_make_dirs(path_of(&path, ""), &ignored) == 0)
		fd = open(path_of(&path, table->name), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	if (fd >= 0)
		close(fd);
	buf_release(&path);
}

int scuba_noted(struct arena *arena, struct words *names, struct error *err)
{
	struct buf path = BUF_INIT;
	DIR *dir = opendir(path_of(&path, ""));

	for (const struct dirent *file; dir && (file = readdir(dir));) {
		const char **slot =
			*file->d_name == '.' ? NULL : ARENA_PUSH(arena, names->items, names->count);

		if (slot)
			*slot = arena_cstr(arena, str_from(file->d_name));
	}
	if (dir)
		closedir(dir);
	buf_release(&path);
	return arena->failed ? error_oom(err) : 0;
}
