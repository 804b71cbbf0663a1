/*
 * A result as text.  The bytes depend only on the result and these options, never on the locale or
 * the time zone.  Every format but the chart streams, in memory that does not grow with the rows.
 */
#ifndef RENDER_RENDER_H
#define RENDER_RENDER_H

#include "base/arena.h"
#include "run/result.h"

enum format { FORMAT_TABLE, FORMAT_CSV, FORMAT_TSV, FORMAT_JSON, FORMAT_JSONL, FORMAT_CHART };

/* In the order of enum format; ends in NULL. */
extern const char *const format_names[];

enum { CHART_MAX_ROWS = 1000000 };

struct render_options {
	enum format format;
	unsigned width; /* of the terminal that shows the output, or 0 if none does */
	bool color;
	int (*write)(void *arg, struct str bytes, struct error *err);
	void *arg;
};

/* A sink that writes what it receives.  Release it before the arena.  NULL if no memory. */
struct result_sink *render_open(struct arena *arena, const struct render_options *options,
				struct error *err);

/*
 * Write what remains of a whole result.  FORMAT_JSON stops after the members data, meta and
 * totals: close the object with response_add_report(), or with a brace.
 */
int render_finish(struct result_sink *sink, struct error *err);

void render_release(struct result_sink *sink);

#endif
