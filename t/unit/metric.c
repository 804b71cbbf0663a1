/* Metrics, as Prometheus reads them. */
#include "base/metric.h"

#include <stdio.h>

#include "unit.h"

static bool shown(const char *text)
{
	struct buf out = BUF_INIT;
	bool found;

	metrics_write(&out);
	found = strstr(buf_cstr(&out), text);
	buf_release(&out);
	return found;
}

static void counters_add_and_gauges_replace(void **state)
{
	static struct metric counter = { "c_total", METRIC_COUNTER, "Help.", { "a", "b" } };
	static struct metric gauge = { "g", METRIC_GAUGE, "Help." };

	(void)state;
	assert_false(shown("c_total"));
	for (int i = 0; i < 2; i++) {
		metric_note(&counter, "x", "\"\\\n", 1e15 + i);
		metric_note(&gauge, NULL, NULL, 1700000000.25 + i);
	}
	assert_true(shown("# HELP c_total Help.\n# TYPE c_total counter\n"
			  "c_total{a=\"x\",b=\"\\\"\\\\\\n\"} 2000000000000001\n"));
	assert_true(shown("\ng 1700000001.25\n"));
}

static void a_bucket_holds_all_up_to_its_bound(void **state)
{
	static struct metric histogram = { "h", METRIC_HISTOGRAM, "Help." };

	(void)state;
	metric_note(&histogram, NULL, NULL, 0.5);
	metric_note(&histogram, NULL, NULL, 11);
	assert_true(shown("h_bucket{le=\"0.1\"} 0\nh_bucket{le=\"0.5\"} 1\n"));
	assert_true(
		shown("h_bucket{le=\"10\"} 1\nh_bucket{le=\"+Inf\"} 2\nh_sum 11.5\nh_count 2\n"));
}

static void series_are_bounded(void **state)
{
	static struct metric many = { "many", METRIC_COUNTER, "Help.", { "n" } };
	char label[16];

	(void)state;
	for (int i = 0; i <= METRIC_MAX_SERIES; i++) {
		snprintf(label, sizeof(label), "%d", i);
		metric_note(&many, label, NULL, 1);
	}
	metric_note(&many, "0", NULL, 1);
	assert_true(shown("many{n=\"0\"} 2\n"));
	assert_true(shown("many{n=\"999\"} 1\n"));
	assert_false(shown("many{n=\"1000\"}"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(counters_add_and_gauges_replace),
		cmocka_unit_test(a_bucket_holds_all_up_to_its_bound),
		cmocka_unit_test(series_are_bounded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
