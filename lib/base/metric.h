/*
 * What a process counts of its own work, for Prometheus.  Define a metric as a static variable
 * beside the code that it measures; it shows once it has been touched.  Any thread may call these.
 */
#ifndef BASE_METRIC_H
#define BASE_METRIC_H

#include "base/buf.h"

enum metric_type { METRIC_COUNTER, METRIC_GAUGE, METRIC_HISTOGRAM /* of seconds */ };

/* Labels must come from a small set: a metric's further series are not counted. */
enum { METRIC_LABELS = 2, METRIC_MAX_SERIES = 1000 };

struct metric {
	const char *name;
	enum metric_type type;
	const char *help;
	const char *labels[METRIC_LABELS]; /* their names; NULL for fewer */

	/* Private. */
	struct series *series;
	size_t count;
	struct metric *next;
};

/*
 * Add to a counter, set a gauge, or put one observation in a histogram.  a and b are the values of
 * its labels, or NULL for those that it lacks.
 */
void metric_note(struct metric *metric, const char *a, const char *b, double value);

/* Append all metrics, and the process's use of CPU and memory, in Prometheus's text format. */
#define METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"
void metrics_write(struct buf *out);

#endif
