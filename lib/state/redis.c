#include "state/redis.h"

#include <hiredis.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/settings.h"
#include "state/tls.h"

static const struct timeval timeout = { .tv_sec = 2 };

struct redis {
	struct tls_options peer;
	const char *password;
	int64_t port, database;
	bool secure;

	pthread_mutex_t mutex; /* guards the rest */
	redisContext *link; /* or NULL */
	SSL *tls; /* if secure, all goes through this, and the link only holds the socket */
};

static int read_settings(struct redis *redis, struct error *err)
{
	bool cluster = false;

	redis->peer = (struct tls_options){ setting("REDIS_HOST", NULL),
					    setting("REDIS_CA_CERTS", NULL), .verify = true };
	redis->password = setting("REDIS_PASSWORD", NULL);
	redis->port = 6379;
	redis->database = 1;
	if (setting_int("REDIS_PORT", 1, UINT16_MAX, &redis->port, err) < 0 ||
	    setting_int("REDIS_DB", 0, INT32_MAX, &redis->database, err) < 0 ||
	    setting_bool("REDIS_SSL", &redis->secure, err) < 0 ||
	    setting_bool("REDIS_VERIFY", &redis->peer.verify, err) < 0 ||
	    setting_bool("USE_REDIS_CLUSTER", &cluster, err) < 0)
		return -1;
	if (!cluster)
		return 0;
	error_set(err, ST_USAGE, "USE_REDIS_CLUSTER is not supported");
	return error_hint(
		err, "Use a single Redis, or unset REDIS_HOST to keep the state in ClickHouse.");
}

struct redis *redis_open(struct error *err)
{
	struct redis *redis = calloc(1, sizeof(*redis));

	if (!redis) {
		error_oom(err);
	} else if (read_settings(redis, err) == 0) {
		pthread_mutex_init(&redis->mutex, NULL);
		return redis;
	}
	free(redis);
	return NULL;
}

static void hang_up(struct redis *redis)
{
	SSL_free(redis->tls);
	redisFree(redis->link);
	redis->tls = NULL;
	redis->link = NULL;
}

void redis_close(struct redis *redis)
{
	if (redis)
		hang_up(redis);
	free(redis);
}

void redis_add(struct words *words, struct arena *arena, const char *format, ...)
{
	const char **word = ARENA_PUSH(arena, words->items, words->count);
	va_list args;

	va_start(args, format);
	if (word)
		*word = arena_vprintf(arena, format, args);
	va_end(args);
}

static void flatten(const redisReply *reply, struct arena *arena, struct words *words)
{
	if (reply->type == REDIS_REPLY_STRING)
		redis_add(words, arena, "%s", reply->str);
	for (size_t i = 0; i < reply->elements; i++)
		flatten(reply->element[i], arena, words);
}

/* hiredis still writes the command and reads the reply; only their way differs. */
static redisReply *ask_securely(struct redis *redis, struct words command, struct error *err)
{
	redisReader *reader = redis->link->reader;
	char *text = NULL, chunk[16384];
	int count = redisFormatCommandArgv(&text, (int)command.count, command.items, NULL);
	void *reply = NULL;

	if (count < 0) {
		error_oom(err);
		return NULL;
	}
	count = SSL_write(redis->tls, text, count);
	while (count > 0 && redisReaderGetReply(reader, &reply) == REDIS_OK && !reply)
		if ((count = SSL_read(redis->tls, chunk, sizeof(chunk))) > 0)
			redisReaderFeed(reader, chunk, (size_t)count);
	if (count <= 0)
		tls_fail(redis->tls, count, err);
	else if (!reply)
		error_set(err, ST_SERVICE, "%s", reader->errstr);
	redisFreeCommand(text);
	return reply;
}

/* Returns 0, or 1 if Redis refuses the command, or -1 if it gives no answer. */
static int ask(struct redis *redis, struct words command, struct arena *arena, struct words *words,
	       struct error *err)
{
	redisReply *reply =
		redis->tls ? ask_securely(redis, command, err)
			   : redisCommandArgv(redis->link, (int)command.count, command.items, NULL);
	bool refused = reply && reply->type == REDIS_REPLY_ERROR;

	if (!reply)
		return redis->tls ? -1 : error_set(err, ST_SERVICE, "%s", redis->link->errstr);
	if (refused)
		error_set(err, ST_SERVICE, "%s", reply->str);
	else if (words)
		flatten(reply, arena, words);
	freeReplyObject(reply);
	return refused;
}

/* A server that does not know AUTH repeats the password in its refusal. */
static int log_in(struct redis *redis, struct error *err)
{
	int result = ask(redis, COMMAND("AUTH", redis->password), NULL, NULL, err);

	return result > 0 ? error_set(err, ST_SERVICE, "it refuses the password") : result;
}

static int dial(struct redis *redis, struct error *err)
{
	char database[24];

	redis->link = redisConnectWithTimeout(redis->peer.host, (int)redis->port, timeout);
	if (!redis->link)
		return error_oom(err);
	if (redis->link->err || redisSetTimeout(redis->link, timeout) != REDIS_OK)
		return error_set(err, ST_SERVICE, "%s", redis->link->errstr);
	if ((redis->secure && !(redis->tls = tls_start(redis->link->fd, &redis->peer, err))) ||
	    (redis->password && log_in(redis, err) < 0))
		return -1;
	snprintf(database, sizeof(database), "%d", (int)redis->database);
	return ask(redis, COMMAND("SELECT", database), NULL, NULL, err);
}

/*
 * A connection that has lain idle may have been closed, so a failure there gets a second try.  One
 * that has brought a refusal is given up too: after a failover, the name leads to the new primary.
 */
static int exchange(struct redis *redis, struct words command, struct arena *arena,
		    struct words *words, struct error *err)
{
	int result = redis->link ? ask(redis, command, arena, words, err) : -1;

	if (result < 0) {
		error_clear(err);
		hang_up(redis);
		if (!(result = dial(redis, err)))
			result = ask(redis, command, arena, words, err);
	}
	if (!result)
		return arena->failed ? error_oom(err) : 0;
	hang_up(redis);
	error_prefix(err, "Redis at %s:%d", redis->peer.host, (int)redis->port);
	return error_hint(err, "Check REDIS_HOST, REDIS_PORT, REDIS_DB, REDIS_PASSWORD and %s.",
			  redis->secure ? "REDIS_CA_CERTS" : "REDIS_SSL");
}

/* Both libraries use write(2), so a closed socket raises SIGPIPE, which is held and dropped. */
int redis_run(struct redis *redis, struct words command, struct arena *arena, struct words *reply,
	      struct error *err)
{
	sigset_t broken, before;
	int result;

	if (arena->failed)
		return error_oom(err);
	sigemptyset(&broken);
	sigaddset(&broken, SIGPIPE);
	pthread_sigmask(SIG_BLOCK, &broken, &before);
	pthread_mutex_lock(&redis->mutex);
	result = exchange(redis, command, arena, reply, err);
	pthread_mutex_unlock(&redis->mutex);
	sigtimedwait(&broken, NULL, &(struct timespec){ 0 });
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return result;
}
