#include "stream/rotation.h"

#include <dirent.h>
#include <stdlib.h>

static bool has_rotation_suffix(const char *name, const char *base)
{
	size_t len = strlen(base);
	const char *suffix = name + len;

	return !strncmp(name, base, len) && strspn(suffix, ".-_") == 1 && suffix[1] &&
	       !suffix[strspn(suffix, "0123456789.-_")];
}

static int compare(const void *left, const void *right)
{
	const struct rotated *a = left, *b = right;

	if (a->marked != b->marked)
		return b->marked - a->marked;
	return (a->mtime_ns > b->mtime_ns) - (a->mtime_ns < b->mtime_ns);
}

/* Whether the file of that name beside the log is to be read. */
static bool consider(const struct mark *mark, const char *name, const char *base,
		     struct rotated *file)
{
	struct stat st;
	enum likeness likeness;

	if (stat(file->path, &st) < 0 || !S_ISREG(st.st_mode))
		return false;
	likeness = mark_compare(mark, file->path);
	file->mtime_ns = stat_mtime_ns(&st);
	file->marked = likeness >= FILE_COPY;
	return file->marked || (likeness == FILE_OTHER && has_rotation_suffix(name, base) &&
				file->mtime_ns >= mark->mtime_ns);
}

int rotation_list(const struct mark *mark, struct arena *arena, struct rotated **list,
		  size_t *count, struct error *err)
{
	const char *base = strrchr(mark->path, '/') + 1;
	const char *folder = arena_cstr(arena, (struct str){ mark->path, base - mark->path });
	DIR *dir = folder ? opendir(folder) : NULL;
	struct rotated marked = { 0 }, *slot;
	struct dirent *entry;

	*list = NULL;
	*count = 0;
	if (!dir)
		return error_errno(err, "cannot look for what %s was rotated to", mark->path);
	while ((entry = readdir(dir))) {
		struct rotated file;

		if (strncmp(entry->d_name, base, strcspn(base, ".")) ||
		    !strcmp(entry->d_name, base))
			continue;
		file.path = arena_printf(arena, "%s%s", folder, entry->d_name);
		if (!file.path || !consider(mark, entry->d_name, base, &file))
			continue;
		if (!file.marked && (slot = ARENA_PUSH(arena, *list, *count)))
			*slot = file;
		/* Of several copies, the last one made holds the most. */
		if (file.marked && file.mtime_ns >= marked.mtime_ns)
			marked = file;
	}
	closedir(dir);
	if (marked.path && (slot = ARENA_PUSH(arena, *list, *count)))
		*slot = marked;
	if (*count)
		qsort(*list, *count, sizeof(**list), compare);
	return arena->failed ? error_oom(err) : 0;
}
