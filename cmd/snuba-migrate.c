/* snuba-migrate: bring ClickHouse's tables and Kafka's topics to the catalog. */
#include <stdio.h>

#include "backend.h"
#include "cli.h"
#include "migrate/describe.h"
#include "migrate/topics.h"

enum command { UP, PLAN, STATUS, CHECK, TOPICS, SQL };
static const char *const commands[] = { "up", "plan", "status", "check", "topics", "sql", NULL };

static bool allow_drop, offline, quiet;
static const char *node, *version, *brokers;
static int64_t wait_ms = 10 * 60 * 1000, partitions = 1, replicas = 1;

static const struct cli_option options[] = {
	{ "allow-drop", .flag = &allow_drop, .help = "also make changes that destroy data" },
	{ "wait", .arg = "TIME", .duration_ms = &wait_ms,
	  .help = "how long up waits for another run (10m)" },
	{ "quiet", 'q', .flag = &quiet, .help = "do not list what up or topics has done" },
	{ "node", .arg = "HOST:PORT", .text = &node,
	  .help = "describe only this node, or send sql to it" },
	{ "offline", .flag = &offline, .help = "with plan or topics: list all, and ask no server" },
	{ "clickhouse", .arg = "VERSION", .text = &version,
	  .help = "with plan --offline: the server's version" },
	{ "bootstrap-server", .arg = "BROKERS", .text = &brokers,
	  .help = "with topics: in place of DEFAULT_BROKERS" },
	{ "partitions", .arg = "N", .count = &partitions, .help = "for each new topic (1)" },
	{ "replicas", .arg = "N", .count = &replicas, .help = "for each new topic (1)" },
	{ 0 },
};

static const struct cli_tool tool = {
	.name = "snuba-migrate",
	.usage = "[options] up|plan|status|check|topics\n[--node HOST:PORT] sql STATEMENT",
	.summary = "Compare each ClickHouse node with the catalog, and mend the difference.\n"
		   "\n"
		   "  up      make the changes\n"
		   "  plan    print their SQL\n"
		   "  status  sum them up for each node\n"
		   "  check   list them, and exit with 1 if there are any\n"
		   "  topics  create the Kafka topics that are missing\n"
		   "  sql     run one statement of your own, as a repair by hand needs",
	.example = "snuba-migrate plan && snuba-migrate up",
	.options = options,
};

static void show_applied(void *arg, const struct change *change, const struct error *failure)
{
	struct buf line = BUF_INIT;

	(void)arg;
	if (failure) {
		cli_report(NULL, failure);
	} else if (!quiet) {
		describe_change(&line, change);
		printf("%s: mended\n", buf_cstr(&line));
		fflush(stdout);
	}
	buf_release(&line);
}

static int up(struct arena *arena, struct catalog *catalog, struct clickhouse *db,
	      struct error *err)
{
	const struct migrate_options how = { allow_drop, wait_ms, show_applied, backend_notice };
	const struct migration *left = migrate_up(arena, catalog, db, &how, err);
	struct buf lines = BUF_INIT;

	if (!left)
		return -1;
	describe_drift(&lines, left, NULL);
	for (struct str rest = buf_str(&lines), line; str_split(&rest, '\n', &line);)
		cli_note("not mended: %.*s", STR_ARG(line));
	if (migration_drift(left))
		cli_set_status(ST_REJECTED);
	buf_release(&lines);
	return 0;
}

static int describe(enum command command, const struct migration *migration, struct error *err)
{
	struct buf out = BUF_INIT;
	bool known = !node;
	int status;

	if (!migration)
		return -1;
	for (size_t i = 0; !known && i < migration->nsites; i++)
		known = !strcmp(migration->sites[i].name, node);
	if (!known)
		return error_set(err, ST_USAGE, "there is no node \"%s\"", node);
	if (command == PLAN)
		describe_sql(&out, migration, node, allow_drop);
	else if (command == STATUS)
		describe_status(&out, migration, node);
	else
		describe_drift(&out, migration, node);
	if (command == CHECK && out.len)
		cli_set_status(ST_REJECTED);
	status = cli_write_buf(&out, err);
	buf_release(&out);
	return status;
}

static struct ch *find_node(struct arena *arena, struct clickhouse *db, struct error *err)
{
	const struct clusters *clusters = clickhouse_clusters(db);

