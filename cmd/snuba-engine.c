/* snuba-engine: start, stop and describe the embedded ClickHouse. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/settings.h"
#include "cli.h"
#include "engine/serve.h"

enum command { START, STOP, STATUS, ENV, RUN };
static const char *const commands[] = { "start", "stop", "status", "env", "run", NULL };

static bool detach, transient;

static const struct cli_option options[] = {
	{ "detach", .flag = &detach, .help = "with run: go into the background" },
	{ "transient", .flag = &transient, .help = "with run: leave after half an hour unused" },
	{ 0 },
};

static const struct cli_tool tool = {
	.name = "snuba-engine",
	.usage = "start|stop|status|env|run",
	.summary =
		"Manage the embedded ClickHouse, which the other tools start when they need it.\n"
		"\n"
		"  start   start it, to stay until it is stopped\n"
		"  stop    stop it, and wait until it has gone\n"
		"  status  say whether it runs, and where its data lives\n"
		"  env     start it, and print the settings that reach it as a server\n"
		"  run     be the engine, in the foreground",
	.example = "eval \"$(snuba-engine env)\"",
	.options = options,
};

static void say_started(const struct engine *engine)
{
	cli_note("started on %s:%u; its data lives in %s", ENGINE_HOST, engine->port,
		 settings_home());
	if (!engine->confined)
		cli_note("this kernel lacks Landlock, so the engine's file access is not confined");
}

/* Whoever started a detached engine reads its standard error up to the end. */
static void ready(const struct engine *engine, void *arg)
{
	int log = detach ? open("stderr.log", O_WRONLY | O_CREAT | O_TRUNC, 0600) : -1;

	(void)arg;
	if (log < 0) {
		say_started(engine);
		return;
	}
	dup2(log, STDOUT_FILENO);
	dup2(log, STDERR_FILENO);
	close(log);
}

static int run(struct error *err)
{
	const struct engine_options how = { .transient = transient, .ready = ready };

	if (!freopen("/dev/null", "w", stdout)) /* where ClickHouse shows its prompt */
		return error_errno(err, "cannot open /dev/null");
	if (detach && daemon(1, 1) < 0)
		return error_errno(err, "cannot detach");
	return engine_serve(&how, err);
}

static void export(const char *name, const char *value)
{
	printf("export %s='", name);
	for (; *value; value++)
		if (*value == '\'')
			fputs("'\\''", stdout);
		else
			putchar(*value);
	puts("'");
}

static void print_env(const struct engine *engine)
{
	char port[16];

	snprintf(port, sizeof(port), "%u", engine->port);
	export("CLICKHOUSE_HOST", ENGINE_HOST);
	export("CLICKHOUSE_HTTP_PORT", port);
	export("CLICKHOUSE_USER", "writer");
	export("CLICKHOUSE_PASSWORD", engine->password);
	export("CLICKHOUSE_DATABASE", setting("CLICKHOUSE_DATABASE", ENGINE_DATABASE));
}

static void print_status(struct engine *engine)
{
	if (engine_find(engine)) {
		printf("running\npid: %d\naddress: %s:%u\nconfined: %s\n", engine->pid, ENGINE_HOST,
		       engine->port, engine->confined ? "yes" : "no");
	} else {
		puts("stopped");
		cli_set_status(ST_REJECTED);
	}
	printf("data: %s\n", settings_home());
}

static void manage(enum command command, struct error *err)
{
	struct engine engine = { .lock = -1 };
	int started;

	/* Asking about an engine that never ran leaves nothing behind. */
	if ((command == START || command == ENV || access(settings_home(), F_OK) == 0) &&
	    engine_open(&engine, err) < 0)
		return;
	if (command == STATUS) {
		print_status(&engine);
	} else if (command == STOP) {
		engine_stop(&engine, err);
	} else if ((started = engine_start(&engine, true, err)) >= 0) {
		if (started)
			say_started(&engine);
		if (command == ENV)
			print_env(&engine);
	}
	engine_close(&engine);
}

int main(int argc, char **argv)
{
	struct cli_list words = cli_parse(&tool, argc, argv);
	struct error err = ERROR_INIT;
	enum command command;

	if (words.count != 1)
		cli_usage("expected one of start, stop, status, env or run");
	command = cli_choose("command", words.items[0], commands);
	if (command != RUN && (detach || transient))
		cli_usage("only run takes --detach and --transient");
	if (command == RUN)
		run(&err);
	else
		manage(command, &err);
	return cli_finish(&err);
}
