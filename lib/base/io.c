#include "base/io.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int io_write(int fd, const char *name, struct str bytes, struct error *err)
{
	while (bytes.len) {
		ssize_t done = TEMP_FAILURE_RETRY(write(fd, bytes.p, bytes.len));

		if (done < 0)
			return error_errno(err, "cannot write %s", name);
		bytes = str_after(bytes, (size_t)done);
	}
	return 0;
}

int io_read(int fd, const char *name, size_t limit, struct buf *out, struct error *err)
{
	size_t start = out->len;

	while (out->len - start <= limit) {
		char *to = buf_reserve(out, 4096);
		ssize_t got;

		if (!to)
			return error_oom(err);
		got = TEMP_FAILURE_RETRY(read(fd, to, out->cap - out->len - 1));
		if (got <= 0)
			return got ? error_errno(err, "cannot read %s", name) : 0;
		out->len += (size_t)got;
	}
	return error_set(err, ST_REJECTED, "%s is larger than the limit of %zu bytes", name, limit);
}

int io_read_file(const char *path, size_t limit, struct buf *out, struct error *err)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), result;

	if (fd < 0)
		return error_errno(err, "cannot open %s", path);
	result = io_read(fd, path, limit, out, err);
	close(fd);
	return result;
}

static int sync_parent(char *path, struct error *err)
{
	const char *parent = dirname(path);
	int fd = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	int result = fd < 0 || fsync(fd) < 0 ? error_errno(err, "cannot sync %s", parent) : 0;

	if (fd >= 0)
		close(fd);
	return result;
}

int io_replace_file(const char *path, struct str bytes, struct error *err)
{
	char temporary[PATH_MAX];
	int fd, result;

	snprintf(temporary, sizeof(temporary), "%s.XXXXXX", path);
	fd = mkostemp(temporary, O_CLOEXEC);
	if (fd < 0)
		return error_errno(err, "cannot write %s", path);
	result = io_write(fd, path, bytes, err);
	if (!result && (fsync(fd) < 0 || rename(temporary, path) < 0))
		result = error_errno(err, "cannot write %s", path);
	close(fd);
	if (result < 0)
		unlink(temporary);
	return result < 0 ? -1 : sync_parent(temporary, err);
}

int io_touch(const char *path, struct error *err)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
	int result =
		fd < 0 || futimens(fd, NULL) < 0 ? error_errno(err, "cannot write %s", path) : 0;

	if (fd >= 0)
		close(fd);
	return result;
}

int io_make_dirs(const char *path, struct error *err)
{
	char part[PATH_MAX];
	const char *end = path;

	while (*end) {
		end = strchrnul(end + 1, '/');
		snprintf(part, sizeof(part), "%.*s", (int)(end - path), path);
		if (mkdir(part, 0700) < 0 && errno != EEXIST)
			return error_errno(err, "cannot make the directory %s", part);
	}
	return 0;
}

int io_random(void *bytes, size_t len, struct error *err)
{
	return getentropy(bytes, len) < 0 ? error_errno(err, "cannot get random bytes") : 0;
}
