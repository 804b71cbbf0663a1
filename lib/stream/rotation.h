/* Where a log went when it was rotated.  For lib/stream only. */
#ifndef STREAM_ROTATION_H
#define STREAM_ROTATION_H

#include "stream/marks.h"

struct rotated {
	const char *path;
	int64_t mtime_ns;
	bool marked; /* it is the marked file, or a copy of it */
};

/*
 * List what must be read before the file that now has the mark's path, in order: the marked file
 * under its new name, if it is still in that directory, and then those that were rotated after
 * it, which are named as "app.log.1" and "app.log-20260131" are.
 */
int rotation_list(const struct mark *mark, struct arena *arena, struct rotated **list,
		  size_t *count, struct error *err);

#endif
