#include "engine/engine.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/io.h"
#include "base/settings.h"
#include "base/time.h"
#include "engine/lock.h"

#define PROGRAM "snuba-engine"

enum { KEY_BYTES = 24, POLL_MS = 5, PATIENCE_SECONDS = 300 };

bool engine_lock(int fd, int command, short type, enum engine_byte byte)
{
	struct flock range = { .l_type = type, .l_start = byte, .l_len = 1 };
	int result;

	do
		result = fcntl(fd, command, &range);
	while (result < 0 && errno == EINTR);
	return result == 0;
}

unsigned engine_last_port(int fd)
{
	char text[8] = "";

	return pread(fd, text, sizeof(text) - 1, 0) > 0 ? (unsigned)strtoul(text, NULL, 10) : 0;
}

/* The process that holds a byte, 0 for none, or -1 for one in another container. */
static pid_t holder(const struct engine *engine, enum engine_byte byte)
{
	struct flock range = { .l_type = F_WRLCK, .l_start = byte, .l_len = 1 };

	if (fcntl(engine->lock, F_GETLK, &range) < 0 || range.l_type == F_UNLCK)
		return 0;
	return range.l_pid > 0 ? range.l_pid : -1;
}

static int make_key(const struct engine *engine, const char *path, struct error *err)
{
	unsigned char random[KEY_BYTES];
	struct buf key = BUF_INIT;
	int result = 0;

	engine_lock(engine->lock, F_OFD_SETLKW, F_WRLCK, BYTE_STARTING);
	if (access(path, F_OK) < 0 && (result = io_random(random, sizeof(random), err)) == 0) {
		buf_add_hex(&key, random, sizeof(random));
		buf_addc(&key, '\n');
		result = buf_check(&key, err) < 0 ? -1 : io_replace_file(path, buf_str(&key), err);
	}
	engine_lock(engine->lock, F_OFD_SETLK, F_UNLCK, BYTE_STARTING);
	buf_release(&key);
	return result;
}

static int read_key(struct engine *engine, struct error *err)
{
	struct buf text = BUF_INIT;
	char path[PATH_MAX];
	int result;

	snprintf(path, sizeof(path), "%s/engine.key", settings_home());
	if (access(path, F_OK) < 0 && make_key(engine, path, err) < 0)
		return -1;
	result = io_read_file(path, sizeof(engine->password) - 1, &text, err);
	snprintf(engine->password, sizeof(engine->password), "%.*s",
		 STR_ARG(str_trim(str_skip_bom(buf_str(&text)))));
	buf_release(&text);
	if (!result && !engine->password[0]) {
		error_set(err, ST_USAGE, "%s holds no password", path);
		return error_hint(err, "Remove it, and a new one will be made.");
	}
	return result;
}

int engine_open(struct engine *engine, struct error *err)
{
	char path[PATH_MAX];

	*engine = (struct engine){ .lock = -1 };
	if (io_make_dirs(settings_home(), err) < 0)
		return error_hint(err, "Set SNUBA_HOME to a directory that you can write.");
	snprintf(path, sizeof(path), "%s/engine.lock", settings_home());
	engine->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (engine->lock < 0)
		return error_errno(err, "cannot open %s", path);
	if (read_key(engine, err) < 0) {
		engine_close(engine);
		return -1;
	}
	return 0;
}

void engine_close(struct engine *engine)
{
	if (engine->lock < 0)
		return;
	if (engine->in_use)
		futimens(engine->lock, NULL);
	close(engine->lock);
	engine->lock = -1;
}

bool engine_find(struct engine *engine)
{
	pid_t pid = holder(engine, BYTE_READY);

	if (pid && pid != engine->pid) {
		engine->port = engine_last_port(engine->lock);
		engine->confined = holder(engine, BYTE_CONFINED) != 0;
	}
	engine->pid = pid;
	return pid != 0;
}

/* The program beside this one, as in a build tree or any prefix; failing that, the one on PATH. */
static const char *find_program(char path[PATH_MAX])
{
	ssize_t len = readlink("/proc/self/exe", path, PATH_MAX - sizeof(PROGRAM));
	char *slash = len > 0 ? memrchr(path, '/', (size_t)len) : NULL;

	if (!slash)
		return PROGRAM;
	memcpy(slash + 1, PROGRAM, sizeof(PROGRAM));
	return access(path, X_OK) == 0 ? path : PROGRAM;
}

