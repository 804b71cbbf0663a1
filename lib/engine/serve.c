/*
 * libchdb runs "clickhouse local", which executes some files of queries and exits.  Ours are two
 * FIFOs.  Through the first, a second thread tells it to listen.  The second stays open and empty
 * for as long as the engine is to run.
 *
 * In batch mode one malformed HTTP request aborts the process.  In interactive mode it does not,
 * and ClickHouse chooses that mode only if standard input is a terminal when it starts.
 */
#include "engine/serve.h"

#include <arpa/inet.h>
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/io.h"
#include "base/settings.h"
#include "base/time.h"
#include "engine/lock.h"
#include "engine/prepare.h"

#define DEFAULT_LIBRARY "/usr/local/lib/snuba/libchdb.so" /* as etc/install-deps has it */
#define START_FIFO "start.fifo"
#define WAIT_FIFO "wait.fifo"
#define PORT_FILE "port"

struct host {
	const struct engine_options *options;
	struct engine engine;
	char library[PATH_MAX];
	char data[PATH_MAX]; /* ClickHouse needs the whole path */
	char zone[64];
	int64_t http_port, tcp_port, idle_ms;
	sigset_t signals;
	bool stopped; /* by us, and not by ClickHouse */
};

static int read_settings(struct host *host, struct error *err)
{
	const char *library = setting("SNUBA_LIBCHDB", DEFAULT_LIBRARY);
	const char *idle = setting("SNUBA_ENGINE_IDLE", "30m");

	snprintf(host->zone, sizeof(host->zone), "%s", setting("SNUBA_ENGINE_TIMEZONE", "UTC"));
	if (!realpath(library, host->library)) {
		error_errno(err, "cannot find ClickHouse at %s", library);
		return error_hint(err,
				  "Run etc/install-deps, or set SNUBA_LIBCHDB or CLICKHOUSE_HOST.");
	}
	if (!parse_duration(str_from(idle), &host->idle_ms))
		return error_set(err, ST_USAGE, "SNUBA_ENGINE_IDLE is \"%s\", not a length of time",
				 idle);
	if (setting_int("SNUBA_ENGINE_PORT", 0, UINT16_MAX, &host->http_port, err) < 0)
		return -1;
	return setting_int("SNUBA_ENGINE_TCP_PORT", 0, UINT16_MAX, &host->tcp_port, err);
}

static bool port_is_free(unsigned port)
{
	struct sockaddr_in address = { AF_INET, htons(port), { htonl(INADDR_LOOPBACK) } };
	int fd = socket(AF_INET, SOCK_STREAM, 0), on = 1;
	bool bound = setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) == 0 &&
		     bind(fd, (struct sockaddr *)&address, sizeof(address)) == 0;

	close(fd);
	return bound;
}

/* The last port is taken again if it is free, so that exported settings outlast a restart. */
static int choose_ports(struct host *host, struct error *err)
{
	unsigned last = engine_last_port(host->engine.lock);
	const unsigned fixed[] = { host->http_port, host->tcp_port };

	for (size_t i = 0; i < ARRAY_SIZE(fixed); i++)
		if (fixed[i] && !port_is_free(fixed[i]))
			return error_errno(err, "cannot listen on " ENGINE_HOST ":%u", fixed[i]);
	if (!host->http_port && port_is_free(last))
		host->http_port = last;
	return 0;
}

static int enter_directory(struct host *host, struct error *err)
{
	const char *const fifos[] = { START_FIFO, WAIT_FIFO };

	umask(077);
	if (chdir(settings_home()) < 0 || io_make_dirs("engine/data", err) < 0 ||
	    chdir("engine") < 0 || !realpath("data", host->data))
		return error_errno(err, "cannot enter %s/engine", settings_home());
	unlink(PORT_FILE);
	for (size_t i = 0; i < ARRAY_SIZE(fifos); i++)
		if (mkfifo(fifos[i], 0600) < 0 && errno != EEXIST)
			return error_errno(err, "cannot make %s/engine/%s", settings_home(),
					   fifos[i]);
	return 0;
}

