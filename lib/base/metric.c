#include "base/metric.h"

#include <pthread.h>
#include <time.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/io.h"
#include "base/number.h"

static const struct bucket {
	double bound;
	const char *text;
} buckets[] = {
	{ 0.001, "0.001" }, { 0.005, "0.005" }, { 0.025, "0.025" }, { 0.1, "0.1" },
	{ 0.5, "0.5" },	    { 2.5, "2.5" },	{ 10, "10" },	    { 1e300, "+Inf" },
};

enum { BUCKETS = ARRAY_SIZE(buckets) };

struct series {
	const char *labels[METRIC_LABELS];
	double value; /* a histogram's sum */
	uint64_t at_most[BUCKETS];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct metric *metrics;
static struct arena arena; /* lasts as long as the process */

static struct series *find_series(struct metric *m, const char *a, const char *b)
{
	struct series fresh = { 0 }, *s;

	for (size_t i = 0; i < m->count; i++)
		if (!strcmp(m->series[i].labels[0], a) && !strcmp(m->series[i].labels[1], b))
			return &m->series[i];
	if (m->count == METRIC_MAX_SERIES || !(fresh.labels[0] = arena_cstr(&arena, str_from(a))) ||
	    !(fresh.labels[1] = arena_cstr(&arena, str_from(b))) ||
	    !(s = ARENA_PUSH(&arena, m->series, m->count)))
		return NULL;
	*s = fresh;
	if (m->count == 1) {
		m->next = metrics;
		metrics = m;
	}
	return s;
}

void metric_note(struct metric *metric, const char *a, const char *b, double value)
{
	struct series *s;

	pthread_mutex_lock(&lock);
	s = find_series(metric, a ? a : "", b ? b : "");
	if (s)
		s->value = metric->type == METRIC_GAUGE ? value : s->value + value;
	for (size_t i = 0; s && metric->type == METRIC_HISTOGRAM && i < BUCKETS; i++)
		s->at_most[i] += value <= buckets[i].bound;
	pthread_mutex_unlock(&lock);
}

static void add_label(struct buf *out, bool *any, const char *name, const char *value)
{
	buf_printf(out, "%c%s=\"", *any ? ',' : '{', name);
	for (; *value; value++) {
		if (strchr("\\\"\n", *value))
			buf_addc(out, '\\');
		buf_addc(out, *value == '\n' ? 'n' : *value);
	}
	buf_addc(out, '"');
	*any = true;
}

static void add_sample(struct buf *out, const struct metric *m, const struct series *s,
		       const char *suffix, const char *bound, double value)
{
	bool any = false;

	buf_printf(out, "%s%s", m->name, suffix);
	for (size_t i = 0; i < METRIC_LABELS && m->labels[i]; i++)
		add_label(out, &any, m->labels[i], s->labels[i]);
	if (bound)
		add_label(out, &any, "le", bound);
	buf_printf(out, "%s %.16g\n", any ? "}" : "", value);
}

static void add_series(struct buf *out, const struct metric *m, const struct series *s)
{
	if (m->type != METRIC_HISTOGRAM) {
		add_sample(out, m, s, "", NULL, s->value);
		return;
	}
	for (size_t i = 0; i < BUCKETS; i++)
		add_sample(out, m, s, "_bucket", buckets[i].text, (double)s->at_most[i]);
	add_sample(out, m, s, "_sum", NULL, s->value);
	add_sample(out, m, s, "_count", NULL, (double)s->at_most[BUCKETS - 1]);
}

static void add_heading(struct buf *out, const struct metric *m)
{
	static const char *const types[] = { "counter", "gauge", "histogram" };

	buf_printf(out, "# HELP %s %s\n# TYPE %s %s\n", m->name, m->help, m->name, types[m->type]);
}

static void add_reading(struct buf *out, const struct metric *m, const char *label, double value)
{
	add_heading(out, m);
	add_series(out, m, &(struct series){ { label }, value });
}

static void add_process(struct buf *out)
{
	static const struct metric build = {
		"snuba_build_info", METRIC_GAUGE, "Always 1.", { "version" }
	};
	static const struct metric cpu = { "process_cpu_seconds_total", METRIC_COUNTER,
					   "User and system time." };
	static const struct metric memory = { "process_resident_memory_bytes", METRIC_GAUGE,
					      "Resident memory." };
	struct buf statm = BUF_INIT;
	struct error ignored;
	struct str rest, field;
	struct timespec used;
	uint64_t pages;

	add_reading(out, &build, PACKAGE_VERSION, 1);
	if (clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used) == 0)
		add_reading(out, &cpu, NULL, (double)used.tv_sec + (double)used.tv_nsec / 1e9);
	io_read_file("/proc/self/statm", 256, &statm, &ignored);
	rest = buf_str(&statm);
	str_split(&rest, ' ', &field); /* the virtual size */
	if (str_split(&rest, ' ', &field) && parse_u64(field, &pages))
		add_reading(out, &memory, NULL, (double)pages * (double)sysconf(_SC_PAGESIZE));
	buf_release(&statm);
}

void metrics_write(struct buf *out)
{
	add_process(out);
	pthread_mutex_lock(&lock);
	for (const struct metric *m = metrics; m; m = m->next) {
		add_heading(out, m);
		for (size_t i = 0; i < m->count; i++)
			add_series(out, m, &m->series[i]);
	}
	pthread_mutex_unlock(&lock);
}
