#include "consume-options.h"
#include "exporter.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATIENCE_MS = 300000, WATCHDOG_MS = 600000 };
enum { MOST_CONCURRENCY = 64, MOST_BATCH_BYTES = 512 << 20 };

static struct consume_args args = { .options = { .patience_ms = -1, .watchdog_ms = -1 } };
static struct cli_list storages;
static bool all, envelopes, ignored_flag;
static int emit = -1, reset, size_unit;
static int64_t batch_size, poll_interval_ms, queued_kbytes, queued_messages, concurrency;
static uint64_t batch_bytes;
static const char *ignored_text;

static const char *const outputs[] = { "batches", "rows", "outcomes", NULL };
static const char *const resets[] = { "earliest", "latest", "error", NULL };
static const char *const size_units[] = { "rows", "bytes", NULL };

/* Upstream's flags that tune what we do not have. */
static const struct cli_option ignored[] = {
	{ "no-strict-offset-reset", .flag = &ignored_flag },
	{ "use-rust-processor", .flag = &ignored_flag },
	{ "use-python-processor", .flag = &ignored_flag },
	{ "use-row-binary", .flag = &ignored_flag },
	{ "use-pull-consumer", .flag = &ignored_flag },
	{ "async-inserts", .flag = &ignored_flag },
	{ "enforce-schema", .flag = &ignored_flag },
	{ "no-skip-write", .flag = &ignored_flag },
	{ "log-level", .text = &ignored_text },
	{ "concurrency", .text = &ignored_text },
	{ "processes", .text = &ignored_text },
	{ "consumer-version", .text = &ignored_text },
	{ "health-check", .text = &ignored_text },
	{ "input-block-size", .text = &ignored_text },
	{ "output-block-size", .text = &ignored_text },
	{ "python-max-queue-depth", .text = &ignored_text },
	{ "max-dlq-buffer-length", .text = &ignored_text },
	{ "batch-write-timeout-ms", .text = &ignored_text },
	{ "join-timeout", .text = &ignored_text },
	{ "join-timeout-ms", .text = &ignored_text },
	{ "commit-frequency-sec", .text = &ignored_text },
	{ "quantized-rebalance-consumer-group-delay-secs", .text = &ignored_text },
	{ 0 },
};

static const struct cli_option kafka_options[] = {
	{ "consumer-group", 0, "GROUP", "read Kafka, in this group",
	  .text = &args.wishes.source.group },
	{ "all", .help = "read Kafka for every storage, in the catalog's groups", .flag = &all },
	{ "exit-at-end", .help = "drain the topics, and exit",
	  .flag = &args.wishes.source.stop_at_end },
	{ "auto-offset-reset", 0, "WHERE",
	  "a new group starts: earliest (default), latest or error", .choice = &reset,
	  .choices = resets },
	{ "bootstrap-server", 0, "HOST:PORT", "a broker, instead of DEFAULT_BROKERS",
	  .list = &args.brokers },
	{ "raw-events-topic", 0, "TOPIC", "read this, instead of the catalog's topic",
	  .text = &args.wishes.source.topic },
	{ "health-check-file", 0, "FILE", "make this anew each second",
	  .text = &args.options.health_path },
	{ "raw-topic", .text = &args.wishes.source.topic },
	{ "commit-log-topic", .text = &args.wishes.commit_log_topic },
	{ "replacements-topic", .text = &args.wishes.replacement_topic },
	{ "accepted-outcomes-topic", .text = &args.wishes.outcomes_topic },
	{ "commit-log-bootstrap-server", .list = &args.commit_log_brokers },
	{ "replacement-bootstrap-server", .list = &args.replacement_brokers },
	{ "accepted-outcomes-bootstrap-server", .list = &args.outcomes_brokers },
	{ "group-instance-id", .text = &args.wishes.source.instance_id },
	{ "max-poll-interval-ms", .count = &poll_interval_ms },
	{ "queued-max-messages-kbytes", .count = &queued_kbytes },
	{ "queued-min-messages", .count = &queued_messages },
	{ "clickhouse-concurrency", .count = &concurrency },
	{ .more = ignored },
	{ 0 },
};

