/* snuba-consume: store messages from files, pipes or Kafka in ClickHouse. */
#include <inttypes.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "backend.h"
#include "base/io.h"
#include "base/number.h"
#include "base/time.h"
#include "consume-options.h"
#include "exporter.h"
#include "state/runtime.h"

enum { PROGRESS_AFTER_MS = 500, OWN_MAPPING_BYTES = 256 << 10 };

static struct consumer *_Atomic running;
static volatile sig_atomic_t interrupted;

static void on_signal(int number)
{
	struct consumer *consumer = running;

	(void)number;
	interrupted = true;
	if (consumer)
		consumer_stop(consumer);
}

static int emit(struct str bytes, struct error *err)
{
	int result;

	flockfile(stdout);
	result = io_write(STDOUT_FILENO, "standard output", bytes, err);
	funlockfile(stdout);
	return result;
}

/* With no brokers, leave *kafka NULL unless it is required. */
static int open_kafka(struct kafka **kafka, struct cli_list brokers, bool required,
		      struct error *err)
{
	struct buf list = BUF_INIT;

	if (!brokers.count && !required)
		return 0;
	for (size_t i = 0; i < brokers.count; i++)
		buf_printf(&list, "%s%s", i ? "," : "", brokers.items[i]);
	*kafka = kafka_open(list.len ? buf_cstr(&list) : NULL, (struct reporter){ backend_notice },
			    err);
	buf_release(&list);
	return *kafka ? 0 : -1;
}

static int open_input(struct consume_args *args, struct arena *arena, struct error *err)
{
	struct consume_options *o = &args->options;
	static struct consume_task task;
	struct task_list tasks = { &task, 1 };

	if (args->kafka) {
		if (tasks_for_kafka(arena, o->catalog, &args->wishes, &tasks, err) < 0 ||
		    open_kafka(&o->kafka, args->brokers, true, err) < 0 ||
		    open_kafka(&o->commit_log_kafka, args->commit_log_brokers, false, err) < 0 ||
		    open_kafka(&o->replacement_kafka, args->replacement_brokers, false, err) < 0 ||
		    open_kafka(&o->outcomes_kafka, args->outcomes_brokers, false, err) < 0)
			return -1;
	} else if (args->wishes.table) {
		if (!(task.storage = tasks_table(arena, o->catalog, &args->wishes, err)))
			return -1;
	} else if (args->wishes.nstorages) {
		task.sums_outcomes = args->wishes.sums_outcomes;
		task.storage = tasks_storage(o->catalog, args->wishes.storages[0], err);
		if (!task.storage)
			return -1;
	}
	/* Many jobs take turns with the memory, so what one frees must leave its thread's heap. */
	if (tasks.count > 1)
		mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_BYTES);
	o->tasks = tasks.items;
	o->ntasks = tasks.count;
	return 0;
}

static int open_output(struct consume_options *o, struct error *err)
{
	o->emit = emit;
	o->reporter.line = backend_notice;
	if (o->output != OUTPUT_CLICKHOUSE)
		return 0;
	o->db = backend_open(o->catalog, o->kafka != NULL, err);
	o->state = o->db ? state_open(o->db, err) : NULL;
	return o->state ? 0 : -1;
}

static void show_progress(struct consumer *consumer, int64_t elapsed_ms)
{
	struct books books = consumer_books(consumer);
	struct buf size = BUF_INIT;

	buf_add_size(&size, books.bytes);
	cli_progress("%" PRIu64 " messages (%s), %" PRIu64 " a second, %" PRIu64 " rejected",
		     books_read(&books), buf_cstr(&size),
		     books_read(&books) * 1000 / (uint64_t)elapsed_ms, books.quarantined);
	buf_release(&size);
}

/* False if there is nothing to tell yet. */
static bool tell_clocks(const struct consume_options *o, const struct books *books)
{
	const struct storage *storage = o->tasks->storage;
	struct buf text = BUF_INIT;

	if (!books->clocks.used && !books->clocks.lacking)
		return false;
	books_describe_clocks(&text, books, storage ? storage->inline_stream->scuba.time : NULL);
	cli_note("%s", buf_cstr(&text));
	buf_release(&text);
	return true;
}

static bool runs_for_ever(const struct consume_options *o)
{
	return o->kafka ? !o->tasks->source.stop_at_end : o->files.follow;
}

static void take_settings(void *options, const struct runtime_settings *settings)
{
	struct consume_options *o = options;

	o->min_batch_ms = settings->items[RUNTIME_CONSUME_MIN_BATCH_MS].value;
}

static void conclude(const struct consume_options *o, const struct books *books)
{
	bool is_daemon = runs_for_ever(o);
	bool notable = books->quarantined || books->expired || books->rows_expired;
	struct buf text = BUF_INIT;

	books_describe(&text, books, o->db && !o->rejects_path ? "quarantined" : "rejected");
	if (!(o->kafka && o->db) && (notable || (o->db && isatty(STDERR_FILENO))))
		cli_note("%s", buf_cstr(&text));
	buf_release(&text);
	tell_clocks(o, books);
	if (books->quarantined && !is_daemon)
		cli_set_status(ST_REJECTED);
	if (interrupted && !o->kafka && !is_daemon) {
		cli_note("stopped by a signal, after %" PRIu64 " messages", books_read(books));
		cli_set_status(ST_SERVICE);
	}
}

static void run(const struct consume_options *o, struct error *err)
{
	struct consumer *consumer = consumer_start(o, err);
	int64_t start_ms = monotonic_ms();
	struct books books;

	if (!consumer)
		return;
	running = consumer;
	if (interrupted)
		consumer_stop(consumer);
	for (bool told = !runs_for_ever(o); consumer_watch(consumer, err) > 0;) {
		books = consumer_books(consumer);
		told = told || tell_clocks(o, &books);
		if (monotonic_ms() - start_ms >= PROGRESS_AFTER_MS &&
		    (o->db || !isatty(STDOUT_FILENO)))
			show_progress(consumer, monotonic_ms() - start_ms);
	}
	running = NULL;
	books = consumer_books(consumer);
	conclude(o, &books);
	if (!consumer_close(consumer))
		_exit(cli_finish(err));
}

int main(int argc, char **argv)
{
	struct consume_args *args = consume_parse(argc, argv);
	struct consume_options *o = &args->options;
	struct runtime_watch *watch = NULL;
	struct arena arena = ARENA_INIT;
	struct error err = ERROR_INIT;

	cli_on_stop(on_signal);
	o->catalog = catalog_open(&err);
	if (o->catalog && open_input(args, &arena, &err) == 0 && open_output(o, &err) == 0 &&
	    exporter_start(&err) == 0 &&
	    (!o->db || !runs_for_ever(o) || (watch = runtime_watch(o->db, take_settings, o, &err))))
		run(o, &err);
	runtime_unwatch(watch);
	kafka_close(o->kafka);
	kafka_close(o->commit_log_kafka);
	kafka_close(o->replacement_kafka);
	kafka_close(o->outcomes_kafka);
	state_close(o->state);
	clickhouse_close(o->db);
	catalog_close(o->catalog);
	arena_release(&arena);
	return cli_finish(&err);
}