	if (!node && (clusters->count > 1 || clusters->list->nnodes > 1)) {
		error_set(err, ST_USAGE, "there are several nodes, so sql needs --node");
		return NULL;
	}
	for (const struct cluster *c = clusters->list; c < clusters->list + clusters->count; c++) {
		for (const struct cluster_node *n = c->nodes; n < c->nodes + c->nnodes; n++) {
			struct ch *ch = clickhouse_for_node(db, c, n, CH_WRITER, err);

			if (!ch || !node || !strcmp(site_name(arena, n, ch), node))
				return ch;
		}
	}
	error_set(err, ST_USAGE, "there is no node \"%s\"", node);
	return NULL;
}

static int print_output(void *arg, const char *data, size_t len, struct error *err)
{
	(void)arg;
	return cli_write((struct str){ data, len }, err);
}

static void run_sql(struct arena *arena, const char *sql, struct error *err)
{
	struct clickhouse *db =
		clickhouse_open(&(struct clickhouse_options){ .notice = backend_notice }, err);
	struct ch *ch = db ? find_node(arena, db, err) : NULL;

	if (ch)
		ch_run(ch, &(struct ch_request){ sql, .write = print_output }, NULL, err);
	clickhouse_close(db);
}

static int migrate(enum command command, struct arena *arena, struct catalog *catalog,
		   struct error *err)
{
	struct clickhouse *db;
	int status;

	if (offline)
		return describe(command, migrate_plan_offline(arena, catalog, version, err), err);
	db = clickhouse_open(&(struct clickhouse_options){ .notice = backend_notice }, err);
	if (!db)
		return -1;
	if (command == UP)
		status = up(arena, catalog, db, err);
	else
		status = describe(command, migrate_plan(arena, catalog, db, err), err);
	clickhouse_close(db);
	return status;
}

static void show_topic(const char *prefix, const struct new_topic *topic)
{
	printf("%s%s partitions=%d replicas=%d", prefix, topic->name, topic->partitions,
	       topic->replicas);
	for (size_t i = 0; i < topic->nsettings; i++)
		printf(" %s=%s", topic->settings[i].name, topic->settings[i].value);
	putchar('\n');
}

static int create_topics(struct arena *arena, struct catalog *catalog, struct error *err)
{
	struct kafka *kafka = NULL;
	struct topic_list topics;
	int status = 0;

	if (topics_wanted(arena, catalog, (int)partitions, (int)replicas, &topics, err) < 0 ||
	    (!offline && !(kafka = kafka_open(brokers, (struct reporter){ backend_notice }, err))))
		return -1;
	for (size_t i = 0; i < topics.count && status >= 0; i++) {
		if (offline)
			show_topic("", &topics.items[i]);
		else if ((status = kafka_create_topic(kafka, &topics.items[i], err)) > 0 && !quiet)
			show_topic("created ", &topics.items[i]);
	}
	kafka_close(kafka);
	return status;
}

static void check_usage(enum command command)
{
	if (offline && command != PLAN && command != TOPICS)
		cli_usage("--offline goes only with plan and topics");
	if (version && (!offline || !ascii_is_digit(*version)))
		cli_usage("--clickhouse takes a version, such as 25.8, and goes with --offline");
	if (node && (command == UP || command == TOPICS))
		cli_usage("--node goes only with plan, status, check and sql");
	if (partitions < 1 || partitions > INT16_MAX || replicas < 1 || replicas > INT16_MAX)
		cli_usage("--partitions and --replicas take a number from 1 to %d", INT16_MAX);
}

int main(int argc, char **argv)
{
	struct cli_list operands = cli_parse(&tool, argc, argv);
	struct arena arena = ARENA_INIT;
	struct error err = ERROR_INIT;
	struct catalog *catalog;
	enum command command;

	if (!operands.count)
		cli_usage("give one command: up, plan, status, check, topics or sql");
	command = cli_choose("command", operands.items[0], commands);
	if (operands.count != (command == SQL ? 2 : 1))
		cli_usage("%s takes %s", commands[command],
			  command == SQL ? "one statement, in quotes" : "nothing more");
	check_usage(command);
	catalog = command == SQL ? NULL : catalog_open(&err);
	if (command == SQL)
		run_sql(&arena, operands.items[1], &err);
	else if (catalog && command == TOPICS)
		create_topics(&arena, catalog, &err);
	else if (catalog)
		migrate(command, &arena, catalog, &err);
	catalog_close(catalog);
	arena_release(&arena);
	return cli_finish(&err);
}
