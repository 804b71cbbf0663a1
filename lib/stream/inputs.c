#include "stream/inputs.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum { PIPE_BYTES = 1 << 20 };

static size_t count_paths(const struct file_options *options)
{
	return options->npaths ? options->npaths : 1;
}

static const char *path_at(const struct file_options *options, size_t index)
{
	return options->npaths ? options->paths[index] : "-";
}

/* Only the directory is resolved: the name itself may be a link that rotation moves. */
static const char *absolute(struct arena *arena, const char *path)
{
	const char *slash = strrchr(path, '/');
	const char *folder =
		slash ? arena_cstr(arena, (struct str){ path, slash + 1 - path }) : ".";
	char resolved[PATH_MAX];

	if (!strcmp(path, "-") || !folder || !realpath(folder, resolved))
		return path;
	return arena_printf(arena, "%s/%s", resolved[1] ? resolved : "", slash ? slash + 1 : path);
}

static int cannot_read(const char *path, struct error *err)
{
	error_errno(err, "cannot read %s", path);
	err->status = ST_USAGE;
	return -1;
}

static int check_path(struct inputs *inputs, const char *name, struct error *err)
{
	const char *path = absolute(&inputs->marks.arena, name);
	struct stat st;

	if (!path)
		return error_oom(err);
	if (!strcmp(name, "-"))
		return 0;
	/* Between a rotation and the next line, a log may not exist. */
	if (stat(name, &st) < 0)
		return errno == ENOENT && marks_latest(&inputs->marks, path)
			       ? 0
			       : cannot_read(name, err);
	errno = EISDIR;
	return S_ISDIR(st.st_mode) || access(name, R_OK) < 0 ? cannot_read(name, err) : 0;
}

int inputs_init(struct inputs *inputs, const struct file_options *options, struct error *err)
{
	*inputs = (struct inputs){ .options = options, .open.fd = -1 };
	if (options->bookmarks && marks_load(&inputs->marks, options->bookmarks, err) < 0)
		return -1;
	for (size_t i = 0; i < options->npaths; i++)
		if (check_path(inputs, options->paths[i], err) < 0)
			return -1;
	return 0;
}

void inputs_release(struct inputs *inputs)
{
	inputs_close(inputs, false);
	arena_release(&inputs->marks.arena);
}

static int list_rotated(struct inputs *inputs, const char *path, struct error *err)
{
	const struct mark *mark = marks_latest(&inputs->marks, path);
	enum likeness likeness = mark && *path == '/' ? mark_compare(mark, path) : FILE_SAME;

	inputs->listed = true;
	inputs->nrotated = 0;
	if (likeness == FILE_SAME)
		return 0;
	if (rotation_list(mark, &inputs->marks.arena, &inputs->rotated, &inputs->nrotated, err) < 0)
		return -1;
	if (likeness != FILE_COPY && !mark->whole &&
	    !(inputs->nrotated && inputs->rotated[0].marked))
		report(&inputs->options->reporter,
		       "%s has been replaced, and no file beside it holds the old lines: "
		       "any after line %" PRId64 " are in doubt",
		       path, mark->read.line_number);
	return 0;
}

static int open_file(struct input *input)
{
	struct stat st;

	if (!strcmp(input->name, "-")) {
		input->name = "<stdin>";
		input->fd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	} else {
		/* Without O_NONBLOCK, a FIFO that has no writer yet would stop us here. */
		input->fd = open(input->name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	}
	if (input->fd < 0 || fstat(input->fd, &st) < 0)
		return -1;
	input->regular = S_ISREG(st.st_mode) && lseek(input->fd, 0, SEEK_CUR) == 0;
	input->followed &= input->regular;
	if (S_ISFIFO(st.st_mode))
		fcntl(input->fd, F_SETPIPE_SZ,
		      PIPE_BYTES); /* fewer switches; a refusal is harmless */
	return 0;
}

enum input_result inputs_open(struct inputs *inputs, struct error *err)
{
	const struct file_options *options = inputs->options;
	struct input *input = &inputs->open;

	for (; inputs->index < count_paths(options); inputs->index++, inputs->listed = false) {
		const char *name = path_at(options, inputs->index);
		const char *path =
			inputs->listed ? input->path : absolute(&inputs->marks.arena, name);

		if (!path)
			return error_oom(err);
		if (!inputs->listed && list_rotated(inputs, path, err) < 0)
			return INPUT_FAILED;
		*input = (struct input){ -1, name, path, path };
		if (inputs->nrotated) {
			input->name = input->found = inputs->rotated->path;
			input->rotated = true;
			inputs->rotated++;
			inputs->nrotated--;
		} else {
			input->followed =
				options->follow && inputs->index + 1 == count_paths(options);
		}
		if (open_file(input) == 0)
			return INPUT_OPEN;
		if (errno != ENOENT || input->rotated || !marks_latest(&inputs->marks, path))
			return error_errno(err, "cannot read %s", input->name);
		if (input->followed)
			return INPUT_ABSENT;
	}
	return INPUT_NO_MORE;
}

void inputs_close(struct inputs *inputs, bool again)
{
	if (inputs->open.fd < 0)
		return;
	close(inputs->open.fd);
	inputs->open.fd = -1;
	if (again || !inputs->open.rotated)
		inputs->listed = false;
	if (!again && !inputs->open.rotated)
		inputs->index++;
}

bool inputs_replaced(const struct inputs *inputs)
{
	struct stat open, named;

	return fstat(inputs->open.fd, &open) == 0 && stat(inputs->open.path, &named) == 0 &&
	       named.st_ino != open.st_ino && named.st_size > 0;
}
