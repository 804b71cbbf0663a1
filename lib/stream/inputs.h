/*
 * The files that a reader opens, one after another: those that were named and, before each, those
 * that it has been rotated to since it was last read.  For lib/stream only.
 */
#ifndef STREAM_INPUTS_H
#define STREAM_INPUTS_H

#include "stream/rotation.h"

struct input {
	int fd; /* -1 if none is open */
	const char *name; /* for messages */
	const char *path, *found; /* as in a mark */
	bool regular; /* not a pipe or a terminal */
	bool rotated; /* so nothing more will be written to it */
	bool followed;
};

struct inputs {
	const struct file_options *options;
	struct marks marks; /* its arena holds the names too */
	size_t index; /* of the path being read */
	bool listed; /* rotated is for that path */
	struct rotated *rotated;
	size_t nrotated;
	struct input open;
};

/* Load the bookmarks, and check that every file can be read. */
int inputs_init(struct inputs *inputs, const struct file_options *options, struct error *err);
void inputs_release(struct inputs *inputs);

enum input_result { INPUT_FAILED = -1, INPUT_OPEN, INPUT_ABSENT, INPUT_NO_MORE };

/* Open the next file.  INPUT_ABSENT: the followed one has not been made anew yet. */
enum input_result inputs_open(struct inputs *inputs, struct error *err);

/* Close the open file.  With again, look afresh at what its path now names. */
void inputs_close(struct inputs *inputs, bool again);

/* Whether the writer has moved on to another file under the open one's name. */
bool inputs_replaced(const struct inputs *inputs);

#endif
