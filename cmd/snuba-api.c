#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "api/api.h"
#include "backend.h"
#include "cli.h"

static void note(void *arg, const char *line)
{
	(void)arg;
	cli_note("%s", line);
}

static struct api_options options = { "127.0.0.1:1218", .log = { note } };
static bool link_only;

static const struct cli_tool tool = {
	.name = "snuba-api",
	.usage = "[options]",
	.summary = "Answer Sentry's SnQL and MQL queries over HTTP, and serve the web UI.",
	.example = "snuba-api --no-auth --listen 0.0.0.0:1218",
	.options =
		(const struct cli_option[]){
			{ "listen", 'l', "HOST:PORT", "where to listen; 127.0.0.1:1218 by default",
			  .text = &options.listen },
			{ "no-auth", 0, NULL,
			  "open Sentry's routes on the built-in datasets to all",
			  .flag = &options.no_auth },
			{ "link", 0, NULL, "only print a link that logs in to the web UI",
			  .flag = &link_only },
			{ "test-routes", 0, NULL, "serve /tests, which writes and wipes data",
			  .flag = &options.test_routes },
			{ 0 },
		},
};

/*
 * Each connection takes a thread and up to three files.  The threads share two heaps, which keep
 * enough memory for a large reply, while large bodies and trees go straight back to the system.
 */
static void prepare_process(void)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
	mallopt(M_ARENA_MAX, 2);
	mallopt(M_MMAP_THRESHOLD, 512 << 10);
	mallopt(M_TRIM_THRESHOLD, 4 << 20);
	signal(SIGPIPE, SIG_IGN);
}

static int print_link(const char *url, struct error *err)
{
	struct buf link = BUF_INIT;
	int result = api_add_link(&link, url, err);

	if (result == 0) {
		puts(buf_cstr(&link));
		fflush(stdout);
	}
	buf_release(&link);
	return result;
}

/* The link is a secret, so it goes to a terminal and never to a log. */
static int offer_link(const struct api *api, struct error *err)
{
	if (isatty(STDOUT_FILENO)) {
		cli_note("this link logs in to the web UI:");
		return print_link(api_url(api), err);
	}
	cli_note("to log in to the web UI, run: snuba-api --link --listen %s",
		 api_url(api) + strlen("http://"));
	return 0;
}

/* After the first signal, a second one ends the process at once. */
static void serve_until_signal(struct api *api, struct clickhouse *db, const sigset_t *signals,
			       struct error *err)
{
	if (api_serve(api, db, err) < 0)
		return;
	cli_note("the bearer token is in %s", api_token_origin(api));
	cli_note("listening on %s", api_url(api));
	if (offer_link(api, err) < 0)
		return;
	while (sigtimedwait(signals, NULL, &(struct timespec){ .tv_sec = 1 }) < 0)
		malloc_trim(0); /* by itself, malloc() keeps the holes that a crowd has left */
	pthread_sigmask(SIG_UNBLOCK, signals, NULL);
}

int main(int argc, char **argv)
{
	struct cli_list operands = cli_parse(&tool, argc, argv);
	struct error err = ERROR_INIT;
	struct catalog *catalog;
	struct clickhouse *db;
	struct api *api;
	sigset_t signals;

	if (operands.count)
		cli_usage("unexpected operand \"%s\"", operands.items[0]);
	if (link_only) {
		char url[300];

		snprintf(url, sizeof(url), "http://%s", options.listen);
		print_link(url, &err);
		return cli_finish(&err);
	}
	prepare_process();
	sigemptyset(&signals);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGINT);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	catalog = catalog_open(&err);
	api = catalog ? api_open(catalog, &options, &err) : NULL;
	db = api ? backend_open(catalog, false, &err) : NULL;
	if (db)
		serve_until_signal(api, db, &signals, &err);
	api_close(api);
	clickhouse_close(db);
	catalog_close(catalog);
	return cli_finish(&err);
}
