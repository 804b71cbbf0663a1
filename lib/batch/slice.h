/* One slice's share of a Native block, for storage sets that are sliced by organization. */
#ifndef BATCH_SLICE_H
#define BATCH_SLICE_H

#include "base/buf.h"
#include "catalog/cluster.h"

/*
 * Replace the contents of out with a block of those rows whose organization, in the named column,
 * belongs to this slice.  The block is as block_write_native() makes them.  Returns how many rows
 * there are, or -1.
 */
int64_t slice_rows(struct str native, const char *column, const struct placement *placement,
		   size_t slice, struct buf *out, struct error *err);

#endif