/* It inherits no descriptor but output, lest it keep a pipeline or a cron job's lock open. */
static int spawn(bool stay, int output, struct error *err)
{
	char path[PATH_MAX];
	const char *program = find_program(path);
	char *argv[] = { PROGRAM, "run", "--detach", stay ? NULL : "--transient", NULL };
	posix_spawn_file_actions_t actions;
	pid_t child;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
	errno = posix_spawnp(&child, program, &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (errno)
		return error_errno(err, "cannot run %s", program);
	while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
		;
	return 0;
}

static bool disk_is_full(void)
{
	struct statvfs disk;

	return statvfs(settings_home(), &disk) == 0 && disk.f_bavail * disk.f_frsize < 1 << 20;
}

/* The cause is the first line that is ClickHouse's error or the engine's own. */
static int explain(struct str said, struct error *err)
{
	struct str line, cause = { 0 }, hint = { 0 };

	while (str_split(&said, '\n', &line)) {
		if (str_starts(line, "hint: "))
			hint = str_after(line, strlen("hint: "));
		else if (!cause.len && str_starts(line, PROGRAM ": "))
			cause = str_after(line, strlen(PROGRAM ": "));
		else if (!cause.len && !str_starts(line, "Logging "))
			cause = line;
	}
	error_set(err, ST_SERVICE, "the embedded engine did not start: %.*s",
		  STR_ARG(cause.len ? cause : STR("it ended without a word")));
	if (disk_is_full()) /* which ClickHouse does not always say */
		return error_hint(err, "The disk of %s has no space left.", settings_home());
	return error_hint(err, "%.*s", STR_ARG(hint));
}

/* A detached engine keeps its standard error open until it is ready, or has said why not. */
static int launch(struct engine *engine, bool stay, struct error *err)
{
	struct buf said = BUF_INIT;
	int ends[2], result;

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_errno(err, "cannot make a pipe");
	result = spawn(stay, ends[1], err);
	close(ends[1]);
	if (!result)
		result = io_read(ends[0], PROGRAM, SIZE_MAX, &said, err);
	close(ends[0]);
	if (!result && !engine_find(engine))
		result = explain(buf_str(&said), err);
	buf_release(&said);
	return result < 0 ? -1 : 1;
}

/* Wait out an engine that is on its way up or down. */
static int settle(struct engine *engine, struct error *err)
{
	int64_t deadline = monotonic_ms() + PATIENCE_SECONDS * 1000;

	while (!engine_find(engine) && holder(engine, BYTE_RUNNING)) {
		if (monotonic_ms() > deadline)
			return error_set(
				err, ST_SERVICE,
				"the engine (process %d) has neither answered nor gone in %d s",
				holder(engine, BYTE_RUNNING), PATIENCE_SECONDS);
		sleep_ms(POLL_MS);
	}
	return 0;
}

int engine_start(struct engine *engine, bool stay, struct error *err)
{
	int result = 0;

	if (!engine_lock(engine->lock, F_OFD_SETLKW, F_RDLCK, BYTE_IN_USE))
		return error_errno(err, "cannot lock %s/engine.lock", settings_home());
	engine->in_use = true;
	futimens(engine->lock, NULL); /* the time of the last use */
	if (!engine_find(engine)) {
		engine_lock(engine->lock, F_OFD_SETLKW, F_WRLCK, BYTE_STARTING);
		result = settle(engine, err);
		if (!result && !engine->pid)
			result = launch(engine, stay, err);
		engine_lock(engine->lock, F_OFD_SETLK, F_UNLCK, BYTE_STARTING);
	}
	if (!result && stay && engine->pid > 0)
		kill(engine->pid, SIGUSR1);
	return result;
}

int engine_stop(struct engine *engine, struct error *err)
{
	int64_t deadline = monotonic_ms() + PATIENCE_SECONDS * 1000;
	pid_t pid = holder(engine, BYTE_RUNNING);

	if (!pid)
		return 0;
	if (pid < 0)
		return error_set(err, ST_SERVICE, "the engine runs in another container");
	if (kill(pid, SIGTERM) < 0 && errno != ESRCH)
		return error_errno(err, "cannot stop the engine (process %d)", pid);
	while (holder(engine, BYTE_RUNNING) == pid) {
		if (monotonic_ms() > deadline)
			return error_set(err, ST_SERVICE,
					 "the engine (process %d) has not stopped in %d s", pid,
					 PATIENCE_SECONDS);
		sleep_ms(POLL_MS);
	}
	engine->pid = 0;
	return 1;
}
