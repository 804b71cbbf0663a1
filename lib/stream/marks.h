/*
 * How far each file has been read.  A file is known by what it holds, not by its name, so it is
 * found again after it has been renamed or copied.  For lib/stream only.
 */
#ifndef STREAM_MARKS_H
#define STREAM_MARKS_H

#include <sys/stat.h>

#include "base/arena.h"
#include "stream/reader.h"

struct mark {
	int part; /* its index */
	const char *path; /* absolute: the name that the user gave, before any rotation */
	const char *found; /* where it was seen last */
	uint64_t inode;
	int64_t mtime_ns;

	struct position head; /* after its first line */
	struct position read; /* where to go on */
	struct position known; /* the furthest that it is known to reach */
	const char *note;

	bool started; /* READ_START has been returned */
	bool whole; /* it was read to its end after it had been rotated */
};

struct marks {
	struct arena arena;
	struct mark **list; /* oldest first */
	size_t count;
};

int marks_load(struct marks *marks, const struct bookmarks *saved, struct error *err);

enum commit_result mark_save(const struct mark *mark, const struct bookmarks *to,
			     const struct position *done, const struct position *promised,
			     const char *note, struct error *err);

/* The mark of the file that has this first line, or a new one.  fd is -1 for a pipe. */
struct mark *marks_find(struct marks *marks, int fd, const struct position *head,
			struct error *err);

/* The mark of the file that had this name last, or NULL. */
struct mark *marks_latest(const struct marks *marks, const char *path);

/* Note the file's inode and time. */
void mark_stat(struct mark *mark, int fd);

/* Fill in the hash of a position from the line that ends there. */
void position_hash(struct position *position, struct str line);

bool position_eq(const struct position *a, const struct position *b);

/* Whether the file reaches this position, and has the same line there. */
bool file_holds(int fd, const struct position *position);

enum likeness {
	FILE_OTHER,
	FILE_EARLIER, /* a copy that was made before the file had grown this far */
	FILE_COPY,
	FILE_SAME,
};

/* What the file of this name is to the marked one. */
enum likeness mark_compare(const struct mark *mark, const char *path);

static inline int64_t stat_mtime_ns(const struct stat *st)
{
	return (int64_t)st->st_mtim.tv_sec * 1000000000 + st->st_mtim.tv_nsec;
}

#endif
