/* snuba-subscribe run. */
#include <signal.h>

#include "backend.h"
#include "base/settings.h"
#include "catalog/entity.h"
#include "exporter.h"
#include "subscribe.h"
#include "subscribe/scheduler.h"

enum { MOST_THREADS = 256 };
enum { MODE_GLOBAL, MODE_PARTITION, MODE_UNSET };

static const char *const resets[] = { "earliest", "latest", "error", NULL };
static const char *const modes[] = { "global", "partition", NULL };

static atomic_bool stop;
static struct scheduler_options options = {
	.patience_ms = 30000, .reload_ms = 10000, .reporter = { backend_notice }, .stop = &stop
};
static struct cli_list entities;
static const char *dataset;
static int reset = -1, mode = MODE_UNSET, form = ANNOUNCE_JSON;
static int64_t delay_ms = -1, stale_ms, threads = 16;
static bool clock_only;

static const struct cli_option run_options[] = {
	{ "entity", .arg = "NAME", .list = &entities, .help = "run only this entity's" },
	{ "dataset", .arg = "NAME", .text = &dataset, .help = "or those of this dataset" },
	{ "once", .flag = &options.once, .help = "run what has come due, and exit" },
	{ "clock", .flag = &clock_only,
	  .help = "follow the clock, even if DEFAULT_BROKERS is set" },
	{ "delay", .arg = "TIME", .duration_ms = &delay_ms,
	  .help = "how long a period waits for late rows" },
	{ "results", .arg = "FILE", .text = &options.results_path,
	  .help = "write results here (- is standard output), not to a topic" },
	{ "output", 'o', "FORMAT", "of those lines: jsonl (the default) or text", .choice = &form,
	  .choices = announce_forms },
	{ "every-result", .flag = &options.every_result,
	  .help = "write a line for each period, whatever its condition" },
	{ "consumer-group", .arg = "GROUP", .text = &options.group,
	  .help = "under which processes share the work" },
	{ "followed-consumer-group", .arg = "GROUP", .text = &options.followed_group,
	  .help = "the one that stores the data" },
	{ "auto-offset-reset", .arg = "WHERE", .choice = &reset, .choices = resets,
	  .help = "where a new group starts: earliest, latest or error" },
	{ "watermark", .arg = "MODE", .choice = &mode, .choices = modes,
	  .help = "global or partition" },
	{ "patience", .arg = "TIME", .duration_ms = &options.patience_ms,
	  .help = "before silence is idleness, and a backlog a stall (30s)" },
	{ "stale-threshold-seconds", .arg = "N", .duration_ms = &stale_ms,
	  .help = "skip the periods that are older" },
	{ "schedule-ttl", .arg = "N", .duration_ms = &options.reload_ms,
	  .help = "seconds between readings of the subscriptions (10)" },
	{ "total-concurrent-queries", .arg = "N", .count = &threads,
	  .help = "in this process (16)" },
	{ "bootstrap-server", .arg = "BROKERS", .text = &options.brokers,
	  .help = "in place of DEFAULT_BROKERS" },
	{ "raw-events-topic", .arg = "TOPIC", .text = &options.topic,
	  .help = "the followed group's, if it is not the catalog's" },
	{ "commit-log-topic", .arg = "TOPIC", .text = &options.commit_log_topic,
	  .help = "likewise" },
	{ "result-topic", .arg = "TOPIC", .text = &options.result_topic, .help = "likewise" },
	{ "commit-log", .arg = "FILE", .text = &options.commit_log_path,
	  .help = "follow a commit log in a file or pipe, to its end" },
	{ "health-check-file", .arg = "FILE", .text = &options.health_path,
	  .help = "make this anew each second" },
	{ .more = exporter_options },
	{ "no-strict-offset-reset", .flag = &(bool){ false } },
	{ "log-level", .arg = "LEVEL", .text = &(const char *){ NULL } },
	{ 0 },
};

static bool asks_for_kafka(void)
{
	return options.followed_group || options.group || options.brokers || options.topic ||
	       options.commit_log_topic || options.result_topic;
}

static void check_usage(struct cli_list operands)
{
	if (operands.count)
		cli_usage("unexpected operand \"%s\"", operands.items[0]);
	if (clock_only && (asks_for_kafka() || options.commit_log_path))
		cli_usage("--clock does not go with a group, a topic or a commit log");
	if (options.commit_log_path && (options.once || !entities.count))
		cli_usage("--commit-log needs --entity, and does not go with --once");
	if (threads < 1 || threads > MOST_THREADS)
		cli_usage("--total-concurrent-queries takes a number from 1 to %d", MOST_THREADS);
	if (options.reload_ms < 1000)
		options.reload_ms = 1000;
	if (options.patience_ms < 1000)
		cli_usage("--patience must be a second or more");
}

static int choose_entities(struct catalog *catalog, struct error *err)
{
	const struct dataset *set = dataset ? catalog_dataset(catalog, dataset, err) : NULL;

	options.entities = (struct words){ entities.items, entities.count };
	if (dataset && !set)
		return -1;
	for (size_t i = 0; set && i < entities.count; i++)
		if (!words_have(set->entities, entities.items[i]))
			return error_set(err, ST_USAGE, "dataset \"%s\" has no entity \"%s\"",
					 dataset, entities.items[i]);
	if (set && !entities.count)
		options.entities = set->entities;
	return 0;
}

static void on_signal(int number)
{
	(void)number;
	stop = true;
}

static void run(struct cli_list operands, struct arena *arena, struct error *err)
{
	bool kafka = options.commit_log_path ? options.result_topic != NULL
					     : !clock_only && (asks_for_kafka() ||
							       setting("DEFAULT_BROKERS", NULL));
	const struct services *services;

	(void)arena;
	check_usage(operands);
	if (reset < 0) /* a command line of upstream's gets its default, and no other a replay */
		reset = options.group || options.followed_group ? RESET_EARLIEST : RESET_LATEST;
	options.reset = reset;
	options.form = form;
	options.global = mode == MODE_GLOBAL;
	options.by_partition = mode == MODE_PARTITION;
	options.delay = delay_ms < 0 ? -1 : whole_seconds("delay", delay_ms);
	options.stale = whole_seconds("stale-threshold-seconds", stale_ms);
	options.threads = (int)threads;
	if (!(services = subscribe_services(kafka && !options.once, err)) ||
	    choose_entities(services->catalog, err) < 0 || exporter_start(err) < 0 ||
	    (kafka && subscribe_use_kafka(options.brokers, err) < 0))
		return;
	options.services = *services;
	cli_on_stop(on_signal);
	signal(SIGPIPE, SIG_IGN);
	scheduler_run(&options, err);
}

const struct subscribe_command run_command = {
	"run",
	{ .name = "snuba-subscribe",
	  .usage = "run [options]",
	  .summary =
		  "Evaluate subscriptions as they come due.  With Kafka, a window waits until its "
		  "data is\nstored; without, it follows the clock.",
	  .example = "snuba-subscribe run --once -o text\n"
		     "snuba-subscribe run --entity events --consumer-group alerts "
		     "--followed-consumer-group snuba-consumers",
	  .options = run_options },
	run,
};
