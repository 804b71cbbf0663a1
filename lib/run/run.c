/* From a statement to its result. */
#include "run/run.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "base/time.h"

struct settings {
	struct ch_setting items[16];
	size_t count;
	char seconds[24];
};

static void set(struct settings *s, const char *name, const char *value)
{
	s->items[s->count++] = (struct ch_setting){ name, value };
}

/*
 * Only the reply's headers tell what was read to make literals.  So they are for results that
 * ClickHouse can hold until the end; of one that outgrows the buffer, the counts may fall short.
 */
static const char *choose_format(struct settings *s, bool literals)
{
	if (!literals) {
		set(s, "output_format_json_named_tuples_as_objects", "0");
		return DECODE_JSON;
	}
	set(s, "format_custom_escaping_rule", "Quoted");
	set(s, "format_custom_field_delimiter", ",");
	set(s, "format_custom_row_before_delimiter", "[");
	set(s, "format_custom_row_after_delimiter", "]\n");
	set(s, "output_format_parallel_formatting", "0");
	return DECODE_LITERALS;
}

static void choose_settings(struct settings *s, const struct statement *statement,
			    const struct run_options *options)
{
	enum { LARGE_SQL = 16 << 10 };

	if (statement->sql.len > LARGE_SQL) { /* the planner has limits of its own */
		set(s, "max_ast_elements", "5000000");
		set(s, "max_expanded_ast_elements", "5000000");
	}
	/* To try in vain to answer from the indexes alone is a fifth of a small query's cost. */
	if (statement->beyond_keys)
		set(s, "optimize_use_implicit_projections", "0");
	if (statement->shards_missing)
		set(s, "skip_unavailable_shards", "1");
	if (statement->consistent)
		set(s, "max_threads", "1");
	if (options->timeout_ms) { /* in case a proxy hides our leaving from the server */
		snprintf(s->seconds, sizeof(s->seconds), "%" PRId64,
			 options->timeout_ms / 1000 + 2);
		set(s, "max_execution_time", s->seconds);
	}
}

struct reading {
	struct decoder decoder;
	const struct run_options *options;
	bool failed; /* on our side */
};

static int on_output(void *arg, const char *data, size_t len, struct error *err)
{
	struct reading *reading = arg;

	reading->failed = decoder_feed(&reading->decoder, (struct str){ data, len }, err) < 0;
	return reading->failed ? -1 : 0;
}

static bool is_cancelled(void *arg)
{
	const struct run_options *options = ((const struct reading *)arg)->options;

	return options->cancelled(options->arg);
}

static int blame_clickhouse(struct error *err, int code)
{
	err->kind = "clickhouse";
	err->code = code;
	return -1;
}

int run_cancelled(struct error *err)
{
	error_set(err, ST_SERVICE, "the query was cancelled");
	return blame_clickhouse(err, RUN_CANCELLED);
}

static int classify(const struct ch_reply *reply, const struct run_options *options,
		    struct error *err)
{
	if (reply->failure == CH_CANCELLED)
		return run_cancelled(err);
	if (reply->code || reply->failure != CH_TIMEOUT)
		return blame_clickhouse(err, reply->code ? reply->code : RUN_UNREACHABLE);
	error_set(err, ST_SERVICE, "the query took longer than the limit of %g seconds",
		  (double)options->timeout_ms / 1000);
	return blame_clickhouse(err, RUN_TIMED_OUT);
}

static int ask(const struct statement *statement, bool literals, struct reading *reading,
	       struct error *err)
{
	const struct run_options *options = reading->options;
	struct settings settings = { 0 };
	struct ch_request request = {
		.sql = statement->sql.p,
		.format = choose_format(&settings, literals),
		.settings = settings.items,
		.consistent = statement->consistent,
		.joins_totals = statement->joins_totals,
		.at_once = literals,
		.timeout_ms = options->timeout_ms < INT_MAX ? (int)options->timeout_ms : INT_MAX,
		.write = on_output,
		.cancelled = options->cancelled ? is_cancelled : NULL,
		.arg = reading,
	};
	struct ch_reply reply;

	choose_settings(&settings, statement, options);
	request.nsettings = settings.count;
	if (ch_run(statement->client, &request, &reply, err) < 0)
		return reading->failed ? -1 : classify(&reply, options, err);
	if (literals) {
		reading->decoder.stats.read_rows = reply.read_rows;
		reading->decoder.stats.read_bytes = reply.read_bytes;
	}
	return decoder_finish(&reading->decoder, err);
}

int run_statement(const struct statement *statement, const struct run_options *options,
		  struct arena *arena, struct result_sink *sink, struct result_stats *stats,
		  struct error *err)
{
	const struct reading fresh = { { arena, statement->outputs, statement->noutputs, sink },
				       options };
	struct reading reading = fresh;
	int64_t started = time_now_ms();
	int result = ask(statement, statement->few_rows, &reading, err);

	if (reading.decoder.wants_json) {
		decoder_release(&reading.decoder);
		error_clear(err);
		reading = fresh;
		result = ask(statement, false, &reading, err);
	}
	*stats = reading.decoder.stats;
	stats->elapsed_ms = time_now_ms() - started;
	decoder_release(&reading.decoder);
	return result;
}