static const struct cli_option options[] = {
	{ "storage", 's', "NAME", "where the messages go; with Kafka, may be repeated",
	  .list = &storages },
	{ "table", 't', "NAME", "store any JSON in this Scuba table, which its first row makes",
	  .text = &args.wishes.table },
	{ "time-field", 0, "KEY", "where a table's rows have their time (time, ts, ...)",
	  .text = &args.wishes.fields.time },
	{ "weight-field", 0, "KEY", "where a row that was sampled 1 in N has its N",
	  .text = &args.wishes.fields.weight },
	{ "envelope", .help = "each line is a message with its place, as \"kcat -J\" prints",
	  .flag = &envelopes },
	{ "resume", 0, "NAME", "go on where the last run of this name stopped",
	  .text = &args.options.resume },
	{ "follow", 'f', .help = "wait for the last file to grow, through rotations",
	  .flag = &args.options.files.follow },
	{ "emit", 0, "FORM", "print batches, rows or outcomes, and store nothing", .choice = &emit,
	  .choices = outputs },
	{ "replacements", 0, "FILE", "append replacement messages to this file",
	  .text = &args.options.replacements_path },
	{ "rejects", 0, "FILE", "append rejected messages to this, not to the quarantine",
	  .text = &args.options.rejects_path },
	{ "max-batch-size", 0, "N", "most messages in a batch (200000)", .count = &batch_size },
	{ "max-batch-time-ms", 0, "N", "longest wait for a batch to fill (1000)",
	  .count = &args.options.batch_ms },
	{ "max-batch-bytes", 0, "SIZE", "most memory for a batch", .size = &batch_bytes },
	{ "patience", 0, "TIME", "how long to wait out trouble (5m; for ever in a daemon)",
	  .duration_ms = &args.options.patience_ms },
	{ "watchdog", 0, "TIME", "exit if a thread hangs this long (10m, with Kafka or --follow)",
	  .duration_ms = &args.options.watchdog_ms },
	{ "max-batch-size-calculation", .choice = &size_unit, .choices = size_units },
	{ "max-insert-batch-size", .count = &batch_size },
	{ "max-insert-batch-time-ms", .count = &args.options.batch_ms },
	{ .more = kafka_options },
	{ .more = exporter_options },
	{ 0 },
};

static const struct cli_tool tool = {
	"snuba-consume",
	"--storage NAME [options] [file...]\n"
	"--table NAME [options] [file...]\n"
	"--envelope [options] [file...]\n"
	"--storage NAME --consumer-group GROUP [options]\n"
	"--all [options]",
	"Store messages in ClickHouse, each once: from files or standard input, one a line, or from Kafka.",
	"snuba-consume --storage errors events.jsonl\n"
	"journalctl -o json | snuba-consume --table journal\n"
	"snuba-consume --storage errors --resume app --follow /var/log/events.jsonl\n"
	"CLICKHOUSE_HOST=clickhouse DEFAULT_BROKERS=kafka:9092 snuba-consume --all",
	options,
};

static int64_t at_most(int64_t value, int64_t most)
{
	return value < most ? value : most;
}

static void check_kafka(struct cli_list files)
{
	if (files.count || envelopes || args.options.resume || args.options.files.follow)
		cli_usage("files, --envelope, --resume and --follow do not go with Kafka");
	if (all && args.wishes.source.group)
		cli_usage("--all takes its groups from the catalog, not from --consumer-group");
	if (args.wishes.table)
		return;
	if (!all && !storages.count)
		cli_usage("--consumer-group needs --storage or --table");
	if (args.wishes.source.topic && !storages.count)
		cli_usage("--raw-events-topic needs --storage");
}

/* Appending to a file that is being read would never end. */
static void check_is_no_input(const char *path, struct cli_list files)
{
	struct stat out, in;

	if (!path || stat(path, &out) < 0 || !S_ISREG(out.st_mode))
		return;
	for (size_t i = 0; i < files.count || !i; i++)
		if ((files.count ? stat(files.items[i], &in) : fstat(STDIN_FILENO, &in)) == 0 &&
		    in.st_dev == out.st_dev && in.st_ino == out.st_ino)
			cli_usage("\"%s\" cannot be both read and written", path);
}

