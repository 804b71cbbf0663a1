/* Private to this folder: writing a block in Native's form. */
#ifndef BATCH_WRITER_H
#define BATCH_WRITER_H

#include "batch/block.h"

/* What is not yet in the form in which it is sent passes through `text`. */
struct native_writer {
	block_run_fn *add;
	struct buf *out, text;
};

void native_add_varint(struct buf *out, uint64_t n);
void native_add_string(struct buf *out, struct str s);

/* Hand over the text, as values of this width. */
void native_flush(struct native_writer *w, size_t width);

void native_add_values(struct native_writer *w, const struct vector *v);

/* The whole column, with its name and type. */
void native_add_object(struct native_writer *w, const struct object *object);

struct used_key {
	const struct object_key *key;
	size_t count; /* of its values */
};

/* The map of the keys that have no column of their own.  They must be sorted by path. */
void native_add_shared(struct native_writer *w, const struct used_key *keys, size_t count,
		       size_t rows);

#endif