/* A query could read the starting tool's secrets from /proc/self/environ, so they are erased. */
static void reset_process(const struct host *host)
{
	struct rlimit files;

	for (char **variable = environ; *variable; variable++)
		explicit_bzero(*variable, strlen(*variable));
	clearenv();
	setenv("TZ", host->zone, 1);
	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

/* A terminal's master side says that it is one only after its slave side has been opened. */
static int read_from_terminal(struct error *err)
{
	int master = posix_openpt(O_RDWR | O_NOCTTY), slave = -1;

	if (master >= 0 && unlockpt(master) == 0)
		slave = open(ptsname(master), O_RDWR | O_NOCTTY);
	if (slave < 0 || dup2(master, STDIN_FILENO) < 0)
		return error_errno(err, "cannot open a pseudo-terminal");
	close(slave);
	close(master);
	return 0;
}

static int prepare(struct host *host, struct error *err)
{
	struct engine *engine = &host->engine;
	int confined;

	if (read_settings(host, err) < 0 || engine_open(engine, err) < 0)
		return -1;
	if (!engine_lock(engine->lock, F_SETLK, F_WRLCK, BYTE_RUNNING))
		return error_set(err, ST_SERVICE, "an engine is already running in %s",
				 settings_home());
	if (choose_ports(host, err) < 0 || enter_directory(host, err) < 0 ||
	    engine_configure(engine->password, host->http_port, host->tcp_port, err) < 0 ||
	    engine_repair(err) < 0 || read_from_terminal(err) < 0)
		return -1;
	explicit_bzero(engine->password, sizeof(engine->password));
	reset_process(host);
	confined = engine_confine(host->library, err);
	engine->confined =
		confined > 0 && engine_lock(engine->lock, F_SETLK, F_WRLCK, BYTE_CONFINED);
	return confined < 0 ? -1 : 0;
}

/* ClickHouse opens the FIFO when it has chosen its mode.  Then the terminal has done its job. */
static void send_start(const struct host *host)
{
	int fifo = open(START_FIFO, O_WRONLY), null = open("/dev/null", O_RDONLY);

	dup2(null, STDIN_FILENO);
	close(null);
	dprintf(fifo,
		"CREATE DATABASE IF NOT EXISTS " ENGINE_DATABASE "; %s SYSTEM START LISTEN HTTP;"
		" SELECT getServerPort('http_port') INTO OUTFILE '" PORT_FILE "' FORMAT TSV;",
		host->tcp_port ? "SYSTEM START LISTEN TCP;" : "");
	close(fifo);
}

static bool announce(struct engine *engine)
{
	int file = open(PORT_FILE, O_RDONLY);
	char text[8];

	engine->pid = getpid();
	engine->port = engine_last_port(file);
	close(file);
	snprintf(text, sizeof(text), "%-5u\n", engine->port);
	return engine->port && pwrite(engine->lock, text, strlen(text), 0) > 0 &&
	       engine_lock(engine->lock, F_SETLK, F_WRLCK, BYTE_READY);
}

/* Tools touch the lock file.  Once it is ours alone, a late one waits, and starts a new engine. */
static bool is_unused(const struct host *host, const struct stat *lock)
{
	return (time(NULL) - lock->st_mtime) * 1000 > host->idle_ms &&
	       engine_lock(host->engine.lock, F_SETLK, F_WRLCK, BYTE_IN_USE);
}

/* Return at a signal, when unused, or when the home has been deleted. */
static void await_end(const struct host *host)
{
	const struct timespec period = { .tv_sec = 1 };
	bool transient = host->options->transient;
	struct stat lock;

	while (fstat(host->engine.lock, &lock) == 0 && lock.st_nlink) {
		int signal = sigtimedwait(&host->signals, NULL, &period);

		if (signal == SIGUSR1)
			transient = false;
		else if (signal > 0 || (transient && fstat(host->engine.lock, &lock) == 0 &&
					is_unused(host, &lock)))
			return;
	}
}

/* ClickHouse would wait for idle clients to leave.  A running query still gets its answer. */
static void hang_up(const struct host *host)
{
	DIR *fds = opendir("/proc/self/fd");
	const struct dirent *entry;

	while (fds && (entry = readdir(fds))) {
		int fd = (int)strtol(entry->d_name, NULL, 10);
		struct sockaddr_in local = { 0 }, peer;
		socklen_t local_len = sizeof(local), peer_len = sizeof(peer);

		if (getsockname(fd, (struct sockaddr *)&local, &local_len) == 0 &&
		    getpeername(fd, (struct sockaddr *)&peer, &peer_len) == 0 &&
		    local.sin_family == AF_INET &&
		    (ntohs(local.sin_port) == host->engine.port ||
		     ntohs(local.sin_port) == host->tcp_port))
			shutdown(fd, SHUT_RD);
	}
	if (fds)
		closedir(fds);
}

static void *control(void *arg)
{
	struct host *host = arg;
	int fifo;

	send_start(host);
	fifo = open(WAIT_FIFO, O_WRONLY); /* returns when the start has run, or failed */
	if (announce(&host->engine)) {
		host->options->ready(&host->engine, host->options->arg);
		await_end(host);
		host->stopped = true;
		engine_lock(host->engine.lock, F_SETLK, F_UNLCK, BYTE_READY);
	}
	close(fifo);
	hang_up(host);
	return NULL;
}

static int run_clickhouse(struct host *host, struct error *err)
{
	char *argv[] = {
		"clickhouse",
		"--config-file=config.xml",
		"--path",
		host->data,
		"--queries-file",
		START_FIFO,
		WAIT_FIFO,
		"--interactive",
		"--disable_suggestion",
		"--progress=off",
		"--progress-table=off",
		"--history_file=history",
		NULL,
	};
	void *library = dlopen(host->library, RTLD_NOW);
	void *(*run)(int, char **) = library ? dlsym(library, "chdb_query_cmdline") : NULL;
	const char *(*error_of)(void *) = run ? dlsym(library, "chdb_result_error") : NULL;
	const char *cause;
	pthread_t thread;

	if (!error_of)
		return error_set(err, ST_SERVICE, "cannot load ClickHouse: %s", dlerror());
	errno = pthread_create(&thread, NULL, control, host);
	if (errno)
		return error_errno(err, "cannot start a thread");
	cause = error_of(run(ARRAY_SIZE(argv) - 1, argv));
	pthread_cancel(thread);
	pthread_join(thread, NULL);
	if (host->stopped)
		return 0;
	error_set(err, ST_SERVICE, "ClickHouse has ended%s%s", cause ? ": " : "",
		  cause ? cause : "");
	return error_hint(err, "See engine/engine.log, and check engine.d, in %s.",
			  settings_home());
}

int engine_serve(const struct engine_options *options, struct error *err)
{
	struct host host = { .options = options };
	const int signals[] = { SIGTERM, SIGINT, SIGHUP, SIGUSR1 };

	sigemptyset(&host.signals);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaddset(&host.signals, signals[i]);
	pthread_sigmask(SIG_SETMASK, &host.signals, NULL);
	signal(SIGPIPE, SIG_IGN);
	return prepare(&host, err) < 0 ? -1 : run_clickhouse(&host, err);
}
