/* Whole reads and writes.  Each returns 0, or -1 with an error that names the file. */
#ifndef BASE_IO_H
#define BASE_IO_H

#include "base/buf.h"

int io_write(int fd, const char *name, struct str bytes, struct error *err);

/* Append all that is left to read; more than limit bytes is ST_REJECTED. */
int io_read(int fd, const char *name, size_t limit, struct buf *out, struct error *err);

/* The same for a path.  If it cannot be opened, errno says why. */
int io_read_file(const char *path, size_t limit, struct buf *out, struct error *err);

/* Replace a file atomically and durably, with mode 0600. */
int io_replace_file(const char *path, struct str bytes, struct error *err);

/* Make an empty file, or renew its time. */
int io_touch(const char *path, struct error *err);

/* Make a directory and its missing parents, with mode 0700. */
int io_make_dirs(const char *path, struct error *err);

/* Bytes fit for passwords and tokens. */
int io_random(void *bytes, size_t len, struct error *err);

#endif
