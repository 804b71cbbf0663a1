/* What the formats share. */
#ifndef RENDER_FORMAT_H
#define RENDER_FORMAT_H

#include "render/render.h"

enum { DATE_LENGTH = sizeof("2026-01-31") - 1 };

struct render {
	struct result_sink sink;
	const struct format_ops *ops;
	struct render_options options;
	struct arena *arena;
	const struct result_column *columns;
	size_t ncolumns;
	struct str meta;
	uint64_t rows; /* before the current one */
	void *state; /* the format's own, zeroed */
	struct buf out; /* written when it has grown, between rows */
	struct buf text, scratch; /* for any use within a call */
	struct buf held; /* text that the format keeps between calls */
};

/* Running out of memory, in the arena or the buffers above, is noticed by the caller. */
struct format_ops {
	size_t state_size;
	int (*begin)(struct render *r, struct error *err);
	int (*row)(struct render *r, const struct str *cells, struct error *err);
	int (*totals)(struct render *r, const struct str *cells, struct error *err);
	int (*end)(struct render *r, struct error *err); /* may be NULL */
};

extern const struct format_ops table_ops, delimited_ops, json_ops, jsonl_ops, chart_ops;

/* Write r->out if it has grown large. */
int render_flush(struct render *r, struct error *err);

#endif
