/* snuba-subscribe: queries that run on a schedule. */
#include "backend.h"
#include "run/tables.h"
#include "subscribe.h"

static const struct subscribe_command *const commands[] = {
	&add_command, &list_command, &rm_command, &run_command, &backtest_command, &why_command,
};

static const struct cli_tool tool = {
	.name = "snuba-subscribe",
	.usage = "add|list|rm|run|backtest|why [options]",
	.summary = "Run queries on a schedule.  Each command has its own --help.\n"
		   "\n"
		   "  add       check a subscription, store it, and print its id\n"
		   "  list      show all, and how they are doing\n"
		   "  rm        remove some\n"
		   "  run       evaluate them as they come due\n"
		   "  backtest  show what one would have reported in the past\n"
		   "  why       say when one last ran, and what it is waiting for",
	.example = "snuba-subscribe add --project 1 --window 5m --when 'n > 100' "
		   "'MATCH (events) SELECT count() AS n'\n"
		   "snuba-subscribe run",
	.options = (const struct cli_option[]){ { 0 } },
};

static struct services services;

struct services *subscribe_services(bool explicit_only, struct error *err)
{
	struct runner *runner = &services.runner;

	if ((services.catalog = catalog_open(err)) &&
	    (services.planner = planner_new(services.catalog, err)) &&
	    (runner->db = backend_open(services.catalog, explicit_only, err)) &&
	    (runner->state = state_open(runner->db, err))) {
		tables_offer(runner->db, services.planner);
		return &services;
	}
	return NULL;
}

int subscribe_use_kafka(const char *brokers, struct error *err)
{
	services.kafka = kafka_open(brokers, (struct reporter){ backend_notice }, err);
	return services.kafka ? 0 : -1;
}

int64_t whole_seconds(const char *option, int64_t ms)
{
	if (ms % 1000)
		cli_usage("--%s must be a whole number of seconds", option);
	return ms / 1000;
}

static const struct subscribe_command *choose_command(int argc, char **argv)
{
	const char *names[ARRAY_SIZE(commands) + 1] = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		names[i] = commands[i]->name;
		if (argc > 1 && !strcmp(argv[1], names[i]))
			return commands[i];
	}
	cli_parse(&tool, argc > 1 ? 2 : 1, argv);
	if (argc < 2)
		cli_usage("give a command: add, list, rm, run, backtest or why");
	return commands[cli_choose("command", argv[1], names)];
}

int main(int argc, char **argv)
{
	const struct subscribe_command *command = choose_command(argc, argv);
	struct arena arena = ARENA_INIT;
	struct error err = ERROR_INIT;

	command->run(cli_parse(&command->tool, argc - 1, argv + 1), &arena, &err);
	kafka_close(services.kafka);
	state_close(services.runner.state);
	clickhouse_close(services.runner.db);
	catalog_close(services.catalog);
	arena_release(&arena);
	return cli_finish(&err);
}