static void check_files(struct cli_list files)
{
	if (args.wishes.source.stop_at_end || args.wishes.source.topic || args.brokers.count ||
	    args.wishes.outcomes_topic)
		cli_usage("to read Kafka, give --consumer-group or --all");
	if (storages.count > 1)
		cli_usage("files go to one --storage");
	if (!storages.count && !envelopes && !args.wishes.table)
		cli_usage("name a --storage, such as \"errors\", or a --table for any JSON");
	if (args.options.resume && emit >= 0)
		cli_usage("--resume does not go with --emit, which records nothing");
	if (args.options.files.follow && !files.count)
		cli_usage("--follow needs a file; a pipe is read to its end anyway");
	check_is_no_input(args.options.rejects_path, files);
	check_is_no_input(args.options.replacements_path, files);
}

static void check_table(void)
{
	if (args.wishes.table && (storages.count || all))
		cli_usage("--table goes with neither --storage nor --all");
	if (!args.wishes.table && (args.wishes.fields.time || args.wishes.fields.weight))
		cli_usage("--time-field and --weight-field need --table");
}

static void check_output(void)
{
	enum consume_output output = args.options.output;

	if (output == OUTPUT_BATCHES && isatty(STDOUT_FILENO))
		cli_usage("batches are binary: send them to a file or to snuba-insert");
	if (all && !storages.count && output != OUTPUT_CLICKHOUSE)
		cli_usage("--emit needs --storage");
	if (!args.wishes.sums_outcomes)
		return;
	if (all || storages.count != 1 || strcmp(storages.items[0], ITEMS_STORAGE))
		cli_usage("accepted outcomes are made from --storage " ITEMS_STORAGE " alone");
	if (output == OUTPUT_BATCHES || output == OUTPUT_ROWS)
		cli_usage("--accepted-outcomes-topic goes only with \"--emit outcomes\"");
}

struct consume_args *consume_parse(int argc, char **argv)
{
	struct cli_list files = cli_parse(&tool, argc, argv);
	struct topic_options *source = &args.wishes.source;
	struct consume_options *o = &args.options;
	bool is_daemon;

	args.kafka = all || source->group;
	is_daemon = args.kafka ? !source->stop_at_end : o->files.follow;
	if (o->patience_ms < 0)
		o->patience_ms = is_daemon ? 0 : PATIENCE_MS;
	if (o->watchdog_ms < 0)
		o->watchdog_ms = args.kafka || o->files.follow ? WATCHDOG_MS : 0;
	o->output = (enum consume_output)(OUTPUT_BATCHES + emit);
	o->files.paths = files.items;
	o->files.npaths = files.count;
	o->files.form = envelopes ? LINES_ENVELOPES : LINES_PLAIN;
	o->batch_messages = size_unit ? 0 : (size_t)batch_size;
	o->batch_bytes =
		(size_t)at_most(size_unit ? batch_size : (int64_t)batch_bytes, MOST_BATCH_BYTES);
	o->batch_ms = at_most(o->batch_ms, INT_MAX);
	o->concurrency = (int)at_most(concurrency, MOST_CONCURRENCY);

	args.wishes.storages = storages.items;
	args.wishes.nstorages = storages.count;
	args.wishes.sums_outcomes =
		o->output == OUTPUT_OUTCOMES || (args.wishes.outcomes_topic && !all);
	source->reset = (enum offset_reset)reset;
	source->observe = o->output != OUTPUT_CLICKHOUSE;
	source->patience_ms = o->patience_ms;
	source->max_poll_interval_ms = (int)at_most(poll_interval_ms, INT_MAX);
	source->prefetch_kbytes = (int)at_most(queued_kbytes, INT_MAX);
	source->prefetch_messages = (int)at_most(queued_messages, INT_MAX);

	check_table();
	(args.kafka ? check_kafka : check_files)(files);
	check_output();
	return &args;
}
