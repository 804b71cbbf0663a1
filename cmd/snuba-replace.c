/* snuba-replace: merge, unmerge and delete stored events, as replacement messages ask. */
#include <inttypes.h>
#include <limits.h>

#include "backend.h"
#include "catalog/stream.h"
#include "cli.h"
#include "exporter.h"
#include "replace/follow.h"
#include "stream/kafka.h"

static const char *const resets[] = { "earliest", "latest", "error", NULL };

static const char *storage_name = "errors", *brokers, *health_path, *ignored_text;
static struct topic_options topic;
static bool dry_run, envelope, ignored_flag;
static int reset;
static int64_t max_poll_ms, prefetch_kbytes, prefetch_messages;
static volatile sig_atomic_t stop;

static const struct cli_option options[] = {
	{ "storage", .arg = "NAME", .text = &storage_name, .help = "whose rows change (errors)" },
	{ "dry-run", 'n', .flag = &dry_run,
	  .help = "print the SQL and the number of rows instead" },
	{ "envelope", .flag = &envelope, .help = "each line is an envelope, as from kcat -J" },
	{ "consumer-group", .arg = "GROUP", .text = &topic.group, .help = "read Kafka, not files" },
	{ "replacements-topic", .arg = "TOPIC", .text = &topic.topic,
	  .help = "in place of the storage's" },
	{ "bootstrap-server", .arg = "BROKERS", .text = &brokers,
	  .help = "in place of DEFAULT_BROKERS" },
	{ "auto-offset-reset", .arg = "WHERE", .choice = &reset, .choices = resets,
	  .help = "where a new group starts: earliest, latest or error" },
	{ "exit-at-end", .flag = &topic.stop_at_end, .help = "drain the topic, then exit" },
	{ "health-check-file", .arg = "FILE", .text = &health_path,
	  .help = "make this file each second while all is well" },
	{ .more = exporter_options },
	{ "max-poll-interval-ms", .arg = "N", .count = &max_poll_ms },
	{ "queued-max-messages-kbytes", .arg = "N", .count = &prefetch_kbytes },
	{ "queued-min-messages", .arg = "N", .count = &prefetch_messages },
	{ "no-strict-offset-reset", .flag = &ignored_flag },
	{ "log-level", .arg = "LEVEL", .text = &ignored_text },
	{ 0 },
};

static const struct cli_tool tool = {
	.name = "snuba-replace",
	.usage = "[options] [FILE...]\n[options] --consumer-group GROUP",
	.summary = "Apply replacement messages, which merge, unmerge and delete stored events.",
	.example = "snuba-replace --dry-run replacements.jsonl\n"
		   "snuba-replace --storage errors --consumer-group snuba-replacers",
	.options = options,
};

static void on_signal(int number)
{
	(void)number;
	stop = 1;
}

static int to_int(int64_t value)
{
	return value < INT_MAX ? (int)value : INT_MAX;
}

static struct reader *join_group(struct follow_options *job, struct kafka **kafka,
				 struct error *err)
{
	const struct stream *stream = storage_stream(job->catalog, job->storage, err);

	if (!stream)
		return NULL;
	topic.topic = topic.topic ? topic.topic : stream->replacement_topic;
	if (!topic.topic) {
		error_set(err, ST_USAGE, "storage \"%s\" has no topic of replacements",
			  storage_name);
		return NULL;
	}
	topic.reset = reset;
	topic.patience_ms = topic.stop_at_end ? FOLLOW_PATIENCE_MS : 0;
	topic.max_poll_interval_ms = to_int(max_poll_ms);
	topic.prefetch_kbytes = to_int(prefetch_kbytes);
	topic.prefetch_messages = to_int(prefetch_messages);
	job->topic = &topic;
	job->stop = &stop;
	cli_on_stop(on_signal);
	*kafka = kafka_open(brokers, job->reporter, err);
	return *kafka ? reader_open_topic(*kafka, &topic, err) : NULL;
}

static void replace(struct follow_options *job, struct cli_list paths, struct error *err)
{
	const struct file_options files = { paths.items, paths.count,
					    envelope ? LINES_ENVELOPES : LINES_PLAIN,
					    .reporter = job->reporter };
	struct follow_counts counts = { 0 };
	struct kafka *kafka = NULL;

	if ((topic.group || (job->reader = reader_open_files(&files, err))) &&
	    (job->db = backend_open(job->catalog, topic.group, err)) &&
	    (job->state = state_open(job->db, err)) &&
	    (job->reader || (job->reader = join_group(job, &kafka, err))) &&
	    replace_follow(job, &counts, err) == 0 && counts.rejected) {
		cli_note("%" PRIu64 " of %" PRIu64 " messages %s to the quarantine",
			 counts.rejected, counts.read, dry_run ? "would go" : "went");
		if (!stop)
			cli_set_status(ST_REJECTED);
	}
	reader_close(job->reader);
	kafka_close(kafka);
	state_close(job->state);
	clickhouse_close(job->db);
}

int main(int argc, char **argv)
{
	struct cli_list paths = cli_parse(&tool, argc, argv);
	struct error err = ERROR_INIT;
	struct follow_options job = {
		.health_path = health_path,
		.explain = dry_run ? cli_write_buf : NULL,
		.reporter = { backend_notice },
	};

	if (topic.group && (paths.count || envelope || dry_run))
		cli_usage("--consumer-group takes no file, --envelope or --dry-run");
	if (!topic.group && (topic.topic || brokers || topic.stop_at_end))
		cli_usage("reading Kafka needs --consumer-group");
	job.catalog = catalog_open(&err);
	if (job.catalog && !(job.storage = catalog_storage(job.catalog, storage_name, &err)) &&
	    err.status == ST_REJECTED)
		err.status = ST_USAGE;
	if (job.storage && exporter_start(&err) == 0)
		replace(&job, paths, &err);
	catalog_close(job.catalog);
	return cli_finish(&err);
}
